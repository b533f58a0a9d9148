//! The rows that every trial and every heartbeat write, and their statements.

use std::time::Duration;

use sqlx::query_builder::Separated;
use sqlx::sqlite::SqliteRow;
use sqlx::types::Json;
use sqlx::{FromRow, Result, Sqlite};
use tuner_core::activity::TrainingTime;
use tuner_core::lifecycle::{Attempt, AttemptId, Outcome, Worker};
use tuner_core::work::Abilities;
use tuner_core::{Execution, ExecutionId, Trial};

use crate::lease::StudyId;

pub(super) type Cells<'a> = Separated<'a, Sqlite, &'static str>;

/// A row that updates the one with its key, or else may be inserted.
pub(super) trait Upsert {
    /// The SQL before and after `VALUES (…), (…)`.
    const SQL: [&str; 2];

    fn bind(self, cells: &mut Cells<'_>);
}

#[derive(Debug)]
pub(super) struct TrialRow {
    pub study: StudyId,
    pub trial: Trial,
    pub revision: i64,
}

impl Upsert for TrialRow {
    const SQL: [&str; 2] = [
        "INSERT INTO trials (study, number, params, state, score, stddev, message, revision, code, attributes,
             objective_values, infeasible, set_aside, confirms, parent, max_steps, notes) ",
        " ON CONFLICT DO UPDATE SET params = excluded.params, state = excluded.state, score = excluded.score,
             stddev = excluded.stddev, message = excluded.message, revision = excluded.revision, code = excluded.code,
             attributes = excluded.attributes, objective_values = excluded.objective_values,
             infeasible = excluded.infeasible, set_aside = excluded.set_aside, max_steps = excluded.max_steps,
             notes = excluded.notes",
    ];

    fn bind(self, cells: &mut Cells<'_>) {
        let Self { study, trial, revision } = self;
        cells.push_bind(study).push_bind(trial.number).push_bind(Json(trial.params)).push_bind(trial.state.as_str());
        cells.push_bind(trial.score).push_bind(trial.stddev).push_bind(trial.message).push_bind(revision);
        cells
            .push_bind(trial.code.map(Json))
            .push_bind((!trial.attributes.is_empty()).then_some(Json(trial.attributes)));
        cells.push_bind((!trial.values.is_empty()).then_some(Json(trial.values)));
        cells.push_bind(trial.infeasible).push_bind(trial.set_aside).push_bind(trial.confirms);
        cells.push_bind(trial.parent.map(Json)).push_bind(trial.max_steps);
        cells.push_bind((!trial.notes.is_empty()).then_some(Json(trial.notes)));
    }
}

#[derive(Debug)]
pub(super) struct ExecutionRow {
    pub study: StudyId,
    pub trial: u32,
    pub execution: Execution,
}

impl Upsert for ExecutionRow {
    const SQL: [&str; 2] = [
        "INSERT INTO executions (study, trial, number, seed, state, attempts, failures, losses, score, best_step,
             steps, metrics, failure_kind, message, checkpoint_step, rungs, ruling, ruling_step, is_finalist) ",
        " ON CONFLICT DO UPDATE SET state = excluded.state, attempts = excluded.attempts, failures = excluded.failures,
             losses = excluded.losses, score = excluded.score, best_step = excluded.best_step, steps = excluded.steps,
             metrics = excluded.metrics, failure_kind = excluded.failure_kind, message = excluded.message,
             checkpoint_step = excluded.checkpoint_step, rungs = excluded.rungs, ruling = excluded.ruling,
             ruling_step = excluded.ruling_step, is_finalist = excluded.is_finalist",
    ];

    fn bind(self, cells: &mut Cells<'_>) {
        let Execution { number, state, seed, attempts, score, best_step, steps, checkpoint_step, .. } = self.execution;
        let Execution { metrics, failure, setbacks, climb, .. } = self.execution;
        let signed = |step: Option<u64>| step.map(u64::cast_signed);
        let (kind, message) = failure.map(|failure| (failure.kind.as_str(), failure.message)).unzip();
        let (ruling, ruling_step) = climb.ruling.map(|ruling| (ruling.decision.as_str(), ruling.step)).unzip();
        cells.push_bind(self.study).push_bind(self.trial).push_bind(number).push_bind(seed).push_bind(state.as_str());
        cells.push_bind(attempts).push_bind(setbacks.failed).push_bind(setbacks.lost).push_bind(score);
        cells.push_bind(signed(best_step)).push_bind(steps.cast_signed()).push_bind(Json(metrics));
        cells.push_bind(kind).push_bind(message).push_bind(signed(checkpoint_step)).push_bind(climb.rungs);
        cells.push_bind(ruling).push_bind(signed(ruling_step)).push_bind(climb.is_finalist);
    }
}

