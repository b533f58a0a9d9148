//! Why an attempt did not end in a result.

use serde::{Deserialize, Serialize};

use crate::limits;
use crate::word::words;

words! {
    /// The failures that a worker can report. The oracle itself notices a lost worker.
    pub enum FailureKind {
        Crash = "crash",
        OutOfMemory = "out_of_memory",
        TimeLimit = "time_limit",
        Diverged = "diverged",
        /// Something is missing or wrong before training can begin.
        Setup = "setup",
    }
}

/// Why an attempt did not end in a result.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Failure {
    pub kind: FailureKind,
    pub message: String,
}

impl Failure {
    /// A message that is too long to store is shortened.
    pub fn new(kind: FailureKind, message: impl AsRef<str>) -> Self {
        Self { kind, message: limits::clip(message.as_ref()) }
    }
}
