//! What passes between the oracle and a worker.

use std::sync::Arc;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::lifecycle::Worker;
use crate::spec::StudySpec;
use crate::word::words;
use crate::{Failure, Metrics, Params, Snapshot, StudyState, hint};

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
}

/// What a worker can train.
#[derive(Debug, Clone, Default)]
pub struct Abilities {
    pub models: Vec<String>,
}

impl Abilities {
    /// Says why this worker cannot train the study, if it cannot.
    pub fn check(&self, study: &StudySpec) -> Result<(), String> {
        let name = &study.name;
        match &study.train {
            None => Err(format!("study `{name}` has no `train`, so it is for clients that call the oracle themselves")),
            Some(train) if self.models.contains(&train.model) => Ok(()),
            Some(train) => Err(format!(
                "study `{name}` trains the model `{}`, which this worker does not have; {}",
                train.model,
                hint::alternatives(&train.model, "models here", &self.models)
            )),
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
    pub resume: Option<Snapshot>,
}

/// The metrics of one step or, without a step, some of an execution's final metrics.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Step {
    pub step: Option<u64>,
    pub metrics: Metrics,
}

/// How an attempt ended, as its worker tells it.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Report {
    /// Final metrics.
    pub metrics: Metrics,
    pub failure: Option<Failure>,
}

impl From<Failure> for Report {
    fn from(failure: Failure) -> Self {
        Self { metrics: Metrics::new(), failure: Some(failure) }
    }
}

words! {
    /// What the oracle wants of a running attempt.
    pub enum Decision {
        Continue = "continue",
        Stop = "stop",
    }
}

words! {
    /// What an attempt uploads.
    pub enum SnapshotKind {
        Checkpoint = "checkpoint",
        Model = "model",
    }
}
