//! The write connection.

use std::borrow::Cow;
use std::collections::HashSet;
use std::str::FromStr;

use serde::de::DeserializeOwned;
use sqlx::error::BoxDynError;
use tuner_core::activity::TrainingTime;
use tuner_core::{Digest, ExecutionId, UnknownWord};

use super::pending::Pending;
use crate::lease::StudyId;
use crate::sql::{Cell, Connection, Decode, Dialect, Json, Query, Row, Value, query};

pub(super) type Result<T> = sqlx::Result<T>;

/// The write connection. The first write opens a transaction, which lasts until [`Self::commit`].
#[derive(Debug)]
pub struct Store {
    pub(super) connection: Connection,
    /// On PostgreSQL, the term in which this connection leads.
    pub(super) term: Option<i64>,
    has_lost_lead: bool,
    in_transaction: bool,
    pub(super) pending: Pending,
    /// The artifacts that have lost a use, and may have no other.
    pub(super) released: HashSet<Digest>,
}

impl Store {
    pub(super) fn new(connection: impl Into<Connection>) -> Self {
        let (connection, (pending, released)) = (connection.into(), Default::default());
        Self { connection, term: None, has_lost_lead: false, in_transaction: false, pending, released }
    }

    pub fn dialect(&self) -> Dialect {
        self.connection.dialect()
    }

    /// From now on, SQLite works on the caller's own thread, and so blocks it.
    pub fn allow_blocking(&mut self) {
        if let Connection::Sqlite(connection) = &mut self.connection {
            connection.allow_blocking();
        }
    }

    /// Whether another oracle may be leading by now. That is final: leading again takes a new connection.
    pub fn has_lost_lead(&self) -> bool {
        self.has_lost_lead
    }

    pub async fn oracle_id(&mut self) -> Result<String> {
        query("SELECT id FROM oracle").one(&mut self.connection).await
    }

    pub(super) async fn writing(&mut self) -> Result<&mut Connection> {
        if !self.in_transaction {
            let begin = if self.dialect() == Dialect::Sqlite { "BEGIN IMMEDIATE" } else { "BEGIN" };
            query(begin).execute(&mut self.connection).await?;
            self.in_transaction = true;
        }
        self.pending.write(&mut self.connection).await?;
        Ok(&mut self.connection)
    }

    /// The connection, on which a query sees every write so far.
    pub(super) async fn reading(&mut self) -> Result<&mut Connection> {
        if self.pending.is_empty() { Ok(&mut self.connection) } else { self.writing().await }
    }

    /// The connection, on which a query sees every write so far to one trial. Other rows can go on waiting.
    pub(super) async fn reading_trial(&mut self, study: StudyId, trial: u32) -> Result<&mut Connection> {
        if self.pending.has_trial(study, trial) { self.writing().await } else { Ok(&mut self.connection) }
    }

    /// The training time of the attempts that have ended since the last call.
    pub async fn take_times(&mut self) -> Result<Vec<(StudyId, TrainingTime)>> {
        self.reading().await?;
        Ok(std::mem::take(&mut self.pending.times))
    }

    /// Makes the writes so far durable, and says whether there were any. It fails for a former leader even without any,
    /// whose answers from memory may be out of date.
    pub async fn commit(&mut self) -> Result<bool> {
        self.reading().await?;
        match (self.term, self.in_transaction) {
            (None, false) => {}
            (None, true) => query("COMMIT").execute(&mut self.connection).await?,
            (Some(term), false) => self.connection.run(format!("SELECT check_term(term, {term}) FROM oracle")).await?,
            // The lock keeps a new term from beginning between the check and the commit.
            (Some(term), true) => {
                self.connection.run(format!("SELECT check_term(term, {term}) FROM oracle FOR SHARE; COMMIT")).await?;
            }
        }
        Ok(std::mem::take(&mut self.in_transaction))
    }

    /// Makes each commit fail for which `allow` says no.
    #[cfg(test)]
    pub async fn allow_commits(&mut self, mut allow: impl FnMut() -> bool + Send + 'static) {
        let Connection::Sqlite(connection) = &mut self.connection else { panic!("only SQLite has the hook") };
        connection.call(|it| it.commit_hook(Some(move || !allow()))).await.unwrap();
    }

