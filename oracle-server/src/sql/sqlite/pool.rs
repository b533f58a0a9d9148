//! Connections that read, which are opened when they are first needed.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use sqlx::Result;
use tokio::sync::{OwnedSemaphorePermit, Semaphore};

use super::connection::{Connection, Holder, Options};

#[derive(Debug, Clone)]
pub struct Pool {
    options: Arc<Options>,
    size: u32,
    permits: Arc<Semaphore>,
    idle: Arc<Mutex<Vec<rusqlite::Connection>>>,
}

impl Pool {
    pub fn new(options: Options, size: u32) -> Self {
        let permits = Semaphore::new(size as usize).into();
        Self { options: options.into(), size, permits, idle: Arc::default() }
    }

    pub fn another(&self) -> Self {
        Self::new(Options::clone(&self.options), self.size)
    }

    pub async fn acquire(&self) -> Result<Connection> {
        let _permit = self.permits.clone().acquire_owned().await.map_err(|_| sqlx::Error::PoolClosed)?;
        let idle = self.idle().pop();
        let connection = match idle {
            Some(connection) => connection,
            None => Options::clone(&self.options).open().await?,
        };
        Ok(Connection::new(Loan { connection: Some(connection), pool: self.clone(), _permit }))
    }

    /// Waits for the connections that are in use.
    pub async fn close(&self) {
        let _all = self.permits.acquire_many(self.size).await;
        self.permits.close();
        self.idle().clear();
    }

    fn idle(&self) -> MutexGuard<'_, Vec<rusqlite::Connection>> {
        self.idle.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

#[derive(Debug)]
struct Loan {
    connection: Option<rusqlite::Connection>,
    pool: Pool,
    _permit: OwnedSemaphorePermit,
}

impl Holder for Loan {
    fn get(&mut self) -> &mut rusqlite::Connection {
        self.connection.as_mut().expect("only dropping a loan takes its connection")
    }
}

impl Drop for Loan {
    fn drop(&mut self) {
        // A snapshot that stayed open would keep the log from being folded into the database.
        let is_reusable = |it: &rusqlite::Connection| it.is_autocommit() || it.execute_batch("ROLLBACK").is_ok();
        let connection = self.connection.take().filter(is_reusable);
        self.pool.idle().extend(connection);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::sql::sqlite::Mode;
    use crate::sql::{self, query};

    const ENDLESS: &str = "WITH RECURSIVE n(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM n) SELECT n FROM n, things";

    #[tokio::test]
    async fn a_snapshot_ends_when_it_is_dropped_in_the_middle_of_an_answer() {
        let folder = tempfile::tempdir().unwrap();
        let options = Options { path: folder.path().join("a?b#c%41.db"), mode: Mode::Write, statements: 1 };
        let mut writer = sql::Connection::Sqlite(options.clone().connect().await.unwrap());
        writer.run("PRAGMA journal_mode = WAL; CREATE TABLE things AS SELECT 1".to_owned()).await.unwrap();
        assert!(options.path.exists());
        let pool = sql::Pool::Sqlite(Pool::new(Options { mode: Mode::Read, ..options }, 1));

        let mut snapshot = pool.snapshot().await.unwrap();
        let mut rows = query(ENDLESS).rows(&mut snapshot).await.unwrap();
        for expected in 1..200 {
            assert_eq!(rows.next::<u32>().await.unwrap(), Some(expected));
        }
        query("INSERT INTO things VALUES (2)").execute(&mut writer).await.unwrap();
        drop(rows);
        let count = || query("SELECT count(*) FROM things");
        assert_eq!(count().one::<u32>(&mut snapshot).await.unwrap(), 1);
        drop(snapshot);
        assert_eq!(count().one::<u32>(&mut pool.snapshot().await.unwrap()).await.unwrap(), 2);

        pool.close().await;
        assert!(matches!(pool.connection().await, Err(sqlx::Error::PoolClosed)));
    }
}
