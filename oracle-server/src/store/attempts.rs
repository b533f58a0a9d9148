//! The `attempts` table, which also holds the first answer to every write that may be repeated.

use sqlx::sqlite::SqliteRow;
use sqlx::{FromRow, Row, SqliteConnection};
use tuner_core::activity::{AttemptView, Fate, TrainingTime};
use tuner_core::lifecycle::{Attempt, AttemptId, Outcome, Worker};
use tuner_core::{ExecutionId, Failure};

use super::{Reader, Result, Store, StudyId, at, studies, word};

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
            fate: fate(row)?,
            next: next.map(|(execution, number)| id(execution, number)),
        })
    }
}

fn fate(row: &SqliteRow) -> Result<Option<Fate>> {
    row.try_get::<Option<&str>, _>("outcome")?.map(word).transpose()
}

/// The failure in a row of `attempts` or of `executions`.
pub(super) fn failure(row: &SqliteRow) -> Result<Option<Failure>> {
    let failure = |kind| Ok(Failure { kind: word(kind)?, message: row.try_get("message")? });
    row.try_get::<Option<&str>, _>("failure_kind")?.map(failure).transpose()
}

fn view(row: &SqliteRow) -> Result<AttemptView> {
    Ok(AttemptView {
        trial: row.try_get("trial")?,
        execution: row.try_get("execution")?,
        attempt: row.try_get("number")?,
        worker: row.try_get("worker")?,
        host: row.try_get("host")?,
        device: row.try_get("device")?,
        started_at: row.try_get("started_at")?,
        seen_at: row.try_get("seen_at")?,
        ended_at: row.try_get("ended_at")?,
        outcome: fate(row)?,
        failure: failure(row)?,
        resumed_from: row.try_get("resumed_from")?,
        lost: row.try_get("lost_seconds")?,
    })
}

impl Reader {
    /// The last `limit` attempts of a study or of one of its trials, in the order of their trials.
    pub async fn attempts(
        &self,
        study: &str,
        trial: Option<u32>,
        limit: u32,
    ) -> crate::error::Result<Vec<AttemptView>> {
        let mut snapshot = self.pool.begin().await?;
        let study = studies::named(&mut snapshot, study).await?.id;
        let sql = "SELECT * FROM attempts WHERE study = ? AND trial BETWEEN ? AND ?
                   ORDER BY trial DESC, execution DESC, number DESC LIMIT ?";
        let query = sqlx::query(sql).bind(study).bind(trial.unwrap_or(0)).bind(trial.unwrap_or(u32::MAX)).bind(limit);
        Ok(query.fetch_all(&mut *snapshot).await?.iter().rev().map(view).collect::<Result<_>>()?)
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

    /// Notes a sign of life, which may be a checkpoint.
    pub async fn see_attempt(&mut self, study: StudyId, id: AttemptId, has_saved: bool) -> Result<()> {
        let sql = "UPDATE attempts SET seen_at = unixepoch('subsec'), saved_at = iif(?5, unixepoch('subsec'), saved_at)
                   WHERE (study, trial, execution, number) = (?1, ?2, ?3, ?4)";
        at(sql, study, id.execution).bind(id.number).bind(has_saved).execute(self.writing().await?).await.map(drop)
    }

    pub async fn set_resumed_from(&mut self, study: StudyId, id: AttemptId, step: Option<u64>) -> Result<()> {
        let sql = "UPDATE attempts SET resumed_from = ?5 WHERE (study, trial, execution, number) = (?1, ?2, ?3, ?4)";
        let query = at(sql, study, id.execution).bind(id.number).bind(step.map(u64::cast_signed));
        query.execute(self.writing().await?).await.map(drop)
    }

    /// Ends an attempt, and gives its training time.
    pub async fn end_attempt(&mut self, study: StudyId, id: AttemptId, outcome: &Outcome) -> Result<TrainingTime> {
        let (fate, failure) = match outcome {
            Outcome::Completed => (Fate::Completed, None),
            Outcome::Paused => (Fate::Paused, None),
            Outcome::Pruned => (Fate::Pruned, None),
            Outcome::Failed(failure) => (Fate::Failed, Some(failure)),
            Outcome::HandedBack => (Fate::HandedBack, None),
            Outcome::Lost => (Fate::Lost, None),
        };
        // The other fates can also be those of an attempt whose worker has long been gone.
        let has_just_called = matches!(fate, Fate::Completed | Fate::Failed | Fate::HandedBack);
        let sql = "UPDATE attempts SET ended_at = unixepoch('subsec'), seen_at = iif(?8, unixepoch('subsec'), seen_at),
                       outcome = ?5, failure_kind = ?6, message = ?7
                   WHERE (study, trial, execution, number) = (?1, ?2, ?3, ?4)
                   RETURNING CAST(seen_at - started_at AS REAL), CAST(lost_seconds AS REAL)";
        let row = at(sql, study, id.execution)
            .bind(id.number)
            .bind(fate.as_str())
            .bind(failure.map(|failure| failure.kind.as_str()))
            .bind(failure.map(|failure| &failure.message))
            .bind(has_just_called)
            .fetch_one(self.writing().await?)
            .await?;
        let (all, lost): (f64, f64) = (row.try_get(0)?, row.try_get(1)?);
        Ok(TrainingTime { kept: (all - lost).max(0.0), lost })
    }

    pub async fn link_attempts(&mut self, study: StudyId, id: AttemptId, next: AttemptId) -> Result<()> {
        let sql = "UPDATE attempts SET next_execution = ?5, next_attempt = ?6
                   WHERE (study, trial, execution, number) = (?1, ?2, ?3, ?4)";
        let query = at(sql, study, id.execution).bind(id.number).bind(next.execution.execution).bind(next.number);
        query.execute(self.writing().await?).await.map(drop)
    }
}
