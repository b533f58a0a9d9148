//! What passes between a worker and the child that trains a model.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use tuner_core::spec::StudySpec;
use tuner_core::{Failure, Metrics, Params};

/// One attempt at an execution.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Job {
    pub study: StudySpec,
    pub params: Params,
    pub seed: u32,
    /// Train on CUDA device 0, which the worker has made the slot's own.
    pub gpu: bool,
    /// An existing scratch folder of this attempt.
    pub folder: PathBuf,
    /// A folder that an [`Event::Checkpoint`] named, perhaps on another node.
    pub resume: Option<PathBuf>,
    /// Training pauses at the first report of the objective from this step on.
    pub pause_at: Option<u64>,
}

/// What the child tells its worker: steps and their checkpoints, then an ending.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub enum Event {
    Step {
        step: u64,
        metrics: Metrics,
    },
    /// Follows its step. The folder is self-contained, and the worker's to move or delete, but not to
    /// change: it shares its files with others.
    Checkpoint {
        step: u64,
        path: PathBuf,
    },
    /// `model` is the exported folder, and `step` the one whose weights it holds.
    Finished {
        metrics: Metrics,
        model: PathBuf,
        step: u64,
    },
    /// A signal asked for a stop, and the last step is checkpointed.
    Interrupted,
    /// The step of [`Job::pause_at`] is trained and checkpointed.
    Paused,
    Failed(Failure),
    /// Why no trial can be trained on this node's GPU, and how to mend it.
    Unfit(String),
}
