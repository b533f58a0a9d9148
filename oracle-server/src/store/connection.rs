//! SQLite, which is the truth: one connection that writes, and a pool of others that read.

mod attempts;
mod find;
mod logs;
mod lookup;
mod metrics;
mod open;
mod pending;
mod reader;
mod rungs;
mod snapshots;
mod steps;
mod studies;
mod survey;
mod trials;
mod upkeep;
mod workers;

use std::collections::HashSet;
use std::path::Path;
use std::str::FromStr;

use sqlx::query::Query;
use sqlx::sqlite::{SqliteArguments, SqliteConnectOptions};
use sqlx::{ConnectOptions, Connection, Sqlite, SqliteConnection};
use tuner_core::activity::TrainingTime;
use tuner_core::{Digest, ExecutionId};

pub use self::attempts::StoredAttempt;
pub use self::find::Found;
use self::pending::Pending;
pub use self::reader::{Changed, Reader};
pub use self::studies::StoredStudy;
pub use self::survey::{Reading, Scored, Spent};

type Result<T> = sqlx::Result<T>;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, sqlx::Type)]
#[sqlx(transparent)]
pub struct StudyId(pub u32);

/// The write connection. The first write opens a transaction, which lasts until [`Self::commit`].
#[derive(Debug)]
pub struct Store {
    connection: SqliteConnection,
    in_transaction: bool,
    pending: Pending,
    /// The artifacts that have lost a use, and may have no other.
    released: HashSet<Digest>,
}

impl Store {
    fn new(connection: SqliteConnection) -> Self {
        Self { connection, in_transaction: false, pending: Pending::default(), released: HashSet::new() }
    }

    pub async fn oracle_id(&mut self) -> Result<String> {
        sqlx::query_scalar("SELECT id FROM oracle").fetch_one(&mut self.connection).await
    }

    async fn writing(&mut self) -> Result<&mut SqliteConnection> {
        if !self.in_transaction {
            sqlx::query("BEGIN IMMEDIATE").execute(&mut self.connection).await?;
            self.in_transaction = true;
        }
        self.pending.write(&mut self.connection).await?;
        Ok(&mut self.connection)
    }

    /// The connection, on which a query sees every write so far.
    async fn reading(&mut self) -> Result<&mut SqliteConnection> {
        if self.pending.is_empty() { Ok(&mut self.connection) } else { self.writing().await }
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

fn options(path: &Path) -> SqliteConnectOptions {
    SqliteConnectOptions::new()
        .filename(path)
        .foreign_keys(true)
        .statement_cache_capacity(pending::STATEMENTS)
        .disable_statement_logging()
}

/// A query whose first three parameters are the key of an execution.
fn at(sql: &'static str, study: StudyId, id: ExecutionId) -> Query<'static, Sqlite, SqliteArguments> {
    sqlx::query(sql).bind(study).bind(id.trial).bind(id.execution)
}

/// Reads an enum from its stored word.
fn word<T: FromStr<Err = tuner_core::UnknownWord>>(text: &str) -> Result<T> {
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
}
