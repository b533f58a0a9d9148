//! The rules by which a study hands out work and takes results.
//!
//! A [`Study`] holds only unfinished trials, so nothing here slows down as a study grows. Each
//! operation leaves [`Change`]s behind, which the caller must store before it tells anyone the answer.

mod attempt;
mod claim;
mod ending;
mod roster;
mod update;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;
use std::time::{Duration, Instant};

use self::attempt::Leases;
pub use self::attempt::{Attempt, AttemptId, Ending, Measured, Outcome, Worker};
use self::claim::Urgency;
pub use self::claim::{Claim, Offer};
use self::roster::Roster;
use crate::spec::{SamplerKind, StudySpec};
use crate::{Execution, ExecutionId, ExecutionState, Params, Status, StudyState, Tally, Trial, TrialState, hint, seed};

/// What is stored of a study besides its spec and its trials.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Standing {
    pub tally: Tally,
    /// Why the study halted, if it has.
    pub halt: Option<String>,
    /// Whether the search has no point left.
    pub exhausted: bool,
    /// The trials that have failed since the last one completed.
    pub failure_streak: u32,
}

/// Something to store.
#[derive(Debug, Clone, PartialEq)]
pub enum Change {
    Trial {
        before: Option<Box<Trial>>,
        after: Box<Trial>,
    },
    Started(Attempt),
    Ended(AttemptId, Outcome),
    /// The execution's checkpoints no longer fit the study.
    Restarted(ExecutionId),
}

/// A study's unfinished work.
#[derive(Debug)]
pub struct Study {
    spec: Arc<StudySpec>,
    standing: Standing,
    lease_ttl: Duration,
    open: BTreeMap<u32, Trial>,
    /// The open trials that have an execution to hand out.
    queue: BTreeSet<(Urgency, u32)>,
    leases: Leases,
    roster: Roster,
    changes: Vec<Change>,
}

impl Study {
    /// A study as it was stored, with its unfinished trials.
    pub fn new(spec: Arc<StudySpec>, standing: Standing, open: Vec<Trial>, lease_ttl: Duration) -> Self {
        Self {
            spec,
            standing,
            lease_ttl,
            queue: open.iter().filter_map(|trial| Some((Urgency::of(trial)?, trial.number))).collect(),
            open: open.into_iter().map(|trial| (trial.number, trial)).collect(),
            leases: Leases::default(),
            roster: Roster::default(),
            changes: Vec::new(),
        }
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

    pub fn standing(&self) -> &Standing {
        &self.standing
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

    pub fn take_changes(&mut self) -> Vec<Change> {
        std::mem::take(&mut self.changes)
    }

    pub fn status(&self) -> Status {
        let tally = self.standing.tally;
        let (state, reason) = match &self.standing.halt {
            Some(reason) => (StudyState::Halted, Some(reason.clone())),
            None if !self.open.is_empty() || self.room() > 0 => (StudyState::Running, None),
            None => {
                let reason = match (self.standing.exhausted, self.spec.sampler) {
                    (true, SamplerKind::Manual) => "every listed point was tried".to_owned(),
                    (true, _) => format!("space exhausted: all {} points were tried", tally.trials),
                    (false, _) => format!("the budget is used up after {}", hint::counted(tally.trials, "trial")),
                };
                (StudyState::Finished, Some(reason))
            }
        };
        Status { state, reason, tally }
    }

    /// How many more trials may start.
    pub fn room(&self) -> u32 {
        match self.standing {
            Standing { halt: None, exhausted: false, tally, .. } => {
                self.spec.max_trials.unwrap_or(u32::MAX).saturating_sub(tally.trials)
            }
            _ => 0,
        }
    }

    /// Makes a trial of the search's next point, or notes that it has none left. There must be [`Self::room`].
    pub fn add_trial(&mut self, point: Option<Params>) {
        let Some(params) = point else {
            self.standing.exhausted = true;
            return;
        };
        self.standing.tally.trials += 1;
        let trial = self.standing.tally.trials;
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

    /// Edits an execution of an open trial, and works out what follows for the trial and the study.
    fn edit<T>(&mut self, id: ExecutionId, edit: impl FnOnce(&mut Execution) -> T) -> Option<T> {
        let mut trial = self.open.get(&id.trial)?.clone();
        let result = edit(trial.executions.iter_mut().find(|execution| execution.number == id.execution)?);
        ending::settle(&mut trial);
        let before = self.open.remove(&id.trial);
        self.put(before, trial);
        Some(result)
    }

    /// The one place where a trial changes, so that the queue, the counts and the store all follow.
    fn put(&mut self, before: Option<Trial>, after: Trial) {
        let running = |trial: &Trial| u32::from(trial.state == TrialState::Running);
        if let Some(before) = &before {
            self.standing.tally.running -= running(before);
            if let Some(urgency) = Urgency::of(before) {
                self.queue.remove(&(urgency, before.number));
            }
        }
        self.standing.tally.running += running(&after);
        if after.state.has_ended() {
            self.trial_ended(&after);
        } else {
            self.queue.extend(Urgency::of(&after).map(|urgency| (urgency, after.number)));
            self.open.insert(after.number, after.clone());
        }
        self.changes.push(Change::Trial { before: before.map(Box::new), after: Box::new(after) });
    }
}
