//! A PostgreSQL database: its URL, which may hold a password, and connections to it.

use std::fmt;
use std::str::FromStr;
use std::time::Duration;

use sqlx::postgres::{PgConnectOptions, PgPoolOptions};
use sqlx::{ConnectOptions, Executor};
use url::Url;

use super::reader::CONNECTIONS;
use super::schema::{self, Schema};
use super::{Placement, Reader, objects, pending};
use crate::sql::{Connection, Pool, query};
use crate::{StartError, Unusable};

pub(super) const CONNECT_TIMEOUT: Duration = Duration::from_secs(5);
/// The first with `idle_session_timeout`.
const OLDEST_VERSION: i64 = 14;

/// The parameters that sqlx knows. It would ignore any other, so a misspelt `sslmode` would go unnoticed.
const PARAMETERS: [&str; 12] = [
    "application_name",
    "dbname",
    "host",
    "hostaddr",
    "options",
    "password",
    "port",
    "sslcert",
    "sslkey",
    "sslmode",
    "sslrootcert",
    "user",
];

/// For every connection. The queries are written for the indexes, and statistics would mislead: a plan outlives the
/// empty table that it was made for, and a study that is newer than they are would seem to have no rows.
const SETTINGS: &str = "SET search_path = tuner; SET client_min_messages = error; SET extra_float_digits = 1;
                        SET enable_seqscan = off; SET plan_cache_mode = force_generic_plan; SET jit = off;
                        SET tcp_keepalives_idle = 10; SET tcp_keepalives_interval = 5; SET tcp_keepalives_count = 3";
/// A router or a proxy may drop an idle connection without a word.
const LONGEST_IDLE: Duration = Duration::from_secs(20);
/// A frozen oracle's queries must not hold up a migration for long.
const READER_SETTINGS: &str = "SET idle_in_transaction_session_timeout = '60s'; SET default_transaction_read_only = on";

/// A PostgreSQL database, as `postgres://user@host/name`. Its password is never shown.
#[derive(Clone)]
#[non_exhaustive]
pub struct Postgres(Url);

impl FromStr for Postgres {
    type Err = String;

    /// No message quotes the text.
    fn from_str(text: &str) -> Result<Self, String> {
        const ENCODE: &str = "write a `/`, `?`, `#` or `@` in the user or password as `%2F`, `%3F`, `%23` or `%40`";
        let Some((scheme, rest)) = text.trim().split_once("://").filter(|(scheme, _)| scheme.starts_with("postgres"))
        else {
            return Err("expected a URL such as `postgres://user@host:5432/name`".to_owned());
        };
        // SQLAlchemy's URLs, which Optuna's users have at hand, may name a driver.
        if !matches!(scheme.split('+').next(), Some("postgres" | "postgresql")) {
            return Err("expected the URL to begin with `postgres://`".to_owned());
        }
        // Such a password would pass for the port and the name, and be shown.
        if rest.find(['/', '?', '#']).is_some_and(|end| rest[end..].contains(['@', '#'])) {
            return Err(format!("the URL is ambiguous; {ENCODE}"));
        }
        let url = Url::parse(&format!("postgres://{rest}")).map_err(|error| format!("the URL is unsound: {error}"))?;
        if let Some((name, _)) = url.query_pairs().find(|(name, _)| !PARAMETERS.contains(&&**name)) {
            return Err(format!("the URL has the parameter `{name}`; expected any of {}", PARAMETERS.join(", ")));
        }
        let database = Self(url);
        database.options().map_err(|error| format!("the URL is unsound: {error}"))?;
        Ok(database)
    }
}

impl fmt::Display for Postgres {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Ok(options) = self.options() else { return f.write_str("postgres://") };
        let host = options.get_socket().map_or(options.get_host().into(), |folder| folder.to_string_lossy());
        let (user, port) = (options.get_username(), options.get_port());
        write!(f, "postgres://{user}@{host}:{port}/{}", options.get_database().unwrap_or(user))
    }
}

impl fmt::Debug for Postgres {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl Postgres {
    /// Made anew for each use, so that a changed `~/.pgpass` takes effect.
    fn options(&self) -> sqlx::Result<PgConnectOptions> {
        let options = PgConnectOptions::from_url(&self.0)?;
        let name = options.get_application_name().unwrap_or("oracle-server").to_owned();
        let options = options.application_name(&name).extra_float_digits(None);
        Ok(options.statement_cache_capacity(pending::STATEMENTS).disable_statement_logging())
    }

    pub(crate) fn unusable(&self, cause: impl Into<Unusable>) -> StartError {
        StartError::Postgres { database: self.to_string(), cause: cause.into() }
    }

    async fn dial(&self) -> sqlx::Result<Connection> {
        within(CONNECT_TIMEOUT, self.options()?.connect()).await.map(Into::into)
    }

    pub(super) async fn connect(&self) -> sqlx::Result<Connection> {
        let mut connection = self.dial().await?;
        within(CONNECT_TIMEOUT, connection.run(SETTINGS.to_owned())).await?;
        Ok(connection)
    }

