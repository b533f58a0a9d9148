//! The `trials` and `executions` tables.

use std::collections::HashMap;

use sqlx::sqlite::SqliteRow;
use sqlx::types::Json;
use sqlx::{Row, SqliteConnection};
use tuner_core::space::Space;
use tuner_core::spec::Goal;
use tuner_core::{Execution, Ruling, RungProgress, Setbacks, Trial};

use super::rows::{ExecutionRow, TrialRow};
use super::{Result, Store, StudyId, added, word};

/// Which trials of a study to read, and in what order.
#[derive(Debug, Clone, Copy)]
pub(super) enum Selection {
    Open,
    After { number: u32, limit: u32 },
    ChangedAfter { revision: i64, limit: u32 },
    Best { goal: Goal, limit: u32 },
}

impl Selection {
    pub fn one(number: u32) -> Self {
        Self::After { number: number.saturating_sub(1), limit: 1 }
    }

    /// SQL whose parameters are the study, a cursor and a limit, with the last two.
    fn query(self) -> (&'static str, i64, u32) {
        const OPEN: &str = "SELECT * FROM trials INDEXED BY open_trials
                            WHERE study = ?1 AND state IN ('pending', 'running', 'paused') LIMIT ?3";
        const AFTER: &str = "SELECT * FROM trials WHERE study = ? AND number > ? ORDER BY number LIMIT ?";
        const CHANGED: &str = "SELECT * FROM trials WHERE study = ? AND revision > ? ORDER BY revision LIMIT ?";
        const LOWEST: &str = "SELECT * FROM trials INDEXED BY trials_by_score
                              WHERE study = ?1 AND state = 'completed' ORDER BY score, number LIMIT ?3";
        const HIGHEST: &str = "SELECT * FROM trials INDEXED BY trials_by_score
                               WHERE study = ?1 AND state = 'completed' ORDER BY score DESC, number LIMIT ?3";
        match self {
            Self::Open => (OPEN, 0, u32::MAX),
            Self::After { number, limit } => (AFTER, number.into(), limit),
            Self::ChangedAfter { revision, limit } => (CHANGED, revision, limit),
            Self::Best { goal: Goal::Minimize, limit } => (LOWEST, 0, limit),
            Self::Best { goal: Goal::Maximize, limit } => (HIGHEST, 0, limit),
        }
    }
}

/// The selected trials with their executions, and the revision of the last.
pub(super) async fn select(
    connection: &mut SqliteConnection,
    study: StudyId,
    space: &Space,
    selection: Selection,
) -> Result<(Vec<Trial>, Option<i64>)> {
    let (sql, cursor, limit) = selection.query();
    let rows = sqlx::query(sql).bind(study).bind(cursor).bind(limit).fetch_all(&mut *connection).await?;
    let Some(last) = rows.last() else { return Ok((Vec::new(), None)) };
    Ok((with_executions(connection, study, space, &rows).await?, Some(last.try_get("revision")?)))
}

/// The trials in some rows of `trials`.
pub(super) async fn with_executions(
    connection: &mut SqliteConnection,
    study: StudyId,
    space: &Space,
    rows: &[SqliteRow],
) -> Result<Vec<Trial>> {
    let mut trials = rows.iter().map(trial).collect::<Result<Vec<_>>>()?;
    let numbers: Vec<u32> = trials.iter().map(|trial| trial.number).collect();
    let query = sqlx::query(
        "SELECT *, iif(state = 'completed', steps, (
             SELECT count(DISTINCT step) FROM metrics
             WHERE (metrics.study, metrics.trial, execution) = (executions.study, executions.trial, number) AND step >= 0
         )) AS steps_so_far
         FROM executions WHERE study = ? AND trial IN (SELECT value FROM json_each(?)) ORDER BY trial, number",
    );
    let mut executions: HashMap<u32, Vec<Execution>> = HashMap::new();
    for row in query.bind(study).bind(Json(numbers)).fetch_all(connection).await? {
        executions.entry(row.try_get("trial")?).or_default().push(execution(&row)?);
    }
    for trial in &mut trials {
        trial.executions = executions.remove(&trial.number).unwrap_or_default();
        space.complete(&mut trial.params);
    }
    Ok(trials)
}

fn trial(row: &SqliteRow) -> Result<Trial> {
    Ok(Trial {
        number: row.try_get("number")?,
        state: word(row.try_get("state")?)?,
        params: row.try_get::<Json<_>, _>("params")?.0,
        score: row.try_get("score")?,
        stddev: row.try_get("stddev")?,
        message: row.try_get("message")?,
        executions: Vec::new(),
        code: added::<Option<Json<_>>>(row, "code")?.map(|code| code.0),
        attributes: added::<Option<Json<_>>>(row, "attributes")?.map(|all| all.0).unwrap_or_default(),
    })
}

fn execution(row: &SqliteRow) -> Result<Execution> {
    let ruling = match row.try_get("ruling")? {
        Some(decision) => Some(Ruling { step: row.try_get("ruling_step")?, decision: word(decision)? }),
        None => None,
    };
    Ok(Execution {
        number: row.try_get("number")?,
        state: word(row.try_get("state")?)?,
        seed: row.try_get("seed")?,
        attempts: row.try_get("attempts")?,
        score: row.try_get("score")?,
        best_step: row.try_get("best_step")?,
        steps: row.try_get("steps_so_far")?,
        checkpoint_step: row.try_get("checkpoint_step")?,
        metrics: row.try_get::<Json<_>, _>("metrics")?.0,
        failure: super::attempts::failure(row)?,
        climb: RungProgress { rungs: row.try_get("rungs")?, ruling, is_finalist: row.try_get("is_finalist")? },
        setbacks: Setbacks { failed: row.try_get("failures")?, lost: row.try_get("losses")? },
    })
}

impl Store {
    pub async fn open_trials(&mut self, study: StudyId, space: &Space) -> Result<Vec<Trial>> {
        Ok(select(self.reading().await?, study, space, Selection::Open).await?.0)
    }

    pub async fn first_trials(&mut self, study: StudyId, space: &Space, limit: u32) -> Result<Vec<Trial>> {
        Ok(select(self.reading().await?, study, space, Selection::After { number: 0, limit }).await?.0)
    }

    pub async fn failed_trials(&mut self, study: StudyId) -> Result<Vec<u32>> {
        let query = sqlx::query_scalar("SELECT number FROM trials WHERE study = ? AND state = 'failed'");
        query.bind(study).fetch_all(self.reading().await?).await
    }

    pub async fn trial(&mut self, study: StudyId, space: &Space, number: u32) -> Result<Trial> {
        let (mut trials, _) =
            select(self.reading_trial(study, number).await?, study, space, Selection::one(number)).await?;
        trials.pop().ok_or(sqlx::Error::RowNotFound)
    }

    /// Writes a trial, with those of its executions that differ from `before`.
    pub fn save_trial(&mut self, study: StudyId, before: Option<&Trial>, mut trial: Trial, revision: i64) {
        for (index, execution) in std::mem::take(&mut trial.executions).into_iter().enumerate() {
            if before.and_then(|before| before.executions.get(index)) != Some(&execution) {
                self.pending.executions.push(ExecutionRow { study, trial: trial.number, execution });
            }
        }
        self.pending.trials.push(TrialRow { study, trial, revision });
    }
}
