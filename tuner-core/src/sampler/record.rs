//! One trial as the samplers see it, and how it stands against the study's objectives and constraints.

use super::encoding::Point;
use super::{Observation, Outcome};
use crate::spec::{Bounds, Objective, StudySpec};

pub(super) struct Record {
    pub number: u32,
    pub point: Point,
    /// Whether the space holds its point. If not, it informs the models but is not a result to beat.
    pub is_inside: bool,
    pub outcome: Outcome,
    /// The score, with the sign that makes lower better.
    pub loss: Option<f64>,
    /// The same for each later objective, where it is known and finite.
    pub later_losses: Vec<Option<f64>>,
    /// The metric of each constraint, where it is known and finite.
    pub constrained: Vec<Option<f64>>,
}

impl Record {
    pub fn new(spec: &StudySpec, trial: &Observation, point: Point) -> Self {
        let score = match trial.outcome {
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
            outcome: trial.outcome,
            loss: loss(&spec.objective),
            later_losses: spec.all_objectives().iter().skip(1).map(loss).collect(),
            constrained: spec.constraints.keys().map(metric).collect(),
        }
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
