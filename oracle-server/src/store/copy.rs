//! Copying all rows from one database into another, of either kind.
//!
//! The tables and columns are those of a blank SQLite database, so a migration needs no change here.

use std::collections::HashSet;
use std::path::Path;

use sha2::{Digest as _, Sha256};
use tuner_core::Digest;

use super::{Reader, Result, Store, sqlite};
use crate::sql::sqlite::Mode;
use crate::sql::{Cell, Connection, Dialect, Pool, Query, Row, Value, query};

const ROWS_PER_STATEMENT: usize = 200;

struct Table {
    name: String,
    /// With their types.
    columns: Vec<(String, String)>,
    has_counter: bool,
}

/// Parents come before the tables that refer to them. The two that are left out say where this copy's artifacts are.
async fn tables() -> Result<Vec<Table>> {
    let (mut blank, mut tables) = (sqlite::blank().await?, Vec::new());
    let sql = "SELECT name, sql LIKE '%AUTOINCREMENT%' FROM sqlite_schema WHERE type = 'table'
               AND name NOT IN ('sqlite_sequence', 'oracle', 'objects') ORDER BY rowid";
    for (name, has_counter) in query(sql).all::<(String, bool)>(&mut blank).await? {
        let columns = query("SELECT name, type FROM pragma_table_info(?)").bind(&name).all(&mut blank).await?;
        tables.push(Table { name, columns, has_counter });
    }
    blank.close().await.map(|()| tables)
}

impl Table {
    fn column_list(&self) -> String {
        Vec::from_iter(self.columns.iter().map(|(name, _)| name.as_str())).join(", ")
    }

    fn select(&self) -> Query {
        query(format!("SELECT {} FROM {}", self.column_list(), self.name))
    }

    fn values(&self, row: &Row) -> Result<Vec<Value>> {
        let value = |(index, (_, kind)): (usize, &(String, String))| {
            Ok(match kind.as_str() {
                "INTEGER" => Value::Integer(row.get(index)?),
                "REAL" => Value::Real(row.get(index)?),
                "TEXT" => Value::Text(row.get(index)?),
                _ => Value::Blob(row.get(index)?),
            })
        };
        self.columns.iter().enumerate().map(value).collect()
    }

    async fn copy(&self, source: &mut Connection, target: &mut Connection) -> Result<()> {
        let (mut rows, mut waiting) = (self.select().rows(source).await?, Vec::new());
        loop {
            let row = rows.next::<Row>().await?;
            waiting.extend(row.as_ref().map(|row| self.values(row)).transpose()?);
            if waiting.len() == ROWS_PER_STATEMENT || (row.is_none() && !waiting.is_empty()) {
                let mut insert = query(format!("INSERT INTO {} ({})", self.name, self.column_list()));
                insert.push_rows(std::mem::take(&mut waiting));
                insert.execute(target).await?;
            }
            if row.is_none() {
                return Ok(());
            }
        }
    }

    /// An id is never used twice, not even that of a row that has been deleted.
    async fn copy_counter(&self, source: &mut Connection, target: &mut Connection) -> Result<()> {
        let read = match source.dialect() {
            Dialect::Sqlite => "SELECT max(seq) FROM sqlite_sequence WHERE name = ?",
            Dialect::Postgres => "SELECT pg_sequence_last_value(pg_get_serial_sequence(?, 'id'))",
        };
        let (Some::<i64>(last @ 1..),) = query(read).bind(&self.name).one(source).await? else { return Ok(()) };
        let writes: &[_] = match target.dialect() {
            Dialect::Sqlite => {
                &["DELETE FROM sqlite_sequence WHERE name = ?", "INSERT INTO sqlite_sequence VALUES (?, ?)"]
            }
            Dialect::Postgres => &["SELECT setval(pg_get_serial_sequence(?, 'id'), ?)"],
        };
        for write in writes {
            query(*write).bind(&self.name).bind(last).execute(target).await?;
        }
        Ok(())
    }

