//! Rows that wait to be written together.
//!
//! On a server, each statement is a round trip, which costs more than a row does. So the rows that every trial and
//! every heartbeat write are collected, and go out many to a statement: before the commit, or before any other
//! statement that could miss them.

use sqlx::Result;
use tuner_core::activity::TrainingTime;

use super::rows::{AttemptRow, ExecutionRow, MetricRow, Sighting, TrialRow, Upsert, WorkerRow, training_time};
use crate::lease::StudyId;
use crate::sql::{Connection, FromRow, Row, query};

const ROWS_PER_STATEMENT: usize = 16;
/// A statement is prepared for each kind and each number of rows, besides all the others.
pub(super) const STATEMENTS: usize = 6 * ROWS_PER_STATEMENT + 100;

#[derive(Debug, Default)]
pub(super) struct Pending {
    pub trials: Vec<TrialRow>,
    pub executions: Vec<ExecutionRow>,
    pub attempts: Vec<AttemptRow>,
    pub metrics: Vec<MetricRow>,
    pub sightings: Vec<Sighting>,
    pub workers: Vec<WorkerRow>,
    /// The training time of the attempts that have been written.
    pub times: Vec<(StudyId, TrainingTime)>,
    /// The objects that others have replaced. Like the times, they are forgotten in a rollback.
    pub unnamed: Vec<String>,
}

impl Pending {
    pub fn is_empty(&self) -> bool {
        let Self { trials, executions, attempts, metrics, sightings, workers, times: _, unnamed: _ } = self;
        trials.len() + executions.len() + attempts.len() + metrics.len() + sightings.len() + workers.len() == 0
    }

    /// Whether any row waits that belongs to this trial. An execution never changes without its trial.
    pub fn has_trial(&self, study: StudyId, trial: u32) -> bool {
        let trials = self.trials.iter().map(|row| (row.study, row.trial.number));
        let attempts = self.attempts.iter().map(|row| (row.study, row.attempt.id.execution.trial));
        let metrics = self.metrics.iter().map(|row| (row.study, row.id.trial));
        trials.chain(attempts).chain(metrics).any(|key| key == (study, trial))
    }

    /// Parents go before the rows that refer to them, and an attempt's signs of life before its end.
    pub async fn write(&mut self, connection: &mut Connection) -> Result<()> {
        upsert(connection, &mut self.workers).await?;
        upsert(connection, &mut self.sightings).await?;
        upsert(connection, &mut self.trials).await?;
        upsert(connection, &mut self.executions).await?;
        for row in upsert(connection, &mut self.attempts).await? {
            self.times.push(training_time(FromRow::from_row(row)?));
        }
        upsert(connection, &mut self.metrics).await.map(drop)
    }
}

/// Writes rows in their order, and gives what their statement returns.
async fn upsert<R: Upsert>(connection: &mut Connection, rows: &mut Vec<R>) -> Result<Vec<Row>> {
    let (mut rows, mut returned) = (std::mem::take(rows).into_iter(), Vec::new());
    while rows.len() > 0 {
        let ([before, after], count) = (R::SQL, distinct(rows.as_slice()));
        let mut sql = query(before);
        sql.push_rows(rows.by_ref().take(count).map(R::values)).push(after);
        returned.extend(sql.all::<Row>(connection).await?);
    }
    Ok(returned)
}

/// How many of the first rows one statement can take. PostgreSQL refuses one that has a key twice.
fn distinct<R: Upsert>(rows: &[R]) -> usize {
    let most = rows.len().min(ROWS_PER_STATEMENT);
    (1..most).find(|&next| rows[..next].iter().any(|row| row.key() == rows[next].key())).unwrap_or(most)
}
