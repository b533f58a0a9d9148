//! Which of the oracles on a PostgreSQL database leads.
//!
//! It is the one whose session holds an advisory lock. That session is also its only write connection, so it cannot
//! lose the one and keep the other. The server ends a session that falls silent, which frees the lock of a leader that
//! is frozen or cut off. Each leader also begins a new term, and every commit checks that its term is the latest.

use std::time::Duration;

use super::postgres::{CONNECT_TIMEOUT, within};
use super::schema::{self, POSTGRES};
use super::{Postgres, Result, Store};
use crate::Unusable;
use crate::sql::{Connection, query};

/// The key of the lock: "tuner" in ASCII.
const LOCK: i64 = 0x74_75_6e_65_72;

/// `tcp_user_timeout` covers a leader that stops reading in the middle of an answer.
const SETTINGS: &str = "
    SET idle_session_timeout = '10s'; SET idle_in_transaction_session_timeout = '10s';
    SET default_transaction_isolation = 'read committed'; SET tcp_user_timeout = '10s';
    SELECT set_config('synchronous_commit', 'on', false) WHERE current_setting('synchronous_commit') = 'off'";

/// No timeout covers a leader that falls silent just before the last bytes of a request, so a standby ends that one.
const END_STALLED_LEADER: &str = "
    SELECT pg_terminate_backend(pid) FROM pg_stat_activity
    WHERE datname = current_database() AND state = 'active' AND wait_event = 'ClientRead'
        AND query_start < now() - interval '10s'
        AND pid IN (
            SELECT pid FROM pg_locks
            WHERE locktype = 'advisory' AND granted AND (classid::bigint << 32) + objid::bigint = ?
        )";

/// An oracle that would lead.
#[derive(Debug)]
pub struct Candidate {
    database: Postgres,
    connection: Option<Connection>,
}

/// A way to ask whether a leader's session still has the lock, when that session does not answer.
#[derive(Debug)]
pub struct Lead {
    database: Postgres,
    session: i64,
}

impl Candidate {
    pub fn new(database: Postgres) -> Self {
        Self { database, connection: None }
    }

    /// Takes the lock if it is free. The store is of use once it has begun its term.
    pub async fn try_lock(&mut self) -> Result<Option<(Store, Lead)>> {
        let mut connection = match self.connection.take() {
            Some(connection) => connection,
            None => {
                let mut connection = self.database.connect().await?;
                within(CONNECT_TIMEOUT, connection.run(SETTINGS.to_owned())).await?;
                connection
            }
        };
        let asked = query("SELECT pg_try_advisory_lock(?), pg_backend_pid()").bind(LOCK).one(&mut connection);
        let (has_lock, session): (bool, _) = within(CONNECT_TIMEOUT, asked).await?;
        if !has_lock {
            within(CONNECT_TIMEOUT, query(END_STALLED_LEADER).bind(LOCK).execute(&mut connection)).await?;
            self.connection = Some(connection);
            return Ok(None);
        }
        Ok(Some((Store::new(connection), Lead { database: self.database.clone(), session })))
    }
}

impl Lead {
    /// How often a leader uses its session at least, well within the timeouts above.
    pub const RENEW_EVERY: Duration = Duration::from_secs(2);

    /// Not if the server cannot be asked.
    pub async fn is_held(&self) -> bool {
        let ask = async {
            let mut connection = self.database.connect().await?;
            let sql = "SELECT EXISTS (SELECT FROM pg_locks WHERE locktype = 'advisory' AND granted AND pid = ?)";
            let is_held = query(sql).bind(self.session).one(&mut connection).await?;
            connection.close().await.map(|()| is_held)
        };
        within(CONNECT_TIMEOUT, ask).await.unwrap_or(false)
    }
}

impl Store {
    /// For a store that has the lock: creates the tables or brings them up to date, and shuts out all earlier leaders.
    pub async fn begin_term(&mut self) -> std::result::Result<(), Unusable> {
        schema::inspect(&mut self.connection).await?;
        // Even with `IF NOT EXISTS` it would take a right that the schema's owner need not have.
        if query("SELECT to_regnamespace('tuner') IS NULL").one(&mut self.connection).await? {
            query("CREATE SCHEMA tuner").execute(&mut self.connection).await?;
        }
        if let Connection::Postgres(connection) = &mut self.connection {
            // The future of `run` is not `Send`.
            POSTGRES.run_direct(None, connection.get(), false).await.map_err(sqlx::Error::from)?;
        }
        self.term = Some(self.next_term().await?);
        Ok(())
    }

    /// This writer's term. On SQLite only the names of objects need one, so it begins when it is asked for.
    pub async fn term(&mut self) -> Result<i64> {
        match self.term {
            Some(term) => Ok(term),
            None => self.next_term().await,
        }
    }

    async fn next_term(&mut self) -> Result<i64> {
        let term = query("UPDATE oracle SET term = term + 1 RETURNING term").all(self.writing().await?).await?;
        self.commit().await?;
        term.first().copied().ok_or(sqlx::Error::RowNotFound)
    }

    /// Lets a leader that no standby should replace be silent for any time.
    pub async fn keep_lead_while_silent(&mut self) -> Result<()> {
        self.connection
            .run("SET idle_session_timeout = 0; SET idle_in_transaction_session_timeout = 0".to_owned())
            .await
    }
}
