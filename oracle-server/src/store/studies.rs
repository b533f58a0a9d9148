//! The `studies` table.

use std::collections::BTreeMap;
use std::time::Duration;

use tuner_core::activity::TrainingTime;
use tuner_core::lifecycle::{Study, StudySummary};
use tuner_core::spec::StudySpec;
use tuner_core::warning::Warnings;
use tuner_core::{Digest, Notes, Status, StudyState, Tally};

use super::{Result, Store, StudyId, added, added_json, word};
use crate::sql::{Connection, Json, Row, query};

/// A row of `studies`.
#[derive(Debug)]
pub struct StoredStudy {
    pub id: StudyId,
    pub spec: StudySpec,
    pub status: Status,
    pub summary: StudySummary,
    pub is_pruning: bool,
    pub revision: i64,
    pub warnings: Warnings,
    pub notes: Notes,
}

impl StoredStudy {
    /// Whether every completed trial is ranked, by its score. So it is in any folder that lacks the columns for more.
    pub(super) fn ranks_by_score_alone(&self) -> bool {
        let Tally { set_aside, derived, .. } = self.status.tally;
        self.spec.further_metrics().next().is_none() && set_aside + derived == 0
    }

    fn read(row: &Row) -> Result<Self> {
        let tally = Tally {
            trials: row.get("trials")?,
            running: row.get("running")?,
            paused: row.get("paused")?,
            pruned: row.get("pruned")?,
            completed: row.get("completed")?,
            failed: row.get("failed")?,
            completed_executions: row.get("completed_executions")?,
            set_aside: added(row, "set_aside")?,
            derived: added(row, "derived")?,
            steps: added(row, "steps")?,
        };
        let time = TrainingTime { kept: row.get("kept_seconds")?, lost: row.get("lost_seconds")? };
        let status = Status { state: word(row, "state")?, reason: row.get("reason")?, tally, time };
        let Json::<StudySpec>(mut spec) = row.get("spec")?;
        if let Some((train, scripts)) = spec.train.as_mut().zip(added_json(row, "scripts")?) {
            train.scripts = scripts;
        }
        Ok(Self {
            id: row.get("id")?,
            spec,
            summary: StudySummary {
                tally,
                time,
                halt: status.reason.clone().filter(|_| status.state == StudyState::Halted),
                is_paused: row.get("is_paused")?,
                best: row.get("best_score")?,
                noise: row.get::<Json<_>>("noise")?.0,
                elapsed: Duration::from_millis(row.get("elapsed_ms")?),
                exhausted: row.get("exhausted")?,
                failure_streak: row.get("failure_streak")?,
            },
            status,
            is_pruning: added(row, "is_pruning")?,
            revision: row.get("revision")?,
            warnings: added_json(row, "warnings")?.unwrap_or_default(),
            notes: added_json(row, "notes")?.unwrap_or_default(),
        })
    }
}

/// A study's id and name, and the rest of its row if that can be read.
type Listed = (StudyId, String, Result<StoredStudy>);

pub(super) async fn all(connection: &mut Connection) -> Result<Vec<Listed>> {
    let listed = |row: Row| Ok((row.get("id")?, row.get("name")?, StoredStudy::read(&row)));
    query("SELECT * FROM studies ORDER BY name").all(connection).await?.into_iter().map(listed).collect()
}

pub(super) async fn named(connection: &mut Connection, name: &str) -> crate::error::Result<StoredStudy> {
    match query("SELECT * FROM studies WHERE name = ?").bind(name).optional(connection).await? {
        Some(row) => StoredStudy::read(&row)
            .map_err(|cause| crate::Error::Unreadable { name: name.to_owned(), cause: cause.to_string() }),
        None => {
            let known = query("SELECT name FROM studies ORDER BY name").all(connection).await?;
            Err(crate::Error::NoStudy { name: name.to_owned(), known })
        }
    }
}

fn scripts(spec: &StudySpec) -> Option<Json<&BTreeMap<String, Digest>>> {
    spec.train.as_ref().map(|train| Json(&train.scripts))
}

impl Store {
    pub async fn studies(&mut self) -> Result<Vec<Listed>> {
        all(self.reading().await?).await
    }

    pub async fn insert_study(&mut self, spec: &StudySpec) -> Result<StudyId> {
        query("INSERT INTO studies (name, spec, scripts) VALUES (?, ?, ?) RETURNING id")
            .bind(&spec.name)
            .bind(spec.to_json())
            .bind(scripts(spec))
            .one(self.writing().await?)
            .await
            .map(StudyId)
    }

    pub async fn save_spec(&mut self, id: StudyId, spec: &StudySpec) -> Result<()> {
        let query = query("UPDATE studies SET name = ?, spec = ?, scripts = ? WHERE id = ?");
        query.bind(&spec.name).bind(spec.to_json()).bind(scripts(spec)).bind(id).execute(self.writing().await?).await
    }

    pub async fn save_warnings(&mut self, id: StudyId, warnings: &Warnings) -> Result<()> {
        let query = query("UPDATE studies SET warnings = ? WHERE id = ?");
        query.bind(Json(warnings)).bind(id).execute(self.writing().await?).await
    }

    pub async fn notes(&mut self, id: StudyId) -> Result<Notes> {
        let row = query("SELECT notes FROM studies WHERE id = ?").bind(id).one(self.reading().await?).await?;
        Ok(added_json(&row, "notes")?.unwrap_or_default())
    }

    pub async fn save_notes(&mut self, id: StudyId, notes: &Notes) -> Result<()> {
        let query = query("UPDATE studies SET notes = ? WHERE id = ?");
        query.bind(Json(notes)).bind(id).execute(self.writing().await?).await
    }

    pub async fn save_summary(&mut self, id: StudyId, study: &Study, revision: i64) -> Result<()> {
        let (Status { state, reason, tally, time }, summary) = (study.status(), study.summary());
        query(
            "UPDATE studies SET state = ?, reason = ?, exhausted = ?, failure_streak = ?, trials = ?, running = ?,
                completed = ?, failed = ?, completed_executions = ?, paused = ?, pruned = ?, is_paused = ?,
                best_score = ?, noise = ?, elapsed_ms = ?, kept_seconds = ?, lost_seconds = ?, revision = ?,
                is_pruning = ?, set_aside = ?, derived = ?, steps = ?
             WHERE id = ?",
        )
        .bind(state.as_str())
        .bind(reason)
        .bind(summary.exhausted)
        .bind(summary.failure_streak)
        .bind(tally.trials)
        .bind(tally.running)
        .bind(tally.completed)
        .bind(tally.failed)
        .bind(tally.completed_executions)
        .bind(tally.paused)
        .bind(tally.pruned)
        .bind(summary.is_paused)
        .bind(summary.best)
        .bind(Json(&summary.noise))
        .bind(summary.elapsed.as_millis() as i64)
        .bind(time.kept)
        .bind(time.lost)
        .bind(revision)
        .bind(study.is_pruning())
        .bind(tally.set_aside)
        .bind(tally.derived)
        .bind(tally.steps.cast_signed())
        .bind(id)
        .execute(self.writing().await?)
        .await
    }

    pub async fn delete_study(&mut self, id: StudyId) -> Result<()> {
        self.drop_artifacts(id).await?;
        query("DELETE FROM studies WHERE id = ?").bind(id).execute(self.writing().await?).await
    }
}
