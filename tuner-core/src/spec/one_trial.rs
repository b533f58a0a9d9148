//! Training one point of a study by itself.

use super::{SamplerKind, StudySpec};
use crate::Params;

impl StudySpec {
    /// A study that trains `point` to its end, once for each of `executions`, and keeps its models.
    #[doc(hidden)]
    pub fn for_one_trial(&self, point: Params, executions: u32) -> Self {
        Self {
            max_trials: Some(1),
            max_duration: None,
            executions_per_trial: executions,
            sampler: SamplerKind::Manual,
            scheduler: None,
            racing: false,
            constraints: Default::default(),
            confirm: None,
            warm_start: Vec::new(),
            mutate: Vec::new(),
            on_end: Vec::new(),
            points: vec![point],
            added_points: Vec::new(),
            max_retries: 0,
            keep_models: 1,
            ..self.clone()
        }
    }

    /// `point` with other `values`. A parameter that they activate takes its default, or else its first value.
    #[doc(hidden)]
    pub fn point_with(&self, point: &Params, values: Params) -> Result<Params, String> {
        let mut changed = Params::new();
        for (name, parameter) in self.space.iter() {
            if parameter.is_active(&changed) {
                let value = values.get(name).or(point.get(name)).or(parameter.default_in_domain());
                let value = value.cloned().unwrap_or_else(|| parameter.domain.at(0));
                changed.insert(name.to_owned(), parameter.domain.admit(&value).unwrap_or(value));
            }
        }
        // Those that are unknown or inactive are there for the check to name.
        changed.extend(values);
        self.space.admit(0, &changed).map_err(|error| error.to_string().replace("`points.0.", "`"))
    }
}
