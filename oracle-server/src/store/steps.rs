//! Reading the steps of executions.

use sqlx::Row;
use tokio_stream::StreamExt;
use tuner_core::trace::{StepId, StepPage, StepRange, TracedStep};
use tuner_core::{ExecutionId, Metrics};

use super::{Reader, metrics, studies};
use crate::error::Result;

/// A page ends with the step that takes it past this size, which leaves it far below a client's limit.
const PAGE_BYTES: usize = 512 * 1024;
/// Roughly what a value, or a step, takes in a message beside the names.
const OVERHEAD: usize = 24;
/// As many as fit in one message, however long they are.
const MOST_NAMES: u32 = 10_000;

impl Reader {
    /// The first steps of a range. Final metrics belong to no step, and are left out.
    pub async fn steps(&self, study: &str, range: StepRange) -> Result<StepPage> {
        let mut snapshot = self.pool.begin().await?;
        let study = studies::named(&mut snapshot, study).await?.id;
        let end = |or| ExecutionId { trial: range.trial.unwrap_or(or), execution: range.execution.unwrap_or(or) };
        let (first, through) = (StepId { execution: end(0), step: 0 }, end(u32::MAX));
        let from = range.start.map_or(first, |start| start.max(first));
        let mut rows = sqlx::query(
            "SELECT metrics.trial, execution, step, name, value,
                 best_step IS step AND state IN ('completed', 'pruned', 'paused') AS is_scored
             FROM metrics CROSS JOIN executions
                 ON (executions.study, executions.trial, number) = (metrics.study, metrics.trial, execution)
             WHERE metrics.study = ? AND (metrics.trial, execution, step) >= (?, ?, ?)
                 AND (metrics.trial, execution) <= (?, ?) AND step >= 0
             ORDER BY metrics.trial, execution, step",
        )
        .bind(study)
        .bind(from.execution.trial)
        .bind(from.execution.execution)
        .bind(i64::try_from(from.step).unwrap_or(i64::MAX))
        .bind(through.trial)
        .bind(through.execution)
        .fetch(&mut *snapshot);

        let (mut steps, mut bytes) = (Vec::<TracedStep>::new(), 0);
        while let Some(row) = rows.try_next().await? {
            let execution = ExecutionId { trial: row.try_get("trial")?, execution: row.try_get("execution")? };
            let id = StepId { execution, step: row.try_get("step")? };
            let (name, value) = (row.try_get::<&str, _>("name")?, metrics::value(&row)?);
            match steps.last_mut().filter(|last| last.id == id) {
                Some(step) => step.metrics.insert(name, value),
                None if bytes > PAGE_BYTES => return Ok(StepPage { steps, next: Some(id) }),
                None => {
                    let metrics = Metrics::from([(name, value)]);
                    steps.push(TracedStep { id, is_scored: row.try_get("is_scored")?, metrics });
                    bytes += OVERHEAD;
                }
            }
            bytes += name.len() + OVERHEAD;
        }
        Ok(StepPage { steps, next: None })
    }

    /// The names of the metrics that a study's steps hold, in order.
    pub async fn metric_names(&self, study: &str) -> Result<Vec<String>> {
        let mut snapshot = self.pool.begin().await?;
        let study = studies::named(&mut snapshot, study).await?.id;
        let sql =
            "SELECT name FROM (SELECT DISTINCT name FROM metrics WHERE study = ? AND step >= 0 LIMIT ?) ORDER BY 1";
        Ok(sqlx::query_scalar(sql).bind(study).bind(MOST_NAMES).fetch_all(&mut *snapshot).await?)
    }

    /// The names in the `metrics` of a study's executions, in order.
    pub async fn result_names(&self, study: &str) -> Result<Vec<String>> {
        let study = self.stored_study(study).await?.id;
        let sql = "SELECT key FROM (
                       SELECT DISTINCT key FROM executions, json_each(metrics) WHERE study = ? LIMIT ?
                   ) ORDER BY 1";
        Ok(sqlx::query_scalar(sql).bind(study).bind(MOST_NAMES).fetch_all(&self.pool).await?)
    }
}
