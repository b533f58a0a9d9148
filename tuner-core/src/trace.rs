//! The steps that executions have reported.

use std::collections::HashSet;

use crate::spec::{Objective, ScoredStep};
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
    // So does a mean, up to one step more than it may have, which shows that it had too many.
    if curve.len() <= limits::STORED_STEPS / 2 || objective.score == ScoredStep::Mean {
        kept.extend(curve.iter().map(|(step, _)| step).take(limits::STORED_STEPS + 1));
    }
    older.iter().copied().filter(|step| !kept.contains(step)).skip(1).step_by(2).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::spec::Goal;

    #[test]
    fn thinning_leaves_a_mean_alone_or_shows_that_it_had_too_many_steps() {
        let objective = Objective { metric: "loss".into(), goal: Goal::Minimize, score: ScoredStep::Mean };
        let steps: Vec<u64> = (0..2 * limits::STORED_STEPS as u64).collect();
        for (every, is_too_long) in [(2, false), (1, true)] {
            let mut curve: Vec<_> = steps.iter().step_by(every).map(|step| (*step, 1.0)).collect();
            let (before, surplus) = (curve.len(), surplus_steps(&steps, &curve, &[], &objective));
            curve.retain(|(step, _)| surplus.binary_search(step).is_err());
            assert!(!surplus.is_empty());
            assert_eq!((curve.len() < before, objective.too_long(curve.len()).is_some()), (is_too_long, is_too_long));
        }
    }
}
