//! Connections and pools of either database.

use sqlx::pool::PoolConnection;
use sqlx::{Connection as _, PgConnection, PgPool, Postgres, Result, Transaction};

use super::{Dialect, sqlite};

#[derive(Debug)]
pub enum Connection {
    Sqlite(sqlite::Connection),
    Postgres(Held),
}

/// The ways to have a connection to a server.
#[derive(Debug)]
pub enum Held {
    Own(PgConnection),
    Pooled(PoolConnection<Postgres>),
    InSnapshot(Transaction<'static, Postgres>),
}

impl Held {
    pub fn get(&mut self) -> &mut PgConnection {
        match self {
            Self::Own(connection) => connection,
            Self::Pooled(connection) => connection,
            Self::InSnapshot(connection) => connection,
        }
    }
}

impl Connection {
    pub fn dialect(&self) -> Dialect {
        match self {
            Self::Sqlite(_) => Dialect::Sqlite,
            Self::Postgres(_) => Dialect::Postgres,
        }
    }

    /// Runs statements that take no parameters, as they are and in one round trip.
    pub async fn run(&mut self, statements: String) -> Result<()> {
        match self {
            Self::Sqlite(connection) => connection.call(move |it| it.execute_batch(&statements)).await,
            Self::Postgres(held) => {
                sqlx::Executor::execute(held.get(), sqlx::raw_sql(sqlx::AssertSqlSafe(statements))).await.map(drop)
            }
        }
    }

    pub async fn close(self) -> Result<()> {
        match self {
            Self::Sqlite(connection) => connection.close().await,
            Self::Postgres(Held::Own(connection)) => connection.close().await,
            Self::Postgres(_) => Ok(()),
        }
    }
}

impl From<sqlite::Connection> for Connection {
    fn from(connection: sqlite::Connection) -> Self {
        Self::Sqlite(connection)
    }
}

impl From<PgConnection> for Connection {
    fn from(connection: PgConnection) -> Self {
        Self::Postgres(Held::Own(connection))
    }
}

#[derive(Debug, Clone)]
pub enum Pool {
    Sqlite(sqlite::Pool),
    Postgres(PgPool),
}

// PostgreSQL's futures are boxed, since the state of a handshake would otherwise enlarge that of every request.
impl Pool {
    pub async fn connection(&self) -> Result<Connection> {
        Ok(match self {
            Self::Sqlite(pool) => Connection::Sqlite(pool.acquire().await?),
            Self::Postgres(pool) => Connection::Postgres(Held::Pooled(Box::pin(pool.acquire()).await?)),
        })
    }

    /// A connection on which all queries see the database as the first one does.
    pub async fn snapshot(&self) -> Result<Connection> {
        const BEGIN: &str = "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY";
        Ok(match self {
            Self::Sqlite(pool) => {
                let mut connection = pool.acquire().await?;
                connection.call(|it| it.execute_batch("BEGIN")).await.map(|()| connection.into())?
            }
            Self::Postgres(pool) => Connection::Postgres(Held::InSnapshot(Box::pin(pool.begin_with(BEGIN)).await?)),
        })
    }

    /// A pool with the same settings, and connections of its own.
    pub fn another(&self) -> Self {
        match self {
            Self::Sqlite(pool) => Self::Sqlite(pool.another()),
            Self::Postgres(pool) => {
                Self::Postgres(pool.options().clone().connect_lazy_with(pool.connect_options().as_ref().clone()))
            }
        }
    }

    pub async fn close(&self) {
        match self {
            Self::Sqlite(pool) => pool.close().await,
            Self::Postgres(pool) => pool.close().await,
        }
    }
}
