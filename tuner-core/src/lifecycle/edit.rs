//! Changing a trial, and all that follows from it for the trial and its study.

use super::{Change, Study};
use crate::score::Score;
use crate::spec::OnError;
use crate::{Execution, ExecutionId, ExecutionState, Params, Trial, TrialState, halt};

/// The paused trials that are pruned in one go, so that the end of a large study holds up no other.
const PRUNED_AT_ONCE: usize = 100;

impl Study {
    /// Notes a checkpoint. Getting further than ever before forgives an execution its setbacks.
    pub fn checkpointed(&mut self, execution: ExecutionId, step: u64) {
        self.edit(execution, |execution| {
            if execution.checkpoint_step < Some(step) {
                (execution.checkpoint_step, execution.setbacks) = (Some(step), Default::default());
            }
        });
    }

    /// Makes a trial of the search's next point, or notes that it has none left. There must be [`Self::trials_left`].
    pub fn add_trial(&mut self, point: Option<Params>) {
        match point {
            Some(params) => self.add(self.next_trial(params, self.spec.executions_per_trial)),
            None => self.summary.exhausted = true,
        }
    }

    /// A trial with the next number, for [`Self::add`].
    pub(super) fn next_trial(&self, params: Params, executions: u32) -> Trial {
        let number = self.summary.tally.trials + 1;
        Trial::new(number, params, (1..=executions).map(|execution| self.spec.seed_of(number, execution)))
    }

    pub(super) fn add(&mut self, trial: Trial) {
        self.summary.tally.trials += 1;
        self.summary.tally.derived += u32::from(trial.confirms.is_some() || trial.parent.is_some());
        self.put(None, trial);
    }

    /// Changes what is noted of a trial, but not its state. Unless it is open, it must be as it is stored.
    pub(super) fn amend(&mut self, stored: Trial, amend: impl FnOnce(&mut Trial)) {
        let before = self.open.get(&stored.number).cloned().unwrap_or(stored);
        let mut after = before.clone();
        amend(&mut after);
        if after == before {
            return;
        }
        if let Some(open) = self.open.get_mut(&after.number) {
            open.clone_from(&after);
        }
        self.changes.push(Change::Trial { before: Some(Box::new(before)), after: Box::new(after) });
    }

    /// Edits an execution of an open trial.
    pub(super) fn edit<T>(&mut self, id: ExecutionId, edit: impl FnOnce(&mut Execution) -> T) -> Option<T> {
        self.edit_trial(id.trial, |trial| {
            trial.executions.iter_mut().find(|each| each.number == id.execution).map(edit)
        })
    }

    pub(super) fn edit_first_execution(
        &mut self,
        trial: u32,
        message: Option<String>,
        edit: impl FnOnce(&mut Execution),
    ) {
        self.edit_trial(trial, |trial| {
            trial.message = message;
            trial.executions.first_mut().map(edit)
        });
    }

    /// Edits an open trial, and works out what follows for it and the study.
    pub(super) fn edit_trial<T>(&mut self, number: u32, edit: impl FnOnce(&mut Trial) -> Option<T>) -> Option<T> {
        let mut trial = self.open.get(&number)?.clone();
        let result = edit(&mut trial)?;
        settle(&mut trial);
        self.spec.grade(&mut trial);
        let (before, is_last_finalist) = (self.open.remove(&number), self.is_last_finalist(&trial));
        self.put(before, trial);
        if is_last_finalist {
            self.prune_paused();
        }
        Some(result)
    }

