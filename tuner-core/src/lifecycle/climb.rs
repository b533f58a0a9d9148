//! Schedulers at work. A trial's first execution is its scout: it alone climbs the rungs, and the others run
//! only if it reaches the top. So nothing waits while it holds a slot, and no trial counts twice in a rung.

use super::{Change, Measured, Outcome, Study};
use crate::ladder::{Loss, Mark};
use crate::score::Verdict;
use crate::work::Decision;
use crate::{Execution, ExecutionId, ExecutionState, Metrics, Progress, Ruling, RungProgress, Trial, TrialState};

/// Orders the paused trials by rung, and within it best first.
pub(super) type Pause = (u32, Loss, u32);

fn scout_of(trial: u32) -> ExecutionId {
    ExecutionId { trial, execution: 1 }
}

impl Study {
    fn climb(&self, id: ExecutionId) -> Option<RungProgress> {
        let scout = self.open.get(&id.trial)?.executions.first();
        scout.filter(|_| id == scout_of(id.trial) && self.ladder.is_some()).map(|scout| scout.climb)
    }

    /// The scheduler's word on a running execution, unless that is to go on.
    pub fn ruling(&self, id: ExecutionId) -> Option<Ruling> {
        self.climb(id)?.ruling
    }

    /// The step at which an execution is sure to be paused, so that it can stop there by itself.
    pub fn pause_step(&self, id: ExecutionId) -> Option<u64> {
        let climb = self.climb(id).filter(|climb| !climb.is_finalist)?;
        self.ladder.as_ref()?.pause_step(climb.rungs, id.trial)
    }

    /// Whether an objective at `step` would take the execution to a new rung.
    pub fn is_new_rung(&self, id: ExecutionId, step: u64) -> bool {
        let ladder = self.climb(id).zip(self.ladder.as_ref());
        ladder.is_some_and(|(climb, ladder)| climb.ruling.is_none() && ladder.reached_at(step) > climb.rungs)
    }

    /// Marks the rungs that an execution has reached at `step`, from the objective's `curve`. If the scheduler
    /// ends it there, the caller must drop all that came later, and then call [`Self::rule`].
    pub fn reach_rung(&mut self, id: ExecutionId, step: u64, curve: &[(u64, f64)]) -> Option<Ruling> {
        let (climb, reached) = (self.climb(id)?, self.ladder.as_ref()?.reached_at(step));
        let curve = &curve[..curve.partition_point(|(at, _)| *at <= step)];
        let score = match self.spec.objective.judge(curve, &Metrics::new()) {
            Verdict::Scored { score, .. } => Some(score),
            Verdict::Diverged | Verdict::Missing => None,
        };
        if self.spec.is_top_step(step) || Progress::of(&self.spec, curve).is_out_of_patience(&self.spec) {
            // It is about to finish, and its score then carries to these rungs.
            return None;
        }
        let loss = self.mark(id.trial, climb.rungs..reached, score);
        self.edit(id, |scout| scout.climb.rungs = reached);
        let decision = match score {
            None => Decision::Stop,
            Some(_) if climb.is_finalist => Decision::Continue,
            Some(_) => self.ladder.as_ref()?.decide(reached.checked_sub(1)?, id.trial, loss),
        };
        (decision != Decision::Continue).then_some(Ruling { step, decision })
    }

    /// Records a ruling, with the execution as it was at that step. It takes effect when the attempt ends, in
    /// whatever way, so a checkpoint of that step can still arrive.
    pub fn rule(&mut self, id: ExecutionId, ruling: Ruling, Measured { verdict, steps, metrics }: Measured) {
        self.edit(id, |scout| {
            if let Verdict::Scored { score, step } = verdict {
                (scout.score, scout.best_step) = (Some(score), step);
            }
            (scout.steps, scout.metrics, scout.failure, scout.climb.ruling) = (steps, metrics, None, Some(ruling));
        });
    }

    pub(super) fn obey(&mut self, id: ExecutionId, worker: &str, ruling: Ruling) -> Outcome {
        let Some(score) = self.open.get(&id.trial).and_then(|trial| trial.executions.first()?.score) else {
            let failure = self.divergence();
            self.edit(id, |scout| {
                (scout.state, scout.failure, scout.climb.ruling) =
                    (ExecutionState::Failed, Some(failure.clone()), None);
            });
            return Outcome::Failed(failure);
        };
        // Reaching a rung with a score clears the worker and the study of doubt, as finishing does.
        self.roster.completed(id, worker);
        self.summary.failure_streak = 0;
        let (state, outcome, verb) = match ruling.decision {
            Decision::Pause => (ExecutionState::Paused, Outcome::Paused, "paused"),
            Decision::Stop | Decision::Continue => (ExecutionState::Pruned, Outcome::Pruned, "stopped"),
        };
        let message = format!("{verb} at step {} with {} {}", ruling.step, self.spec.objective.metric, brief(score));
        self.edit_scout(id.trial, Some(message), |scout| scout.state = state);
        outcome
    }

