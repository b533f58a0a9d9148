//! Trials and their executions, as they are stored and shown.

use serde::Serialize;

use crate::score::Score;
use crate::word::words;
use crate::{Attributes, CodeSnapshot, Failure, FailureKind, Metrics, Params, Snapshot};

words! {
    pub enum TrialState {
        /// No worker holds any of its executions.
        Pending = "pending",
        Running = "running",
        /// It waits at a rung to be promoted.
        Paused = "paused",
        Completed = "completed",
        /// A scheduler or racing ended it early.
        Pruned = "pruned",
        Failed = "failed",
    }
}

impl TrialState {
    /// Whether the trial has ended, in whatever way.
    pub fn has_ended(self) -> bool {
        matches!(self, Self::Completed | Self::Pruned | Self::Failed)
    }
}

words! {
    pub enum ExecutionState {
        Pending = "pending",
        Running = "running",
        /// It ended well but without the objective, and waits for the study file to be mended.
        Unscored = "unscored",
        Paused = "paused",
        Completed = "completed",
        /// A scheduler stopped it. Its score is that of the steps until then.
        Pruned = "pruned",
        Failed = "failed",
        /// Its trial ended without it.
        Skipped = "skipped",
    }
}

/// One point of the space, and what became of it.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Trial {
    pub number: u32,
    pub state: TrialState,
    pub params: Params,
    /// The mean of the executions' scores. Only a completed trial has one.
    pub score: Option<f64>,
    pub stddev: Option<f64>,
    /// Why the trial failed, was pruned or is paused.
    pub message: Option<String>,
    pub executions: Vec<Execution>,
    /// What all its executions run, if it began in a study with `train.code`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub code: Option<CodeSnapshot>,
    #[serde(skip_serializing_if = "Attributes::is_empty")]
    pub attributes: Attributes,
}

impl Trial {
    /// Whether it has work that counts, or is doing some. It then keeps its code when that of the study changes.
    pub fn is_bound_to_code(&self) -> bool {
        use ExecutionState::{Completed, Paused, Running};
        self.executions.iter().any(|execution| {
            matches!(execution.state, Running | Paused | Completed)
                || execution.checkpoint_step.is_some()
                || execution.climb.rungs > 0
        })
    }

    /// The scores of the completed executions.
    pub fn scores(&self) -> Vec<f64> {
        let completed = self.executions.iter().filter(|execution| execution.state == ExecutionState::Completed);
        completed.filter_map(|execution| execution.score).collect()
    }

    /// What a sampler can learn from the trial as it stands.
    pub fn outcome(&self) -> Outcome {
        let (scores, first) = (self.scores(), self.executions.first());
        let at_rung = first.and_then(|first| first.climb.ruling.zip(first.score));
        match (self.state, Score::of(&scores), at_rung) {
            // A trial may prune itself before it has any score.
            (TrialState::Failed, ..) | (TrialState::Pruned, None, None) => Outcome::Failed,
            (TrialState::Pending | TrialState::Running, ..) | (_, None, None) => Outcome::Running,
            // A trial that lost a race has fewer executions, but each is whole.
            (_, Some(Score { mean, stddev }), _) => Outcome::Completed { mean, stddev, count: scores.len() as u32 },
            (_, None, Some((ruling, score))) => Outcome::Pruned { step: ruling.step, score },
        }
    }

    pub(crate) fn has_diverged(&self) -> bool {
        let mut failures = self.executions.iter().filter_map(|execution| execution.failure.as_ref());
        failures.any(|failure| failure.kind == FailureKind::Diverged)
    }
}

/// What a sampler knows of a trial. Scores are finite, and have the objective's own sign.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Outcome {
    Running,
    /// Scored by `count` executions.
    Completed {
        mean: f64,
        stddev: Option<f64>,
        count: u32,
    },
    /// Stopped or paused at a rung, with its best score up to that step.
    Pruned {
        step: u64,
        score: f64,
    },
    Failed,
}

/// One training run of a trial, with its own seed.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Execution {
    pub number: u32,
    pub state: ExecutionState,
    pub seed: u32,
    pub attempts: u32,
    pub score: Option<f64>,
    /// The step that was scored.
    pub best_step: Option<u64>,
    /// How many steps were reported.
    pub steps: u64,
    /// The highest step that was checkpointed.
    pub checkpoint_step: Option<u64>,
    /// The metrics of the scored step, merged with the final ones.
    pub metrics: Metrics,
    /// Why the latest attempt failed.
    pub failure: Option<Failure>,
    #[serde(skip)]
    pub setbacks: Setbacks,
    #[serde(skip)]
    pub climb: RungProgress,
}

/// How far a trial's first execution has come under a scheduler.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct RungProgress {
    /// The rungs in which it has left its mark. It is not judged there again.
    pub rungs: u32,
    pub ruling: Option<Ruling>,
    /// It goes to the top without another pause.
    pub is_finalist: bool,
}

words! {
    /// What the oracle wants of a running attempt.
    pub enum Decision {
        Continue = "continue",
        Stop = "stop",
        Pause = "pause",
    }
}

/// A scheduler's decision to stop or pause an execution. Whatever it did after `step` does not count.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Ruling {
    pub step: u64,
    pub decision: Decision,
}

/// The attempts that count against an execution's limits.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Setbacks {
    pub failed: u32,
    pub lost: u32,
}

/// Names an execution within its study.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ExecutionId {
    pub trial: u32,
    pub execution: u32,
}

/// The model of one of a trial's executions.
#[derive(Debug, Clone, PartialEq)]
pub struct KeptModel {
    pub trial: Trial,
    pub execution: u32,
    pub snapshot: Snapshot,
}
