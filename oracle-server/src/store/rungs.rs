//! The `rungs` table.

use tuner_core::Mark;

use super::{Result, Store, StudyId};
use crate::sql::query;

impl Store {
    /// Those of the trials that may still be ranked. The others keep theirs, since they may be brought back.
    pub async fn marks(&mut self, study: StudyId) -> Result<Vec<Mark>> {
        let query = query(
            "SELECT rung, trial, rungs.score FROM rungs CROSS JOIN trials ON (trials.study, number) = (?1, trial)
             WHERE rungs.study = ?1 AND set_aside IS NULL AND infeasible IS NULL ORDER BY trial, rung",
        );
        let rows: Vec<(u32, u32, Option<f64>)> = query.bind(study).all(self.reading().await?).await?;
        Ok(rows.into_iter().map(|(rung, trial, score)| Mark { rung, trial, score }).collect())
    }

    pub async fn add_mark(&mut self, study: StudyId, mark: Mark) -> Result<()> {
        let query = query(
            "INSERT INTO rungs (study, trial, rung, score) VALUES (?, ?, ?, ?)
             ON CONFLICT (study, trial, rung) DO UPDATE SET score = excluded.score",
        );
        let query = query.bind(study).bind(mark.trial).bind(mark.rung).bind(mark.score);
        query.execute(self.writing().await?).await
    }

    /// Drops the marks of one trial, or of all.
    pub async fn clear_marks(&mut self, study: StudyId, trial: Option<u32>) -> Result<()> {
        let query = query("DELETE FROM rungs WHERE study = ? AND trial BETWEEN ? AND ?").bind(study);
        query.bind(trial.unwrap_or(1)).bind(trial.unwrap_or(u32::MAX)).execute(self.writing().await?).await
    }
}
