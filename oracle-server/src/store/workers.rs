//! The `workers` table.

use std::time::Duration;

use sqlx::Row;
use sqlx::sqlite::SqliteRow;
use tuner_core::activity::{Work, WorkerView};
use tuner_core::lifecycle::Worker;

use super::pending::{Cells, Upsert};
use super::{Reader, Result, Store, StudyId, studies};

const REMEMBERED: Duration = Duration::from_secs(7 * 86_400);
const MOST_SHOWN: u32 = 20_000;

#[derive(Debug)]
pub(super) struct WorkerRow {
    worker: Worker,
    study: Option<StudyId>,
    due: Duration,
}

impl Upsert for WorkerRow {
    const SQL: [&str; 2] = [
        "INSERT OR REPLACE INTO workers (id, host, device, study, seen_at, due_at)
         SELECT column1, column2, column3, column4, unixepoch('subsec'), unixepoch('subsec') + column5 FROM (",
        ")",
    ];

    fn bind(self, cells: &mut Cells<'_>) {
        let Self { worker: Worker { id, host, device }, study, due } = self;
        cells.push_bind(id).push_bind(host).push_bind(device).push_bind(study).push_bind(due.as_secs_f64());
    }
}

impl Store {
    /// Notes that a worker has called about a study, or about any, and will again within `due`.
    pub fn see_worker(&mut self, worker: &Worker, study: Option<StudyId>, due: Duration) {
        self.pending.workers.push(WorkerRow { worker: worker.clone(), study, due });
    }

    pub async fn see_worker_leave(&mut self, worker: &str) -> Result<()> {
        let query = sqlx::query("UPDATE workers SET seen_at = unixepoch('subsec'), due_at = NULL WHERE id = ?");
        query.bind(worker).execute(self.writing().await?).await.map(drop)
    }

    pub async fn forget_old_workers(&mut self) -> Result<()> {
        let query = sqlx::query("DELETE FROM workers WHERE seen_at < unixepoch() - ?");
        query.bind(REMEMBERED.as_secs_f64()).execute(self.writing().await?).await.map(drop)
    }
}

impl Reader {
    /// The workers of the last week, by host and device. With a study, those that serve it or wait for any.
    pub async fn workers(&self, study: Option<&str>) -> crate::error::Result<Vec<WorkerView>> {
        let mut snapshot = self.pool.begin().await?;
        let study = match study {
            Some(name) => Some(studies::named(&mut snapshot, name).await?.id),
            None => None,
        };
        let query = sqlx::query(
            "WITH live AS MATERIALIZED (
                 SELECT worker, name, trial, execution, number, started_at, seen_at AS reported_at, (
                     SELECT max(step) FROM metrics WHERE step >= 0
                         AND (metrics.study, metrics.trial, metrics.execution) = (held.study, held.trial, held.execution)
                 ) AS step
                 FROM attempts AS held INDEXED BY one_owner_per_execution CROSS JOIN studies ON studies.id = held.study
                 WHERE outcome IS NULL AND held.study = coalesce(?1, held.study)
             ), recent AS (
                 SELECT * FROM workers WHERE coalesce(study = ?1, 1) ORDER BY seen_at DESC LIMIT ?2
             )
             SELECT *, due_at IS NULL AS has_left, coalesce(due_at < unixepoch('subsec'), 0) AS is_silent,
                 max(seen_at, coalesce(reported_at, seen_at)) AS heard_at
             FROM recent LEFT JOIN live ON worker = id ORDER BY host, device, id",
        );
        let rows = query.bind(study).bind(MOST_SHOWN).fetch_all(&mut *snapshot).await?;
        Ok(rows.iter().map(view).collect::<Result<_>>()?)
    }
}

fn view(row: &SqliteRow) -> Result<WorkerView> {
    let work = |study| -> Result<Work> {
        Ok(Work {
            study,
            trial: row.try_get("trial")?,
            execution: row.try_get("execution")?,
            attempt: row.try_get("number")?,
            started_at: row.try_get("started_at")?,
            step: row.try_get("step")?,
        })
    };
    Ok(WorkerView {
        id: row.try_get("id")?,
        host: row.try_get("host")?,
        device: row.try_get("device")?,
        seen_at: row.try_get("heard_at")?,
        has_left: row.try_get("has_left")?,
        is_silent: row.try_get("is_silent")?,
        work: row.try_get::<Option<String>, _>("name")?.map(work).transpose()?,
        problem: None,
        refusal: None,
    })
}
