//! Taking what other studies have to teach, for a warm start.

use tuner_core::hint;
use tuner_core::sampler::Source;
use tuner_core::spec::{SpecError, StudySpec};

use super::state::State;
use crate::Error;
use crate::error::Result;

impl State {
    /// Reads the studies that `spec` names in `warm_start`, other than the `known` ones.
    pub(super) async fn new_sources(&mut self, spec: &StudySpec, known: &[String]) -> Result<Vec<(String, Source)>> {
        let mut sources = Vec::new();
        for name in spec.warm_start.iter().filter(|name| !known.contains(name)) {
            let refusal =
                |problem| Error::BadChange(SpecError::new(["warm_start"], format!("study `{name}` {problem}")));
            let Ok(id) = self.id_of(name) else {
                let others = self.names.keys().filter(|other| **other != spec.name);
                return Err(refusal(format!("is not on this oracle; {}", hint::alternatives(name, "studies", others))));
            };
            let study = self.study(id)?;
            let (other, count) = (study.spec().clone(), study.summary().tally.trials);
            let trials = self.store.sample(id, &other, count).await?;
            sources.push((name.clone(), spec.source(&other, trials).map_err(refusal)?));
        }
        Ok(sources)
    }
}
