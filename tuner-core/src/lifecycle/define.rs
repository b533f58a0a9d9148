//! Trials that their clients define, and trials that have ended elsewhere.

use std::sync::Arc;

use super::{Measured, Study};
use crate::score::Verdict;
use crate::space::Space;
use crate::spec::{SpecError, StudySpec};
use crate::work::{Definition, Report};
use crate::{ExecutionId, ExecutionState, Params, hint, limits};

impl Study {
    /// Makes the space hold these definitions, and says whether it has grown. Or else it refuses and changes nothing.
    pub fn widen<'a>(&mut self, definitions: impl Iterator<Item = &'a Definition> + Clone) -> Result<bool, SpecError> {
        let domains = definitions.clone().flat_map(|it| &it.domains).map(|(name, domain)| (name.as_str(), domain));
        if !self.spec.define_by_run {
            if domains.count() > 0 {
                return Err(SpecError::new(["define_by_run"], "only with this key may trials change the space"));
            }
            definitions.enumerate().try_for_each(|(index, it)| check_point(&self.spec.space, index, &it.params))?;
            return Ok(false);
        }
        let space = self.spec.space.widened(domains)?;
        if let Some(name) = definitions.flat_map(|it| it.params.keys()).find(|name| space.get(name).is_none()) {
            let problem = format!("unknown parameter; {}", hint::alternatives(name, "parameters", space.names()));
            return Err(SpecError::new(["space", name], problem));
        }
        if space == self.spec.space {
            return Ok(false);
        }
        let mut spec = StudySpec::clone(&self.spec);
        spec.space = space;
        if spec.to_json().len() > limits::SPEC_BYTES {
            return Err(SpecError::new(["space"], format!("the study would grow beyond {} bytes", limits::SPEC_BYTES)));
        }
        self.spec = Arc::new(spec);
        Ok(true)
    }

    /// Gives an open trial the parameters and attributes of a report. The space must [hold](Self::widen) them.
    pub fn define(&mut self, trial: u32, Report { definition, attributes, .. }: &Report) {
        if definition.is_none() && attributes.is_empty() {
            return;
        }
        let spec = self.spec.clone();
        self.edit_trial(trial, |trial| {
            if let Some(Definition { params, .. }) = definition {
                trial.params.clone_from(params);
                spec.space.arrange(&mut trial.params);
            }
            trial.attributes.extend(attributes.clone());
            Some(())
        });
    }

    /// Adds a trial that no sampler chose, and gives its first execution.
    pub fn add_defined(&mut self, report: &Report) -> ExecutionId {
        self.add_trial(Some(Default::default()));
        let trial = self.summary.tally.trials;
        self.define(trial, report);
        ExecutionId { trial, execution: 1 }
    }

    /// Ends an added trial as it ended elsewhere. That is history, so no failure of it halts the study.
    pub fn end_added(&mut self, id: ExecutionId, report: &Report, measured: Measured) {
        let before = (self.summary.halt.clone(), self.summary.failure_streak);
        if report.is_pruned {
            self.prune(id, measured, "by its client");
        } else if report.failure.is_none() && measured.verdict != Verdict::Missing {
            self.finish(id, "", measured, &[]);
        } else {
            let failure = report.failure.clone().or(Some(self.spec.objective.divergence()));
            self.edit(id, |execution| (execution.state, execution.failure) = (ExecutionState::Failed, failure));
        }
        (self.summary.halt, self.summary.failure_streak) = before;
    }
}

fn check_point(space: &Space, index: usize, params: &Params) -> Result<(), SpecError> {
    let point = space.implied_by(&space.admit(index, params)?);
    match space.iter().find(|(name, parameter)| parameter.is_active(&point) && !params.contains_key(*name)) {
        Some((name, _)) => Err(SpecError::new(["points", &index.to_string()], format!("it has no value for `{name}`"))),
        None => Ok(()),
    }
}
