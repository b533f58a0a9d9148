//! Building and running a query.

use std::borrow::Cow;

use sqlx::postgres::{PgArguments, PgRow};
use sqlx::{AssertSqlSafe, PgConnection, Postgres, Result};

use super::{Connection, FromRow, Row, Value, dialect, sqlite};

const ROWS_PER_FETCH: usize = 256;

/// SQL with its parameters, which it names as `?` or as `?1`. Users' text belongs only in those.
#[derive(Debug)]
pub struct Query {
    sql: Cow<'static, str>,
    values: Vec<Value>,
}

pub fn query(sql: impl Into<Cow<'static, str>>) -> Query {
    Query { sql: sql.into(), values: Vec::new() }
}

impl Query {
    pub fn bind(mut self, value: impl Into<Value>) -> Self {
        self.values.push(value.into());
        self
    }

    pub fn push(&mut self, sql: impl AsRef<str>) -> &mut Self {
        self.sql.to_mut().push_str(sql.as_ref());
        self
    }

    pub fn push_bind(&mut self, value: impl Into<Value>) -> &mut Self {
        self.values.push(value.into());
        self.push("?")
    }

    /// Adds `VALUES (…), (…)`.
    pub fn push_rows(&mut self, rows: impl IntoIterator<Item = impl IntoIterator<Item = Value>>) -> &mut Self {
        for (index, row) in rows.into_iter().enumerate() {
            self.push(if index == 0 { " VALUES (" } else { ", (" });
            for (index, value) in row.into_iter().enumerate() {
                self.push(if index == 0 { "" } else { ", " }).push_bind(value);
            }
            self.push(")");
        }
        self
    }

    pub async fn execute(self, connection: &mut Connection) -> Result<()> {
        match connection {
            Connection::Sqlite(connection) => connection.fetch(self.sql, self.values, usize::MAX).await.map(drop),
            Connection::Postgres(held) => self.for_postgres()?.execute(held.get()).await.map(drop),
        }
    }

    pub async fn all<T: FromRow>(self, connection: &mut Connection) -> Result<Vec<T>> {
        match connection {
            Connection::Sqlite(connection) => {
                let rows = connection.fetch(self.sql, self.values, usize::MAX).await?;
                rows.into_iter().map(Row::Sqlite).map(T::from_row).collect()
            }
            Connection::Postgres(held) => {
                let rows = self.for_postgres()?.fetch_all(held.get()).await?;
                rows.into_iter().map(Row::Postgres).map(T::from_row).collect()
            }
        }
    }

    pub async fn optional<T: FromRow>(self, connection: &mut Connection) -> Result<Option<T>> {
        let row = match connection {
            Connection::Sqlite(connection) => connection.fetch(self.sql, self.values, 1).await?.pop().map(Row::Sqlite),
            Connection::Postgres(held) => self.for_postgres()?.fetch_optional(held.get()).await?.map(Row::Postgres),
        };
        row.map(T::from_row).transpose()
    }

    pub async fn one<T: FromRow>(self, connection: &mut Connection) -> Result<T> {
        self.optional(connection).await?.ok_or(sqlx::Error::RowNotFound)
    }

    /// The rows one by one, for an answer that is large or may not be read to its end. It needs a transaction.
    pub async fn rows(mut self, connection: &mut Connection) -> Result<Rows<'_>> {
        match connection {
            Connection::Sqlite(connection) => Ok(Rows::Sqlite(connection.stream(self.sql, self.values).await)),
            Connection::Postgres(held) => {
                // Without a cursor, the server would send every row, and the next query would wait for the last.
                sqlx::query("CLOSE ALL").execute(held.get()).await?;
                self.sql = format!("DECLARE answer NO SCROLL CURSOR FOR {}", self.sql).into();
                self.for_postgres()?.execute(held.get()).await?;
                Ok(Rows::Postgres(held.get(), Vec::new().into_iter()))
            }
        }
    }

    fn for_postgres(self) -> Result<sqlx::query::Query<'static, Postgres, PgArguments>> {
        let (sql, mut arguments) = (AssertSqlSafe(dialect::for_postgres(&self.sql)), PgArguments::default());
        let added = self.values.into_iter().try_for_each(|value| value.add_for_postgres(&mut arguments));
        added.map(|()| sqlx::query_with(sql, arguments)).map_err(sqlx::Error::Encode)
    }
}

pub enum Rows<'a> {
    Sqlite(sqlite::Rows),
    Postgres(&'a mut PgConnection, std::vec::IntoIter<PgRow>),
}

/// This keeps the connection borrowed, on which another query would wait for the rest of the rows to be taken.
impl Drop for Rows<'_> {
    fn drop(&mut self) {}
}

impl Rows<'_> {
    pub async fn next<T: FromRow>(&mut self) -> Result<Option<T>> {
        let row = match self {
            Self::Sqlite(rows) => rows.next().await?.map(Row::Sqlite),
            Self::Postgres(connection, fetched) => {
                if fetched.len() == 0 {
                    // Not kept as a prepared statement, since its columns change with the cursor.
                    let fetch = sqlx::query(AssertSqlSafe(format!("FETCH {ROWS_PER_FETCH} FROM answer")));
                    *fetched = fetch.persistent(false).fetch_all(&mut **connection).await?.into_iter();
                }
                fetched.next().map(Row::Postgres)
            }
        };
        row.map(T::from_row).transpose()
    }
}
