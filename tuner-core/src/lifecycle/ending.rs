//! What the end of an attempt means for its execution, its trial and its study.

use super::climb::brief;
use super::{Change, Ending, Measured, Outcome, Study};
use crate::score::{Score, Verdict};
use crate::spec::OnError;
use crate::{Execution, ExecutionId, ExecutionState, Failure, FailureKind, Trial, TrialState, hint};

/// An execution fails once this many workers have vanished under it: it is probably what kills them.
const MOST_LOSSES: u32 = 20;

impl Study {
    /// Ends the live attempt at an execution.
    pub fn end(&mut self, execution: ExecutionId, ending: Ending) {
        let Some(attempt) = self.leases.remove(execution) else { return };
        let worker = attempt.worker.id.as_str();
        let outcome = match (self.ruling(execution), ending) {
            (Some(ruling), _) => self.obey(execution, worker, ruling),
            (None, Ending::Finished(measured)) => self.finish(execution, worker, measured),
            (None, Ending::Failed(failure)) => self.fail(execution, worker, failure),
            (None, Ending::HandedBack) => {
                self.edit(execution, |execution| execution.state = ExecutionState::Pending);
                Outcome::HandedBack
            }
            (None, Ending::Lost) => {
                self.edit(execution, lose);
                Outcome::Lost
            }
        };
        self.changes.push(Change::Ended(attempt, outcome));
    }

    pub(super) fn has_score(&self) -> bool {
        self.summary.tally.has_score()
    }

    pub(super) fn divergence(&self) -> Failure {
        let objective = &self.spec.objective.metric;
        Failure::new(FailureKind::Diverged, format!("diverged: the objective `{objective}` is not a finite number"))
    }

    pub(super) fn finish(&mut self, id: ExecutionId, worker: &str, measured: Measured) -> Outcome {
        let Measured { verdict, steps, metrics } = measured;
        let objective = &self.spec.objective.metric;
        let (state, score, best_step, outcome) = match verdict {
            Verdict::Scored { score, step } => {
                self.summary.tally.completed_executions += 1;
                self.roster.completed(id, worker);
                (ExecutionState::Completed, Some(score), step, Outcome::Completed)
            }
            Verdict::Diverged => (ExecutionState::Failed, None, None, Outcome::Failed(self.divergence())),
            Verdict::Missing => {
                let seen = hint::alternatives(objective, "reported metrics", metrics.iter().map(|(name, _)| name));
                let message = format!("training ended without reporting the objective `{objective}`; {seen}");
                if self.has_score() {
                    // The name is right, so this run went wrong, and another may not.
                    return self.fail(id, worker, Failure::new(FailureKind::Crash, message));
                }
                self.halt(format!("{message}. Mend `objective.metric` or the training code, and run the study again"));
                (ExecutionState::Unscored, None, None, Outcome::Failed(Failure::new(FailureKind::Setup, message)))
            }
        };
        let failure = match &outcome {
            Outcome::Failed(failure) => Some(failure.clone()),
            _ => None,
        };
        let fell_behind = score.and_then(|score| self.carry(id, score));
        self.edit(id, |execution| {
            *execution = Execution { state, score, best_step, steps, metrics, failure, ..execution.clone() };
        });
        if let Some(reason) = fell_behind.or_else(|| self.lost_race(id.trial)) {
            self.edit_trial(id.trial, |trial| {
                skip_the_rest(trial);
                trial.message = Some(reason);
                Some(())
            });
        }
        outcome
    }

    /// Gives the reason to skip an open trial's remaining executions, if racing finds one.
    fn lost_race(&self, trial: u32) -> Option<String> {
        // With an execution still running, its score is worth waiting for.
        let trial = self.open.get(&trial).filter(|trial| self.spec.racing && trial.state == TrialState::Pending)?;
        let (scores, all, goal) = (trial.scores(), trial.executions.len(), self.spec.objective.goal);
        let (mean, best) = (Score::of(&scores)?.mean, self.summary.best?);
        self.summary.noise.cannot_explain(goal.loss(mean) - goal.loss(best), scores.len(), all).then(|| {
            let metric = &self.spec.objective.metric;
            format!("{metric} {} after {} of {all} executions is too far from the best", brief(mean), scores.len())
        })
    }

    fn fail(&mut self, id: ExecutionId, worker: &str, failure: Failure) -> Outcome {
        match failure.kind {
            FailureKind::Setup if self.has_score() => {
                let reason = format!("other workers have trained this study, but this one cannot: {}", failure.message);
                self.roster.dismiss(worker, reason);
            }
            FailureKind::Setup => self.halt(format!("training cannot start: {}", failure.message)),
            FailureKind::Diverged => {}
            FailureKind::Crash | FailureKind::OutOfMemory | FailureKind::TimeLimit => self.roster.failed(id, worker),
        }
        // Without any retry, a broken slot could never be told from bad settings.
        let max_retries = self.spec.max_retries.max(self.roster.is_suspect(worker).into());
        self.edit(id, |execution| {
            let is_final = match failure.kind {
                FailureKind::Setup => false,
                FailureKind::Diverged => true,
                FailureKind::Crash | FailureKind::OutOfMemory | FailureKind::TimeLimit => {
                    execution.setbacks.failed += 1;
                    execution.setbacks.failed > max_retries
                }
            };
            execution.state = if is_final { ExecutionState::Failed } else { ExecutionState::Pending };
            execution.failure = Some(failure.clone());
        });
        Outcome::Failed(failure)
    }

    /// The first cause stands: later ones tend to be its consequences.
    pub(super) fn halt(&mut self, reason: String) {
        self.summary.halt.get_or_insert(reason);
    }

    pub(super) fn trial_ended(&mut self, trial: &Trial) {
        self.roster.trial_ended(trial.number);
        if trial.state == TrialState::Failed {
            self.unmark(trial.number);
        }
        let summary = &mut self.summary;
        if trial.state != TrialState::Failed {
            let loss = |score: &f64| self.spec.objective.goal.loss(*score);
            summary.best = summary.best.into_iter().chain(trial.score).min_by(|a, b| loss(a).total_cmp(&loss(b)));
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
            self.halt(format!("trial {number} failed, and `on_error` is `abort`: {cause}"));
        } else if streak >= self.spec.max_consecutive_failures {
            self.halt(format!("{streak} trials failed in a row. The last was trial {number}: {cause}"));
        }
    }
}

fn lose(execution: &mut Execution) {
    execution.setbacks.lost += 1;
    execution.state = ExecutionState::Pending;
    if execution.setbacks.lost >= MOST_LOSSES {
        execution.state = ExecutionState::Failed;
        let message = format!(
            "{MOST_LOSSES} workers were lost while training it; look for settings that exhaust a node's memory"
        );
        execution.failure = Some(Failure::new(FailureKind::Crash, message));
    }
}

fn skip_the_rest(trial: &mut Trial) {
    for execution in &mut trial.executions {
        if matches!(execution.state, ExecutionState::Pending | ExecutionState::Unscored) {
            execution.state = ExecutionState::Skipped;
        }
    }
}

/// Derives a trial's state and score from its executions.
pub(super) fn settle(trial: &mut Trial) {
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