    /// The number of rows, and a sum of their hashes, in which their order plays no part.
    async fn fingerprint(&self, connection: &mut Connection) -> Result<(u64, u128)> {
        let (mut rows, mut count, mut sum) = (self.select().rows(connection).await?, 0, 0_u128);
        while let Some(row) = rows.next::<Row>().await? {
            let mut hasher = Sha256::new();
            for index in 0..self.columns.len() {
                let mut add = |kind: u8, bytes: &[u8]| {
                    [&[kind][..], &bytes.len().to_le_bytes(), bytes].iter().for_each(|part| hasher.update(part));
                };
                match row.get(index)? {
                    Cell::Null => add(0, &[]),
                    Cell::Integer(value) => add(1, &value.to_le_bytes()),
                    // SQLite does not keep the sign of a zero.
                    Cell::Real(value) => add(2, &(value + 0.0).to_le_bytes()),
                    Cell::Text(text) => add(3, text.as_bytes()),
                    Cell::Blob(bytes) => add(4, bytes),
                }
            }
            let hash = hasher.finalize().iter().fold(0, |hash: u128, byte| hash << 8 | u128::from(*byte));
            (count, sum) = (count + 1, sum.wrapping_add(hash));
        }
        Ok((count, sum))
    }
}

/// Both must be in a transaction.
async fn copy_rows(source: &mut Connection, target: &mut Connection) -> Result<()> {
    let id: String = query("SELECT id FROM oracle").one(source).await?;
    query("UPDATE oracle SET id = ?").bind(id).execute(target).await?;
    for table in tables().await? {
        query(format!("DELETE FROM {}", table.name)).execute(target).await?;
        table.copy(source, target).await?;
        if table.has_counter {
            table.copy_counter(source, target).await?;
        }
    }
    Ok(())
}

impl Store {
    /// Replaces all rows with those of `source`, reads both again, and gives their number. It commits nothing.
    pub async fn copy_from(&mut self, source: &mut Store) -> crate::error::Result<u64> {
        let (source, target, mut rows) = (source.writing().await?, self.writing().await?, 0);
        copy_rows(source, target).await?;
        for table in tables().await? {
            let (expected, found) = (table.fingerprint(source).await?, table.fingerprint(target).await?);
            if expected != found {
                let (name, expected, found) = (table.name, expected.0, found.0);
                let problem =
                    format!("the {found} rows that `{name}` has in the copy differ from the original's {expected}");
                return Err(crate::Error::Unable(problem));
            }
            rows += found.0;
        }
        Ok(rows)
    }
}

impl Reader {
    /// Writes the database as it is now into the empty `file`, as that of a folder which holds its own artifacts. Gives
    /// the artifacts that the copy names.
    pub(crate) async fn copy_into(&self, file: &Path) -> Result<HashSet<Digest>> {
        // This may take long, which queries should not wait for.
        let (pool, file) = (self.pool.another(), std::path::absolute(file)?);
        let mut copy = match pool {
            Pool::Sqlite(_) => {
                let vacuum = query("VACUUM INTO CAST(? AS TEXT)").bind(file.as_os_str().as_encoded_bytes());
                vacuum.execute(&mut pool.connection().await?).await?;
                Store::new(sqlite::connect(&file, Mode::Write).await?)
            }
            Pool::Postgres(_) => {
                sqlite::migrate(&file).await?;
                let mut copy = Store::new(sqlite::connect(&file, Mode::Write).await?);
                copy_rows(&mut pool.snapshot().await?, copy.writing().await?).await?;
                copy
            }
        };
        pool.close().await;
        if copy.placement().await?.is_some() {
            copy.set_placement(None).await?;
            query("DELETE FROM objects").execute(copy.writing().await?).await?;
        }
        copy.commit().await?;
        let named = copy.artifacts_in_use().await?;
        copy.close().await.map(|()| named)
    }
}
