//! The steps that executions have reported.

use crate::{ExecutionId, Metrics};

/// Names a step within its study. Steps are listed in this order.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct StepId {
    pub execution: ExecutionId,
    pub step: u64,
}

/// A step as it is stored. A resume replaces the steps after its checkpoint, so each is there once.
#[derive(Debug, Clone, PartialEq)]
pub struct TracedStep {
    pub id: StepId,
    /// Its execution has a score, and took it from this step.
    pub is_scored: bool,
    pub metrics: Metrics,
}

/// The steps of a study, of one trial in it, or of one execution of that trial.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct StepRange {
    pub trial: Option<u32>,
    pub execution: Option<u32>,
    /// Earlier steps are left out.
    pub start: Option<StepId>,
}

impl From<ExecutionId> for StepRange {
    fn from(id: ExecutionId) -> Self {
        Self { trial: Some(id.trial), execution: Some(id.execution), start: None }
    }
}

/// The first steps of a range, in order.
#[derive(Debug, Clone, PartialEq)]
pub struct StepPage {
    pub steps: Vec<TracedStep>,
    /// The `start` of the next page, if there is one.
    pub next: Option<StepId>,
}