/// The start of an attempt or, with an outcome, its end.
#[derive(Debug)]
pub(super) struct AttemptRow {
    pub study: StudyId,
    pub attempt: Attempt,
    pub request: Option<String>,
    pub outcome: Option<Outcome>,
}

impl Upsert for AttemptRow {
    // Three outcomes come from a call of the worker. With the others, it may long have been gone.
    const SQL: [&str; 2] = [
        "INSERT INTO attempts (outcome, failure_kind, message, study, trial, execution, number, secret, worker, host,
             device, request_id, ended_at)
         SELECT *, iif(column1 IS NULL, NULL, unixepoch('subsec')) FROM (",
        ") WHERE true
         ON CONFLICT (study, trial, execution, number) DO UPDATE SET ended_at = excluded.ended_at,
             outcome = excluded.outcome, failure_kind = excluded.failure_kind, message = excluded.message,
             seen_at = iif(excluded.outcome IN ('completed', 'failed', 'handed_back'), excluded.ended_at, seen_at)
         RETURNING study, CAST(seen_at - started_at AS REAL), CAST(lost_seconds AS REAL)",
    ];

    fn bind(self, cells: &mut Cells<'_>) {
        let Self { study, attempt: Attempt { id, secret, worker }, request, outcome } = self;
        let failure = if let Some(Outcome::Failed(failure)) = &outcome { Some(failure) } else { None };
        cells.push_bind(outcome.as_ref().map(|outcome| outcome.kind().as_str()));
        cells
            .push_bind(failure.map(|failure| failure.kind.as_str()))
            .push_bind(failure.map(|failure| &failure.message));
        cells.push_bind(study).push_bind(id.execution.trial).push_bind(id.execution.execution).push_bind(id.number);
        cells.push_bind(secret.cast_signed()).push_bind(worker.id).push_bind(worker.host).push_bind(worker.device);
        cells.push_bind(request);
    }
}

/// Reads what the statement of [`AttemptRow`] returns.
pub(super) fn training_time(row: &SqliteRow) -> Result<(StudyId, TrainingTime)> {
    let (study, all, lost): (_, f64, f64) = FromRow::from_row(row)?;
    Ok((study, TrainingTime { kept: (all - lost).max(0.0), lost }))
}

/// An attempt's sign of life.
#[derive(Debug)]
pub(super) struct Sighting {
    pub study: StudyId,
    pub id: AttemptId,
    pub steps: u64,
}

impl Upsert for Sighting {
    const SQL: [&str; 2] = [
        "UPDATE attempts SET seen_at = unixepoch('subsec'), steps_received = column5 FROM (",
        ") WHERE (study, trial, execution, number) = (column1, column2, column3, column4)",
    ];

    fn bind(self, cells: &mut Cells<'_>) {
        let Self { study, id: AttemptId { execution, number }, steps } = self;
        cells.push_bind(study).push_bind(execution.trial).push_bind(execution.execution).push_bind(number);
        cells.push_bind(steps.cast_signed());
    }
}

#[derive(Debug)]
pub(super) struct MetricRow {
    pub study: StudyId,
    pub id: ExecutionId,
    pub step: i64,
    pub name: String,
    pub value: f64,
}

impl Upsert for MetricRow {
    const SQL: [&str; 2] = ["INSERT OR REPLACE INTO metrics (study, trial, execution, step, name, value, is_nan) ", ""];

    fn bind(self, cells: &mut Cells<'_>) {
        let Self { study, id, step, name, value } = self;
        cells.push_bind(study).push_bind(id.trial).push_bind(id.execution).push_bind(step).push_bind(name);
        cells.push_bind((!value.is_nan()).then_some(value)).push_bind(value.is_nan());
    }
}

#[derive(Debug)]
pub(super) struct WorkerRow {
    pub worker: Worker,
    /// These two are known only when it asks for work.
    pub abilities: Option<Abilities>,
    pub node: Option<String>,
    pub study: Option<StudyId>,
    pub due: Duration,
}

impl Upsert for WorkerRow {
    const SQL: [&str; 2] = [
        "INSERT INTO workers (id, host, device, abilities, node, study, seen_at, due_at)
         SELECT column1, column2, column3, column4, column5, column6, unixepoch('subsec'),
             unixepoch('subsec') + column7 FROM (",
        ") WHERE true
         ON CONFLICT DO UPDATE SET host = excluded.host, device = excluded.device, study = excluded.study,
             abilities = coalesce(excluded.abilities, abilities), seen_at = excluded.seen_at, due_at = excluded.due_at,
             node = coalesce(excluded.node, node), problem = NULL, dismissal = NULL",
    ];

    fn bind(self, cells: &mut Cells<'_>) {
        let Self { worker: Worker { id, host, device }, abilities, node, study, due } = self;
        cells.push_bind(id).push_bind(host).push_bind(device).push_bind(abilities.map(Json)).push_bind(node);
        cells.push_bind(study).push_bind(due.as_secs_f64());
    }
}
