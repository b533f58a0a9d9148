//! What people write on trials and studies.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use crate::limits;

/// A note and tags, on which no decision depends.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Notes {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub note: Option<String>,
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    pub tags: BTreeSet<String>,
}

/// A change to [`Notes`].
#[derive(Debug, Clone, Default, PartialEq)]
#[non_exhaustive]
pub struct Annotation {
    /// Replaces the note. An empty one removes it.
    pub note: Option<String>,
    pub add_tags: Vec<String>,
    pub remove_tags: Vec<String>,
}

impl Notes {
    pub fn new(note: Option<String>, tags: impl IntoIterator<Item = String>) -> Self {
        Self { note: note.filter(|note| !note.trim().is_empty()), tags: tags.into_iter().collect() }
    }

    pub fn is_empty(&self) -> bool {
        *self == Self::default()
    }

    /// Those of the tags and the note that there are, each with a label.
    pub fn labelled(&self) -> impl Iterator<Item = (&'static str, String)> + use<> {
        let tags = self.tags.iter().cloned().reduce(|all, tag| format!("{all}, {tag}"));
        tags.map(|tags| ("tags", tags)).into_iter().chain(self.note.clone().map(|note| ("note", note)))
    }

    /// These notes after a change, or why it is refused.
    pub fn with(&self, Annotation { note, add_tags, remove_tags }: &Annotation) -> Result<Self, String> {
        if let Some(bytes) = note.as_ref().map(String::len).filter(|bytes| *bytes > limits::MESSAGE_BYTES) {
            return Err(format!("a note may have {} bytes, and this one has {bytes}", limits::MESSAGE_BYTES));
        }
        add_tags.iter().try_for_each(|tag| limits::check_name(tag)).map_err(|problem| format!("a tag: {problem}"))?;
        let tags = self.tags.iter().chain(add_tags).filter(|tag| !remove_tags.contains(tag));
        let notes = Self::new(note.clone().or_else(|| self.note.clone()), tags.cloned());
        if notes.tags.len() > limits::TAGS {
            return Err(format!("there may be {} tags, and these would be {}", limits::TAGS, notes.tags.len()));
        }
        Ok(notes)
    }
}

impl Annotation {
    pub fn new(note: Option<String>, add_tags: Vec<String>, remove_tags: Vec<String>) -> Self {
        Self { note, add_tags, remove_tags }
    }
}
