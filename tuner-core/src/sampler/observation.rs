//! What a search is told, and what it answers.

use serde::{Deserialize, Serialize};

use super::Outcome;
use crate::{Metrics, Params};

/// All that a search can learn from one trial. Scores and metrics have their own signs.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Observation {
    pub number: u32,
    /// They may lie outside the space, which can have changed since.
    pub params: Params,
    pub outcome: Outcome,
    /// The step of each rung that it has reached, in order, with its finite score up to there.
    pub marks: Vec<(u64, f64)>,
    /// It waits at its last rung, and can go on.
    pub is_paused: bool,
    /// The step at which its training ends, if that is below the study's `max_steps`, which was raised later.
    pub max_steps: Option<u32>,
    /// Those of the later objectives and the constraints that it has reported. They need not be finite.
    pub metrics: Metrics,
    /// It only takes up its number: its point counts as untried, and nothing is learnt from it.
    pub is_ignored: bool,
}

impl Observation {
    pub fn new(number: u32, params: Params, outcome: Outcome) -> Self {
        let (marks, metrics) = Default::default();
        Self { number, params, outcome, marks, is_paused: false, max_steps: None, metrics, is_ignored: false }
    }
}

/// The completed trials of another study, for a warm start.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Source {
    /// Each point in that study's own space, with its finite score and the sign that makes lower better. Best first.
    pub trials: Vec<(Params, f64)>,
}

impl Source {
    pub fn new(trials: Vec<(Params, f64)>) -> Self {
        Self { trials }
    }
}

/// What a free worker should do.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub enum Choice {
    Start(Params),
    /// This paused trial goes on to its next rung.
    Continue(u32),
    /// The search has no point left.
    Exhausted,
    /// No trial may start, and no paused one is worth more steps.
    Nothing,
}
