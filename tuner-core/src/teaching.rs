//! What stored trials teach a search.

use crate::sampler::{Observation, Outcome, Source};
use crate::spec::StudySpec;
use crate::{Trial, TrialState, hint};

impl Trial {
    /// `marks` are the steps of the rungs that it has reached, each with its score there.
    #[doc(hidden)]
    pub fn into_observation(self, spec: &StudySpec, marks: Vec<(u64, f64)>) -> Observation {
        Observation {
            number: self.number,
            outcome: self.outcome(),
            marks,
            is_paused: self.state == TrialState::Paused,
            max_steps: self.max_steps,
            metrics: spec.further_metrics().filter_map(|name| Some((name, self.mean_of(name)?))).collect(),
            is_ignored: self.set_aside.is_some(),
            params: self.params,
        }
    }
}

impl StudySpec {
    /// What some `trials` of `other` have to teach this study, or why that is nothing.
    #[doc(hidden)]
    pub fn source(&self, other: &Self, trials: Vec<Trial>) -> Result<Source, String> {
        // A space that its trials define may still be empty.
        if !self.define_by_run && self.space.searched().all(|(name, _)| other.space.get(name).is_none()) {
            let names = hint::list(other.space.names());
            return Err(format!("has none of the parameters that this study searches; its own are {names}"));
        }
        let scored = |trial: Trial| match trial.outcome() {
            // A copy's score is mostly that of its ancestors' values.
            _ if trial.set_aside.is_some() || trial.parent.is_some() => None,
            Outcome::Completed { mean: score, .. } | Outcome::Pruned { score, .. } => {
                Some((trial.params, other.objective.goal.loss(score)))
            }
            Outcome::Running | Outcome::Failed => None,
        };
        let mut trials = Vec::from_iter(trials.into_iter().filter_map(scored));
        trials.sort_by(|a, b| a.1.total_cmp(&b.1));
        if trials.is_empty() { Err("has no trial with a score yet".to_owned()) } else { Ok(Source::new(trials)) }
    }
}
