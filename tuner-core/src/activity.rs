//! Who trained what, when, and what crashes cost.
//!
//! Moments are Unix seconds on the oracle's wall clock. They are for people to read: no decision depends on them.

use serde::{Deserialize, Serialize};

use crate::word::words;
use crate::{ExecutionId, Failure};

/// Seconds of training, over the attempts that have ended.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize)]
pub struct TrainingTime {
    /// What led to a result or a checkpoint.
    pub kept: f64,
    /// What interrupted attempts did after their last checkpoint.
    pub lost: f64,
}

impl std::ops::AddAssign for TrainingTime {
    fn add_assign(&mut self, other: Self) {
        self.kept += other.kept;
        self.lost += other.lost;
    }
}

words! {
    /// What became of an attempt.
    pub enum OutcomeKind {
        Completed = "completed",
        Paused = "paused",
        Pruned = "pruned",
        Failed = "failed",
        HandedBack = "handed_back",
        Lost = "lost",
    }
}

#[deprecated = "renamed to `OutcomeKind`"]
pub use OutcomeKind as Fate;

/// An attempt as it is shown.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct AttemptView {
    pub trial: u32,
    pub execution: u32,
    pub attempt: u32,
    pub worker: String,
    pub host: String,
    pub device: String,
    pub started_at: f64,
    /// Its last sign of life, which is where its training ends. A lost attempt is noticed only later.
    pub seen_at: f64,
    /// Absent while it is live, as is `outcome`.
    pub ended_at: Option<f64>,
    pub outcome: Option<OutcomeKind>,
    pub failure: Option<Failure>,
    /// The step of the checkpoint that it went on from.
    pub resumed_from: Option<u64>,
    /// The seconds before `seen_at` whose training was lost.
    #[serde(rename = "lost_seconds")]
    pub lost: f64,
    /// Those of its gang, by rank.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub members: Vec<Member>,
}

impl AttemptView {
    /// Its outcome as people are shown it. Without one it is `running`, or `silent` if its worker among these is.
    #[doc(hidden)]
    pub fn state_word(&self, workers: &[WorkerView]) -> &'static str {
        let is_silent = || workers.iter().any(|worker| worker.id == self.worker && worker.is_silent);
        self.outcome.map_or_else(|| if is_silent() { "silent" } else { "running" }, OutcomeKind::as_str)
    }
}

/// How long an execution has trained, over all its attempts.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct ExecutionTime {
    pub id: ExecutionId,
    pub seconds: f64,
}

impl ExecutionTime {
    pub fn new(trial: u32, execution: u32, seconds: f64) -> Self {
        Self { id: ExecutionId { trial, execution }, seconds }
    }
}

/// A study's best score over its training time, summed over workers. A trial counts from when it ends.
#[derive(Debug, Clone, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Records {
    /// Each trial that was better than all before it.
    pub records: Vec<Record>,
    /// The training time of all trials.
    pub seconds: f64,
}

/// A trial that was the best so far.
#[derive(Debug, Clone, Copy, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Record {
    pub trial: u32,
    pub seconds: f64,
    pub score: f64,
}

impl Records {
    pub fn new(records: impl IntoIterator<Item = (u32, f64, f64)>, seconds: f64) -> Self {
        let record = |(trial, seconds, score)| Record { trial, seconds, score };
        Self { records: records.into_iter().map(record).collect(), seconds }
    }

    /// The best after so much training, unless the study has had less.
    pub fn after(&self, seconds: f64) -> Option<Record> {
        self.records.iter().copied().rfind(|record| record.seconds <= seconds).filter(|_| seconds <= self.seconds)
    }
}

/// A member of a gang as it is shown, and as the others hear of it.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Member {
    pub worker: String,
    pub host: String,
    pub device: String,
    /// That of its own part. Absent if that had not ended before the attempt did.
    pub outcome: Option<OutcomeKind>,
    pub failure: Option<Failure>,
}

impl Member {
    /// Whether it went missing or left, which makes the others fail through no fault of the trial.
    #[doc(hidden)]
    pub fn has_dropped_out(&self) -> bool {
        matches!(self.outcome, Some(OutcomeKind::HandedBack | OutcomeKind::Lost))
    }
}

/// One slot of a worker, or an outside client, as it is shown.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct WorkerView {
    pub id: String,
    pub host: String,
    pub device: String,
    /// When it last called, to within a few seconds.
    pub seen_at: f64,
    /// Whether it said that it was leaving. One that was killed only falls silent.
    #[serde(skip)]
    pub has_left: bool,
    /// Whether it has not called for longer than the oracle's lease TTL.
    #[serde(skip)]
    pub is_silent: bool,
    pub work: Option<Work>,
    /// Why it takes no work at all, such as a child that cannot be killed.
    pub problem: Option<String>,
    /// Why it is not given the study that was asked about.
    pub refusal: Option<String>,
    /// The same for all the slots of one worker. Absent for one that cannot join a gang.
    #[serde(skip)]
    pub node: Option<String>,
}

/// The attempt that a worker holds, or in whose gang it is.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Work {
    pub study: String,
    pub trial: u32,
    pub execution: u32,
    pub attempt: u32,
    pub started_at: f64,
    /// The highest step that the execution has reported.
    pub step: Option<u64>,
}