    pub(crate) fn reader(&self) -> sqlx::Result<Reader> {
        let pool = PgPoolOptions::new().max_connections(CONNECTIONS).idle_timeout(LONGEST_IDLE).max_lifetime(None);
        let pool = pool.after_connect(|connection: &mut sqlx::PgConnection, _| {
            Box::pin(async move {
                connection.execute(SETTINGS).await?;
                connection.execute(READER_SETTINGS).await.map(drop)
            })
        });
        Ok(Reader::new(Pool::Postgres(pool.connect_lazy_with(self.options()?))))
    }

    /// Gives a reader's next connections the password as it is now.
    pub(crate) fn renew(&self, reader: &Reader) {
        for pool in [&reader.pool, &reader.reserve] {
            if let (Pool::Postgres(pool), Ok(options)) = (pool, self.options()) {
                pool.set_connect_options(options);
            }
        }
    }

    /// Checks that an oracle could lead here, without changing anything, and says where the artifacts are.
    pub(crate) async fn check(&self) -> Result<Option<Placement>, StartError> {
        let check = async {
            self.check_sessions().await?;
            let mut connection = self.connect().await?;
            check_server(&mut connection).await?;
            let placement = match schema::inspect(&mut connection).await? {
                Schema::Blank => None,
                Schema::Older | Schema::Readable | Schema::Latest => objects::placement(&mut connection).await?,
            };
            connection.close().await?;
            Ok::<_, Unusable>(placement)
        };
        check.await.map_err(|cause| self.unusable(cause))
    }

    /// A pooler that lends out sessions by the transaction gives two idle clients the same one.
    async fn check_sessions(&self) -> Result<(), Unusable> {
        let (mut connections, mut sessions) = ([self.dial().await?, self.dial().await?], Vec::new());
        for index in [0, 1, 0] {
            // Each text differs, since such a pooler may mix up prepared statements.
            let session = query(format!("SELECT pg_backend_pid() AS session_{}", sessions.len()));
            sessions.push(session.one::<i64>(&mut connections[index]).await);
        }
        for connection in connections {
            connection.close().await?;
        }
        match sessions[..] {
            [Ok(first), Ok(other), Ok(again)] if first == again && first != other => Ok(()),
            _ => Err(Unusable::Unsuitable(
                "it shares sessions between clients, as PgBouncer's transaction mode does, and the lead is a session's \
                 lock; connect directly, or in session mode"
                    .to_owned(),
            )),
        }
    }
}

async fn check_server(connection: &mut Connection) -> Result<(), Unusable> {
    let sql = "SELECT current_setting('server_version_num')::bigint / 10000, current_setting('server_encoding'),
                   current_setting('fsync')::boolean, pg_is_in_recovery()";
    let (version, encoding, syncs, is_replica): (i64, String, bool, bool) = query(sql).one(connection).await?;
    if !syncs {
        tracing::warn!("PostgreSQL runs with `fsync = off`, so a power cut there can lose acknowledged results");
    }
    Err(Unusable::Unsuitable(if version < OLDEST_VERSION {
        format!("expected PostgreSQL {OLDEST_VERSION} or later, found {version}")
    } else if !matches!(encoding.as_str(), "UTF8" | "SQL_ASCII") {
        format!("expected the encoding UTF8, found {encoding}; create it with `ENCODING 'UTF8' TEMPLATE template0`")
    } else if is_replica {
        "it is a read-only replica; name the primary".to_owned()
    } else {
        return Ok(());
    }))
}

pub(super) async fn within<T>(limit: Duration, work: impl Future<Output = sqlx::Result<T>>) -> sqlx::Result<T> {
    let late = |_| std::io::Error::new(std::io::ErrorKind::TimedOut, format!("no answer in {limit:?}"));
    tokio::time::timeout(limit, work).await.map_err(late)?
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_url_is_shown_without_its_password() {
        for url in [
            "postgres://me:hunter2@db:5433/runs",
            " postgresql://me@db:5433/runs?password=hunter2&sslmode=require\r\n",
            "postgresql+psycopg2://me:hunter2@db:5433/runs",
            "postgres://me:hun@ter2@db:5433/runs",
            "postgres://me:hun%2Fter2@db:5433/runs",
        ] {
            let database: Postgres = url.parse().unwrap();
            assert_eq!(format!("{database} {database:?}"), "postgres://me@db:5433/runs postgres://me@db:5433/runs");
        }
    }

    #[test]
    fn a_bad_url_is_refused_without_its_password() {
        for (url, cause) in [
            ("mysql://me:hunter2@db/runs", "expected a URL such as"),
            ("host=db password=hunter2", "expected a URL such as"),
            ("postgres://me:123/hunter2@db/runs", "%2F"),
            ("postgres://me:12?hunter2=1@db/runs", "%3F"),
            ("postgres://me:hunter2#@db/runs", "%23"),
            ("postgres://me:hunter2@db:port/runs", "invalid port"),
            ("postgres://me@db/runs?sslpassword=hunter2", "the parameter `sslpassword`"),
            ("postgres://me:hunter2@db/runs?sslmode=yes", "ssl_mode"),
        ] {
            let problem = url.parse::<Postgres>().unwrap_err();
            assert!(problem.contains(cause) && !problem.contains("hunter2"), "{url}: {problem}");
        }
    }
}
