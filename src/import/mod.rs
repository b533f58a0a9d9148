//! `tuner import`: the study file that is equivalent to an AI Platform or Vertex AI tuning config.

mod ai_platform;
mod config;
mod draft;
#[cfg(test)]
mod tests;
mod vertex;

use std::path::Path;

use anyhow::Result;
use tuner_core::spec::{Document, SpecError, StudySpec};

use self::config::Config;
use crate::output::{note, print};
use crate::study_file::read_text;
use crate::{BadInput, yaml};

#[derive(Debug)]
struct Imported {
    study_file: String,
    /// What was not carried over, or needs filling in. The file repeats these as comments.
    notes: Vec<String>,
}

pub fn run(path: &Path) -> Result<()> {
    let text = read_text(path).map_err(|error| BadInput(format!("cannot read {}: {error}", path.display())))?;
    let name = path.file_stem().unwrap_or_default().to_string_lossy();
    let imported = import(&text, &name).map_err(|error| BadInput(format!("{}: {error}", path.display())))?;
    print(imported.study_file.trim_end())?;
    imported.notes.iter().for_each(|text| note(format_args!("note: {text}")));
    Ok(())
}

/// The study is called `name` unless the config names its job.
fn import(text: &str, name: &str) -> Result<Imported, SpecError> {
    let document = Document::from_yaml(text)?;
    let config = Config::new(document.written());
    let root = config.root();
    let read = match (root.get("studySpec"), root.get("trainingInput").or_else(|| root.get("hyperparameters"))) {
        (Some(_), _) => vertex::read,
        (None, Some(_)) => ai_platform::read,
        (None, None) => return Err(root.error("expected `trainingInput` (AI Platform) or `studySpec` (Vertex AI)")),
    };
    let study = read(&root).map_err(|error| document.locate(error))?.into_study(name, &config);
    let notes = config.notes();
    let study_file = yaml::write(&study, &notes);
    // A line would point into a file that nobody has seen.
    StudySpec::parse(&study_file)
        .map_err(|error| root.error(format!("this makes no study: {}", error.on_line(None))))?;
    Ok(Imported { study_file, notes })
}
