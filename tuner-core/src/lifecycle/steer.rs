//! What a person can do to a live study.

use std::sync::Arc;

use super::{Change, Measured, Outcome, Study};
use crate::spec::SpecError;
use crate::{
    ExecutionId, ExecutionState, Metrics, Notes, Params, RungProgress, Setbacks, StudyState, Trial, TrialState,
};

impl Study {
    /// While a study is paused, running attempts go on and no others begin.
    pub fn set_paused(&mut self, is_paused: bool) {
        (self.summary.is_paused, self.last_tick) = (is_paused, None);
    }

    pub fn add_points(&mut self, points: Vec<Params>) -> Result<(), SpecError> {
        self.spec = Arc::new(self.spec.with_points(points)?);
        self.summary.exhausted = false;
        Ok(())
    }

    /// Adds a trial at a point that was tried, even beyond the budget, unless an unfinished trial is there already.
    /// No rung stops it.
    pub fn repeat(&mut self, params: Params) {
        if self.open.values().all(|trial| trial.params != params) {
            let mut trial = self.next_trial(params, self.spec.executions_per_trial);
            trial.executions.iter_mut().take(1).for_each(|first| first.climb.is_finalist = true);
            self.add(trial);
        }
    }

    /// The executions whose metrics [`Self::stop`] needs: those that are running, or else the next to run.
    pub fn executions_to_stop(&self, trial: u32) -> Vec<ExecutionId> {
        let executions = || self.open.get(&trial).into_iter().flat_map(|trial| &trial.executions);
        let running = Vec::from_iter(executions().filter(|it| it.state == ExecutionState::Running));
        let next = executions().find(|it| it.state != ExecutionState::Completed).filter(|_| running.is_empty());
        running.into_iter().chain(next).map(|it| ExecutionId { trial, execution: it.number }).collect()
    }

    /// Prunes a trial with the scores that it has so far. Its workers hear of it at their next call.
    pub fn stop(&mut self, executions: Vec<(ExecutionId, Measured)>, cause: &str) {
        for (id, measured) in executions {
            let attempt = self.leases.remove(id);
            self.prune(id, measured, cause);
            self.changes.extend(attempt.map(|attempt| Change::Ended(attempt, Outcome::Pruned)));
        }
    }

    /// Hides an ended trial from the ranking and the sampler or, without a reason, brings it back. The caller then
    /// restores the marks and [the best score](Self::restore_best).
    pub fn set_trial_aside(&mut self, trial: Trial, reason: Option<String>) {
        let count = &mut self.summary.tally.set_aside;
        *count = *count + u32::from(reason.is_some()) - u32::from(trial.set_aside.is_some());
        // Its point counts as untried, and its spread between seeds may be as false as its score.
        (self.summary.exhausted, self.summary.noise, self.has_nothing_to_continue) = Default::default();
        self.amend(trial, |trial| trial.set_aside = reason);
    }

    /// Takes up the best score among the stored trials, after a change in which of them are ranked.
    pub fn restore_best(&mut self, best: Option<f64>) {
        self.summary.best = best;
    }

    pub fn annotate(&mut self, trial: Trial, notes: Notes) {
        self.amend(trial, |trial| trial.notes = notes);
    }

    /// Takes it that whatever halted the study, or made it dismiss a worker, has been mended.
    pub(super) fn lift_halt(&mut self) {
        self.workers.clear_dismissals();
        // Time spent halted or finished does not count.
        if self.status().state != StudyState::Running {
            self.last_tick = None;
        }
        if self.summary.halt.take().is_some() {
            self.summary.failure_streak = 0;
        }
    }

    /// Reopens a failed trial with fresh retries, and lifts any halt. Its finished executions stand,
    /// and the others go on from their checkpoints. With none finished, it starts over if the code has changed.
    pub fn retry(&mut self, before: Trial) {
        if before.state != TrialState::Failed {
            return;
        }
        self.lift_halt();
        self.summary.tally.failed -= 1;
        self.summary.failure_streak = 0;
        let mut trial = Trial { state: TrialState::Pending, message: None, ..before.clone() };
        for execution in trial.executions.iter_mut().filter(|execution| execution.state != ExecutionState::Completed) {
            (execution.state, execution.failure, execution.metrics) = (ExecutionState::Pending, None, Metrics::new());
            (execution.setbacks, execution.climb, execution.checkpoint_step) =
                (Setbacks::default(), RungProgress::default(), None);
        }
        let number = trial.number;
        self.put(Some(before), trial);
        self.adopt_code(number);
    }
}
