//! The query of an address, which holds all that a watcher has chosen.

use serde::Deserialize;

use super::page::encoded;

/// Keys with their values, as an address or a form has them. Any text is taken, so that a mistake can be explained.
#[derive(Debug, Clone, Default, Deserialize)]
#[serde(transparent)]
pub struct View(Vec<(String, String)>);

impl View {
    pub fn all(&self, key: &str) -> impl Iterator<Item = &str> {
        self.0.iter().filter(move |(own, _)| own == key).map(|(_, value)| value.as_str())
    }

    /// The last value of a key, or the empty text.
    pub fn get(&self, key: &str) -> &str {
        self.all(key).last().unwrap_or_default()
    }

    /// This view with other values for a key. An empty one is left out.
    pub fn with(&self, key: &str, values: impl IntoIterator<Item: ToString>) -> Self {
        let others = self.0.iter().filter(|(own, _)| own != key).cloned();
        let new = values.into_iter().map(|value| (key.to_owned(), value.to_string()));
        Self(others.chain(new).filter(|(_, value)| !value.is_empty()).collect())
    }

    pub fn without(&self, key: &str) -> Self {
        self.with(key, [""])
    }

    /// A link to this view of the page at `path`, and to its section with the id `section`, if that is not empty.
    pub fn link(&self, path: &str, section: &str) -> String {
        let pairs: Vec<_> = self.0.iter().map(|(key, value)| format!("{}={}", encoded(key), encoded(value))).collect();
        let (query, fragment) = (if pairs.is_empty() { "" } else { "?" }, if section.is_empty() { "" } else { "#" });
        format!("{path}{query}{}{fragment}{section}", pairs.join("&"))
    }
}
