//! A file of several YAML documents, as Kubernetes takes them.

use serde_json::Value as Json;
use tuner_core::spec::{Document, SpecError};

use super::config::Result;

const MOST_DOCUMENTS: usize = 100;

/// The first document that `is_wanted`, or else the first of all, and then the others.
pub fn read(text: &str, is_wanted: fn(&Json) -> bool) -> Result<(Document, Vec<Document>)> {
    let lines: Vec<&str> = text.split_inclusive('\n').collect();
    // YAML allows this at the start of a line nowhere else, not even within text.
    let is_start = |line: &str| line.strip_prefix("---").is_some_and(|rest| rest.starts_with(char::is_whitespace));
    let (mut documents, mut done) = (Vec::new(), 0);
    for part in lines.chunk_by(|_, next| !is_start(next)) {
        if !part.iter().all(|line| is_empty(line)) {
            if documents.len() == MOST_DOCUMENTS {
                let problem = format!("a file may have {MOST_DOCUMENTS} YAML documents; take the others out");
                return Err(SpecError::new([""; 0], problem));
            }
            // The empty lines keep the numbers in an error right.
            documents.push(Document::from_yaml(&("\n".repeat(done) + &part.concat()))?);
        }
        done += part.len();
    }
    if documents.is_empty() {
        return Ok((Document::from_yaml("")?, documents));
    }
    let place = documents.iter().position(|document| is_wanted(document.values())).unwrap_or(0);
    Ok((documents.remove(place), documents))
}

fn is_empty(line: &str) -> bool {
    line.trim_start_matches(|c: char| c == '-' || c.is_whitespace()).chars().next().is_none_or(|first| first == '#')
}
