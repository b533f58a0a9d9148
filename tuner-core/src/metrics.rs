//! Named numbers that training reports.

use std::collections::{BTreeMap, btree_map};

use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

use crate::limits;

/// Named numbers, such as `val_loss`.
///
/// JSON has no literal for a non-finite number, so those are written as the strings `"NaN"`,
/// `"Infinity"` and `"-Infinity"`, as in proto3's JSON.
#[derive(Debug, Clone, Default)]
pub struct Metrics(BTreeMap<String, f64>);

impl Metrics {
    pub fn new() -> Self {
        Self::default()
    }

    pub fn get(&self, name: &str) -> Option<f64> {
        self.0.get(name).copied()
    }

    pub fn insert(&mut self, name: impl Into<String>, value: f64) {
        self.0.insert(name.into(), value);
    }

    pub fn remove(&mut self, name: &str) {
        self.0.remove(name);
    }

    /// Adds `later`, whose values win. No name is ever erased.
    pub fn merge(&mut self, later: Self) {
        self.0.extend(later.0);
    }

    /// Names and values, ordered by name.
    pub fn iter(&self) -> impl Iterator<Item = (&str, f64)> {
        self.0.iter().map(|(name, value)| (name.as_str(), *value))
    }

    pub fn len(&self) -> usize {
        self.0.len()
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Checks the names and their number against the limits for one report.
    pub fn check(&self) -> Result<(), String> {
        if self.len() > limits::METRICS_PER_REPORT {
            return Err(format!(
                "a report may hold {} metrics, and this one has {}",
                limits::METRICS_PER_REPORT,
                self.len()
            ));
        }
        self.0.keys().try_for_each(|name| limits::check_name(name))
    }
}

/// A stored NaN equals itself, so that a record equals its own copy.
impl PartialEq for Metrics {
    fn eq(&self, other: &Self) -> bool {
        self.len() == other.len()
            && self.iter().zip(other.iter()).all(|(a, b)| a.0 == b.0 && (a.1 == b.1 || (a.1.is_nan() && b.1.is_nan())))
    }
}

impl<S: Into<String>> FromIterator<(S, f64)> for Metrics {
    fn from_iter<I: IntoIterator<Item = (S, f64)>>(pairs: I) -> Self {
        Self(pairs.into_iter().map(|(name, value)| (name.into(), value)).collect())
    }
}

impl<S: Into<String>, const N: usize> From<[(S, f64); N]> for Metrics {
    fn from(pairs: [(S, f64); N]) -> Self {
        pairs.into_iter().collect()
    }
}

impl IntoIterator for Metrics {
    type Item = (String, f64);
    type IntoIter = btree_map::IntoIter<String, f64>;

    fn into_iter(self) -> Self::IntoIter {
        self.0.into_iter()
    }
}

#[derive(Serialize, Deserialize)]
#[serde(untagged)]
enum Number {
    Finite(f64),
    Named(String),
}

impl Serialize for Metrics {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.iter().map(|(name, value)| {
            let number = match value {
                f64::INFINITY => Number::Named("Infinity".to_owned()),
                f64::NEG_INFINITY => Number::Named("-Infinity".to_owned()),
                _ if value.is_nan() => Number::Named("NaN".to_owned()),
                _ => Number::Finite(value),
            };
            (name, number)
        }))
    }
}

impl<'de> Deserialize<'de> for Metrics {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        BTreeMap::<String, Number>::deserialize(deserializer)?
            .into_iter()
            .map(|(name, number)| match number {
                Number::Finite(value) => Ok((name, value)),
                Number::Named(text) => text.parse().map(|value| (name, value)).map_err(de::Error::custom),
            })
            .collect()
    }
}

/// Python writes `NaN` and `Infinity` bare, which is not JSON.
#[doc(hidden)]
pub fn quote_non_finite(line: &str) -> String {
    let (mut quoted, mut rest) = (String::with_capacity(line.len()), line);
    let (mut in_string, mut is_escaped) = (false, false);
    while let Some(character) = rest.chars().next() {
        match ["NaN", "Infinity", "-Infinity"].into_iter().find(|word| !in_string && rest.starts_with(word)) {
            Some(word) => {
                quoted.extend(["\"", word, "\""]);
                rest = &rest[word.len()..];
            }
            None => {
                in_string ^= character == '"' && !is_escaped;
                is_escaped = character == '\\' && !is_escaped;
                quoted.push(character);
                rest = &rest[character.len_utf8()..];
            }
        }
    }
    quoted
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn non_finite_values_survive_json() {
        let metrics = Metrics::from([("a", f64::NAN), ("b", f64::NEG_INFINITY), ("c", 0.1 + 0.2)]);
        let json = serde_json::to_string(&metrics).unwrap();
        assert_eq!(json, r#"{"a":"NaN","b":"-Infinity","c":0.30000000000000004}"#);
        assert_eq!(serde_json::from_str::<Metrics>(&json).unwrap(), metrics);
    }
}
