//! The `scheduler` section.

use serde::{Deserialize, Serialize};

use super::field::{Field, Result};
use crate::word::words;

words! {
    pub enum Kind {
        None = "none",
        Asha = "asha",
        Hyperband = "hyperband",
        Median = "median",
    }
}

/// When trials are compared, and what happens to the worse ones.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Scheduler {
    #[serde(flatten)]
    pub rule: Rule,
    /// The step of the first rung.
    pub min_steps: u32,
    /// The step of the top, for a study whose `train` does not give it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub max_steps: Option<u32>,
}

/// What a scheduler does at a rung.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "lowercase")]
pub enum Rule {
    /// Stops all but the best one in `factor`.
    Asha { factor: u32 },
    /// Pauses every trial, and promotes the best one in `factor`. Each further bracket skips one more rung.
    Hyperband { factor: u32, brackets: u32 },
    /// Stops a trial that is worse than the median of at least `min_trials` others.
    Median { min_trials: u32 },
}

impl Scheduler {
    /// Reads a word, or a mapping with that word as its `type`.
    pub(super) fn read(field: &Field<'_>) -> Result<Option<Self>> {
        let kind = if field.is_mapping() { field.required("type", "asha")?.word()? } else { field.word()? };
        let only = |own: &[&str]| match field.is_mapping() {
            true => field.only(&[&["type", "min_steps", "max_steps"], own].concat()),
            false => Ok(()),
        };
        let count = |key, range, default| Ok(field.optional(key, |field| field.count(range))?.unwrap_or(default));
        let factor = || count("factor", 2..=100, 3);
        let rule = match kind {
            Kind::None => return only(&[]).map(|()| None),
            Kind::Asha => only(&["factor"]).and(factor()).map(|factor| Rule::Asha { factor })?,
            Kind::Hyperband => {
                only(&["factor", "brackets"])?;
                Rule::Hyperband { factor: factor()?, brackets: count("brackets", 1..=10, 1)? }
            }
            Kind::Median => {
                only(&["min_trials"])?;
                Rule::Median { min_trials: count("min_trials", 1..=u32::MAX, 3)? }
            }
        };
        let (min_steps, max_steps) =
            (count("min_steps", 1..=u32::MAX, 1)?, field.optional("max_steps", Field::positive)?);
        Ok(Some(Self { rule, min_steps, max_steps }))
    }
}
