//! Following an execution's objective step by step: its scored step so far, and its patience.

use serde::{Deserialize, Serialize};

use crate::spec::{ScoredStep, StudySpec};

/// What early stopping remembers of an execution. It is a function of the objective's curve.
#[derive(Debug, Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub struct Progress {
    pub last_step: Option<u64>,
    /// The step at which the execution would be scored, were it to end now.
    pub scored_step: Option<u64>,
    /// The lowest loss so far, where a loss is the objective with the sign that makes lower better.
    pub best: Option<f64>,
    /// The loss at the last improvement that was large enough to count.
    pub anchor: Option<f64>,
    pub reports_since_anchor: u32,
}

impl Progress {
    /// The progress at the end of the objective's curve.
    pub fn of(study: &StudySpec, curve: &[(u64, f64)]) -> Self {
        let mut progress = Self::default();
        curve.iter().for_each(|&(step, value)| progress.observe(study, step, value));
        progress
    }

    /// Takes the objective's value at a step. An earlier step is ignored, and the latest one again costs no patience.
    pub fn observe(&mut self, study: &StudySpec, step: u64, value: f64) {
        if self.last_step.is_some_and(|last| step < last) {
            return;
        }
        let is_new = self.last_step.replace(step) != Some(step);
        let (objective, loss) = (&study.objective, study.objective.goal.loss(value));
        // A loss turns back into its value by the same change of sign.
        let before = self.best.map(|best| (step, objective.goal.loss(best)));
        let is_best = objective.best_point(before.into_iter().chain([(step, value)])) != before;
        if is_best {
            self.best = Some(loss);
        }
        if is_best || objective.score != ScoredStep::Best {
            self.scored_step = Some(step);
        }
        let min_delta = study.train.as_ref().map_or(0.0, |train| train.min_delta);
        if loss.is_finite() && self.anchor.is_none_or(|anchor| loss < anchor - min_delta) {
            (self.anchor, self.reports_since_anchor) = (Some(loss), 0);
        } else if is_new {
            self.reports_since_anchor = self.reports_since_anchor.saturating_add(1);
        }
    }

    pub fn is_out_of_patience(&self, study: &StudySpec) -> bool {
        study.train.as_ref().and_then(|train| train.patience).is_some_and(|most| self.reports_since_anchor >= most)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The step at which training stops, and the one that is scored.
    fn run(train: &str, values: &[f64]) -> (Option<u64>, Option<u64>) {
        let text =
            format!("{{name: s, objective: {{metric: m, goal: max}}, train: {{model: m, max_steps: 9, {train}}}}}");
        let (study, mut progress) = (StudySpec::parse(&text).unwrap(), Progress::default());
        let stop = (1..).zip(values).find(|(step, value)| {
            progress.observe(&study, *step, **value);
            progress.observe(&study, *step, **value);
            progress.is_out_of_patience(&study)
        });
        (stop.map(|(step, _)| step), progress.scored_step)
    }

    #[test]
    fn patience_counts_from_the_best_step_and_ignores_repeats() {
        assert_eq!(run("patience: 2", &[0.1, 0.0, 0.5, 0.5, f64::NAN, 0.9]), (Some(5), Some(3)));
        assert_eq!(run("", &[0.5, 0.1, 0.1, 0.1]), (None, Some(1)));
    }

    #[test]
    fn a_gain_below_min_delta_is_scored_but_buys_no_time() {
        assert_eq!(run("patience: 2, min_delta: 0.1", &[0.5, 0.52, 0.55, 0.9]), (Some(3), Some(3)));
        assert_eq!(run("patience: 2, min_delta: 0.1", &[0.5, 0.56, 0.62, 0.63]), (None, Some(4)));
    }
}
