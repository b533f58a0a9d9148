//! What is wrong with a study file, and where.

use std::fmt;

/// A fault in a study file: the key, and what was expected and found there.
#[derive(Debug, Clone, PartialEq, thiserror::Error)]
pub struct SpecError {
    path: Vec<String>,
    line: Option<u64>,
    problem: String,
}

impl SpecError {
    /// A fault at a key, such as `["train", "data", "target"]`. List items go by their index.
    pub fn new<S: AsRef<str>>(path: impl IntoIterator<Item = S>, problem: impl Into<String>) -> Self {
        let path = path.into_iter().map(|key| key.as_ref().to_owned()).collect();
        Self { path, line: None, problem: problem.into() }
    }

    pub(super) fn syntax(line: Option<u64>, problem: impl Into<String>) -> Self {
        Self { path: Vec::new(), line, problem: problem.into() }
    }

    #[doc(hidden)]
    pub fn on_line(self, line: Option<u64>) -> Self {
        Self { line, ..self }
    }

    /// The same without the keys before the name of a parameter, for someone who sees no study file.
    #[doc(hidden)]
    pub fn from_parameter(mut self) -> Self {
        let before = match self.path.first().map(String::as_str) {
            Some("points") => 2,
            Some("space") => 1,
            _ => 0,
        };
        self.path.drain(..before.min(self.path.len()));
        self
    }

    pub(super) fn path(&self) -> &[String] {
        &self.path
    }
}

impl fmt::Display for SpecError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(line) = self.line {
            write!(f, "line {line}: ")?;
        }
        if !self.path.is_empty() {
            write!(f, "`{}`: ", self.path.join("."))?;
        }
        f.write_str(&self.problem)
    }
}
