//! What the end of an attempt means for its execution, its trial and its study.

use super::edit::skip_the_rest;
use super::{Change, Ending, Measured, Outcome, Study};
use crate::hint::brief;
use crate::score::{Score, Verdict};
use crate::work::Decision;
use crate::{Execution, ExecutionId, ExecutionState, Failure, FailureKind, Ruling, TrialState, hint};

/// An execution fails once this many workers have vanished under it: it is probably what kills them.
const MOST_LOSSES: u32 = 20;
/// The warnings that the message about a missing objective repeats.
const MOST_QUOTED: usize = 3;

impl Study {
    /// Ends the live attempt at an execution.
    pub fn end(&mut self, execution: ExecutionId, ending: Ending) {
        self.end_with_warnings(execution, ending, &[]);
    }

    /// Like [`Self::end`], with the warnings of the attempt's report, which may explain a missing objective.
    pub fn end_with_warnings(&mut self, execution: ExecutionId, ending: Ending, warnings: &[String]) {
        let Some(attempt) = self.leases.remove(execution) else { return };
        let worker = attempt.worker.id.as_str();
        if ending == Ending::Lost {
            self.undo_unsaved_pause(execution);
        }
        let outcome = match (self.ruling(execution), ending) {
            (Some(ruling), ending) => {
                if ruling.decision == Decision::Pause && matches!(ending, Ending::Finished(_) | Ending::HandedBack) {
                    self.check_for_checkpoints(ruling.step);
                }
                self.apply_ruling(execution, worker, ruling)
            }
            (None, Ending::Finished(measured)) => self.finish(execution, worker, measured, warnings),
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

    /// Ends an attempt that `worker`, a member of its gang, has made fail.
    pub fn end_by_member(&mut self, id: ExecutionId, worker: &str, failure: Failure) {
        if self.ruling(id).is_some() {
            return self.end(id, Ending::Failed(failure));
        }
        let Some(attempt) = self.leases.remove(id) else { return };
        let outcome = self.fail(id, worker, failure);
        self.changes.push(Change::Ended(attempt, outcome));
    }

    /// Ends an attempt that failed beside another on its GPU. If it was the first to run out of memory, it spends no
    /// retry, and the next has the GPU to itself.
    pub fn end_on_shared_gpu(&mut self, id: ExecutionId, failure: Failure) {
        if failure.kind != FailureKind::OutOfMemory || self.needs_whole_gpu(id) || self.ruling(id).is_some() {
            return self.end(id, Ending::Failed(failure));
        }
        let Some(attempt) = self.leases.remove(id) else { return };
        self.edit(id, |it| (it.state, it.failure) = (ExecutionState::Pending, Some(failure.clone())));
        self.changes.push(Change::Ended(attempt, Outcome::Failed(failure)));
    }

    /// Whether the last failure of an unfinished execution was a lack of memory.
    pub fn needs_whole_gpu(&self, id: ExecutionId) -> bool {
        let executions = self.open.get(&id.trial).into_iter().flat_map(|trial| &trial.executions);
        let mut failures = executions.filter(|it| it.number == id.execution).flat_map(|it| &it.failure);
        failures.any(|failure| failure.kind == FailureKind::OutOfMemory)
    }

    /// Ends an attempt whose objective cannot be read without a guess, and halts the study. A scheduler's ruling is
    /// void, since it rests on the same doubtful numbers. The caller drops them, so that [`Self::update`] trains again.
    pub fn end_unclear(&mut self, id: ExecutionId, reason: &str) {
        let Some(attempt) = self.leases.remove(id) else { return };
        let failure = Failure::new(FailureKind::Setup, reason.trim().trim_end_matches('.'));
        let mend = if self.has_score() {
            "Other executions have scores, so a change to `objective` or `train` needs a fresh study"
        } else {
            "Mend the study file or the training code, and run the study again"
        };
        self.halt(format!("{}. {mend}", failure.message));
        if id.execution == 1 {
            self.unmark(id.trial);
        }
        self.edit(id, |execution| {
            (execution.state, execution.failure) = (ExecutionState::Unscored, Some(failure.clone()));
            (execution.score, execution.best_step, execution.metrics, execution.climb) = Default::default();
        });
        self.changes.push(Change::Ended(attempt, Outcome::Failed(failure)));
    }

    /// Ends an attempt whose trial has pruned itself. A scheduler's ruling came first, and stands.
    pub fn end_pruned(&mut self, id: ExecutionId, measured: Measured) {
        if self.ruling(id).is_some() {
            return self.end(id, Ending::HandedBack);
        }
        let Some(attempt) = self.leases.remove(id) else { return };
        self.workers.completed(id, &attempt.worker.id);
        self.prune(id, measured, "by its client");
        self.changes.push(Change::Ended(attempt, Outcome::Pruned));
    }

    pub(super) fn prune(&mut self, id: ExecutionId, Measured { verdict, steps, metrics }: Measured, cause: &str) {
        let metric = self.spec.objective.metric.clone();
        self.edit_trial(id.trial, |trial| {
            let execution = trial.executions.iter_mut().find(|each| each.number == id.execution)?;
            (execution.steps, execution.metrics) = (steps, metrics);
            let Verdict::Scored { score, step } = verdict else {
                (execution.state, trial.message) = (ExecutionState::Skipped, Some(format!("stopped {cause}")));
                return Some(());
            };
            (execution.state, execution.score, execution.best_step) = (ExecutionState::Pruned, Some(score), step);
            execution.climb.ruling = Some(Ruling { step: step.unwrap_or(0), decision: Decision::Stop });
            trial.message = Some(format!("stopped {cause} with {metric} {}", brief(score)));
            Some(())
        });
    }

    pub(super) fn has_score(&self) -> bool {
        self.summary.tally.has_score()
    }

    pub(super) fn finish(&mut self, id: ExecutionId, worker: &str, measured: Measured, warnings: &[String]) -> Outcome {
        let Measured { verdict, steps, metrics } = measured;
        let objective = &self.spec.objective.metric;
        let (state, score, best_step, outcome) = match verdict {
            Verdict::Scored { score, step } => {
                self.summary.tally.completed_executions += 1;
                self.workers.completed(id, worker);
                (ExecutionState::Completed, Some(score), step, Outcome::Completed)
            }
            Verdict::Diverged => {
                (ExecutionState::Failed, None, None, Outcome::Failed(self.spec.objective.divergence()))
            }
            Verdict::Missing => {
                let seen = hint::alternatives(objective, "reported metrics", metrics.iter().map(|(name, _)| name));
                let mut message = format!("training ended without reporting the objective `{objective}`; {seen}");
                for warning in warnings.iter().take(MOST_QUOTED) {
                    message += &format!(". Note: {}", warning.trim_end_matches('.'));
                }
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
        self.count_steps(id, self.spec.top_step().unwrap_or(0).into());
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
        let trial = self.open.get(&trial).filter(|trial| self.spec.racing && trial.state == TrialState::Pending);
        let trial = trial.filter(|trial| trial.confirms.is_none())?;
        let (scores, all, goal) = (trial.scores(), trial.executions.len(), self.spec.objective.goal);
        let (mean, best) = (Score::of(&scores)?.mean, self.summary.best?);
        self.summary.noise.cannot_explain(goal.loss(mean) - goal.loss(best), scores.len(), all).then(|| {
            let metric = &self.spec.objective.metric;
            format!("{metric} {} after {} of {all} executions is too far from the best", brief(mean), scores.len())
        })
    }

    fn fail(&mut self, id: ExecutionId, worker: &str, failure: Failure) -> Outcome {
        let is_final = match failure.kind {
            FailureKind::Diverged => true,
            // The fault may be this point's alone. Another node may still have the program.
            FailureKind::Setup if self.spec.command().is_some_and(|it| it.has_searched_program(&self.spec.space)) => {
                self.count_against(id, worker);
                self.spec.nodes() > 1 || !self.workers.has_untried_worker(id)
            }
            FailureKind::Setup if self.has_score() => {
                let reason = format!("other workers have trained this study, but this one cannot: {}", failure.message);
                self.workers.dismiss(worker, reason);
                false
            }
            FailureKind::Setup => {
                self.halt(format!("training cannot start: {}", failure.message));
                false
            }
            FailureKind::Crash | FailureKind::OutOfMemory | FailureKind::TimeLimit => {
                self.count_against(id, worker);
                // Without any retry, a broken slot could never be told from bad settings. But a client that defines
                // its trials has already shown this one to its user as failed.
                let needs_check = self.workers.is_suspect(worker) && !self.spec.define_by_run;
                let max_retries = self.spec.max_retries.max(needs_check.into());
                let failures = self.edit(id, |execution| {
                    execution.setbacks.failed += 1;
                    execution.setbacks.failed
                });
                failures > Some(max_retries)
            }
        };
        self.edit(id, |execution| {
            execution.state = if is_final { ExecutionState::Failed } else { ExecutionState::Pending };
            execution.failure = Some(failure.clone());
        });
        Outcome::Failed(failure)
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