    /// The one place where a trial changes, so that the indexes, the counts and the store all follow.
    pub(super) fn put(&mut self, before: Option<Trial>, after: Trial) {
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
        self.has_nothing_to_continue &= !after.state.has_ended() && after.state != TrialState::Paused;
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

    /// Whether a finalist has done its part, so that no paused trial is needed any more.
    fn is_last_finalist(&self, trial: &Trial) -> bool {
        let is_finalist = trial.executions.first().is_some_and(|first| first.climb.is_finalist);
        is_finalist && (trial.is_ranked() || trial.state == TrialState::Pruned) && self.trials_left() == 0
    }

    /// A trial that is not ranked must not keep others from a place that it will never take.
    pub(super) fn unmark(&mut self, trial: u32) {
        if let Some(ladder) = &mut self.ladder {
            ladder.unmark(trial);
            self.changes.push(Change::MarksCleared(Some(trial)));
        }
    }

    /// Prunes some of the paused trials. The caller goes on with that for as long as [`Self::is_pruning`].
    pub fn prune_paused(&mut self) {
        for (rung, loss, trial) in Vec::from_iter(self.paused.iter().copied().take(PRUNED_AT_ONCE)) {
            let paused = self.open.get(&trial).and_then(|trial| trial.message.as_ref()).zip(self.ladder.as_ref());
            let message =
                paused.map(|(paused, ladder)| format!("{paused}, and never promoted: {}", ladder.explain(rung, loss)));
            self.edit_first_execution(trial, message, |first| first.state = ExecutionState::Pruned);
        }
        self.is_pruning = !self.paused.is_empty();
    }

    /// Halts the study. The first cause stands, since later ones tend to be its consequences.
    pub fn halt(&mut self, reason: String) {
        self.summary.halt.get_or_insert(reason);
    }

    fn trial_ended(&mut self, trial: &Trial) {
        self.workers.trial_ended(trial.number);
        if trial.state == TrialState::Failed {
            self.unmark(trial.number);
        } else if let Some(ladder) = self.ladder.as_mut().filter(|_| trial.infeasible.is_some()) {
            // The stored marks stay, since the constraint may be loosened.
            ladder.unmark(trial.number);
        }
        // Once any trial has completed, the names have been seen to be right.
        let is_first = trial.state == TrialState::Completed && self.summary.tally.completed == 0;
        if let Some(missing) = self.spec.missing_metric(trial).filter(|_| is_first) {
            let mend = "Mend `objectives`, `constraints` or the training code, and run the study again";
            self.halt(format!(
                "trial {} cannot be ranked, since {}. {mend}",
                trial.number,
                missing.trim_end_matches('.')
            ));
        }
        let summary = &mut self.summary;
        if trial.state != TrialState::Failed {
            let loss = |score: &f64| self.spec.objective.goal.loss(*score);
            let score = trial.score.filter(|_| trial.is_ranked() && trial.confirms.is_none());
            summary.best = summary.best.into_iter().chain(score).min_by(|a, b| loss(a).total_cmp(&loss(b)));
            summary.noise.add(&trial.scores());
            *if trial.score.is_some() { &mut summary.tally.completed } else { &mut summary.tally.pruned } += 1;
            summary.failure_streak = 0;
            return;
        }
        summary.tally.failed += 1;
        // Once some settings are known to work, diverging is a finding and not a fault.
        if !summary.tally.has_score() || !trial.has_diverged() {
            summary.failure_streak += 1;
        }
        let (number, streak, cause) = (trial.number, summary.failure_streak, trial.message.as_deref().unwrap_or(""));
        if self.spec.on_error == OnError::Abort {
            self.halt(halt::on_error(number, cause));
        } else if streak >= self.spec.max_consecutive_failures {
            self.halt(halt::after_streak(streak, number, cause));
        }
    }
}

pub(super) fn skip_the_rest(trial: &mut Trial) {
    for execution in &mut trial.executions {
        if matches!(execution.state, ExecutionState::Pending | ExecutionState::Unscored) {
            execution.state = ExecutionState::Skipped;
        }
    }
}

/// Derives a trial's state and score from its executions.
fn settle(trial: &mut Trial) {
    let in_state = |state| trial.executions.iter().find(|execution| execution.state == state);
    if in_state(ExecutionState::Running).is_some() {
        // Even a trial that can only fail waits for these, so that their work is kept.
        trial.state = TrialState::Running;
    } else if let Some(failed) = in_state(ExecutionState::Failed) {
        trial.message = failed.failure.as_ref().map(|failure| failure.message.clone());
        trial.state = TrialState::Failed;
        skip_the_rest(trial);
    } else if in_state(ExecutionState::Paused).is_some() {
        trial.state = TrialState::Paused;
    } else if in_state(ExecutionState::Pruned).or(in_state(ExecutionState::Skipped)).is_some() {
        trial.state = TrialState::Pruned;
        skip_the_rest(trial);
    } else if in_state(ExecutionState::Pending).or(in_state(ExecutionState::Unscored)).is_some() {
        trial.state = TrialState::Pending;
    } else if let Some(Score { mean, stddev }) = Score::of(&trial.scores()) {
        (trial.state, trial.score, trial.stddev) = (TrialState::Completed, Some(mean), stddev);
    }
}
