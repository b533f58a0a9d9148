//! Trials and their executions, as they are stored and shown.

use serde::{Deserialize, Serialize};

use crate::score::Score;
use crate::word::words;
use crate::{Attributes, CodeSnapshot, Failure, FailureKind, Metrics, Notes, Params, Snapshot};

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
    /// The mean of each objective, in a completed trial of a study with several.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub values: Vec<f64>,
    /// Why a completed trial is not ranked: the constraint that it breaks, or the metric that it lacks.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub infeasible: Option<String>,
    /// Why a person has hidden it from the ranking and the sampler.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub set_aside: Option<String>,
    /// The leader whose point it trains again, on fresh seeds.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub confirms: Option<u32>,
    /// Under `pbt`, the trial from whose checkpoint it went on.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub parent: Option<Parent>,
    /// Its last step, if that of the study has been raised since it began.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub max_steps: Option<u32>,
    #[serde(flatten)]
    pub notes: Notes,
}

/// The checkpoint from which a trial began.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Parent {
    pub trial: u32,
    pub step: u64,
}

impl Parent {
    pub fn new(trial: u32, step: u64) -> Self {
        Self { trial, step }
    }
}

impl Trial {
    /// A pending trial, with an execution for each seed.
    pub fn new(number: u32, params: Params, seeds: impl IntoIterator<Item = u32>) -> Self {
        Self {
            number,
            state: TrialState::Pending,
            params,
            score: None,
            stddev: None,
            message: None,
            executions: (1..).zip(seeds).map(|(number, seed)| Execution::new(number, seed)).collect(),
            code: None,
            attributes: Attributes::new(),
            values: Vec::new(),
            infeasible: None,
            set_aside: None,
            confirms: None,
            parent: None,
            max_steps: None,
            notes: Notes::default(),
        }
    }

    /// Whether it can be among the best.
    pub fn is_ranked(&self) -> bool {
        self.state == TrialState::Completed && self.infeasible.is_none() && self.set_aside.is_none()
    }

    /// What people should know beside its score: why it is not ranked, where it comes from, and what is noted on it.
    pub fn remarks(&self) -> Vec<(&'static str, String)> {
        let remarks = [
            ("set aside", self.set_aside.clone()),
            ("infeasible", self.infeasible.clone()),
            ("confirms", self.confirms.map(|leader| format!("trial {leader}"))),
            ("copy of", self.parent.map(|parent| format!("trial {} at step {}", parent.trial, parent.step))),
            ("max_steps", self.max_steps.map(|steps| steps.to_string())),
        ];
        remarks.into_iter().filter_map(|(label, text)| Some((label, text?))).chain(self.notes.labelled()).collect()
    }

    /// Its message and its [remarks](Self::remarks), as one text.
    pub fn description(&self) -> Option<String> {
        let remarks = self.remarks().into_iter().map(|(label, text)| format!("{label}: {text}"));
        remarks.chain(self.message.clone()).reduce(|text, more| format!("{text}; {more}"))
    }

    /// A metric's mean over the executions that have a score, if all of them reported it.
    pub fn mean_of(&self, metric: &str) -> Option<f64> {
        let scored = self.executions.iter().filter(|execution| execution.score.is_some());
        let values: Vec<f64> = scored.map(|execution| execution.metrics.get(metric)).collect::<Option<_>>()?;
        values.iter().copied().find(|value| !value.is_finite()).or_else(|| Some(Score::of(&values)?.mean))
    }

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

impl Execution {
    fn new(number: u32, seed: u32) -> Self {
        Self {
            number,
            state: ExecutionState::Pending,
            seed,
            attempts: 0,
            score: None,
            best_step: None,
            steps: 0,
            checkpoint_step: None,
            metrics: Metrics::new(),
            failure: None,
            setbacks: Setbacks::default(),
            climb: RungProgress::default(),
        }
    }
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
