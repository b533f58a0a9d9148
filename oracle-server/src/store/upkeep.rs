//! What health checks, metrics and backups ask of the database.

use std::collections::HashSet;
use std::path::Path;

use sqlx::{ConnectOptions, Connection};
use tuner_core::{Digest, StudyState};

use super::{Reader, Result, Store, options};

/// How much is going on.
pub struct Counts {
    pub leases: i64,
    pub studies: Vec<(StudyState, i64)>,
}

impl Store {
    /// Makes a write that changes nothing.
    pub async fn touch(&mut self) -> Result<()> {
        // SQLite skips the update of a row to what it holds, but not that of this unused field.
        sqlx::query("PRAGMA user_version = 0").execute(self.writing().await?).await.map(drop)
    }
}

impl Reader {
    pub(crate) async fn counts(&self) -> Result<Counts> {
        let mut snapshot = self.pool.begin().await?;
        let sql = "SELECT count(*) FROM attempts INDEXED BY one_owner_per_execution WHERE outcome IS NULL";
        let mut counts = Counts { leases: sqlx::query_scalar(sql).fetch_one(&mut *snapshot).await?, studies: vec![] };
        for state in [StudyState::Running, StudyState::Paused, StudyState::Finished, StudyState::Halted] {
            let count = sqlx::query_scalar("SELECT count(*) FROM studies WHERE state = ?").bind(state.as_str());
            counts.studies.push((state, count.fetch_one(&mut *snapshot).await?));
        }
        Ok(counts)
    }

    pub(crate) async fn blocked_slots(&self) -> Result<i64> {
        let sql = "SELECT count(*) FROM workers WHERE problem IS NOT NULL AND due_at >= unixepoch('subsec')";
        sqlx::query_scalar(sql).fetch_one(&self.pool).await
    }

    /// Writes the database as it is now into the empty `file`, and gives the artifacts that the copy names.
    pub(crate) async fn copy_into(&self, file: &Path) -> Result<HashSet<Digest>> {
        // This may take long, which queries should not wait for.
        let mut connection = self.pool.connect_options().connect().await?;
        let file = std::path::absolute(file)?;
        let name = file.as_os_str().as_encoded_bytes();
        sqlx::query("VACUUM INTO CAST(? AS TEXT)").bind(name).execute(&mut connection).await?;
        connection.close().await?;
        Store::new(options(&file).read_only(true).connect().await?).artifacts_in_use().await
    }
}
