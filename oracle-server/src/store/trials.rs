//! The `trials` and `executions` tables.

use std::collections::HashMap;

use tuner_core::space::Space;
use tuner_core::{Execution, Ruling, RungProgress, Setbacks, Trial};

use super::rows::{ExecutionRow, TrialRow};
use super::{Result, Store, StudyId, added, added_json, optional_word, word};
use crate::sql::{Connection, Json, Row, query};

/// Which trials of a study to read, and in what order.
#[derive(Debug, Clone, Copy)]
pub(super) enum Selection {
    Open,
    After { number: u32, limit: u32 },
    ChangedAfter { revision: i64, limit: u32 },
}

impl Selection {
    pub fn one(number: u32) -> Self {
        Self::After { number: number.saturating_sub(1), limit: 1 }
    }

    /// SQL whose parameters are the study, a cursor and a limit, with the last two.
    fn query(self) -> (&'static str, i64, u32) {
        const OPEN: &str = "SELECT * FROM trials INDEXED BY open_trials
                            WHERE study = ?1 AND state IN ('pending', 'running', 'paused') ORDER BY number LIMIT ?3";
        const AFTER: &str = "SELECT * FROM trials WHERE study = ? AND number > ? ORDER BY number LIMIT ?";
        const CHANGED: &str = "SELECT * FROM trials WHERE study = ? AND revision > ? ORDER BY revision LIMIT ?";
        match self {
            Self::Open => (OPEN, 0, u32::MAX),
            Self::After { number, limit } => (AFTER, number.into(), limit),
            Self::ChangedAfter { revision, limit } => (CHANGED, revision, limit),
        }
    }
}

/// The selected trials with their executions, and the revision of the last.
pub(super) async fn select(
    connection: &mut Connection,
    study: StudyId,
    space: &Space,
    selection: Selection,
) -> Result<(Vec<Trial>, Option<i64>)> {
    let (sql, cursor, limit) = selection.query();
    let rows: Vec<Row> = query(sql).bind(study).bind(cursor).bind(limit).all(connection).await?;
    let Some(last) = rows.last() else { return Ok((Vec::new(), None)) };
    Ok((with_executions(connection, study, space, &rows).await?, Some(last.get("revision")?)))
}

/// The trials with these numbers, in their order.
pub(super) async fn numbered(
    connection: &mut Connection,
    study: StudyId,
    space: &Space,
    numbers: &[u32],
) -> Result<Vec<Trial>> {
    let rows = query(
        "SELECT trials.* FROM json_each(?) AS page CROSS JOIN trials ON study = ? AND number = page.value
         ORDER BY page.key",
    );
    let rows = rows.bind(numbers).bind(study).all(connection).await?;
    with_executions(connection, study, space, &rows).await
}

/// The trials in some rows of `trials`.
pub(super) async fn with_executions(
    connection: &mut Connection,
    study: StudyId,
    space: &Space,
    rows: &[Row],
) -> Result<Vec<Trial>> {
    let mut trials = rows.iter().map(trial).collect::<Result<Vec<_>>>()?;
    let numbers: Vec<u32> = trials.iter().map(|trial| trial.number).collect();
    let query = query(
        "SELECT *, iif(state = 'completed', steps, (
             SELECT count(DISTINCT step) FROM metrics
             WHERE (metrics.study, metrics.trial, execution) = (executions.study, executions.trial, number) AND step >= 0
         )) AS steps_so_far
         FROM executions WHERE study = ? AND trial IN (SELECT value FROM json_each(?)) ORDER BY trial, number",
    );
    let mut executions: HashMap<u32, Vec<Execution>> = HashMap::new();
    for row in query.bind(study).bind(&numbers[..]).all::<Row>(connection).await? {
        executions.entry(row.get("trial")?).or_default().push(execution(&row)?);
    }
    for trial in &mut trials {
        trial.executions = executions.remove(&trial.number).unwrap_or_default();
        space.complete(&mut trial.params);
    }
    Ok(trials)
}

fn trial(row: &Row) -> Result<Trial> {
    Ok(Trial {
        number: row.get("number")?,
        state: word(row, "state")?,
        params: row.get::<Json<_>>("params")?.0,
        score: row.get("score")?,
        stddev: row.get("stddev")?,
        message: row.get("message")?,
        executions: Vec::new(),
        code: added_json(row, "code")?,
        attributes: added_json(row, "attributes")?.unwrap_or_default(),
        values: added_json(row, "objective_values")?.unwrap_or_default(),
        infeasible: added(row, "infeasible")?,
        set_aside: added(row, "set_aside")?,
        confirms: added(row, "confirms")?,
        parent: added_json(row, "parent")?,
        max_steps: added(row, "max_steps")?,
        notes: added_json(row, "notes")?.unwrap_or_default(),
    })
}

fn execution(row: &Row) -> Result<Execution> {
    let ruling = match optional_word(row, "ruling")? {
        Some(decision) => Some(Ruling { step: row.get("ruling_step")?, decision }),
        None => None,
    };
    Ok(Execution {
        number: row.get("number")?,
        state: word(row, "state")?,
        seed: row.get("seed")?,
        attempts: row.get("attempts")?,
        score: row.get("score")?,
        best_step: row.get("best_step")?,
        steps: row.get("steps_so_far")?,
        checkpoint_step: row.get("checkpoint_step")?,
        metrics: row.get::<Json<_>>("metrics")?.0,
        failure: super::attempts::failure(row)?,
        climb: RungProgress { rungs: row.get("rungs")?, ruling, is_finalist: row.get("is_finalist")? },
        setbacks: Setbacks { failed: row.get("failures")?, lost: row.get("losses")? },
    })
}

impl Store {
    pub async fn open_trials(&mut self, study: StudyId, space: &Space) -> Result<Vec<Trial>> {
        Ok(select(self.reading().await?, study, space, Selection::Open).await?.0)
    }

    pub async fn first_trials(&mut self, study: StudyId, space: &Space, limit: u32) -> Result<Vec<Trial>> {
        self.trials_after(study, space, 0, limit).await
    }

    pub async fn trials_after(&mut self, study: StudyId, space: &Space, number: u32, limit: u32) -> Result<Vec<Trial>> {
        Ok(select(self.reading().await?, study, space, Selection::After { number, limit }).await?.0)
    }

    pub async fn trials_set_aside(&mut self, study: StudyId) -> Result<Vec<u32>> {
        let query = query("SELECT number FROM trials WHERE study = ? AND set_aside IS NOT NULL ORDER BY 1");
        query.bind(study).all(self.reading().await?).await
    }

    /// Notes on the ended trials that have results the last step that they were trained to.
    pub async fn keep_top(&mut self, study: StudyId, top: u32) -> Result<()> {
        let query = query(
            "UPDATE trials SET max_steps = ?2
             WHERE study = ?1 AND max_steps IS NULL AND state IN ('completed', 'pruned', 'failed')
                 AND number IN (SELECT trial FROM executions WHERE study = ?1 AND state = 'completed')",
        );
        query.bind(study).bind(top).execute(self.writing().await?).await
    }

    pub async fn failed_trials(&mut self, study: StudyId) -> Result<Vec<u32>> {
        let query = query("SELECT number FROM trials WHERE study = ? AND state = 'failed' ORDER BY 1");
        query.bind(study).all(self.reading().await?).await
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
