//! A study's warnings, each once and only so many.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::sample::Sample;
use super::{goal, sameness, steps};
use crate::limits;
use crate::spec::StudySpec;

/// Something that looks wrong with a study.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Warning {
    pub message: String,
    /// The first trial that reported it. One about the whole study has none.
    pub trial: Option<u32>,
}

impl Warning {
    pub fn new(message: String, trial: Option<u32>) -> Self {
        Self { message, trial }
    }

    /// Whether the two say the same, but for their numbers.
    pub fn is_like(&self, other: &Self) -> bool {
        words(&self.message).eq(words(&other.message))
    }
}

/// A digit within a name, as in `beta1`, is no number.
fn words(message: &str) -> impl Iterator<Item = &str> {
    let is_number =
        |word: &str| word.starts_with(|first: char| first.is_ascii_digit()) || ["nan", "inf"].contains(&word);
    message
        .split(|it: char| !it.is_alphanumeric() && it != '_')
        .filter(move |word| !word.is_empty() && !is_number(word))
}

impl fmt::Display for Warning {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)?;
        self.trial.map_or(Ok(()), |trial| write!(f, " (first in trial {trial})"))
    }
}

/// The warnings that a study stores. Each change says whether there is anything new to store.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Warnings {
    /// What the first trials show. A later one of them can take it back.
    found: Vec<String>,
    reported: Vec<Warning>,
    /// What went wrong with the latest run of `on_end`.
    #[serde(skip_serializing_if = "Option::is_none")]
    on_end: Option<String>,
}

impl Warnings {
    /// Takes in the warnings of a trial's report.
    pub fn report(&mut self, trial: u32, messages: &[String]) -> bool {
        let before = self.reported.len();
        for warning in messages.iter().map(|message| Warning::new(message.clone(), Some(trial))) {
            if self.reported.len() < limits::WARNINGS && !self.reported.iter().any(|known| known.is_like(&warning)) {
                self.reported.push(warning);
            }
        }
        self.reported.len() > before
    }

    /// Takes in how `on_end` has run. A success takes back an earlier problem.
    pub fn note_on_end(&mut self, problem: Option<String>) -> bool {
        let before = std::mem::replace(&mut self.on_end, limits::clip_warnings(problem.as_slice()).pop());
        before != self.on_end
    }

    /// Forgets what a trial was the first to report, since it is judged or trained again.
    pub fn forget(&mut self, trial: u32) {
        self.reported.retain(|warning| warning.trial != Some(trial));
    }

    /// Looks at the samples of the first trials, which are in order.
    pub fn review(&mut self, spec: &StudySpec, samples: &[Sample]) -> bool {
        let found: Vec<String> =
            steps::misfit(spec, samples).into_iter().chain(sameness::find(spec, samples)).collect();
        let before = std::mem::replace(&mut self.found, limits::clip_warnings(&found));
        before != self.found
    }

    /// These warnings, after any about the study's file.
    pub fn with_those_of(self, spec: &StudySpec) -> Vec<Warning> {
        let general = goal::against_name(&spec.objective).into_iter().chain(self.found).chain(self.on_end);
        general.map(|message| Warning::new(message, None)).chain(self.reported).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn warnings_that_differ_only_in_numbers_are_one_and_there_are_only_so_many() {
        let mut warnings = Warnings::default();
        assert!(warnings.report(3, &["line 7 has `beta1=0.5`".into(), "line 7 has `beta2=0.5`".into()]));
        assert!(!warnings.report(4, &["line 1208 has `beta1=-1.5e-05`".into(), "line 2 has `beta2=nan`".into()]));
        assert_eq!(warnings.reported[0].to_string(), "line 7 has `beta1=0.5` (first in trial 3)");
        warnings.report(5, &(0..100).map(|index| format!("name{index}")).collect::<Vec<_>>());
        assert_eq!(warnings.reported.len(), limits::WARNINGS);
    }
}
