//! Reading the steps of executions.

use std::borrow::Cow;

use tuner_core::trace::{StepId, StepPage, StepRange, TracedStep};
use tuner_core::{ExecutionId, Metrics};

use super::{Reader, metrics, studies};
use crate::error::Result;
use crate::sql::{Row, query};

/// A page ends with the step that takes it past this size, which leaves it far below a client's limit.
const PAGE_BYTES: usize = 512 * 1024;
/// Roughly what a value, or a step, takes in a message beside the names.
const OVERHEAD: usize = 24;
/// As many as fit in one message, however long they are.
const MOST_NAMES: u32 = 10_000;

impl Reader {
    /// The first steps of a range. Final metrics belong to no step, and are left out.
    pub async fn steps(&self, study: &str, range: StepRange) -> Result<StepPage> {
        let mut snapshot = self.pool.snapshot().await?;
        let study = studies::named(&mut snapshot, study).await?.id;
        let end = |or| ExecutionId { trial: range.trial.unwrap_or(or), execution: range.execution.unwrap_or(or) };
        let (first, through) = (StepId { execution: end(0), step: 0 }, end(u32::MAX));
        let from = range.start.map_or(first, |start| start.max(first));
        let mut rows = query(
            "SELECT metrics.trial, execution, step, name, value,
                 best_step IS NOT DISTINCT FROM step AND state IN ('completed', 'pruned', 'paused') AS is_scored
             FROM metrics CROSS JOIN executions
                 ON (executions.study, executions.trial, number) = (metrics.study, metrics.trial, execution)
             WHERE metrics.study = ? AND (metrics.trial, execution, step) >= (?, ?, ?)
                 AND (metrics.trial, execution) <= (?, ?) AND step >= 0
             ORDER BY metrics.trial, execution, step, name",
        )
        .bind(study)
        .bind(from.execution.trial)
        .bind(from.execution.execution)
        .bind(i64::try_from(from.step).unwrap_or(i64::MAX))
        .bind(through.trial)
        .bind(through.execution)
        .rows(&mut snapshot)
        .await?;

        let (mut steps, mut bytes) = (Vec::<TracedStep>::new(), 0);
        while let Some(row) = rows.next::<Row>().await? {
            let execution = ExecutionId { trial: row.get("trial")?, execution: row.get("execution")? };
            let id = StepId { execution, step: row.get("step")? };
            let (name, value) = (&*row.get::<Cow<str>>("name")?, metrics::value(&row)?);
            match steps.last_mut().filter(|last| last.id == id) {
                Some(step) => step.metrics.insert(name, value),
                None if bytes > PAGE_BYTES => return Ok(StepPage { steps, next: Some(id) }),
                None => {
                    let metrics = Metrics::from([(name, value)]);
                    steps.push(TracedStep { id, is_scored: row.get("is_scored")?, metrics });
                    bytes += OVERHEAD;
                }
            }
            bytes += name.len() + OVERHEAD;
        }
        Ok(StepPage { steps, next: None })
    }

    /// The names of the metrics that a study's steps hold, in order.
    pub async fn metric_names(&self, study: &str) -> Result<Vec<String>> {
        let mut snapshot = self.pool.snapshot().await?;
        let study = studies::named(&mut snapshot, study).await?.id;
        let sql = "SELECT name FROM (SELECT DISTINCT name FROM metrics WHERE study = ? AND step >= 0 LIMIT ?) AS names
                   ORDER BY 1";
        Ok(query(sql).bind(study).bind(MOST_NAMES).all(&mut snapshot).await?)
    }

    /// The names in the `metrics` of a study's executions, in order.
    pub async fn result_names(&self, study: &str) -> Result<Vec<String>> {
        let study = self.stored_study(study).await?.id;
        let sql = "SELECT key FROM (
                       SELECT DISTINCT key FROM executions, json_each(metrics) WHERE study = ? LIMIT ?
                   ) AS names ORDER BY 1";
        Ok(query(sql).bind(study).bind(MOST_NAMES).all(&mut self.pool.connection().await?).await?)
    }
}
