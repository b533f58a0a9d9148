//! The `snapshots` and `study_data` tables, which say what each artifact is for.

use std::borrow::Cow;
use std::collections::HashSet;

use tuner_core::spec::Objective;
use tuner_core::work::SnapshotKind;
use tuner_core::{Artifact, Digest, ExecutionId, Snapshot};

use super::metrics::value;
use super::{Result, Store, StudyId, at};
use crate::sql::{Connection, FromRow, Query, Row, query};

/// The latest checkpoint, and one to fall back on. The best is kept besides.
const CHECKPOINTS_KEPT: u32 = 2;

impl FromRow for Digest {
    fn from_row(row: Row) -> Result<Self> {
        digest(&row)
    }
}

fn digest(row: &Row) -> Result<Digest> {
    row.get::<Cow<str>>("sha256")?.parse().map_err(|problem: &str| sqlx::Error::Decode(problem.into()))
}

fn snapshot(row: &Row) -> Result<Snapshot> {
    Ok(Snapshot { step: row.get("step")?, artifact: Artifact { sha256: digest(row)?, bytes: row.get("bytes")? } })
}

/// A trial's models, with the numbers of their executions.
pub(super) async fn models(connection: &mut Connection, study: StudyId, trial: u32) -> Result<Vec<(u32, Snapshot)>> {
    let query = query("SELECT * FROM snapshots WHERE study = ? AND trial = ? AND kind = 'model' ORDER BY execution");
    let rows: Vec<Row> = query.bind(study).bind(trial).all(connection).await?;
    rows.iter().map(|row| Ok((row.get("execution")?, snapshot(row)?))).collect()
}

impl Store {
    pub async fn artifacts_in_use(&mut self) -> Result<HashSet<Digest>> {
        let query = query("SELECT sha256 FROM snapshots UNION SELECT sha256 FROM study_data");
        Ok(query.all(self.reading().await?).await?.into_iter().collect())
    }

    pub fn has_released(&self) -> bool {
        !self.released.is_empty() || !self.pending.unnamed.is_empty()
    }

    /// The artifacts that committed writes have left without any use.
    pub async fn take_unused(&mut self) -> Result<Vec<Digest>> {
        let mut unused = Vec::new();
        for digest in std::mem::take(&mut self.released) {
            let sql = "SELECT 1 FROM snapshots WHERE sha256 = ?1 UNION ALL SELECT 1 FROM study_data WHERE sha256 = ?1";
            if query(sql).bind(digest.as_str()).optional::<Row>(self.reading().await?).await?.is_none() {
                unused.push(digest);
            }
        }
        Ok(unused)
    }

    /// Runs a deletion that returns the hashes of its rows.
    async fn release(&mut self, deletion: Query) -> Result<()> {
        let released = deletion.all::<Digest>(self.writing().await?).await?;
        self.released.extend(released);
        Ok(())
    }

    pub async fn has_snapshots(&mut self, study: StudyId) -> Result<bool> {
        let query = query("SELECT EXISTS (SELECT 1 FROM snapshots WHERE study = ?)");
        query.bind(study).one(self.reading().await?).await
    }

    pub async fn latest_checkpoint(&mut self, study: StudyId, id: ExecutionId) -> Result<Option<Snapshot>> {
        let sql = "SELECT * FROM snapshots WHERE (study, trial, execution) = (?, ?, ?) AND kind = 'checkpoint'
                   AND held_steps IS NULL ORDER BY step DESC LIMIT 1";
        at(sql, study, id).optional(self.reading().await?).await?.as_ref().map(snapshot).transpose()
    }

