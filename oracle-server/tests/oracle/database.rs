//! The database under a rig. It is SQLite, or PostgreSQL with a bucket when `tests/servers` runs the tests.

use oracle_server::Config;
use serde_json::Value as Json;
use sqlx::sqlite::SqliteConnectOptions;
use sqlx::{AssertSqlSafe, Connection, Decode, Executor, PgConnection, Postgres, Sqlite, SqliteConnection, Type};

/// Gives an oracle a new database and a place in the bucket, if there are servers. Says how to reach that database.
pub async fn use_servers(config: &mut Config) -> Option<String> {
    let (server, name) = (std::env::var("TEST_POSTGRES").ok()?, format!("test_{:x}", rand::random::<u64>()));
    let mut connection = PgConnection::connect(&format!("{server}/postgres")).await.unwrap();
    connection.execute(AssertSqlSafe(format!("CREATE DATABASE {name}"))).await.unwrap();
    let url = format!("{server}/{name}");
    config.database = Some(url.parse().unwrap());
    config.artifacts = Some(format!("{}/{name}", std::env::var("TEST_BUCKET").unwrap()).parse().unwrap());
    Some(url)
}

/// A connection of the test's own.
pub enum Database {
    Sqlite(SqliteConnection),
    Postgres(PgConnection),
}

impl Database {
    pub async fn connect(config: &Config, url: Option<&str>) -> Self {
        let Some(url) = url else {
            let options = SqliteConnectOptions::new().filename(config.folder.path().join("oracle.db"));
            return Self::Sqlite(SqliteConnection::connect_with(&options).await.unwrap());
        };
        let mut database = Self::Postgres(PgConnection::connect(url).await.unwrap());
        database.execute("SET search_path = tuner").await;
        database
    }

    pub async fn execute(&mut self, sql: &str) {
        match self {
            Self::Sqlite(connection) => drop(connection.execute(AssertSqlSafe(sql)).await.unwrap()),
            Self::Postgres(connection) => drop(connection.execute(AssertSqlSafe(sql)).await.unwrap()),
        }
    }

    pub async fn column<T>(&mut self, sql: &'static str) -> Vec<T>
    where
        T: for<'a> Decode<'a, Sqlite> + for<'a> Decode<'a, Postgres> + Type<Sqlite> + Type<Postgres> + Send + Unpin,
    {
        match self {
            Self::Sqlite(connection) => sqlx::query_scalar(sql).fetch_all(connection).await.unwrap(),
            Self::Postgres(connection) => sqlx::query_scalar(sql).fetch_all(connection).await.unwrap(),
        }
    }

    /// Makes a write such as `UPDATE ON attempts` break a constraint called `message`, where `condition` holds.
    pub async fn reject(&mut self, write: &str, condition: &str, message: &str) {
        let trigger = format!("CREATE TRIGGER fault BEFORE {write} FOR EACH ROW WHEN ({condition})");
        let sql = match self {
            Self::Sqlite(_) => format!("{trigger} BEGIN SELECT raise(ABORT, '{message}'); END"),
            Self::Postgres(_) => failing(&trigger, "check_violation", message),
        };
        self.execute(&sql).await;
    }

    /// Makes such a write fail through no fault of its own, with the word `disk_on_fire`.
    pub async fn fail(&mut self, write: &str) {
        let trigger = format!("CREATE TRIGGER fault BEFORE {write} FOR EACH ROW");
        let sql = match self {
            Self::Sqlite(_) => format!("{trigger} BEGIN SELECT * FROM disk_on_fire; END"),
            Self::Postgres(_) => failing(&trigger, "io_error", "disk_on_fire"),
        };
        self.execute(&sql).await;
    }

    /// Makes the database itself end the transaction of such a write.
    pub async fn roll_back(&mut self, write: &str, message: &str) {
        let sql = match self {
            Self::Sqlite(_) => {
                format!("CREATE TRIGGER fault BEFORE {write} BEGIN SELECT raise(ROLLBACK, '{message}'); END")
            }
            Self::Postgres(_) => {
                let trigger = format!("CREATE CONSTRAINT TRIGGER fault AFTER {write} INITIALLY DEFERRED FOR EACH ROW");
                failing(&trigger, "check_violation", message)
            }
        };
        self.execute(&sql).await;
    }

    pub async fn mend(&mut self) {
        self.execute(if matches!(self, Self::Sqlite(_)) {
            "DROP TRIGGER fault"
        } else {
            "DROP FUNCTION fault CASCADE"
        })
        .await;
    }

    /// Makes the oracle's commits wait until `ROLLBACK`.
    pub async fn block_writes(&mut self) {
        let is_sqlite = matches!(self, Self::Sqlite(_));
        self.execute(if is_sqlite { "BEGIN IMMEDIATE" } else { "BEGIN; SELECT FROM oracle FOR UPDATE" }).await;
    }

    /// Changes the stored spec of the only study.
    pub async fn edit_spec(&mut self, edit: impl FnOnce(&mut Json)) {
        let mut spec = serde_json::from_str(&self.column::<String>("SELECT spec FROM studies").await[0]).unwrap();
        edit(&mut spec);
        self.execute(&format!("UPDATE studies SET spec = '{}'", spec.to_string().replace('\'', "''"))).await;
    }
}

fn failing(trigger: &str, code: &str, message: &str) -> String {
    format!(
        "CREATE FUNCTION fault() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN RAISE '{message}' USING ERRCODE = '{code}'; END $$;
         {trigger} EXECUTE FUNCTION fault()"
    )
}
