//! YAML, JSON and TOML text as JSON values, with the line of any key.

use serde_json::Value as Json;

use super::{SpecError, StudySpec, read, toml, yaml};
use crate::limits;

/// The text of a study file, parsed but not yet understood.
#[derive(Debug)]
pub struct Document {
    values: Json,
    /// Only YAML has another form for [`Self::written`].
    written: Option<Json>,
    /// Only an error needs a line, and then the text is parsed again.
    text: String,
    line_of: fn(&str, &[String]) -> Option<u64>,
}

impl Document {
    /// Parses YAML or JSON.
    pub fn from_yaml(text: &str) -> Result<Self, SpecError> {
        check_size(text)?;
        // The YAML parser would skip a byte order mark itself, but that of JSON would not.
        let text = encoding_rs::UTF_8.decode_with_bom_removal(text.as_bytes()).0.into_owned();
        // JSON comes first, since YAML forbids a few characters that it allows.
        let (values, written) = match serde_json::from_str(&text) {
            Ok(values) => yaml::check_keys_of_json(&text).map(|()| (values, None))?,
            Err(_) => yaml::parse(&text).map(|root| (root.to_json(None), Some(root.to_json(Some(&text)))))?,
        };
        Ok(Self { values, written, text, line_of: |text, path| yaml::parse(text).ok()?.line_of(path) })
    }

    /// Parses TOML.
    pub fn from_toml(text: &str) -> Result<Self, SpecError> {
        check_size(text)?;
        Ok(Self { values: toml::parse(text)?, written: None, text: text.to_owned(), line_of: toml::line_of })
    }

    /// The tree, for a file that is something other than a study. YAML needs no quotes around text, so its
    /// numbers and booleans are text here, as they were written: `3.10` is not `3.1`.
    pub fn written(&self) -> &Json {
        self.written.as_ref().unwrap_or(&self.values)
    }

    /// The same tree, with its numbers and booleans.
    #[doc(hidden)]
    pub fn values(&self) -> &Json {
        &self.values
    }

    /// Reads and checks the study.
    pub fn spec(&self) -> Result<StudySpec, SpecError> {
        read::file(&self.values, self.written()).map_err(|error| self.locate(error))
    }

    /// Adds the line of the error's key or, where that key is missing, of the nearest one above it.
    pub fn locate(&self, error: SpecError) -> SpecError {
        let line = (self.line_of)(&self.text, error.path());
        error.on_line(line)
    }
}

fn check_size(text: &str) -> Result<(), SpecError> {
    if text.len() > limits::SPEC_BYTES {
        let problem = format!("a study file may have {} bytes, and this one has more", limits::SPEC_BYTES);
        return Err(SpecError::syntax(None, problem));
    }
    Ok(())
}

impl StudySpec {
    /// Reads and checks a study file in YAML or JSON, or a spec that the oracle gave out.
    pub fn parse(text: &str) -> Result<Self, SpecError> {
        let document = Document::from_yaml(text)?;
        read::request(&document.values, document.written()).map_err(|error| document.locate(error))
    }

    /// Reads what [`Self::to_json`] wrote, without any check. JSON that leaves defaults out is read as a study file.
    pub fn from_json(json: &str) -> Result<Self, SpecError> {
        serde_json::from_str(json).or_else(|_| Self::parse(json))
    }

    /// A study of nothing, with the defaults of a study file.
    pub(crate) fn blank(name: String) -> Self {
        let blank = Self::parse("{name: blank, objective: {metric: unknown, goal: minimize}}");
        Self { name, ..blank.expect("this is a sound study file") }
    }
}
