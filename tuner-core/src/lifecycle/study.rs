//! A study's unfinished trials, with the indexes over them.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;
use std::time::{Duration, Instant};

use super::attempt::{Attempt, AttemptId, Leases, Outcome};
use super::summary::StudySummary;
use super::worker_health::WorkerHealth;
use crate::ladder::{Ladder, Loss, Mark};
use crate::spec::StudySpec;
use crate::{Execution, ExecutionId, ExecutionState, Trial, TrialState};

/// Something to store.
#[derive(Debug, Clone, PartialEq)]
pub enum Change {
    Trial {
        before: Option<Box<Trial>>,
        after: Box<Trial>,
    },
    Started(Attempt),
    Ended(Attempt, Outcome),
    /// The execution's checkpoints no longer fit the study.
    Restarted(ExecutionId),
    Marked(Mark),
    /// The marks of a failed trial, or all of them, no longer count.
    MarksCleared(Option<u32>),
}

/// The order in which open trials get workers.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Urgency {
    Interrupted,
    New,
    /// Its worker will get to the remaining executions, unless an idle one does first.
    Shared,
}

/// Orders the paused trials by rung, and within it best first.
pub(super) type Pause = (u32, Loss, u32);

/// A study's unfinished work.
#[derive(Debug)]
pub struct Study {
    pub(super) spec: Arc<StudySpec>,
    pub(super) summary: StudySummary,
    pub(super) lease_ttl: Duration,
    pub(super) open: BTreeMap<u32, Trial>,
    /// The open trials that have an execution to hand out.
    pub(super) queue: BTreeSet<(Urgency, u32)>,
    pub(super) ladder: Option<Ladder>,
    pub(super) paused: BTreeSet<Pause>,
    /// Whether no paused trial is needed any more, and some have yet to be pruned.
    pub(super) is_pruning: bool,
    /// Whether the search has found no paused trial worth going on with, and none has paused or ended since.
    pub(super) has_nothing_to_continue: bool,
    pub(super) last_tick: Option<Instant>,
    pub(super) leases: Leases,
    pub(super) workers: WorkerHealth,
    pub(super) changes: Vec<Change>,
}

impl Study {
    /// A study as it was stored, with its unfinished trials.
    pub fn new(spec: Arc<StudySpec>, summary: StudySummary, open: Vec<Trial>, lease_ttl: Duration) -> Self {
        let mut study = Self {
            ladder: Ladder::new(&spec, &[]),
            spec,
            summary,
            lease_ttl,
            open: BTreeMap::new(),
            queue: BTreeSet::new(),
            paused: BTreeSet::new(),
            is_pruning: false,
            has_nothing_to_continue: false,
            last_tick: None,
            leases: Leases::default(),
            workers: WorkerHealth::default(),
            changes: Vec::new(),
        };
        open.into_iter().for_each(|trial| study.index(trial));
        study
    }

    /// Gives back the memory that its open trials took.
    #[doc(hidden)]
    pub fn shrink(&mut self) {
        self.open = std::mem::take(&mut self.open).into_iter().collect();
        self.leases.shrink();
    }

    /// Takes up the stored marks of the scheduler's rungs.
    pub fn restore_marks(&mut self, marks: &[Mark]) {
        self.ladder = Ladder::new(&self.spec, marks);
    }

    /// Takes up a stored [`Self::is_pruning`].
    pub fn restore_pruning(&mut self, is_pruning: bool) {
        self.is_pruning = is_pruning;
    }

    /// Takes up a stored attempt that had not ended. Its lease gets a full TTL.
    pub fn restore_live(&mut self, attempt: Attempt, now: Instant) {
        self.workers.saw(&attempt.worker.id, now, now + self.lease_ttl);
        self.leases.insert(attempt, now + self.lease_ttl);
    }

    /// Takes note of a stored attempt that failed at an unfinished execution.
    pub fn restore_failed(&mut self, attempt: &Attempt) {
        self.count_against(attempt.id.execution, &attempt.worker.id);
    }

    /// When one member of a gang fails, they all do, so such a failure says nothing about any of them.
    pub(super) fn count_against(&mut self, execution: ExecutionId, worker: &str) {
        if self.spec.nodes() == 1 {
            self.workers.failed(execution, worker);
        }
    }

    pub fn spec(&self) -> &Arc<StudySpec> {
        &self.spec
    }

    pub fn summary(&self) -> &StudySummary {
        &self.summary
    }

    /// Whether [`Self::prune_paused`] has more to do.
    pub fn is_pruning(&self) -> bool {
        self.is_pruning
    }

    pub fn open_trial(&self, number: u32) -> Option<&Trial> {
        self.open.get(&number)
    }

    /// The attempt, if it has not ended. Its lease may have expired.
    pub fn live(&self, id: AttemptId) -> Option<&Attempt> {
        self.leases.get(id.execution).filter(|attempt| attempt.id == id)
    }

    /// The trial, if it has completed since the changes were last taken.
    pub fn just_completed(&self, number: u32) -> Option<&Trial> {
        self.changes.iter().find_map(|change| match change {
            Change::Trial { after, .. } if after.number == number && after.state == TrialState::Completed => {
                Some(&**after)
            }
            _ => None,
        })
    }

    pub fn take_changes(&mut self) -> Vec<Change> {
        std::mem::take(&mut self.changes)
    }

    pub(super) fn urgency(&self, trial: &Trial) -> Option<Urgency> {
        let next = self.next_execution(trial)?;
        let executions = || trial.executions.iter();
        Some(if executions().all(|execution| execution.attempts == 0) {
            Urgency::New
        } else if next.attempts == 0 && executions().any(|execution| execution.state == ExecutionState::Running) {
            Urgency::Shared
        } else {
            Urgency::Interrupted
        })
    }

    pub(super) fn next_execution<'a>(&self, trial: &'a Trial) -> Option<&'a Execution> {
        let in_state = |state| trial.executions.iter().find(|execution| execution.state == state);
        let has_reached_top =
            self.ladder_for(trial).is_none() || trial.executions.first()?.state == ExecutionState::Completed;
        in_state(ExecutionState::Pending)
            .filter(|next| (has_reached_top || next.number == 1) && in_state(ExecutionState::Failed).is_none())
    }

    /// A confirmation has passed the rungs before.
    pub(super) fn ladder_for(&self, trial: &Trial) -> Option<&Ladder> {
        self.ladder.as_ref().filter(|_| trial.confirms.is_none())
    }

    pub(super) fn pause_of(&self, trial: &Trial) -> Option<Pause> {
        let first = trial.executions.first().filter(|_| trial.state == TrialState::Paused)?;
        Some((first.climb.rungs.checked_sub(1)?, Loss::of(&self.spec, first.score), trial.number))
    }

    pub(super) fn index(&mut self, trial: Trial) {
        self.queue.extend(self.urgency(&trial).map(|urgency| (urgency, trial.number)));
        self.paused.extend(self.pause_of(&trial));
        self.open.insert(trial.number, trial);
    }
}
