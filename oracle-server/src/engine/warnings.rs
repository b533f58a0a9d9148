//! Keeping a study's warnings up to date. Only a new warning, or one of the first few trials, costs a statement.

use tuner_core::warning::{Sample, Warnings};
use tuner_core::{ExecutionId, Trial};

use super::state::State;
use crate::error::Result;
use crate::store::StudyId;

impl State {
    pub(super) async fn take_warnings(&mut self, id: StudyId, trial: u32, messages: &[String]) -> Result<()> {
        if self.entry(id)?.warnings.report(trial, messages) { self.save_warnings(id).await } else { Ok(()) }
    }

    pub(super) async fn note_on_end(&mut self, id: StudyId, problem: Option<String>) -> Result<()> {
        // The study may have been deleted while its command ran.
        let has_changed = self.entry(id).is_ok_and(|entry| entry.warnings.note_on_end(problem));
        if has_changed { self.save_warnings(id).await } else { Ok(()) }
    }

    /// Compares the first trials again, of which `scored` have new scores.
    pub(super) async fn review(&mut self, id: StudyId, scored: Vec<Trial>) -> Result<()> {
        let spec = self.study(id)?.spec().clone();
        let (mut samples, unread) = match self.entry(id)?.samples.take() {
            Some(samples) => (samples, scored),
            None => (Vec::new(), self.store.first_trials(id, &spec.space, Sample::TRIALS).await?),
        };
        for trial in unread.iter().filter(|trial| Sample::is_due(trial)) {
            let first = ExecutionId { trial: trial.number, execution: 1 };
            let curve = self.store.curve(id, first, &spec.objective.metric).await?;
            samples.retain(|sample| sample.trial() != trial.number);
            samples.extend(Sample::new(&spec.objective, trial, &curve));
        }
        samples.sort_by_key(Sample::trial);
        let entry = self.entry(id)?;
        let has_changed = entry.warnings.review(&spec, &samples);
        entry.samples = Some(samples);
        if has_changed { self.save_warnings(id).await } else { Ok(()) }
    }

    /// Drops the warnings that an edit may have mended. Those about stored scores stay true, and so they stay.
    pub(super) async fn forget_warnings(&mut self, id: StudyId, had_score: bool, unscored: &[u32]) -> Result<()> {
        let entry = self.entry(id)?;
        entry.samples = None;
        if !had_score {
            entry.warnings = Warnings::default();
        }
        unscored.iter().for_each(|trial| entry.warnings.forget(*trial));
        self.save_warnings(id).await
    }

    async fn save_warnings(&mut self, id: StudyId) -> Result<()> {
        let warnings = self.entry(id)?.warnings.clone();
        Ok(self.store.save_warnings(id, &warnings).await?)
    }
}
