//! The `due_ends` table, which a trigger on `studies` fills.

use sqlx::Row;
use sqlx::sqlite::SqliteRow;
use tuner_core::StudyState;

use super::{Reader, Result, Store, StudyId, word};

/// An end of a study for which its `on_end` has yet to run.
#[derive(Debug, Clone)]
pub struct Due {
    pub id: i64,
    pub study: StudyId,
    pub name: String,
    pub state: StudyState,
    pub reason: String,
}

fn due(row: SqliteRow) -> Result<Due> {
    Ok(Due {
        id: row.try_get("id")?,
        study: row.try_get("study")?,
        name: row.try_get("name")?,
        state: word(row.try_get("state")?)?,
        reason: row.try_get("reason")?,
    })
}

impl Reader {
    /// The first one after the id `after`.
    pub(crate) async fn next_due(&self, after: i64) -> Result<Option<Due>> {
        let sql = "SELECT due_ends.*, name FROM due_ends JOIN studies ON studies.id = study
                   WHERE due_ends.id > ? ORDER BY due_ends.id LIMIT 1";
        sqlx::query(sql).bind(after).try_map(due).fetch_optional(&self.pool).await
    }
}

impl Store {
    pub async fn clear_due(&mut self, id: i64) -> Result<()> {
        sqlx::query("DELETE FROM due_ends WHERE id = ?").bind(id).execute(self.writing().await?).await.map(drop)
    }
}
