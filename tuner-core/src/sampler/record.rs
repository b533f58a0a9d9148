//! One trial as the samplers see it, and how it stands against the study's objectives and constraints.

use std::cmp::Reverse;

use super::encoding::Point;
use super::{Observation, Outcome};
use crate::ladder::Loss;
use crate::spec::{Bounds, Objective, StudySpec};

/// Sorts the best trial first: by the step that it reached, then by its loss, then by its number.
pub(super) type Rank = (Reverse<u64>, Loss, u32);

/// Whether a trial can train further.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Stage {
    Running,
    Paused,
    Completed,
    /// It has failed, or was stopped for good.
    Dropped,
}

pub(super) struct Record {
    pub number: u32,
    pub point: Point,
    /// Whether the space holds its point. If not, it informs the models but is not a result to beat.
    pub is_inside: bool,
    /// A trial that is training beyond a rung counts as pruned there, so that the models keep what it has shown.
    pub outcome: Outcome,
    pub stage: Stage,
    /// The score, with the sign that makes lower better.
    pub loss: Option<f64>,
    /// The step of that score, if it is from before the top.
    pub step: Option<u64>,
    /// The loss at each rung before that, in order.
    pub earlier: Vec<(u64, f64)>,
    /// The same as `loss` for each later objective, where it is known and finite.
    pub later_losses: Vec<Option<f64>>,
    /// The metric of each constraint, where it is known and finite.
    pub constrained: Vec<Option<f64>>,
}

impl Record {
    pub fn new(spec: &StudySpec, trial: &Observation, point: Point) -> Self {
        let is_sound = |(step, score): &(u64, f64)| *step > 0 && !spec.is_top_step(*step) && score.is_finite();
        let mut marks: Vec<_> = trial.marks.iter().copied().filter(is_sound).collect();
        let (outcome, step) = match (trial.outcome, marks.last()) {
            (Outcome::Running | Outcome::Pruned { .. }, Some(&(step, score))) => {
                (Outcome::Pruned { step, score }, Some(step))
            }
            (pruned @ Outcome::Pruned { step, score }, None) => (pruned, is_sound(&(step, score)).then_some(step)),
            (completed @ Outcome::Completed { .. }, _) => (completed, trial.max_steps.map(|top| top.max(1).into())),
            (outcome, _) => (outcome, None),
        };
        marks.retain(|(rung, _)| step.is_none_or(|step| *rung < step));
        let stage = match trial.outcome {
            Outcome::Running => Stage::Running,
            Outcome::Completed { .. } => Stage::Completed,
            Outcome::Pruned { .. } if trial.is_paused => Stage::Paused,
            Outcome::Pruned { .. } | Outcome::Failed => Stage::Dropped,
        };
        let score = match outcome {
            Outcome::Completed { mean: score, .. } | Outcome::Pruned { score, .. } => Some(score),
            Outcome::Running | Outcome::Failed => None,
        };
        let metric = |name: &String| {
            let value = if *name == spec.objective.metric { score } else { trial.metrics.get(name) };
            value.filter(|value| value.is_finite())
        };
        let loss = |objective: &Objective| Some(objective.goal.loss(metric(&objective.metric)?));
        Self {
            number: trial.number,
            point,
            is_inside: spec.space.holds(&trial.params),
            outcome,
            stage,
            loss: loss(&spec.objective),
            step,
            earlier: marks.into_iter().map(|(step, score)| (step, spec.objective.goal.loss(score))).collect(),
            later_losses: spec.all_objectives().iter().skip(1).map(loss).collect(),
            constrained: spec.constraints.keys().map(metric).collect(),
        }
    }

    /// A score at a rung is compared only with others at that rung, and comes after those of trials that went further.
    pub fn rank(&self) -> Option<Rank> {
        let reached = self.step.filter(|_| self.is_pruned()).unwrap_or(u64::MAX);
        Some((Reverse(reached), Loss::new(self.loss?), self.number))
    }

    pub fn is_paused(&self) -> bool {
        self.stage == Stage::Paused
    }

    pub fn is_pruned(&self) -> bool {
        matches!(self.outcome, Outcome::Pruned { .. })
    }

    /// Whether it ended with all that the study asks for. A pruned trial may not have come to its further metrics.
    pub fn has_succeeded(&self) -> bool {
        let has_all = self.later_losses.iter().chain(&self.constrained).all(Option::is_some);
        self.loss.is_some() && (has_all || self.is_pruned())
    }

    /// Whether it has succeeded, and is not known to break any of the constraints.
    pub fn is_feasible(&self, constraints: &[Bounds]) -> bool {
        let meets = |(value, bounds): (&Option<f64>, &Bounds)| value.is_none_or(|value| bounds.contains(value));
        self.has_succeeded() && self.constrained.iter().zip(constraints).all(meets)
    }

    /// The loss in every objective. One that is unknown is the worst.
    pub fn losses(&self) -> impl Iterator<Item = f64> {
        [&self.loss].into_iter().chain(&self.later_losses).map(|loss| loss.unwrap_or(f64::INFINITY))
    }
}
