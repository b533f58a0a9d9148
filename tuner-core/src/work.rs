//! What passes between the oracle and a worker.

use std::ops::Not;
use std::sync::Arc;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::gang::{Membership, Node};
#[doc(inline)]
pub use crate::lifecycle::Worker;
use crate::space::Domain;
use crate::spec::{Program, StudySpec};
pub use crate::trial::Decision;
use crate::word::words;
use crate::{Attributes, Failure, Metrics, Params, Progress, Snapshot, StudyState, hint};

/// A request for work.
#[derive(Debug, Clone, Default)]
pub struct Request {
    /// Absent when any study will do.
    pub study: Option<String>,
    pub worker: Worker,
    /// Makes a repeat of this request get the same assignment.
    pub id: Option<String>,
    /// Absent for an outside client, which gets whatever it asks for.
    pub abilities: Option<Abilities>,
    /// How long to wait for work before the answer is [`Answer::Idle`].
    pub wait: Duration,
    /// Needed for a study with `train.nodes`.
    pub node: Option<Node>,
}

/// What a worker can train.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct Abilities {
    pub models: Vec<String>,
    pub commands: bool,
    /// Which of the [`features`](crate::spec::features) it has.
    pub features: Vec<String>,
}

impl Abilities {
    /// Says why this worker cannot train the study, if it cannot.
    pub fn check(&self, study: &StudySpec) -> Result<(), String> {
        let name = &study.name;
        if let Some(feature) = study.features().find(|needed| !self.features.iter().any(|known| known == needed)) {
            return Err(format!("study `{name}` uses `{feature}`, for which this worker is too old; upgrade it"));
        }
        match study.train.as_ref().map(|train| &train.program) {
            None => Err(format!("study `{name}` has no `train`, so it is for clients that call the oracle themselves")),
            Some(Program::Model(model)) if !self.models.contains(model) => Err(format!(
                "study `{name}` trains the model `{model}`, which this worker does not have; {}",
                hint::alternatives(model, "models here", &self.models)
            )),
            Some(Program::Command(_)) if !self.commands => {
                Err(format!("study `{name}` runs a command, which a worker does only with `--allow-commands`"))
            }
            Some(_) => Ok(()),
        }
    }
}

/// The answer to a [`Request`].
#[derive(Debug, Clone)]
pub enum Answer {
    Work(Box<Assignment>),
    Idle {
        reason: String,
    },
    /// There will be no more work for this worker, because the study has ended or has dismissed it.
    Stopped {
        reason: String,
        study: StudyState,
    },
}

/// One attempt at one execution.
#[derive(Debug, Clone)]
pub struct Assignment {
    pub lease: String,
    /// Identifies the database that the lease belongs to.
    pub oracle: String,
    pub heartbeat: Duration,
    pub study: Arc<StudySpec>,
    pub trial: u32,
    pub params: Params,
    pub execution: u32,
    pub seed: u32,
    pub attempt: u32,
    /// The checkpoint to go on from.
    pub resume: Option<Resume>,
    /// The scheduler will pause it at the first report of the objective from this step on.
    pub pause_at: Option<u64>,
    /// Set in a study with `train.nodes`, unless the attempt has already ended.
    pub gang: Option<Membership>,
    /// The execution's last failure was a lack of memory, so this attempt should share its GPU with no other.
    pub needs_whole_gpu: bool,
}

impl Assignment {
    /// Whether it is for a member of a gang other than the first, who reports nothing.
    #[doc(hidden)]
    pub fn is_follower(&self) -> bool {
        self.gang.as_ref().is_some_and(|gang| gang.rank > 0)
    }
}

/// Where an attempt goes on from.
#[derive(Debug, Clone, PartialEq)]
pub struct Resume {
    pub checkpoint: Snapshot,
    /// What the steps up to it say for early stopping.
    pub progress: Progress,
}

/// The metrics of one step or, without a step, some of an execution's final metrics.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Step {
    pub step: Option<u64>,
    pub metrics: Metrics,
    /// Names whose values so far in this attempt are withdrawn.
    pub erase: Vec<String>,
}

/// A piece of what an attempt's child printed.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct LogChunk {
    /// Its position in the whole output.
    pub offset: u64,
    pub bytes: Vec<u8>,
}

impl LogChunk {
    pub fn end(&self) -> u64 {
        self.offset + self.bytes.len() as u64
    }
}

/// An attempt, with the end of its output.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct AttemptLog {
    pub trial: u32,
    pub execution: u32,
    pub attempt: u32,
    pub host: String,
    pub device: String,
    pub outcome: String,
    /// Why it failed.
    pub message: Option<String>,
    pub output: String,
}

/// How an attempt ended, as its worker tells it.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Report {
    /// Final metrics.
    pub metrics: Metrics,
    pub failure: Option<Failure>,
    /// What looked wrong, for the study's user. The likeliest reason for a missing objective comes first.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub warnings: Vec<String>,
    /// Why no number can be taken for the objective without a guess, and how to name it. This halts the study.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub unclear: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub definition: Option<Definition>,
    /// Merged into those of the trial.
    #[serde(default, skip_serializing_if = "Attributes::is_empty")]
    pub attributes: Attributes,
    /// The trial has ended itself early, and is not to be ranked.
    #[serde(default, skip_serializing_if = "Not::not")]
    pub is_pruned: bool,
    /// Another attempt ran on the same GPU, so running out of memory spends no retry.
    #[serde(default, skip_serializing_if = "Not::not")]
    pub shared_gpu: bool,
}

/// The parameters that a trial really had.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Definition {
    pub params: Params,
    /// The ranges that it asked for, by which a `define_by_run` study's space grows.
    pub domains: Vec<(String, Domain)>,
}

impl Definition {
    pub fn new(params: Params, domains: Vec<(String, Domain)>) -> Self {
        Self { params, domains }
    }
}

/// A trial that no sampler chose: one that has ended elsewhere, or one that is yet to run.
#[derive(Debug, Clone, Default, PartialEq)]
#[non_exhaustive]
pub struct AddedTrial {
    pub steps: Vec<Step>,
    /// With its definition and attributes.
    pub report: Report,
    pub is_pending: bool,
}

impl From<Failure> for Report {
    fn from(failure: Failure) -> Self {
        Self { failure: Some(failure), ..Self::default() }
    }
}

words! {
    /// What an attempt uploads.
    pub enum SnapshotKind {
        Checkpoint = "checkpoint",
        Model = "model",
    }
}
