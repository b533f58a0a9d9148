//! Trials that clients define or add.

use tuner_core::Metrics;
use tuner_core::work::{AddedTrial, Definition};

use super::Engine;
use super::state::State;
use crate::Error;
use crate::error::Result;
use crate::store::StudyId;

impl Engine {
    /// Gives the number of the first. With `before`, the study must have that many trials.
    pub async fn add_trials(&self, name: String, trials: Vec<AddedTrial>, before: Option<u32>) -> Result<u32> {
        self.write(move |state| Box::pin(state.add_whole_trials(name, trials, before))).await
    }
}

impl State {
    /// Makes the study's space hold these definitions.
    pub(super) async fn widen<'a>(
        &mut self,
        id: StudyId,
        definitions: impl Iterator<Item = &'a Definition> + Clone,
    ) -> Result<()> {
        let is_needed = definitions.clone().next().is_some();
        if is_needed && self.study(id)?.widen(definitions).map_err(Error::BadSpec)? {
            self.save_spec(id).await?;
        }
        Ok(())
    }

    async fn add_whole_trials(&mut self, name: String, trials: Vec<AddedTrial>, before: Option<u32>) -> Result<u32> {
        let id = self.id_of(&name)?;
        let study = self.study(id)?;
        let (spec, count) = (study.spec().clone(), study.summary().tally.trials);
        let refusal = match before {
            Some(before) if before != count => Some(format!("has {count} trials, and not {before}")),
            _ if spec.train.is_some() => Some("has `train`, so its trials come only from its workers".to_owned()),
            _ if spec.executions_per_trial > 1 => Some("has several executions for each trial".to_owned()),
            _ if !spec.define_by_run && trials.iter().any(|trial| trial.is_pending) => {
                Some("takes no pending trials without `define_by_run`; use AddPoints".to_owned())
            }
            _ => None,
        };
        if let Some(refusal) = refusal {
            return Err(Error::Unable(format!("study `{name}` {refusal}")));
        }
        let definitions =
            Vec::from_iter(trials.iter().map(|trial| trial.report.definition.clone().unwrap_or_default()));
        self.widen(id, definitions.iter()).await?;
        for AddedTrial { steps, report, is_pending, .. } in trials {
            let execution = self.study(id)?.add_defined(&report);
            self.save(id, None).await?;
            if !is_pending {
                steps.iter().for_each(|step| self.store.add_metrics(id, execution, step.step, &step.metrics));
                self.store.add_metrics(id, execution, None, &report.metrics);
                let measured = self.measure(id, execution, &spec, &Metrics::new()).await?;
                self.study(id)?.end_added(execution, &report, measured);
            }
        }
        self.has_news = true;
        self.save(id, None).await?;
        Ok(count + 1)
    }
}