    /// Adds a snapshot, in place of the one that it repeats and of the checkpoints that it outdates.
    pub async fn add_snapshot(
        &mut self,
        study: StudyId,
        id: ExecutionId,
        kind: SnapshotKind,
        new: &Snapshot,
        objective: &Objective,
    ) -> Result<()> {
        let step = new.step.cast_signed();
        let sql = "DELETE FROM snapshots WHERE (study, trial, execution, kind) = (?, ?, ?, ?) AND (step = ? OR kind = 'model')
                   RETURNING sha256";
        self.release(at(sql, study, id).bind(kind.as_str()).bind(step)).await?;
        let sql =
            "INSERT INTO snapshots (study, trial, execution, kind, step, sha256, bytes) VALUES (?, ?, ?, ?, ?, ?, ?)";
        let query = at(sql, study, id).bind(kind.as_str()).bind(step).bind(new.artifact.sha256.as_str());
        query.bind(new.artifact.bytes.cast_signed()).execute(self.writing().await?).await?;
        let best = self.best_checkpoint(study, id, objective).await?;
        let sql =
            "DELETE FROM snapshots WHERE (study, trial, execution, kind) = (?1, ?2, ?3, 'checkpoint') AND step NOT IN (
                       SELECT step FROM snapshots WHERE (study, trial, execution, kind) = (?1, ?2, ?3, 'checkpoint')
                       ORDER BY step DESC LIMIT ?4
                   ) AND step IS DISTINCT FROM ?5 RETURNING sha256";
        self.release(at(sql, study, id).bind(CHECKPOINTS_KEPT).bind(best)).await
    }

    /// The steps of an execution's checkpoints, in order.
    pub async fn checkpoint_steps(&mut self, study: StudyId, id: ExecutionId) -> Result<Vec<u64>> {
        let sql =
            "SELECT step FROM snapshots WHERE (study, trial, execution, kind) = (?, ?, ?, 'checkpoint') ORDER BY 1";
        at(sql, study, id).all(self.reading().await?).await
    }

    /// The step of the checkpoint that would be scored, were only the steps with checkpoints counted.
    async fn best_checkpoint(&mut self, study: StudyId, id: ExecutionId, objective: &Objective) -> Result<Option<i64>> {
        let sql = "SELECT step, (
                       SELECT value FROM metrics WHERE (study, trial, execution, step, name) = (?1, ?2, ?3, saved.step, ?4)
                   ) AS value
                   FROM snapshots AS saved WHERE (study, trial, execution, kind) = (?1, ?2, ?3, 'checkpoint') ORDER BY 1";
        let query = at(sql, study, id).bind(&objective.metric);
        let rows: Vec<Row> = query.all(self.reading().await?).await?;
        let points = rows.iter().map(|row| Ok((row.get(0)?, value(row)?))).collect::<Result<Vec<_>>>()?;
        Ok(objective.scored_point(&points).map(|(step, _)| step.cast_signed()))
    }

    /// Leaves a completed execution only its model, which is its best checkpoint unless it sent another.
    pub async fn settle_model(&mut self, study: StudyId, id: ExecutionId, objective: &Objective) -> Result<()> {
        if let Some(step) = self.best_checkpoint(study, id, objective).await? {
            let sql = "UPDATE snapshots SET kind = 'model'
                       WHERE (study, trial, execution, kind, step) = (?1, ?2, ?3, 'checkpoint', ?4) AND NOT EXISTS (
                           SELECT 1 FROM snapshots WHERE (study, trial, execution, kind) = (?1, ?2, ?3, 'model')
                       )";
            at(sql, study, id).bind(step).execute(self.writing().await?).await?;
            self.drop_checkpoints(study, id, 0).await?;
        }
        Ok(())
    }

    pub async fn drop_checkpoints(&mut self, study: StudyId, id: ExecutionId, from_step: u64) -> Result<()> {
        let sql =
            "DELETE FROM snapshots WHERE (study, trial, execution) = (?, ?, ?) AND kind = 'checkpoint' AND step >= ?
                   RETURNING sha256";
        self.release(at(sql, study, id).bind(from_step.cast_signed())).await
    }

    pub async fn drop_model(&mut self, study: StudyId, id: ExecutionId) -> Result<()> {
        let sql =
            "DELETE FROM snapshots WHERE (study, trial, execution) = (?, ?, ?) AND kind = 'model' RETURNING sha256";
        self.release(at(sql, study, id)).await
    }

    pub async fn drop_files(&mut self, study: StudyId, trial: u32) -> Result<()> {
        let query = query("DELETE FROM snapshots WHERE study = ? AND trial = ? RETURNING sha256");
        self.release(query.bind(study).bind(trial)).await
    }

    /// Leaves their files to the latest failed trials that fit within `limit` bytes together.
    pub async fn keep_failed_files(&mut self, study: StudyId, limit: u64) -> Result<()> {
        let query = query(
            "WITH failed AS (
                 SELECT trial, revision, sum(CAST(bytes AS DOUBLE PRECISION)) AS size
                 FROM snapshots CROSS JOIN trials ON (trials.study, number) = (?1, trial)
                 WHERE snapshots.study = ?1 AND state = 'failed' GROUP BY trial, revision
             ), summed AS (
                 SELECT trial, size, sum(iif(size > ?2, 0, size)) OVER (ORDER BY revision DESC) AS sum FROM failed
             )
             DELETE FROM snapshots WHERE study = ?1 AND trial IN (SELECT trial FROM summed WHERE max(size, sum) > ?2)
             RETURNING sha256",
        );
        self.release(query.bind(study).bind(limit as f64)).await
    }

    /// Keeps this data and code for the study, besides the earlier code that its trials name.
    pub async fn set_data(&mut self, study: StudyId, data: impl Iterator<Item = &Digest>) -> Result<()> {
        let sql = "DELETE FROM study_data WHERE study = ?1 AND NOT EXISTS (
                       SELECT 1 FROM trials INDEXED BY trials_by_code
                       WHERE study = ?1 AND code IS NOT NULL AND code ->> 'sha256' = +study_data.sha256
                   ) RETURNING sha256";
        self.release(query(sql).bind(study)).await?;
        for digest in data {
            let query = query("INSERT INTO study_data (sha256, study) VALUES (?, ?) ON CONFLICT DO NOTHING");
            query.bind(digest.as_str()).bind(study).execute(self.writing().await?).await?;
        }
        Ok(())
    }

    pub(super) async fn drop_artifacts(&mut self, study: StudyId) -> Result<()> {
        self.release(query("DELETE FROM study_data WHERE study = ? RETURNING sha256").bind(study)).await?;
        self.release(query("DELETE FROM snapshots WHERE study = ? RETURNING sha256").bind(study)).await
    }
}
