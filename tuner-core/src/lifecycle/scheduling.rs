//! Schedulers at work. Only a trial's first execution is compared at the rungs, and the others run only if it
//! reaches the top. So nothing waits while it holds a slot, and no trial counts twice in a rung.

use std::cmp::Reverse;

use super::study::Pause;
use super::{Change, Measured, Outcome, Study};
use crate::hint::brief;
use crate::ladder::{Loss, Mark};
use crate::score::Verdict;
use crate::work::Decision;
use crate::{Execution, ExecutionId, ExecutionState, Metrics, Progress, Ruling, RungProgress, Trial};

pub(super) fn first_execution_of(trial: u32) -> ExecutionId {
    ExecutionId { trial, execution: 1 }
}

impl Study {
    fn rung_progress(&self, id: ExecutionId) -> Option<RungProgress> {
        let trial = self.open.get(&id.trial).filter(|trial| id.execution == 1 && self.ladder_for(trial).is_some())?;
        Some(trial.executions.first()?.climb)
    }

    /// Whether a trial is about to end at `step`, so that a scheduler has nothing to decide there.
    fn is_top_step(&self, trial: u32, step: u64) -> bool {
        let own = self.open.get(&trial).and_then(|trial| trial.max_steps);
        own.map_or(self.spec.is_top_step(step), |top| step >= top.into())
    }

    /// Counts towards `total_steps` the way from an execution's last rung to `step`.
    pub(super) fn count_steps(&mut self, id: ExecutionId, step: u64) {
        if let Some(ladder) =
            self.ladder.as_ref().filter(|_| self.spec.scheduler.is_some_and(|it| it.total_steps.is_some()))
        {
            let passed = self.rung_progress(id).map_or(0, |position| position.rungs);
            self.summary.tally.steps += step.saturating_sub(ladder.step_after(passed));
        }
    }

    /// The scheduler's decision to stop or pause a running execution, if it has made one.
    pub fn ruling(&self, id: ExecutionId) -> Option<Ruling> {
        self.rung_progress(id)?.ruling
    }

    /// The step at which an execution is sure to be paused, so that it can stop there by itself.
    pub fn pause_step(&self, id: ExecutionId) -> Option<u64> {
        let position = self.rung_progress(id).filter(|position| !position.is_finalist)?;
        self.ladder.as_ref()?.pause_step(position.rungs, id.trial).filter(|step| !self.is_top_step(id.trial, *step))
    }

    /// Whether an objective at `step` would take the execution to a new rung.
    pub fn is_new_rung(&self, id: ExecutionId, step: u64) -> bool {
        let ladder = self.rung_progress(id).zip(self.ladder.as_ref());
        ladder.is_some_and(|(position, ladder)| position.ruling.is_none() && ladder.reached_at(step) > position.rungs)
    }

    /// Marks the rungs that an execution has reached at `step`, from the objective's `curve`. If the scheduler
    /// ends it there, the caller must drop all that came later, and then call [`Self::rule`].
    pub fn reach_rung(&mut self, id: ExecutionId, step: u64, curve: &[(u64, f64)]) -> Option<Ruling> {
        let (position, reached) = (self.rung_progress(id)?, self.ladder.as_ref()?.reached_at(step));
        let curve = &curve[..curve.partition_point(|(at, _)| *at <= step)];
        if self.is_top_step(id.trial, step) || Progress::of(&self.spec, curve).is_out_of_patience(&self.spec) {
            // It is about to finish, and its score then carries to these rungs.
            return None;
        }
        self.count_steps(id, self.ladder.as_ref()?.step_after(reached));
        let score = self.score_of(curve);
        let loss = self.mark(id.trial, position.rungs..reached, score);
        self.edit(id, |first| first.climb.rungs = reached);
        let decision = match score {
            None => Decision::Stop,
            Some(_) if position.is_finalist => Decision::Continue,
            Some(_) => self.ladder.as_ref()?.decide(reached.checked_sub(1)?, id.trial, loss),
        };
        (decision != Decision::Continue).then_some(Ruling { step, decision })
    }

    /// Puts a retried execution back into the rungs that it had passed, from its `curve` up to its checkpoint.
    pub fn return_to_rungs(&mut self, id: ExecutionId, curve: &[(u64, f64)]) {
        for end in 0..curve.len() {
            let (Some(position), Some(ladder)) = (self.rung_progress(id), &self.ladder) else { return };
            let reached = ladder.reached_at(curve[end].0);
            if reached > position.rungs {
                self.mark(id.trial, position.rungs..reached, self.score_of(&curve[..=end]));
                self.edit(id, |first| first.climb.rungs = reached);
            }
        }
    }

    fn score_of(&self, curve: &[(u64, f64)]) -> Option<f64> {
        // What a copy hands on is its latest state, and its best step may be its parent's.
        let point = if self.spec.is_population_based() {
            curve.last().copied()
        } else {
            self.spec.objective.scored_point(curve)
        };
        point.map(|(_, value)| value).filter(|value| value.is_finite())
    }

    /// Records a ruling, with the execution as it was at that step. It takes effect when the attempt ends, in
    /// whatever way, so a checkpoint of that step can still arrive.
    pub fn rule(&mut self, id: ExecutionId, ruling: Ruling, Measured { verdict, steps, metrics }: Measured) {
        self.edit(id, |first| {
            if let Verdict::Scored { score, step } = verdict {
                (first.score, first.best_step) = (Some(score), step);
            }
            (first.steps, first.metrics, first.failure, first.climb.ruling) = (steps, metrics, None, Some(ruling));
        });
    }

