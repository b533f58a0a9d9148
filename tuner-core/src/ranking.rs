//! Which completed trials are ranked, and which of those no other beats.

use crate::hint::{self, brief};
use crate::spec::StudySpec;
use crate::{Trial, TrialState};

impl StudySpec {
    /// Sets a completed trial's `values`, and whether it is `infeasible`.
    pub(crate) fn grade(&self, trial: &mut Trial) {
        if trial.state != TrialState::Completed {
            return;
        }
        let further = self.objectives.iter().skip(1).map(|objective| trial.mean_of(&objective.metric));
        let values: Option<Vec<f64>> = [trial.score].into_iter().chain(further).collect();
        let is_sound = |values: &Vec<f64>| values.len() > 1 && values.iter().all(|value| value.is_finite());
        trial.values = values.filter(is_sound).unwrap_or_default();
        trial.infeasible = self.missing_metric(trial).or_else(|| self.broken_bound(trial));
    }

    /// Says which metric of a later objective or a constraint a trial has not reported, if there is one.
    pub(crate) fn missing_metric(&self, trial: &Trial) -> Option<String> {
        let name = self.further_metrics().find(|name| trial.mean_of(name).is_none())?;
        let lacking = trial.executions.iter().find(|execution| execution.metrics.get(name).is_none())?;
        let seen = hint::alternatives(name, "reported metrics", lacking.metrics.iter().map(|(name, _)| name));
        Some(format!("it did not report `{name}`; {seen}"))
    }

    fn broken_bound(&self, trial: &Trial) -> Option<String> {
        self.further_metrics().find_map(|name| match (trial.mean_of(name)?, self.constraints.get(name)) {
            (value, _) if !value.is_finite() => Some(format!("`{name}` is {value}")),
            (value, Some(bounds)) if !bounds.contains(value) => {
                // Rounded, a value that is just outside would seem to be within.
                let shown = Some(brief(value)).filter(|text| !text.parse().is_ok_and(|it| bounds.contains(it)));
                Some(format!("`{name}` is {}, and must be {bounds}", shown.unwrap_or_else(|| value.to_string())))
            }
            _ => None,
        })
    }

    /// The Pareto front of trials that come with their `values`, sorted best first by each objective in turn. Of
    /// equal ones, only the first is on it.
    #[doc(hidden)]
    pub fn front<T>(&self, sorted: impl IntoIterator<Item = (T, Vec<f64>)>) -> Vec<T> {
        let is_no_worse = |a: &[f64], b: &[f64]| {
            self.objectives.iter().zip(a.iter().zip(b)).all(|(it, (a, b))| it.goal.loss(*a) <= it.goal.loss(*b))
        };
        let mut front: Vec<(T, Vec<f64>)> = Vec::new();
        for (trial, values) in sorted {
            // The latest member is the likeliest to beat it.
            if !front.iter().rev().any(|(_, member)| is_no_worse(member, &values)) {
                front.push((trial, values));
            }
        }
        front.into_iter().map(|(trial, _)| trial).collect()
    }
}
