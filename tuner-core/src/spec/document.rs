//! YAML, JSON and TOML text as one tree, which remembers the line of every key.

use serde_json::Value as Json;
use toml::de::DeValue;

use super::tree::Tree;
use super::{SpecError, StudySpec, json, read, slip, yaml};
use crate::limits;

/// The text of a study file, parsed but not yet understood.
#[derive(Debug)]
pub struct Document {
    root: Json,
    written: Json,
    /// Only for its lines.
    tree: Option<Tree>,
}

impl Document {
    /// Parses YAML or JSON.
    pub fn from_yaml(text: &str) -> Result<Self, SpecError> {
        check_size(text)?;
        let text = text.trim_start_matches('\u{feff}');
        let tree = yaml::parse(text);
        match json::parse(text) {
            // YAML forbids a few characters that JSON allows, and then only the lines are lost.
            Some(root) => Ok(Self { written: root.clone(), root, tree: tree.ok() }),
            None => Ok(Self::new(tree?, text)),
        }
    }

    /// Parses TOML.
    pub fn from_toml(text: &str) -> Result<Self, SpecError> {
        check_size(text)?;
        let text = text.trim_start_matches('\u{feff}');
        let breaks: Vec<usize> = text.match_indices('\n').map(|(offset, _)| offset).collect();
        let line_at = |offset: usize| breaks.partition_point(|&end| end < offset) as u64 + 1;
        let root = toml::de::DeTable::parse(text).map_err(|error| {
            let line = error.span().map(|span| line_at(span.start));
            let slip = line.and_then(|line| slip::in_line(text.lines().nth(line as usize - 1)?));
            SpecError::syntax(line, slip.map_or(format!("this is not valid TOML: {}", error.message()), str::to_owned))
        })?;
        Ok(Self::new(Tree::from_toml(&DeValue::Table(root.into_inner()), &line_at), text))
    }

    fn new(tree: Tree, text: &str) -> Self {
        Self { root: tree.to_json(None), written: tree.to_json(Some(text)), tree: Some(tree) }
    }

    /// The tree, for a file that is something other than a study. YAML needs no quotes around text, so its
    /// numbers and booleans are text here, as they were written: `3.10` is not `3.1`.
    pub fn written(&self) -> &Json {
        &self.written
    }

    /// Reads and checks the study.
    pub fn spec(&self) -> Result<StudySpec, SpecError> {
        read::file(&self.root, &self.written).map_err(|error| self.locate(error))
    }

    pub(super) fn requested_spec(&self) -> Result<StudySpec, SpecError> {
        read::request(&self.root, &self.written).map_err(|error| self.locate(error))
    }

    /// Adds the line of the error's key or, where that key is missing, of the nearest one above it.
    pub fn locate(&self, error: SpecError) -> SpecError {
        let line = self.tree.as_ref().and_then(|tree| tree.line_of(error.path()));
        error.on_line(line)
    }
}

pub(super) fn check_size(text: &str) -> Result<(), SpecError> {
    if text.len() > limits::SPEC_BYTES {
        let problem = format!("a study file may have {} bytes, and this one has more", limits::SPEC_BYTES);
        return Err(SpecError::syntax(None, problem));
    }
    Ok(())
}