    fn edit_scout(&mut self, trial: u32, message: Option<String>, edit: impl FnOnce(&mut Execution)) {
        self.edit_trial(trial, |trial| {
            trial.message = message;
            trial.executions.first_mut().map(edit)
        });
    }

    fn mark(&mut self, trial: u32, rungs: std::ops::Range<u32>, score: Option<f64>) -> Loss {
        let loss = Loss::of(&self.spec, score);
        if let Some(ladder) = &mut self.ladder {
            for rung in rungs {
                ladder.mark(rung, trial, loss);
                self.changes.push(Change::Marked(Mark { rung, trial, score }));
            }
        }
        loss
    }

    /// Carries the score of a scout that is finishing to the rungs above it. Gives the reason to skip the
    /// trial's other executions, if it would not have passed them all.
    pub(super) fn carry(&mut self, id: ExecutionId, score: f64) -> Option<String> {
        let climb = self.climb(id)?;
        let rungs = climb.rungs..self.ladder.as_ref()?.height().max(climb.rungs);
        let loss = self.mark(id.trial, rungs.clone(), Some(score));
        self.edit(id, |scout| scout.climb.rungs = rungs.end);
        let ladder = self.ladder.as_ref()?;
        let falls_behind = !climb.is_finalist && rungs.into_iter().any(|rung| !ladder.keeps_up(rung, loss));
        falls_behind.then(|| format!("ended early with {} {}, behind others", self.spec.objective.metric, brief(score)))
    }

    pub(super) fn pause_of(&self, trial: &Trial) -> Option<Pause> {
        let scout = trial.executions.first().filter(|_| trial.state == TrialState::Paused)?;
        Some((scout.climb.rungs.checked_sub(1)?, Loss::of(&self.spec, scout.score), trial.number))
    }

    /// The best paused trial of each rung, from the highest down.
    fn leaders(&self) -> impl Iterator<Item = Pause> {
        let leader_below = |rung: u32| {
            let (rung, ..) = self.paused.range(..(rung, Loss::LEAST, 0)).next_back()?;
            self.paused.range((*rung, Loss::LEAST, 0)..).next().copied()
        };
        std::iter::successors(leader_below(u32::MAX), move |(rung, ..)| leader_below(*rung))
    }

    /// Lets the highest paused trial that has earned it go on.
    pub(super) fn promote(&mut self) -> Option<ExecutionId> {
        let ladder = self.ladder.as_ref()?;
        let (.., trial) = self.leaders().find(|&(rung, loss, trial)| ladder.promotes(rung, trial, loss))?;
        Some(self.unpause(trial, false))
    }

    /// When nothing new can start and no scout is still climbing, lets the best paused trial go to the top.
    /// The rest wait until its trial has ended, so that another can go if it fails.
    pub(super) fn choose_finalist(&mut self) -> Option<ExecutionId> {
        let (.., trial) = self.leaders().next()?;
        let is_climbing = |trial: u32| {
            let scout = self.open.get(&trial).and_then(|trial| trial.executions.first());
            scout.is_some_and(|scout| scout.climb.is_finalist || scout.state != ExecutionState::Completed)
        };
        let mut active =
            self.leases.deadlines().map(|(_, id)| id.trial).chain(self.queue.iter().map(|(_, trial)| *trial));
        let is_last = !active.any(is_climbing);
        drop(active);
        is_last.then(|| self.unpause(trial, true))
    }

    fn unpause(&mut self, trial: u32, is_finalist: bool) -> ExecutionId {
        self.edit_scout(trial, None, |scout| {
            (scout.state, scout.score, scout.best_step, scout.metrics) =
                (ExecutionState::Pending, None, None, Metrics::new());
            scout.climb = RungProgress { ruling: None, is_finalist, ..scout.climb };
        });
        scout_of(trial)
    }

    /// Whether a finalist has done its part, so that no paused trial is needed any more.
    pub(super) fn ends_the_climb(&self, trial: &Trial) -> bool {
        let is_finalist = trial.executions.first().is_some_and(|scout| scout.climb.is_finalist);
        is_finalist && matches!(trial.state, TrialState::Completed | TrialState::Pruned) && self.trials_left() == 0
    }

    /// A failed trial must not keep others from a place that it will never take.
    pub(super) fn unmark(&mut self, trial: u32) {
        if let Some(ladder) = &mut self.ladder {
            ladder.unmark(trial);
            self.changes.push(Change::MarksCleared(Some(trial)));
        }
    }

    pub(super) fn prune_paused(&mut self) {
        for (.., trial) in self.paused.clone() {
            let message = self.open.get(&trial).and_then(|trial| trial.message.as_ref());
            let message = message.map(|paused| format!("{paused}, and never promoted"));
            self.edit_scout(trial, message, |scout| scout.state = ExecutionState::Pruned);
        }
    }
}

/// A score to about four digits.
pub(super) fn brief(score: f64) -> String {
    format!("{:?}", format!("{score:.3e}").parse().unwrap_or(score))
}
