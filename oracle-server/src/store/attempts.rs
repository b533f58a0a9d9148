//! The `attempts` table, which also holds the first answer to every write that may be repeated.

use sqlx::sqlite::SqliteRow;
use sqlx::{FromRow, Row, SqliteConnection};
use tuner_core::ExecutionId;
use tuner_core::lifecycle::{Attempt, AttemptId, Outcome, Worker};

use super::{Result, Store, StudyId, at};

/// What became of an attempt.
#[derive(Debug, Clone, Copy, PartialEq, Eq, sqlx::Type)]
#[sqlx(rename_all = "snake_case")]
pub enum Fate {
    Completed,
    Paused,
    Pruned,
    Failed,
    HandedBack,
    Lost,
}

/// A row of `attempts`.
#[derive(Debug)]
pub struct StoredAttempt {
    pub study: StudyId,
    pub attempt: Attempt,
    /// Absent while it is live.
    pub fate: Option<Fate>,
    /// The attempt that its report was answered with.
    pub next: Option<AttemptId>,
}

impl FromRow<'_, SqliteRow> for StoredAttempt {
    fn from_row(row: &SqliteRow) -> Result<Self> {
        let trial = row.try_get("trial")?;
        let id = |execution, number| AttemptId { execution: ExecutionId { trial, execution }, number };
        let next = Option::zip(row.try_get("next_execution")?, row.try_get("next_attempt")?);
        Ok(Self {
            study: row.try_get("study")?,
            attempt: Attempt {
                id: id(row.try_get("execution")?, row.try_get("number")?),
                secret: row.try_get::<i64, _>("secret")?.cast_unsigned(),
                worker: Worker {
                    id: row.try_get("worker")?,
                    host: row.try_get("host")?,
                    device: row.try_get("device")?,
                },
            },
            fate: row.try_get("outcome")?,
            next: next.map(|(execution, number)| id(execution, number)),
        })
    }
}

pub(super) async fn numbered(
    connection: &mut SqliteConnection,
    study: StudyId,
    id: AttemptId,
) -> Result<Option<StoredAttempt>> {
    let sql = "SELECT * FROM attempts WHERE (study, trial, execution, number) = (?, ?, ?, ?)";
    let row = at(sql, study, id.execution).bind(id.number).fetch_optional(connection).await?;
    row.as_ref().map(StoredAttempt::from_row).transpose()
}

impl Store {
    pub async fn attempt(&mut self, study: StudyId, id: AttemptId) -> Result<Option<StoredAttempt>> {
        numbered(&mut self.connection, study, id).await
    }

    pub async fn attempt_for_request(
        &mut self,
        study: Option<StudyId>,
        worker: &str,
        request: &str,
    ) -> Result<Option<StoredAttempt>> {
        sqlx::query_as("SELECT * FROM attempts WHERE worker = ? AND request_id = ? AND study = coalesce(?, study)")
            .bind(worker)
            .bind(request)
            .bind(study)
            .fetch_optional(&mut self.connection)
            .await
    }

    /// The live and the failed attempts at a study's unfinished executions.
    pub async fn open_attempts(&mut self, study: StudyId) -> Result<Vec<StoredAttempt>> {
        sqlx::query_as(
            "SELECT attempts.* FROM trials INDEXED BY open_trials
             CROSS JOIN executions ON (executions.study, executions.trial) = (trials.study, trials.number)
             CROSS JOIN attempts
                 ON (attempts.study, attempts.trial, execution) = (trials.study, trials.number, executions.number)
             WHERE trials.study = ? AND trials.state IN ('pending', 'running', 'paused')
                 AND executions.state != 'completed'
                 AND (outcome IS NULL OR attempts.failure_kind != 'setup') AND NOT EXISTS (
                     SELECT 1 FROM attempts AS later WHERE later.outcome = 'paused' AND later.number > attempts.number
                         AND (later.study, later.trial, later.execution) = (trials.study, trials.number, executions.number)
                 )",
        )
        .bind(study)
        .fetch_all(&mut self.connection)
        .await
    }

    pub async fn insert_attempt(&mut self, study: StudyId, attempt: &Attempt, request: Option<&str>) -> Result<()> {
        let sql = "INSERT INTO attempts (study, trial, execution, number, secret, worker, host, device, request_id)
                   VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)";
        at(sql, study, attempt.id.execution)
            .bind(attempt.id.number)
            .bind(attempt.secret.cast_signed())
            .bind(&attempt.worker.id)
            .bind(&attempt.worker.host)
            .bind(&attempt.worker.device)
            .bind(request)
            .execute(self.writing().await?)
            .await
            .map(drop)
    }

    pub async fn end_attempt(&mut self, study: StudyId, id: AttemptId, outcome: &Outcome) -> Result<()> {
        let (fate, failure) = match outcome {
            Outcome::Completed => (Fate::Completed, None),
            Outcome::Paused => (Fate::Paused, None),
            Outcome::Pruned => (Fate::Pruned, None),
            Outcome::Failed(failure) => (Fate::Failed, Some(failure)),
            Outcome::HandedBack => (Fate::HandedBack, None),
            Outcome::Lost => (Fate::Lost, None),
        };
        let sql = "UPDATE attempts SET ended_at = unixepoch('subsec'), outcome = ?5, failure_kind = ?6, message = ?7
                   WHERE (study, trial, execution, number) = (?1, ?2, ?3, ?4)";
        at(sql, study, id.execution)
            .bind(id.number)
            .bind(fate)
            .bind(failure.map(|failure| failure.kind.as_str()))
            .bind(failure.map(|failure| &failure.message))
            .execute(self.writing().await?)
            .await
            .map(drop)
    }

    pub async fn link_attempts(&mut self, study: StudyId, id: AttemptId, next: AttemptId) -> Result<()> {
        let sql = "UPDATE attempts SET next_execution = ?5, next_attempt = ?6
                   WHERE (study, trial, execution, number) = (?1, ?2, ?3, ?4)";
        let query = at(sql, study, id.execution).bind(id.number).bind(next.execution.execution).bind(next.number);
        query.execute(self.writing().await?).await.map(drop)
    }
}
