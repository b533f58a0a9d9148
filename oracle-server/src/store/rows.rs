//! The rows that every trial and every heartbeat write, and their statements.

use std::time::Duration;

use tuner_core::activity::TrainingTime;
use tuner_core::lifecycle::{Attempt, AttemptId, Outcome, Worker};
use tuner_core::work::Abilities;
use tuner_core::{Execution, ExecutionId, Trial};

use crate::lease::StudyId;
use crate::sql::{Json, Value};

/// A row that updates the one with its key, or else may be inserted.
pub(super) trait Upsert {
    /// The SQL before and after `VALUES (…), (…)`.
    const SQL: [&str; 2];

    fn key(&self) -> impl PartialEq;

    fn values(self) -> impl IntoIterator<Item = Value>;
}

macro_rules! values {
    ($($value:expr),* $(,)?) => { [$(Value::from($value)),*] };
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
        " ON CONFLICT (study, number) DO UPDATE
         SET params = excluded.params, state = excluded.state, score = excluded.score,
             stddev = excluded.stddev, message = excluded.message, revision = excluded.revision, code = excluded.code,
             attributes = excluded.attributes, objective_values = excluded.objective_values,
             infeasible = excluded.infeasible, set_aside = excluded.set_aside, max_steps = excluded.max_steps,
             notes = excluded.notes",
    ];

    fn key(&self) -> impl PartialEq {
        (self.study, self.trial.number)
    }

    fn values(self) -> impl IntoIterator<Item = Value> {
        let Self { study, trial, revision } = self;
        values![
            study,
            trial.number,
            Json(trial.params),
            trial.state.as_str(),
            trial.score,
            trial.stddev,
            trial.message,
            revision,
            trial.code.map(Json),
            (!trial.attributes.is_empty()).then_some(Json(trial.attributes)),
            (!trial.values.is_empty()).then_some(Json(trial.values)),
            trial.infeasible,
            trial.set_aside,
            trial.confirms,
            trial.parent.map(Json),
            trial.max_steps,
            (!trial.notes.is_empty()).then_some(Json(trial.notes))
        ]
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
        " ON CONFLICT (study, trial, number) DO UPDATE
         SET state = excluded.state, attempts = excluded.attempts, failures = excluded.failures,
             losses = excluded.losses, score = excluded.score, best_step = excluded.best_step, steps = excluded.steps,
             metrics = excluded.metrics, failure_kind = excluded.failure_kind, message = excluded.message,
             checkpoint_step = excluded.checkpoint_step, rungs = excluded.rungs, ruling = excluded.ruling,
             ruling_step = excluded.ruling_step, is_finalist = excluded.is_finalist",
    ];

    fn key(&self) -> impl PartialEq {
        (self.study, self.trial, self.execution.number)
    }

    fn values(self) -> impl IntoIterator<Item = Value> {
        let Execution { number, state, seed, attempts, score, best_step, steps, checkpoint_step, .. } = self.execution;
        let Execution { metrics, failure, setbacks, climb, .. } = self.execution;
        let signed = |step: Option<u64>| step.map(u64::cast_signed);
        let (kind, message) = failure.map(|failure| (failure.kind.as_str(), failure.message)).unzip();
        let (ruling, ruling_step) = climb.ruling.map(|ruling| (ruling.decision.as_str(), ruling.step)).unzip();
        values![
            self.study,
            self.trial,
            number,
            seed,
            state.as_str(),
            attempts,
            setbacks.failed,
            setbacks.lost,
            score,
            signed(best_step),
            steps.cast_signed(),
            Json(metrics),
            kind,
            message,
            signed(checkpoint_step),
            climb.rungs,
            ruling,
            signed(ruling_step),
            climb.is_finalist
        ]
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
        ") AS new WHERE true
         ON CONFLICT (study, trial, execution, number) DO UPDATE SET ended_at = excluded.ended_at,
             outcome = excluded.outcome, failure_kind = excluded.failure_kind, message = excluded.message,
             seen_at = iif(excluded.outcome IN ('completed', 'failed', 'handed_back'), excluded.ended_at,
                 attempts.seen_at)
         RETURNING study, CAST(seen_at - started_at AS DOUBLE PRECISION), CAST(lost_seconds AS DOUBLE PRECISION)",
    ];

    fn key(&self) -> impl PartialEq {
        (self.study, self.attempt.id)
    }

    fn values(self) -> impl IntoIterator<Item = Value> {
        let Self { study, attempt: Attempt { id, secret, worker }, request, outcome } = self;
        let failure = if let Some(Outcome::Failed(failure)) = &outcome { Some(failure) } else { None };
        values![
            outcome.as_ref().map(|outcome| outcome.kind().as_str()),
            failure.map(|failure| failure.kind.as_str()),
            failure.map(|failure| &failure.message),
            study,
            id.execution.trial,
            id.execution.execution,
            id.number,
            secret.cast_signed(),
            worker.id,
            worker.host,
            worker.device,
            request
        ]
    }
}

/// Reads what the statement of [`AttemptRow`] returns.
pub(super) fn training_time((study, all, lost): (StudyId, f64, f64)) -> (StudyId, TrainingTime) {
    (study, TrainingTime { kept: (all - lost).max(0.0), lost })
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
        ") AS new WHERE (study, trial, execution, number) = (column1, column2, column3, column4)",
    ];

    fn key(&self) -> impl PartialEq {
        (self.study, self.id)
    }

    fn values(self) -> impl IntoIterator<Item = Value> {
        let Self { study, id: AttemptId { execution, number }, steps } = self;
        values![study, execution.trial, execution.execution, number, steps.cast_signed()]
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
    const SQL: [&str; 2] = [
        "INSERT INTO metrics (study, trial, execution, step, name, value, is_nan) ",
        " ON CONFLICT (study, trial, execution, step, name) DO UPDATE
         SET value = excluded.value, is_nan = excluded.is_nan",
    ];

    fn key(&self) -> impl PartialEq {
        (self.study, self.id, self.step, &self.name)
    }

    fn values(self) -> impl IntoIterator<Item = Value> {
        let Self { study, id, step, name, value } = self;
        values![study, id.trial, id.execution, step, name, (!value.is_nan()).then_some(value), value.is_nan()]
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
        ") AS new WHERE true
         ON CONFLICT (id) DO UPDATE SET host = excluded.host, device = excluded.device, study = excluded.study,
             abilities = coalesce(excluded.abilities, workers.abilities), node = coalesce(excluded.node, workers.node),
             seen_at = excluded.seen_at, due_at = excluded.due_at, problem = NULL, dismissal = NULL",
    ];

    fn key(&self) -> impl PartialEq {
        &self.worker.id
    }

    fn values(self) -> impl IntoIterator<Item = Value> {
        let Self { worker: Worker { id, host, device }, abilities, node, study, due } = self;
        values![id, host, device, abilities.map(Json), node, study, due.as_secs_f64()]
    }
}
