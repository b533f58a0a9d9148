//! The `attempts` table, which also holds the first answer to every write that may be repeated.

use tuner_core::activity::{AttemptView, OutcomeKind};
use tuner_core::lifecycle::{Attempt, AttemptId, Outcome, Worker};
use tuner_core::{ExecutionId, Failure};

use super::rows::{AttemptRow, Sighting};
use super::{Reader, Result, Store, StudyId, added, added_json, at, optional_word, studies};
use crate::gang::Gang;
use crate::sql::{Connection, FromRow, Json, Row, query};

/// A row of `attempts`.
#[derive(Debug)]
pub struct StoredAttempt {
    pub study: StudyId,
    pub attempt: Attempt,
    /// Absent while it is live.
    pub outcome: Option<OutcomeKind>,
    /// The attempt that its report was answered with.
    pub next: Option<AttemptId>,
    pub steps: StepCount,
    pub gang: Option<Gang>,
}

/// How many steps the oracle has received from an attempt.
#[derive(Debug, Clone, Copy, Default)]
pub struct StepCount {
    pub received: u64,
    /// The count comes from a backup, after which more may have been acknowledged.
    pub is_restored: bool,
    /// Its execution had no metrics when it began. That is known only of an attempt that this writer has started.
    pub began_blank: bool,
}

impl FromRow for StoredAttempt {
    fn from_row(row: Row) -> Result<Self> {
        Self::read(&row)
    }
}

impl StoredAttempt {
    pub(super) fn read(row: &Row) -> Result<Self> {
        let trial = row.get("trial")?;
        let id = |execution, number| AttemptId { execution: ExecutionId { trial, execution }, number };
        let next = Option::zip(row.get("next_execution")?, row.get("next_attempt")?);
        Ok(Self {
            study: row.get("study")?,
            attempt: Attempt {
                id: id(row.get("execution")?, row.get("number")?),
                secret: row.get::<i64>("secret")?.cast_unsigned(),
                worker: Worker { id: row.get("worker")?, host: row.get("host")?, device: row.get("device")? },
            },
            outcome: optional_word(row, "outcome")?,
            next: next.map(|(execution, number)| id(execution, number)),
            steps: StepCount {
                received: added(row, "steps_received")?,
                is_restored: added(row, "is_restored")?,
                began_blank: false,
            },
            gang: added_json(row, "gang")?,
        })
    }
}

/// The failure in a row of `attempts` or of `executions`.
pub(super) fn failure(row: &Row) -> Result<Option<Failure>> {
    let failure = |kind| Ok(Failure { kind, message: row.get("message")? });
    optional_word(row, "failure_kind")?.map(failure).transpose()
}

