//! A connection, whose statements run on a thread that may block.

use std::ops::ControlFlow;
use std::path::PathBuf;
use std::sync::Arc;

use percent_encoding::{NON_ALPHANUMERIC, percent_encode};
use rusqlite::config::DbConfig;
use rusqlite::{OpenFlags, ToSql};
use sqlx::Result;
use tokio::sync::{Mutex, mpsc};
use tokio::task::spawn_blocking;

use super::Row;
use super::error::convert;

const ROWS_PER_CHUNK: usize = 64;

#[derive(Debug, Clone, Copy)]
pub enum Mode {
    /// Creates the file if there is none.
    Write,
    Read,
    /// Takes no lock and ignores the log, for a file that nobody is writing.
    Immutable,
}

#[derive(Debug, Clone)]
pub struct Options {
    pub path: PathBuf,
    pub mode: Mode,
    /// How many stay prepared.
    pub statements: usize,
}

impl Options {
    pub async fn connect(self) -> Result<Connection> {
        Ok(Connection::new(self.open().await?))
    }

    pub(super) async fn open(self) -> Result<rusqlite::Connection> {
        let path = percent_encode(self.path.as_os_str().as_encoded_bytes(), NON_ALPHANUMERIC);
        let (parameter, flags) = match self.mode {
            Mode::Write => ("", OpenFlags::SQLITE_OPEN_READ_WRITE | OpenFlags::SQLITE_OPEN_CREATE),
            Mode::Read => ("", OpenFlags::SQLITE_OPEN_READ_ONLY),
            Mode::Immutable => ("?immutable=1", OpenFlags::SQLITE_OPEN_READ_ONLY),
        };
        let (uri, statements) = (format!("file:{path}{parameter}"), self.statements);
        let flags = flags | OpenFlags::SQLITE_OPEN_URI | OpenFlags::SQLITE_OPEN_NO_MUTEX;
        in_background(move || {
            let connection = rusqlite::Connection::open_with_flags(uri, flags)?;
            connection.set_prepared_statement_cache_capacity(statements);
            // Otherwise a statement is planned anew for each value of a limit or of a column in a partial index.
            connection.set_db_config(DbConfig::SQLITE_DBCONFIG_ENABLE_QPSG, true)?;
            connection.execute_batch("PRAGMA foreign_keys = ON").map(|()| connection)
        })
        .await
    }
}

/// A connection of its own, or a pool's.
pub(super) trait Holder: Send + std::fmt::Debug + 'static {
    fn get(&mut self) -> &mut rusqlite::Connection;
}

impl Holder for rusqlite::Connection {
    fn get(&mut self) -> &mut Self {
        self
    }
}

#[derive(Debug)]
pub struct Connection {
    /// Shared with a statement that runs on after its caller has gone.
    holder: Arc<Mutex<dyn Holder>>,
    may_block: bool,
}

impl Connection {
    pub(super) fn new(holder: impl Holder) -> Self {
        Self { holder: Arc::new(Mutex::new(holder)), may_block: false }
    }

    /// From now on, statements run on the caller's own thread.
    pub fn allow_blocking(&mut self) {
        self.may_block = true;
    }

    pub async fn call<T: Send + 'static>(
        &mut self,
        work: impl FnOnce(&mut rusqlite::Connection) -> rusqlite::Result<T> + Send + 'static,
    ) -> Result<T> {
        let mut holder = self.holder.clone().lock_owned().await;
        let work = move || work(holder.get());
        if self.may_block { work().map_err(convert) } else { in_background(work).await }
    }

    /// The first `limit` rows of an answer.
    pub async fn fetch(
        &mut self,
        sql: impl AsRef<str> + Send + 'static,
        values: Vec<impl ToSql + Send + 'static>,
        limit: usize,
    ) -> Result<Vec<Row>> {
        self.call(move |connection| {
            let mut rows = Vec::new();
            for_each_row(connection, sql.as_ref(), &values, |row| {
                rows.push(row);
                if rows.len() < limit { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
            })?;
            Ok(rows)
        })
        .await
    }

    /// The rows of an answer, which are found a little ahead of their reader.
    pub async fn stream(
        &mut self,
        sql: impl AsRef<str> + Send + 'static,
        values: Vec<impl ToSql + Send + 'static>,
    ) -> Rows {
        let (mut holder, (sender, chunks)) = (self.holder.clone().lock_owned().await, mpsc::channel(1));
        spawn_blocking(move || {
            let mut chunk = Vec::new();
            let ended = for_each_row(holder.get(), sql.as_ref(), &values, |row| {
                chunk.push(row);
                let is_full = chunk.len() == ROWS_PER_CHUNK;
                let is_unwanted = is_full && sender.blocking_send(Ok(std::mem::take(&mut chunk))).is_err();
                if is_unwanted { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
            });
            let _ = sender.blocking_send(ended.map(|()| chunk).map_err(convert));
        });
        Rows { chunks, chunk: Vec::new().into_iter(), is_last: false }
    }

    /// The last connection to close folds the log into the database, which can take a while.
    pub async fn close(self) -> Result<()> {
        drop(self.holder.lock().await);
        in_background(move || {
            drop(self);
            Ok(())
        })
        .await
    }
}

pub struct Rows {
    chunks: mpsc::Receiver<Result<Vec<Row>>>,
    chunk: std::vec::IntoIter<Row>,
    is_last: bool,
}

impl Rows {
    pub async fn next(&mut self) -> Result<Option<Row>> {
        if self.chunk.len() == 0 && !self.is_last {
            self.chunk = self.chunks.recv().await.ok_or(sqlx::Error::WorkerCrashed)??.into_iter();
            self.is_last = self.chunk.len() < ROWS_PER_CHUNK;
        }
        Ok(self.chunk.next())
    }
}

fn for_each_row(
    connection: &rusqlite::Connection,
    sql: &str,
    values: &[impl ToSql],
    mut take: impl FnMut(Row) -> ControlFlow<()>,
) -> rusqlite::Result<()> {
    let mut statement = connection.prepare_cached(sql)?;
    // A statement need not use its last values.
    let used = rusqlite::params_from_iter(values.iter().take(statement.parameter_count()));
    let (mut rows, mut names) = (statement.query(used)?, None::<Arc<[String]>>);
    while let Some(row) = rows.next()? {
        let names = names.get_or_insert_with(|| row.as_ref().column_names().map(String::from).collect());
        if take(Row::copy_of(row, names.clone())?).is_break() {
            break;
        }
    }
    Ok(())
}

async fn in_background<T: Send + 'static>(work: impl FnOnce() -> rusqlite::Result<T> + Send + 'static) -> Result<T> {
    spawn_blocking(work).await.map_err(|_| sqlx::Error::WorkerCrashed)?.map_err(convert)
}
