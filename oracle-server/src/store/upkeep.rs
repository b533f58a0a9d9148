//! What health checks and metrics ask of the database.

use tuner_core::StudyState;

use super::{Reader, Result, Store};
use crate::sql::{Dialect, Pool, query};

/// How much is going on.
pub struct Counts {
    pub leases: i64,
    pub studies: Vec<(StudyState, i64)>,
}

impl Store {
    /// Makes a write that changes nothing.
    pub async fn touch(&mut self) -> Result<()> {
        let sql = match self.dialect() {
            // SQLite skips the update of a row to what it holds, but not that of this unused field.
            Dialect::Sqlite => "PRAGMA user_version = 0",
            Dialect::Postgres => "UPDATE oracle SET term = term",
        };
        query(sql).execute(self.writing().await?).await
    }
}

impl Reader {
    pub(crate) async fn counts(&self) -> Result<Counts> {
        let mut snapshot = self.pool.snapshot().await?;
        let sql = "SELECT count(*) FROM attempts INDEXED BY one_owner_per_execution WHERE outcome IS NULL";
        let mut counts = Counts { leases: query(sql).one(&mut snapshot).await?, studies: vec![] };
        for state in [StudyState::Running, StudyState::Paused, StudyState::Finished, StudyState::Halted] {
            let count = query("SELECT count(*) FROM studies WHERE state = ?").bind(state.as_str());
            counts.studies.push((state, count.one(&mut snapshot).await?));
        }
        Ok(counts)
    }

    /// The size of a database on a server.
    pub(crate) async fn bytes_on_server(&self) -> Result<Option<i64>> {
        let Pool::Postgres(_) = self.pool else { return Ok(None) };
        query("SELECT pg_database_size(current_database())").optional(&mut self.pool.connection().await?).await
    }

    pub(crate) async fn blocked_slots(&self) -> Result<i64> {
        let sql = "SELECT count(*) FROM workers WHERE problem IS NOT NULL AND due_at >= unixepoch('subsec')";
        query(sql).one(&mut self.pool.connection().await?).await
    }
}
