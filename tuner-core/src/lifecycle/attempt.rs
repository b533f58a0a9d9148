//! Attempts, who makes them, and how they end.

use std::collections::{BTreeSet, HashMap};
use std::time::Instant;

use crate::activity::OutcomeKind;
use crate::score::Verdict;
use crate::{ExecutionId, Failure, Metrics};

/// One slot of a worker, or an outside client.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Worker {
    pub id: String,
    pub host: String,
    pub device: String,
}

/// Names an attempt within its study.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct AttemptId {
    pub execution: ExecutionId,
    pub number: u32,
}

/// One try at an execution by one worker.
#[derive(Debug, Clone, PartialEq)]
pub struct Attempt {
    pub id: AttemptId,
    /// The random part of the lease.
    pub secret: u64,
    pub worker: Worker,
}

/// What the stored metrics of an execution amount to.
#[derive(Debug, Clone, PartialEq)]
pub struct Measured {
    pub verdict: Verdict,
    pub steps: u64,
    /// Those of the scored step with the final ones or, without a scored step, the latest of each name.
    pub metrics: Metrics,
}

/// How an attempt ended.
#[derive(Debug, Clone, PartialEq)]
pub enum Ending {
    /// Training ran to its end.
    Finished(Measured),
    Failed(Failure),
    /// Its worker gave it up in good order.
    HandedBack,
    /// Its worker went silent, or started again.
    Lost,
}

/// An attempt's ending as it is stored.
#[derive(Debug, Clone, PartialEq)]
pub enum Outcome {
    Completed,
    Paused,
    Pruned,
    Failed(Failure),
    HandedBack,
    Lost,
}

impl Outcome {
    #[deprecated = "renamed to `kind`"]
    pub fn fate(&self) -> OutcomeKind {
        self.kind()
    }

    pub fn kind(&self) -> OutcomeKind {
        match self {
            Self::Completed => OutcomeKind::Completed,
            Self::Paused => OutcomeKind::Paused,
            Self::Pruned => OutcomeKind::Pruned,
            Self::Failed(_) => OutcomeKind::Failed,
            Self::HandedBack => OutcomeKind::HandedBack,
            Self::Lost => OutcomeKind::Lost,
        }
    }
}

/// The live attempts of a study: at most one for each execution, and one for each worker.
#[derive(Debug, Default)]
pub(super) struct Leases {
    attempts: HashMap<ExecutionId, (Attempt, Instant)>,
    by_worker: HashMap<String, ExecutionId>,
    by_deadline: BTreeSet<(Instant, ExecutionId)>,
}

impl Leases {
    pub fn shrink(&mut self) {
        self.attempts.shrink_to_fit();
        self.by_worker.shrink_to_fit();
    }

    pub fn insert(&mut self, attempt: Attempt, deadline: Instant) {
        let execution = attempt.id.execution;
        self.by_worker.insert(attempt.worker.id.clone(), execution);
        self.by_deadline.insert((deadline, execution));
        self.attempts.insert(execution, (attempt, deadline));
    }

    pub fn remove(&mut self, execution: ExecutionId) -> Option<Attempt> {
        let (attempt, deadline) = self.attempts.remove(&execution)?;
        self.by_worker.remove(&attempt.worker.id);
        self.by_deadline.remove(&(deadline, execution));
        Some(attempt)
    }

    pub fn renew(&mut self, execution: ExecutionId, until: Instant) {
        if let Some((_, deadline)) = self.attempts.get_mut(&execution) {
            self.by_deadline.remove(&(*deadline, execution));
            self.by_deadline.insert((until, execution));
            *deadline = until;
        }
    }

    pub fn get(&self, execution: ExecutionId) -> Option<&Attempt> {
        self.attempts.get(&execution).map(|(attempt, _)| attempt)
    }

    pub fn held_by(&self, worker: &str) -> Option<ExecutionId> {
        self.by_worker.get(worker).copied()
    }

    /// Deadlines and their executions, soonest first.
    pub fn deadlines(&self) -> impl Iterator<Item = (Instant, ExecutionId)> {
        self.by_deadline.iter().copied()
    }
}