    /// Takes back the pause of a member that was lost before its checkpoint. Others may copy that, so a crash would
    /// change their course.
    pub(super) fn undo_unsaved_pause(&mut self, id: ExecutionId) {
        let pause =
            self.ruling(id).filter(|ruling| ruling.decision == Decision::Pause && self.spec.is_population_based());
        let Some((pause, ladder)) = pause.zip(self.ladder.as_ref()) else { return };
        let saved = self.open.get(&id.trial).and_then(|trial| trial.executions.first()?.checkpoint_step);
        if saved < Some(pause.step) {
            let rungs = ladder.reached_at(pause.step).saturating_sub(1);
            self.edit(id, |first| go_on(first, RungProgress { rungs, ..RungProgress::default() }));
        }
    }

    pub(super) fn apply_ruling(&mut self, id: ExecutionId, worker: &str, ruling: Ruling) -> Outcome {
        let Some(score) = self.open.get(&id.trial).and_then(|trial| trial.executions.first()?.score) else {
            let failure = self.spec.objective.divergence();
            self.edit(id, |first| {
                (first.state, first.failure, first.climb.ruling) =
                    (ExecutionState::Failed, Some(failure.clone()), None);
            });
            return Outcome::Failed(failure);
        };
        // Reaching a rung with a score clears the worker and the study of doubt, as finishing does.
        self.workers.completed(id, worker);
        self.summary.failure_streak = 0;
        let (state, outcome, verb) = match ruling.decision {
            Decision::Pause => (ExecutionState::Paused, Outcome::Paused, "paused"),
            Decision::Stop | Decision::Continue => (ExecutionState::Pruned, Outcome::Pruned, "stopped"),
        };
        let mut message =
            format!("{verb} at step {} with {} {}", ruling.step, self.spec.objective.metric, brief(score));
        if let Some(ladder) = self.ladder.as_ref().filter(|_| state == ExecutionState::Pruned) {
            let rung = ladder.reached_at(ruling.step).saturating_sub(1);
            message += &format!(", {}", ladder.explain(rung, Loss::of(&self.spec, Some(score))));
        }
        self.edit_first_execution(id.trial, Some(message), |first| first.state = state);
        outcome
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

    /// Carries the score of a first execution that is finishing to the rungs above it. Gives the reason to skip the
    /// trial's other executions, if it would not have passed them all.
    pub(super) fn carry(&mut self, id: ExecutionId, score: f64) -> Option<String> {
        let position = self.rung_progress(id)?;
        let rungs = position.rungs..self.ladder.as_ref()?.height().max(position.rungs);
        let loss = self.mark(id.trial, rungs.clone(), Some(score));
        self.edit(id, |first| first.climb.rungs = rungs.end);
        let ladder = self.ladder.as_ref()?;
        let falls_behind = !position.is_finalist && rungs.into_iter().any(|rung| !ladder.keeps_up(rung, loss));
        falls_behind.then(|| format!("ended early with {} {}, behind others", self.spec.objective.metric, brief(score)))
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
        if self.spec.is_population_based() {
            return self.advance_population();
        }
        let ladder = self.ladder.as_ref()?;
        let (.., trial) = self.leaders().find(|&(rung, loss, trial)| ladder.promotes(rung, trial, loss))?;
        Some(self.unpause(trial, false))
    }

    /// When nothing new can start and no first execution is still on its way, lets the best paused trial go to the top.
    /// The rest wait until its trial has ended, so that another can go if it fails.
    pub(super) fn choose_finalist(&mut self) -> Option<ExecutionId> {
        let leader = self.leaders().next()?;
        let is_below_top = |trial: u32| {
            let first = self.open.get(&trial).and_then(|trial| trial.executions.first());
            first.is_some_and(|first| first.climb.is_finalist || first.state != ExecutionState::Completed)
        };
        let mut active =
            self.leases.deadlines().map(|(_, id)| id.trial).chain(self.queue.iter().map(|(_, trial)| *trial));
        if active.any(is_below_top) {
            return None;
        }
        drop(active);
        let feasible = self.feasible_pauses().min_by_key(|&(rung, loss, trial)| (Reverse(rung), loss, trial));
        let (.., trial) = feasible.unwrap_or(leader);
        Some(self.unpause(trial, true))
    }

    /// Whether a study that has reached a limit should still take a paused trial to the top, to have a winner.
    pub(super) fn needs_finalist(&self) -> bool {
        self.summary.best.is_none() && (self.summary.tally.completed == 0 || self.feasible_pauses().next().is_some())
    }

    /// The paused trials that meet every constraint so far.
    fn feasible_pauses(&self) -> impl Iterator<Item = Pause> {
        let is_feasible = |trial: &Trial| {
            let mut constraints = self.spec.constraints.iter();
            constraints.all(|(name, bounds)| trial.mean_of(name).is_some_and(|value| bounds.contains(value)))
        };
        self.paused.iter().copied().filter(move |(.., trial)| self.open.get(trial).is_some_and(is_feasible))
    }

    pub(super) fn unpause(&mut self, trial: u32, is_finalist: bool) -> ExecutionId {
        self.edit_first_execution(trial, None, |first| {
            first.state = ExecutionState::Pending;
            go_on(first, RungProgress { ruling: None, is_finalist, ..first.climb });
        });
        first_execution_of(trial)
    }
}

/// Drops what a ruling has recorded.
fn go_on(first: &mut Execution, climb: RungProgress) {
    (first.score, first.best_step, first.metrics, first.climb) = (None, None, Metrics::new(), climb);
}
