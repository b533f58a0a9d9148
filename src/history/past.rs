//! A search as another tuner left it.

use anyhow::Result;
use serde::de::DeserializeOwned;
use tuner_core::space::Domain;
use tuner_core::spec::Goal;
use tuner_core::work::AddedTrial;
use tuner_core::{Attributes, Value, quote_non_finite};

pub struct Past {
    pub name: String,
    pub metric: String,
    pub goal: Goal,
    pub attributes: Attributes,
    /// Their definitions make the space.
    pub trials: Vec<AddedTrial>,
    /// What more is known of the parameters, if the space is declared. Otherwise the study stays `define_by_run`.
    pub declared: Option<Vec<Declared>>,
    pub notes: Vec<String>,
}

pub struct Declared {
    pub name: String,
    pub when: Vec<(String, Vec<Value>)>,
    pub default: Value,
}

/// Reads JSON as Python writes it.
pub fn from_json<T: DeserializeOwned>(text: &str) -> Result<T> {
    Ok(serde_json::from_str(&quote_non_finite(text))?)
}

/// A choice of values that may be listed twice.
pub fn choice(values: impl IntoIterator<Item = Value>) -> Domain {
    let mut distinct: Vec<Value> = Vec::new();
    for value in values {
        if !distinct.iter().any(|known| *known == value || known.as_f64().is_some_and(|it| value.as_f64() == Some(it)))
        {
            distinct.push(value);
        }
    }
    Domain::choice(distinct)
}
