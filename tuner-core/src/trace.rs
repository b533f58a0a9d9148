//! The steps that executions have reported.

use std::collections::HashSet;

use crate::spec::Objective;
use crate::{ExecutionId, Metrics, limits};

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

/// The steps to drop from an execution that has too many: every second one of the older, but none that could give its
/// score, at its end or after a resume from one of its `checkpoints`. `steps` and the objective's `curve` are in order.
pub fn surplus_steps(steps: &[u64], curve: &[(u64, f64)], checkpoints: &[u64], objective: &Objective) -> Vec<u64> {
    if steps.len() <= limits::STORED_STEPS {
        return Vec::new();
    }
    let older = &steps[..steps.len() - limits::STORED_STEPS / 10];
    let scored_by = |end: &u64| objective.scored_point(&curve[..curve.partition_point(|(step, _)| step <= end)]);
    let mut kept: HashSet<u64> = checkpoints.iter().chain(older.last()).filter_map(scored_by).map(|it| it.0).collect();
    kept.extend(checkpoints);
    // An objective that is reported less often than other metrics keeps its whole curve.
    if curve.len() <= limits::STORED_STEPS / 2 {
        kept.extend(curve.iter().map(|(step, _)| step));
    }
    older.iter().copied().filter(|step| !kept.contains(step)).skip(1).step_by(2).collect()
}
