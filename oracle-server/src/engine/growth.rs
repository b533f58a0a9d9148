//! Parameters that come from a study's clients, and not from its file.

use tuner_core::StudyState;
use tuner_core::space::Parameter;

use super::Engine;
use super::state::State;
use crate::Error;
use crate::error::Result;
use crate::store::StudyId;

impl Engine {
    /// Adds those of the parameters that the study lacks. Unlike [`Self::update_space`], it replaces
    /// none, and leaves a halted study alone: what a worker finds in passing must not lift a halt.
    pub async fn add_parameters(&self, study: StudyId, parameters: Vec<(String, Parameter)>) -> Result<()> {
        self.write(move |state| Box::pin(state.add_parameters(study, parameters))).await
    }
}

impl State {
    async fn add_parameters(&mut self, id: StudyId, mut parameters: Vec<(String, Parameter)>) -> Result<()> {
        let study = self.study(id)?;
        let spec = study.spec().clone();
        parameters.retain(|(name, _)| spec.space.get(name).is_none());
        if parameters.is_empty() || spec.train.is_some() || study.status().state == StudyState::Halted {
            return Ok(());
        }
        tracing::info!(study = spec.name, names = ?Vec::from_iter(parameters.iter().map(|(name, _)| name)), "space grows");
        self.update(id, spec.with_parameters(parameters).map_err(Error::BadSpec)?).await
    }
}
