//! Where a study stands.

use serde::Serialize;

use crate::Trial;
use crate::spec::StudySpec;
use crate::word::words;

words! {
    pub enum StudyState {
        Running = "running",
        /// Its budget or its space is used up.
        Finished = "finished",
        /// Something needs mending before it goes on.
        Halted = "halted",
    }
}

/// A study's state and counts.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Status {
    pub state: StudyState,
    /// Why the study finished or halted.
    pub reason: Option<String>,
    #[serde(flatten)]
    pub tally: Tally,
}

/// Counts that are kept up to date, so that nobody has to scan a study for them.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize)]
pub struct Tally {
    pub trials: u32,
    pub running: u32,
    pub completed: u32,
    pub failed: u32,
    pub completed_executions: u32,
}

impl Tally {
    /// The trials that have ended, in whatever way.
    pub fn ended(&self) -> u32 {
        self.completed + self.failed
    }
}

/// A study as it is shown.
#[derive(Debug, Clone, PartialEq)]
pub struct Overview {
    pub spec: StudySpec,
    pub status: Status,
    pub best: Option<Trial>,
}
