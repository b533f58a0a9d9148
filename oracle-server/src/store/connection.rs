//! The write connection.

use std::collections::HashSet;
use std::path::Path;
use std::str::FromStr;

use serde::de::DeserializeOwned;
use sqlx::query::Query;
use sqlx::sqlite::{SqliteArguments, SqliteConnectOptions, SqliteRow};
use sqlx::types::Json;
use sqlx::{ConnectOptions, Connection, Decode, Row, Sqlite, SqliteConnection, Type};
use tuner_core::activity::TrainingTime;
use tuner_core::{Digest, ExecutionId};

use super::pending::{self, Pending};
use crate::lease::StudyId;

pub(super) type Result<T> = sqlx::Result<T>;

/// The write connection. The first write opens a transaction, which lasts until [`Self::commit`].
#[derive(Debug)]
pub struct Store {
    connection: SqliteConnection,
    in_transaction: bool,
    pub(super) pending: Pending,
    /// The artifacts that have lost a use, and may have no other.
    pub(super) released: HashSet<Digest>,
}

impl Store {
    pub(super) fn new(connection: SqliteConnection) -> Self {
        Self { connection, in_transaction: false, pending: Pending::default(), released: HashSet::new() }
    }

    pub async fn oracle_id(&mut self) -> Result<String> {
        sqlx::query_scalar("SELECT id FROM oracle").fetch_one(&mut self.connection).await
    }

    pub(super) async fn writing(&mut self) -> Result<&mut SqliteConnection> {
        if !self.in_transaction {
            sqlx::query("BEGIN IMMEDIATE").execute(&mut self.connection).await?;
            self.in_transaction = true;
        }
        self.pending.write(&mut self.connection).await?;
        Ok(&mut self.connection)
    }

    /// The connection, on which a query sees every write so far.
    pub(super) async fn reading(&mut self) -> Result<&mut SqliteConnection> {
        if self.pending.is_empty() { Ok(&mut self.connection) } else { self.writing().await }
    }

    /// The connection, on which a query sees every write so far to one trial. Other rows can go on waiting.
    pub(super) async fn reading_trial(&mut self, study: StudyId, trial: u32) -> Result<&mut SqliteConnection> {
        if self.pending.has_trial(study, trial) { self.writing().await } else { Ok(&mut self.connection) }
    }

    /// The training time of the attempts that have ended since the last call.
    pub async fn take_times(&mut self) -> Result<Vec<(StudyId, TrainingTime)>> {
        self.reading().await?;
        Ok(std::mem::take(&mut self.pending.times))
    }

    /// Makes the writes so far durable, and says whether there were any.
    pub async fn commit(&mut self) -> Result<bool> {
        self.reading().await?;
        if self.in_transaction {
            sqlx::query("COMMIT").execute(&mut self.connection).await?;
        }
        Ok(std::mem::take(&mut self.in_transaction))
    }

    /// Makes each commit fail for which `allow` says no.
    #[cfg(test)]
    pub async fn allow_commits(&mut self, allow: impl FnMut() -> bool + Send + 'static) {
        self.connection.lock_handle().await.unwrap().set_commit_hook(allow);
    }

    pub async fn roll_back(&mut self) {
        self.pending = Pending::default();
        if std::mem::take(&mut self.in_transaction) {
            // This fails when SQLite has rolled back by itself, as it may on a full disk.
            let _ = sqlx::query("ROLLBACK").execute(&mut self.connection).await;
        }
    }

    pub async fn close(self) -> Result<()> {
        self.connection.close().await
    }
}

pub(super) fn options(path: &Path) -> SqliteConnectOptions {
    SqliteConnectOptions::new()
        .filename(path)
        .foreign_keys(true)
        .statement_cache_capacity(pending::STATEMENTS)
        .disable_statement_logging()
}

/// A query whose first three parameters are the key of an execution.
pub(super) fn at(sql: &'static str, study: StudyId, id: ExecutionId) -> Query<'static, Sqlite, SqliteArguments> {
    sqlx::query(sql).bind(study).bind(id.trial).bind(id.execution)
}

/// Reads a column that a later migration added. A folder is read as it is, so it may not have the column.
pub(super) fn added<'a, T: Decode<'a, Sqlite> + Type<Sqlite> + Default>(row: &'a SqliteRow, column: &str) -> Result<T> {
    match row.try_get(column) {
        Err(sqlx::Error::ColumnNotFound(_)) => Ok(T::default()),
        value => value,
    }
}

/// Like [`added`], for a column of JSON that is NULL where there is none.
pub(super) fn added_json<T: DeserializeOwned>(row: &SqliteRow, column: &str) -> Result<Option<T>> {
    Ok(added::<Option<Json<T>>>(row, column)?.map(|json| json.0))
}

/// Reads an enum from its stored word.
pub(super) fn word<T: FromStr<Err = tuner_core::UnknownWord>>(text: &str) -> Result<T> {
    text.parse().map_err(|error| sqlx::Error::Decode(Box::new(error)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test]
    async fn commits_are_synced_by_a_sqlite_without_the_wal_reset_bug() {
        let folder = tempfile::tempdir().unwrap();
        let mut store = Store::open(&folder.path().join("oracle.db")).await.unwrap();
        let query = "SELECT sqlite_version(), journal_mode, synchronous FROM pragma_journal_mode, pragma_synchronous";
        let (version, journal, synchronous): (String, String, i64) =
            sqlx::query_as(query).fetch_one(&mut store.connection).await.unwrap();
        let version: Vec<u32> = version.split('.').map(|part| part.parse().unwrap()).collect();
        assert!(version >= vec![3, 51, 3], "{version:?}");
        assert_eq!((journal.as_str(), synchronous), ("wal", 2));
    }

    #[tokio::test]
    async fn the_log_shrinks_after_a_large_transaction() {
        let folder = tempfile::tempdir().unwrap();
        let mut store = Store::open(&folder.path().join("oracle.db")).await.unwrap();
        let log_mib = || folder.path().join("oracle.db-wal").metadata().unwrap().len() >> 20;
        let large = sqlx::query("CREATE TABLE large AS SELECT zeroblob(40 << 20)");
        large.execute(&mut store.connection).await.unwrap();
        assert!(log_mib() >= 40);
        store.touch().await.unwrap();
        store.commit().await.unwrap();
        assert_eq!(log_mib(), 16);
    }
}
