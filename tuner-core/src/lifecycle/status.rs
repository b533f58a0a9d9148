//! Where a study stands, and which of its limits it has met.

use std::time::Instant;

use super::{Study, StudySummary};
use crate::activity::TrainingTime;
use crate::hint::{self, brief};
use crate::spec::SamplerKind;
use crate::{Status, StudyState};

impl Study {
    pub fn status(&self) -> Status {
        let (state, reason) = match (&self.summary.halt, self.limit().filter(|_| self.open.is_empty())) {
            (Some(reason), _) => (StudyState::Halted, Some(reason.clone())),
            (None, Some(reason)) => (StudyState::Finished, Some(reason)),
            (None, None) if self.summary.is_paused => (StudyState::Paused, None),
            (None, None) => (StudyState::Running, None),
        };
        Status { state, reason, tally: self.summary.tally, time: self.summary.time }
    }

    /// Counts the training time of an attempt that has ended.
    pub fn count_time(&mut self, time: TrainingTime) {
        self.summary.time += time;
    }

    /// How many more trials may start.
    pub fn trials_left(&self) -> u32 {
        let StudySummary { halt, exhausted, tally, .. } = &self.summary;
        if halt.is_some() || *exhausted || self.cut_short().is_some() {
            return 0;
        }
        tally.budget_left(&self.spec)
    }

    /// How many more trials may run at this moment.
    pub fn parallel_trials_left(&self) -> u32 {
        self.spec.max_parallel_trials.unwrap_or(u32::MAX).saturating_sub(self.summary.tally.running)
    }

    /// Why no more trials may start, if that is so.
    fn limit(&self) -> Option<String> {
        let trials = self.summary.tally.trials - self.summary.tally.derived;
        self.cut_short().or_else(|| match (self.summary.exhausted, self.spec.sampler) {
            (true, SamplerKind::Manual) => Some("every listed point was tried".to_owned()),
            (true, _) if !self.spec.require.is_empty() => Some(match self.spec.point_count() {
                Some(count) if count <= trials.into() => {
                    format!("space exhausted: all {count} valid points were tried")
                }
                _ => format!("after {}, no other point that meets `require` was found", hint::counted(trials, "trial")),
            }),
            (true, _) => {
                // The space may have been wider, or some points tried twice.
                Some(format!(
                    "space exhausted: all {} points were tried",
                    self.spec.point_count().unwrap_or(trials.into())
                ))
            }
            (false, _) if self.spec.is_population_based() => {
                (self.trials_left() == 0).then(|| format!("the population of {trials} has been trained"))
            }
            (false, _) => (self.trials_left() == 0)
                .then(|| format!("the budget is used up after {}", hint::counted(trials, "trial"))),
        })
    }

    /// Why the study should end as soon as its running trials have, if that is so.
    pub(super) fn cut_short(&self) -> Option<String> {
        let goal = self.spec.objective.goal;
        let reached = self
            .summary
            .best
            .zip(self.spec.target_score)
            .filter(|(best, target)| goal.loss(*best) <= goal.loss(*target));
        let overrun = self.spec.max_duration.filter(|limit| self.summary.elapsed >= *limit);
        let total_steps = self.spec.scheduler.and_then(|scheduler| scheduler.total_steps);
        let spent = total_steps.filter(|total| self.summary.tally.steps >= u64::from(*total));
        reached
            .map(|(best, target)| format!("a score of {} has reached the target of {target:?}", brief(best)))
            .or_else(|| {
                overrun.map(|limit| format!("the time limit of {} is used up", humantime::format_duration(limit)))
            })
            .or_else(|| spent.map(|total| format!("the budget of {} is used up", hint::counted(total, "step"))))
    }

    /// Counts the time since the last call, if the study has a limit on it and has been running.
    pub(super) fn tick(&mut self, now: Instant) {
        let counts = self.spec.max_duration.is_some() && self.status().state == StudyState::Running;
        if let Some(last) = std::mem::replace(&mut self.last_tick, counts.then_some(now)).filter(|_| counts) {
            self.summary.elapsed += now.saturating_duration_since(last);
        }
    }
}
