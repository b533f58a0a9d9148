//! The steps that wait with a checkpoint from after a pause.

use tuner_core::ExecutionId;
use tuner_core::work::Step;

use super::{Result, Store, StudyId, at};
use crate::sql::Json;

impl Store {
    /// Holds back the checkpoint of `step`, with the steps that lead to it.
    pub async fn hold_steps(&mut self, study: StudyId, id: ExecutionId, step: u64, steps: &[Step]) -> Result<()> {
        let sql = "UPDATE snapshots SET held_steps = ?5
                   WHERE (study, trial, execution, kind, step) = (?1, ?2, ?3, 'checkpoint', ?4)";
        at(sql, study, id).bind(step.cast_signed()).bind(Json(steps)).execute(self.writing().await?).await
    }

    /// Makes an execution's held steps its own, and their checkpoint its latest.
    pub async fn release_held_steps(&mut self, study: StudyId, id: ExecutionId) -> Result<()> {
        let sql = "SELECT held_steps FROM snapshots
                   WHERE (study, trial, execution) = (?, ?, ?) AND held_steps IS NOT NULL ORDER BY step DESC";
        let Some((Json::<Vec<Step>>(steps),)) = at(sql, study, id).optional(self.reading().await?).await? else {
            return Ok(());
        };
        steps.iter().for_each(|step| self.add_metrics(study, id, step.step, &step.metrics));
        let sql = "UPDATE snapshots SET held_steps = NULL WHERE (study, trial, execution) = (?, ?, ?)";
        at(sql, study, id).execute(self.writing().await?).await
    }
}