fn view(row: &Row) -> Result<AttemptView> {
    Ok(AttemptView {
        trial: row.get("trial")?,
        execution: row.get("execution")?,
        attempt: row.get("number")?,
        worker: row.get("worker")?,
        host: row.get("host")?,
        device: row.get("device")?,
        started_at: row.get("started_at")?,
        seen_at: row.get("seen_at")?,
        ended_at: row.get("ended_at")?,
        outcome: optional_word(row, "outcome")?,
        failure: failure(row)?,
        resumed_from: row.get("resumed_from")?,
        lost: row.get("lost_seconds")?,
        members: added_json::<Gang>(row, "gang")?.iter().flat_map(Gang::members).cloned().collect(),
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
        let mut snapshot = self.pool.snapshot().await?;
        let study = studies::named(&mut snapshot, study).await?.id;
        let sql = "SELECT * FROM attempts WHERE study = ? AND trial BETWEEN ? AND ?
                   ORDER BY trial DESC, execution DESC, number DESC LIMIT ?";
        let query = query(sql).bind(study).bind(trial.unwrap_or(0)).bind(trial.unwrap_or(u32::MAX)).bind(limit);
        Ok(query.all(&mut snapshot).await?.iter().rev().map(view).collect::<Result<_>>()?)
    }
}

pub(super) async fn numbered(
    connection: &mut Connection,
    study: StudyId,
    id: AttemptId,
) -> Result<Option<StoredAttempt>> {
    let sql = "SELECT * FROM attempts WHERE (study, trial, execution, number) = (?, ?, ?, ?)";
    at(sql, study, id.execution).bind(id.number).optional(connection).await
}

impl Store {
    pub async fn attempt(&mut self, study: StudyId, id: AttemptId) -> Result<Option<StoredAttempt>> {
        numbered(self.reading_trial(study, id.execution.trial).await?, study, id).await
    }

    /// The attempt that a worker's request has started, if any.
    pub async fn attempt_for_request(
        &mut self,
        study: Option<StudyId>,
        worker: &str,
        request: &str,
    ) -> Result<Option<StoredAttempt>> {
        query("SELECT * FROM attempts WHERE worker = ? AND request_id = ? AND study = coalesce(?, study)")
            .bind(worker)
            .bind(request)
            .bind(study)
            .optional(self.reading().await?)
            .await
    }

    pub async fn highest_request(&mut self, worker: &str) -> Result<Option<String>> {
        let sql = "SELECT max(request_id) FROM attempts WHERE worker = ? AND request_id IS NOT NULL";
        query(sql).bind(worker).one(self.reading().await?).await.map(|(highest,)| highest)
    }

    /// The live and the failed attempts at a study's unfinished executions.
    pub async fn open_attempts(&mut self, study: StudyId) -> Result<Vec<StoredAttempt>> {
        query(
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
        .all(self.reading().await?)
        .await
    }

    pub fn start_attempt(&mut self, study: StudyId, attempt: Attempt, request: Option<&str>) {
        self.pending.attempts.push(AttemptRow { study, attempt, request: request.map(str::to_owned), outcome: None });
    }

    pub fn end_attempt(&mut self, study: StudyId, attempt: Attempt, outcome: Outcome) {
        self.pending.attempts.push(AttemptRow { study, attempt, request: None, outcome: Some(outcome) });
    }

    /// Notes a sign of life, and how many steps the attempt has sent.
    pub fn see_attempt(&mut self, study: StudyId, id: AttemptId, steps: u64) {
        // Of two rows for one attempt, their statement could take either.
        self.pending.sightings.retain(|earlier| (earlier.study, earlier.id) != (study, id));
        self.pending.sightings.push(Sighting { study, id, steps });
    }

    /// Notes that an attempt's work so far is safe in a checkpoint.
    pub async fn see_attempt_save(&mut self, study: StudyId, id: AttemptId) -> Result<()> {
        let sql = "UPDATE attempts SET seen_at = unixepoch('subsec'), saved_at = unixepoch('subsec')
                   WHERE (study, trial, execution, number) = (?, ?, ?, ?)";
        at(sql, study, id.execution).bind(id.number).execute(self.writing().await?).await
    }

    pub async fn set_resumed_from(&mut self, study: StudyId, id: AttemptId, step: Option<u64>) -> Result<()> {
        let sql = "UPDATE attempts SET resumed_from = ?5 WHERE (study, trial, execution, number) = (?1, ?2, ?3, ?4)";
        let query = at(sql, study, id.execution).bind(id.number).bind(step.map(u64::cast_signed));
        query.execute(self.writing().await?).await
    }

    pub async fn save_gang(&mut self, study: StudyId, id: ExecutionId, gang: &Gang) -> Result<()> {
        let sql = "UPDATE attempts SET gang = ?5 WHERE (study, trial, execution, number) = (?1, ?2, ?3, ?4)";
        at(sql, study, id).bind(gang.attempt).bind(Json(gang)).execute(self.writing().await?).await
    }

    pub async fn link_attempts(&mut self, study: StudyId, id: AttemptId, next: AttemptId) -> Result<()> {
        let sql = "UPDATE attempts SET next_execution = ?5, next_attempt = ?6
                   WHERE (study, trial, execution, number) = (?1, ?2, ?3, ?4)";
        let query = at(sql, study, id.execution).bind(id.number).bind(next.execution.execution).bind(next.number);
        query.execute(self.writing().await?).await
    }
}
