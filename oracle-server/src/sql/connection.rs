//! Connections and pools of either database.

use sqlx::pool::PoolConnection;
use sqlx::{Connection as _, Database, PgConnection, PgPool, Postgres, Result, Sqlite};
use sqlx::{SqliteConnection, SqlitePool, Transaction};

use super::Dialect;

#[derive(Debug)]
pub enum Connection {
    Sqlite(Held<Sqlite>),
    Postgres(Held<Postgres>),
}

/// The ways to have a connection.
#[derive(Debug)]
pub enum Held<DB: Database> {
    Own(DB::Connection),
    Pooled(PoolConnection<DB>),
    InSnapshot(Transaction<'static, DB>),
}

impl<DB: Database> Held<DB> {
    pub fn get(&mut self) -> &mut DB::Connection {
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
        let statements = sqlx::raw_sql(sqlx::AssertSqlSafe(statements));
        match self {
            Self::Sqlite(held) => sqlx::Executor::execute(held.get(), statements).await.map(drop),
            Self::Postgres(held) => sqlx::Executor::execute(held.get(), statements).await.map(drop),
        }
    }

    pub async fn close(self) -> Result<()> {
        match self {
            Self::Sqlite(Held::Own(connection)) => connection.close().await,
            Self::Postgres(Held::Own(connection)) => connection.close().await,
            _ => Ok(()),
        }
    }
}

impl From<SqliteConnection> for Connection {
    fn from(connection: SqliteConnection) -> Self {
        Self::Sqlite(Held::Own(connection))
    }
}

impl From<PgConnection> for Connection {
    fn from(connection: PgConnection) -> Self {
        Self::Postgres(Held::Own(connection))
    }
}

#[derive(Debug, Clone)]
pub enum Pool {
    Sqlite(SqlitePool),
    Postgres(PgPool),
}

// PostgreSQL's futures are boxed, since the state of a handshake would otherwise enlarge that of every request.
impl Pool {
    pub async fn connection(&self) -> Result<Connection> {
        Ok(match self {
            Self::Sqlite(pool) => Connection::Sqlite(Held::Pooled(pool.acquire().await?)),
            Self::Postgres(pool) => Connection::Postgres(Held::Pooled(Box::pin(pool.acquire()).await?)),
        })
    }

    /// A connection on which all queries see the database as the first one does.
    pub async fn snapshot(&self) -> Result<Connection> {
        const BEGIN: &str = "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY";
        Ok(match self {
            Self::Sqlite(pool) => Connection::Sqlite(Held::InSnapshot(pool.begin().await?)),
            Self::Postgres(pool) => Connection::Postgres(Held::InSnapshot(Box::pin(pool.begin_with(BEGIN)).await?)),
        })
    }

    /// A pool with the same settings, and connections of its own.
    pub fn another(&self) -> Self {
        fn another<DB: Database>(pool: &sqlx::Pool<DB>) -> sqlx::Pool<DB> {
            pool.options().clone().connect_lazy_with(pool.connect_options().as_ref().clone())
        }
        match self {
            Self::Sqlite(pool) => Self::Sqlite(another(pool)),
            Self::Postgres(pool) => Self::Postgres(another(pool)),
        }
    }

    pub async fn close(&self) {
        match self {
            Self::Sqlite(pool) => pool.close().await,
            Self::Postgres(pool) => pool.close().await,
        }
    }
}