    /// The same connection, without all that was remembered beside it.
    #[cfg(test)]
    pub fn into_fresh(self) -> Self {
        Self::new(self.connection)
    }

    pub async fn roll_back(&mut self) {
        self.pending = Pending::default();
        if std::mem::take(&mut self.in_transaction) {
            // This fails when SQLite has rolled back by itself, as it may on a full disk.
            let _ = query("ROLLBACK").execute(&mut self.connection).await;
        }
        self.check_lead().await;
    }

    /// Updates [`Self::has_lost_lead`], between two transactions.
    pub async fn check_lead(&mut self) {
        self.has_lost_lead |= self.commit().await.is_err();
    }

    pub async fn close(self) -> Result<()> {
        self.connection.close().await
    }
}

impl From<StudyId> for Value {
    fn from(study: StudyId) -> Self {
        study.0.into()
    }
}

impl From<Option<StudyId>> for Value {
    fn from(study: Option<StudyId>) -> Self {
        study.map(|study| study.0).into()
    }
}

impl Decode<'_> for StudyId {
    fn decode(cell: Cell<'_>) -> std::result::Result<Self, BoxDynError> {
        u32::decode(cell).map(Self)
    }
}

/// A query whose first three parameters are the key of an execution.
pub(super) fn at(sql: &'static str, study: StudyId, id: ExecutionId) -> Query {
    query(sql).bind(study).bind(id.trial).bind(id.execution)
}

/// Reads a column that a later migration added. A folder is read as it is, so it may not have the column.
pub(super) fn added<'a, T: Decode<'a> + Default>(row: &'a Row, column: &str) -> Result<T> {
    match row.get(column) {
        Err(sqlx::Error::ColumnNotFound(_)) => Ok(T::default()),
        value => value,
    }
}

/// Like [`added`], for a column of JSON that is NULL where there is none.
pub(super) fn added_json<T: DeserializeOwned>(row: &Row, column: &str) -> Result<Option<T>> {
    Ok(added::<Option<Json<T>>>(row, column)?.map(|json| json.0))
}

/// Reads an enum from its stored word.
pub(super) fn word<T: FromStr<Err = UnknownWord>>(row: &Row, column: &str) -> Result<T> {
    row.get::<Cow<str>>(column)?.parse().map_err(|error| sqlx::Error::Decode(Box::new(error)))
}

pub(super) fn optional_word<T: FromStr<Err = UnknownWord>>(row: &Row, column: &str) -> Result<Option<T>> {
    if matches!(row.get(column)?, Cell::Null) { Ok(None) } else { word(row, column).map(Some) }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test]
    async fn commits_are_synced_by_a_sqlite_without_the_wal_reset_bug() {
        let folder = tempfile::tempdir().unwrap();
        let mut store = Store::open(&folder.path().join("oracle.db")).await.unwrap();
        let sql = "SELECT sqlite_version(), journal_mode, synchronous FROM pragma_journal_mode, pragma_synchronous";
        let (version, journal, synchronous): (String, String, i64) =
            query(sql).one(&mut store.connection).await.unwrap();
        let version: Vec<u32> = version.split('.').map(|part| part.parse().unwrap()).collect();
        assert!(version >= vec![3, 51, 3], "{version:?}");
        assert_eq!((journal.as_str(), synchronous), ("wal", 2));
    }

    #[tokio::test]
    async fn the_log_shrinks_after_a_large_transaction() {
        let folder = tempfile::tempdir().unwrap();
        let mut store = Store::open(&folder.path().join("oracle.db")).await.unwrap();
        let log_mib = || folder.path().join("oracle.db-wal").metadata().unwrap().len() >> 20;
        let large = query("CREATE TABLE large AS SELECT zeroblob(40 << 20)");
        large.execute(&mut store.connection).await.unwrap();
        assert!(log_mib() >= 40);
        store.touch().await.unwrap();
        store.commit().await.unwrap();
        assert_eq!(log_mib(), 16);
    }
}
