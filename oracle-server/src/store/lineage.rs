//! Trials that come from others.

use tuner_core::{Parent, Trial};

use super::{Reader, Result, Store, StudyId, studies, trials};
use crate::sql::query;

impl Store {
    /// These trials, with their confirmations and all that descend from them.
    pub async fn with_derived(&mut self, study: StudyId, trials: &[u32]) -> Result<Vec<u32>> {
        let query = query(
            "WITH RECURSIVE derived AS MATERIALIZED (
                 SELECT number, coalesce(confirms, CAST(parent ->> 'trial' AS BIGINT)) AS origin FROM trials
                 WHERE study = ?1 AND (confirms IS NOT NULL OR parent IS NOT NULL)
             ), found (trial) AS (
                 SELECT value FROM json_each(?2) UNION SELECT number FROM found JOIN derived ON origin = trial
             ) SELECT trial FROM found ORDER BY trial",
        );
        query.bind(study).bind(trials).all(self.reading().await?).await
    }

    /// Gives a new trial its parent's steps and checkpoints up to the one that it begins from. The files are shared.
    pub async fn inherit(&mut self, study: StudyId, trial: u32, parent: Parent) -> Result<()> {
        for sql in [
            "INSERT INTO snapshots (study, trial, execution, kind, step, sha256, bytes)
             SELECT study, ?2, 1, kind, step, sha256, bytes FROM snapshots
             WHERE (study, trial, execution, kind) = (?1, ?3, 1, 'checkpoint') AND step <= ?4",
            "INSERT INTO metrics (study, trial, execution, step, name, value, is_nan)
             SELECT study, ?2, 1, step, name, value, is_nan FROM metrics
             WHERE (study, trial, execution) = (?1, ?3, 1) AND step BETWEEN 0 AND ?4",
        ] {
            let query = query(sql).bind(study).bind(trial).bind(parent.trial).bind(parent.step.cast_signed());
            query.execute(self.writing().await?).await?;
        }
        Ok(())
    }
}

impl Reader {
    /// A trial, or else the best one, after its ancestors.
    pub async fn lineage(&self, name: &str, trial: Option<u32>) -> crate::error::Result<Vec<Trial>> {
        let last = self.trial_or_best(name, trial).await?.number;
        let mut snapshot = self.pool.snapshot().await?;
        let study = studies::named(&mut snapshot, name).await?;
        let numbers = if study.status.tally.derived == 0 {
            vec![last]
        } else {
            let query = query(
                "WITH RECURSIVE line (trial) AS (
                     SELECT ?2 UNION
                     SELECT CAST(parent ->> 'trial' AS BIGINT)
                     FROM line CROSS JOIN trials ON (study, number) = (?1, trial) WHERE parent IS NOT NULL
                 ) SELECT trial FROM line ORDER BY trial",
            );
            query.bind(study.id).bind(last).all(&mut snapshot).await?
        };
        Ok(trials::numbered(&mut snapshot, study.id, &study.spec.space, &numbers).await?)
    }
}
