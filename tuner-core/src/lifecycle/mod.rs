//! The rules by which a study hands out work and takes results.
//!
//! A [`Study`] holds only unfinished trials, so nothing here slows down as a study grows. Each
//! operation leaves [`Change`]s behind, which the caller must store before it tells anyone the answer.

mod attempt;
mod claim;
mod climb;
mod deprecated;
mod ending;
mod roster;
mod steer;
mod summary;
mod update;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;
use std::time::{Duration, Instant};

use self::attempt::Leases;
pub use self::attempt::{Attempt, AttemptId, Ending, Measured, Outcome, Worker};
use self::claim::Urgency;
pub use self::claim::{Claim, Offer};
use self::roster::Roster;
pub use self::summary::StudySummary;
use crate::ladder::{Ladder, Mark};
use crate::spec::StudySpec;
use crate::{Execution, ExecutionId, ExecutionState, Params, Trial, TrialState, seed};

#[deprecated = "renamed to `StudySummary`"]
pub type Standing = StudySummary;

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

/// A study's unfinished work.
#[derive(Debug)]
pub struct Study {
    spec: Arc<StudySpec>,
    summary: StudySummary,
    lease_ttl: Duration,
    open: BTreeMap<u32, Trial>,
    /// The open trials that have an execution to hand out.
    queue: BTreeSet<(Urgency, u32)>,
    ladder: Option<Ladder>,
    paused: BTreeSet<climb::Pause>,
    last_tick: Option<Instant>,
    leases: Leases,
    roster: Roster,
    changes: Vec<Change>,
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
            last_tick: None,
            leases: Leases::default(),
            roster: Roster::default(),
            changes: Vec::new(),
        };
        open.into_iter().for_each(|trial| study.index(trial));
        study
    }

    /// Takes up the stored marks of the scheduler's rungs.
    pub fn restore_marks(&mut self, marks: &[Mark]) {
        self.ladder = Ladder::new(&self.spec, marks);
    }

    /// Takes up a stored attempt that had not ended. Its lease gets a full TTL.
    pub fn restore_live(&mut self, attempt: Attempt, now: Instant) {
        self.roster.saw(&attempt.worker.id, now, now + self.lease_ttl);
        self.leases.insert(attempt, now + self.lease_ttl);
    }

    /// Takes note of a stored attempt that failed at an unfinished execution.
    pub fn restore_failed(&mut self, attempt: &Attempt) {
        self.roster.failed(attempt.id.execution, &attempt.worker.id);
    }

    pub fn spec(&self) -> &Arc<StudySpec> {
        &self.spec
    }

    pub fn summary(&self) -> &StudySummary {
        &self.summary
    }

    pub fn open_trial(&self, number: u32) -> Option<&Trial> {
        self.open.get(&number)
    }

    /// The attempt, if it has not ended. Its lease may have expired.
    pub fn live(&self, id: AttemptId) -> Option<&Attempt> {
        self.leases.get(id.execution).filter(|attempt| attempt.id == id)
    }

    /// Extends the lease of a live attempt.
    pub fn renew(&mut self, execution: ExecutionId, now: Instant) {
        self.renew_until(execution, now, now + self.lease_ttl);
    }

    /// Sets when the lease of a live attempt expires, whatever the TTL.
    pub fn renew_until(&mut self, execution: ExecutionId, now: Instant, until: Instant) {
        // Each tick is a write, so heartbeats make few of them.
        if self.last_tick.is_none_or(|last| now >= last + Duration::from_secs(1)) {
            self.tick(now);
        }
        self.leases.renew(execution, until);
        if let Some(attempt) = self.leases.get(execution) {
            self.roster.saw(&attempt.worker.id, now, until);
        }
    }

    /// Notes a checkpoint. Getting further than ever before forgives an execution its setbacks.
    pub fn checkpointed(&mut self, execution: ExecutionId, step: u64) {
        self.edit(execution, |execution| {
            if execution.checkpoint_step < Some(step) {
                (execution.checkpoint_step, execution.setbacks) = (Some(step), Default::default());
            }
        });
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

    /// Makes a trial of the search's next point, or notes that it has none left. There must be [`Self::trials_left`].
    pub fn add_trial(&mut self, point: Option<Params>) {
        let Some(params) = point else {
            self.summary.exhausted = true;
            return;
        };
        self.summary.tally.trials += 1;
        let trial = self.summary.tally.trials;
        let execution = |number| Execution {
            number,
            state: ExecutionState::Pending,
            seed: seed::for_execution(self.spec.seed, trial, number),
            attempts: 0,
            score: None,
            best_step: None,
            steps: 0,
            checkpoint_step: None,
            metrics: Default::default(),
            failure: None,
            setbacks: Default::default(),
            climb: Default::default(),
        };
        let after = Trial {
            number: trial,
            state: TrialState::Pending,
            params,
            score: None,
            stddev: None,
            message: None,
            executions: (1..=self.spec.executions_per_trial).map(execution).collect(),
        };
        self.put(None, after);
    }

    /// Edits an execution of an open trial.
    fn edit<T>(&mut self, id: ExecutionId, edit: impl FnOnce(&mut Execution) -> T) -> Option<T> {
        self.edit_trial(id.trial, |trial| {
            trial.executions.iter_mut().find(|each| each.number == id.execution).map(edit)
        })
    }

    /// Edits an open trial, and works out what follows for it and the study.
    fn edit_trial<T>(&mut self, number: u32, edit: impl FnOnce(&mut Trial) -> Option<T>) -> Option<T> {
        let mut trial = self.open.get(&number)?.clone();
        let result = edit(&mut trial)?;
        ending::settle(&mut trial);
        let (before, ends_the_climb) = (self.open.remove(&number), self.ends_the_climb(&trial));
        self.put(before, trial);
        if ends_the_climb {
            self.prune_paused();
        }
        Some(result)
    }

    /// The one place where a trial changes, so that the indexes, the counts and the store all follow.
    fn put(&mut self, before: Option<Trial>, after: Trial) {
        let running = |trial: &Trial| u32::from(trial.state == TrialState::Running);
        if let Some(before) = &before {
            self.summary.tally.running -= running(before);
            if let Some(urgency) = self.urgency(before) {
                self.queue.remove(&(urgency, before.number));
            }
            if let Some(pause) = self.pause_of(before) {
                self.paused.remove(&pause);
            }
        }
        if after.state.has_ended() {
            self.trial_ended(&after);
        } else {
            self.index(after.clone());
        }
        self.summary.tally.running += running(&after);
        self.summary.tally.paused = self.paused.len() as u32;
        match self.changes.last_mut() {
            // Two changes in a row need only one write.
            Some(Change::Trial { after: last, .. }) if last.number == after.number => **last = after,
            _ => self.changes.push(Change::Trial { before: before.map(Box::new), after: Box::new(after) }),
        }
    }

    fn index(&mut self, trial: Trial) {
        self.queue.extend(self.urgency(&trial).map(|urgency| (urgency, trial.number)));
        self.paused.extend(self.pause_of(&trial));
        self.open.insert(trial.number, trial);
    }
}
