//! The `due_ends` table, which a trigger on `studies` fills.

use tuner_core::StudyState;

use super::{Reader, Result, Store, StudyId, word};
use crate::sql::{FromRow, Row, query};

/// An end of a study for which its `on_end` has yet to run.
#[derive(Debug, Clone)]
pub struct Due {
    pub id: i64,
    pub study: StudyId,
    pub name: String,
    pub state: StudyState,
    pub reason: String,
}

impl FromRow for Due {
    fn from_row(row: Row) -> Result<Self> {
        Ok(Self {
            id: row.get("id")?,
            study: row.get("study")?,
            name: row.get("name")?,
            state: word(&row, "state")?,
            reason: row.get("reason")?,
        })
    }
}

impl Reader {
    /// The first one after the id `after`.
    pub(crate) async fn next_due(&self, after: i64) -> Result<Option<Due>> {
        let sql = "SELECT due_ends.*, name FROM due_ends JOIN studies ON studies.id = study
                   WHERE due_ends.id > ? ORDER BY due_ends.id LIMIT 1";
        query(sql).bind(after).optional(&mut self.pool.connection().await?).await
    }
}

impl Store {
    pub async fn clear_due(&mut self, id: i64) -> Result<()> {
        query("DELETE FROM due_ends WHERE id = ?").bind(id).execute(self.writing().await?).await
    }
}
