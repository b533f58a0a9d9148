//! A study's counts and flags.

use std::time::Duration;

use crate::Tally;
use crate::activity::TrainingTime;
use crate::racing::Noise;

/// What is stored of a study besides its spec, its trials and its rungs.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct StudySummary {
    pub tally: Tally,
    /// Why the study halted, if it has.
    pub halt: Option<String>,
    pub is_paused: bool,
    /// Whether the search has no point left.
    pub exhausted: bool,
    /// The trials that have failed since the last one that did not.
    pub failure_streak: u32,
    /// The score of the best ranked trial, other than a confirmation.
    pub best: Option<f64>,
    pub noise: Noise,
    /// The time that counts towards `max_duration`.
    pub elapsed: Duration,
    pub time: TrainingTime,
}
