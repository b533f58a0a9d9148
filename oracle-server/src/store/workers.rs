//! The `workers` table.

use std::time::Duration;

use tuner_core::activity::{Work, WorkerView};
use tuner_core::lifecycle::Worker;
use tuner_core::spec::StudySpec;
use tuner_core::work::{Abilities, Request};

use super::attempts::StoredAttempt;
use super::rows::WorkerRow;
use super::{Reader, Result, Store, StudyId, added, studies};
use crate::sql::{Connection, Json, Row, query};

const REMEMBERED: Duration = Duration::from_secs(7 * 86_400);
const MOST_SHOWN: u32 = 20_000;

impl Store {
    /// Notes that a worker has called about a study, or about any, and will again within `due`.
    pub fn see_worker(&mut self, worker: &Worker, request: Option<&Request>, study: Option<StudyId>, due: Duration) {
        let abilities = request.and_then(|request| request.abilities.clone());
        let node = request.and_then(|request| Some(request.node.as_ref()?.id.clone()));
        self.pending.workers.push(WorkerRow { worker: worker.clone(), abilities, node, study, due });
    }

    /// Notes that a worker has left or, with a problem, that it stays without work and will call again within `due`.
    pub async fn see_worker_stop(&mut self, worker: &str, problem: Option<&str>, due: Duration) -> Result<()> {
        let query = query(
            "INSERT INTO workers (id, host, device, seen_at, due_at, problem)
             SELECT ?1, '', '', unixepoch('subsec'), unixepoch('subsec') + iif(?2 IS NULL, NULL, ?3), ?2
             WHERE ?2 IS NOT NULL OR ?1 IN (SELECT id FROM workers)
             ON CONFLICT (id) DO UPDATE SET (seen_at, due_at, problem) = (excluded.seen_at, excluded.due_at, ?2)",
        );
        query.bind(worker).bind(problem).bind(due.as_secs_f64()).execute(self.writing().await?).await
    }

    pub async fn see_dismissal(&mut self, worker: &str, reason: &str) -> Result<()> {
        let query = query("UPDATE workers SET dismissal = ? WHERE id = ?").bind(reason).bind(worker);
        query.execute(self.writing().await?).await
    }

    /// What a worker last said that it can train. An outside client says nothing.
    pub async fn abilities(&mut self, worker: &str) -> Result<Option<Abilities>> {
        let query = query("SELECT abilities FROM workers WHERE id = ?").bind(worker);
        query.optional(self.reading().await?).await?.as_ref().map_or(Ok(None), abilities)
    }

    pub async fn forget_old_workers(&mut self) -> Result<()> {
        let query = query("DELETE FROM workers WHERE seen_at < unixepoch() - ?");
        query.bind(REMEMBERED.as_secs_f64()).execute(self.writing().await?).await
    }
}

impl Reader {
    /// The workers of the last week, by host and device. With a study, those that serve it or wait for any.
    pub async fn workers(&self, study: Option<&str>) -> crate::error::Result<Vec<WorkerView>> {
        let mut snapshot = self.pool.snapshot().await?;
        let study = match study {
            Some(name) => Some(studies::named(&mut snapshot, name).await?),
            None => None,
        };
        let query = query(
            "WITH live AS MATERIALIZED (
                 SELECT worker, name, trial, execution, number, started_at, seen_at AS reported_at, (
                     SELECT max(step) FROM metrics WHERE step >= 0
                         AND (metrics.study, metrics.trial, metrics.execution) = (held.study, held.trial, held.execution)
                 ) AS step
                 FROM attempts AS held INDEXED BY one_owner_per_execution CROSS JOIN studies ON studies.id = held.study
                 WHERE outcome IS NULL AND held.study = coalesce(?1, held.study)
             ), recent AS (
                 SELECT * FROM workers WHERE coalesce(study = ?1, true) ORDER BY seen_at DESC LIMIT ?2
             )
             SELECT *, due_at IS NULL AS has_left, coalesce(due_at < unixepoch('subsec'), false) AS is_silent,
                 max(seen_at, coalesce(reported_at, seen_at)) AS heard_at
             FROM recent LEFT JOIN live ON worker = id ORDER BY host, device, id",
        );
        let rows = query.bind(study.as_ref().map(|study| study.id)).bind(MOST_SHOWN).all(&mut snapshot).await?;
        let views = rows.iter().map(|row| view(row, study.as_ref().map(|study| &study.spec)));
        let mut workers = views.collect::<Result<Vec<_>>>()?;
        share_work_in_gangs(&mut snapshot, &mut workers).await?;
        Ok(workers)
    }
}

/// Shows the members of each live gang at the work of its first.
async fn share_work_in_gangs(connection: &mut Connection, workers: &mut [WorkerView]) -> Result<()> {
    let query = query(
        "SELECT attempts.* FROM studies CROSS JOIN attempts INDEXED BY one_owner_per_execution ON study = studies.id
         WHERE spec LIKE '%\"nodes\":%' AND outcome IS NULL",
    );
    for StoredAttempt { attempt, gang, .. } in query.all(connection).await? {
        let work = workers.iter().find(|worker| worker.id == attempt.worker.id).and_then(|first| first.work.clone());
        let is_member = |worker: &&mut WorkerView| gang.iter().any(|gang| gang.open_rank_of(&worker.id).is_some());
        workers.iter_mut().filter(is_member).for_each(|member| member.work.clone_from(&work));
    }
    Ok(())
}

fn abilities(row: &Row) -> Result<Option<Abilities>> {
    Ok(added::<Option<Json<_>>>(row, "abilities")?.map(|json| json.0))
}

fn view(row: &Row, study: Option<&StudySpec>) -> Result<WorkerView> {
    let inability = abilities(row)?.zip(study).and_then(|(abilities, study)| abilities.check(study).err());
    let work = |study| -> Result<Work> {
        Ok(Work {
            study,
            trial: row.get("trial")?,
            execution: row.get("execution")?,
            attempt: row.get("number")?,
            started_at: row.get("started_at")?,
            step: row.get("step")?,
        })
    };
    Ok(WorkerView {
        id: row.get("id")?,
        host: row.get("host")?,
        device: row.get("device")?,
        seen_at: row.get("heard_at")?,
        has_left: row.get("has_left")?,
        is_silent: row.get("is_silent")?,
        work: row.get::<Option<String>>("name")?.map(work).transpose()?,
        problem: added(row, "problem")?,
        refusal: inability.or(added(row, "dismissal")?),
        node: added(row, "node")?,
    })
}
