//! Workers, attempts and steps, as they are shown.

use tuner_core::ExecutionId;
use tuner_core::activity::{AttemptView, ExecutionTime, Record, Records, Work, WorkerView};
use tuner_core::trace::{StepId, TracedStep};

use super::{Invalid, each, outcome, present};
use crate::v1;

impl From<WorkerView> for v1::WorkerView {
    fn from(view: WorkerView) -> Self {
        let WorkerView { id, host, device, seen_at, has_left, is_silent, work, problem, refusal, node } = view;
        let [problem, refusal, node] = [problem, refusal, node].map(Option::unwrap_or_default);
        Self { id, host, device, seen_at, has_left, is_silent, work: work.map(Into::into), problem, refusal, node }
    }
}

impl From<v1::WorkerView> for WorkerView {
    fn from(view: v1::WorkerView) -> Self {
        let v1::WorkerView { id, host, device, seen_at, has_left, is_silent, work, problem, refusal, node } = view;
        let [problem, refusal, node] = [problem, refusal, node].map(present);
        Self { id, host, device, seen_at, has_left, is_silent, work: work.map(Into::into), problem, refusal, node }
    }
}

impl From<Work> for v1::Work {
    fn from(Work { study, trial, execution, attempt, started_at, step }: Work) -> Self {
        Self { study, trial, execution, attempt, started_at, step }
    }
}

impl From<v1::Work> for Work {
    fn from(v1::Work { study, trial, execution, attempt, started_at, step }: v1::Work) -> Self {
        Self { study, trial, execution, attempt, started_at, step }
    }
}

impl From<AttemptView> for v1::AttemptView {
    fn from(view: AttemptView) -> Self {
        Self {
            trial: view.trial,
            execution: view.execution,
            attempt: view.attempt,
            worker: view.worker,
            host: view.host,
            device: view.device,
            started_at: view.started_at,
            seen_at: view.seen_at,
            ended_at: view.ended_at,
            outcome: view.outcome.map(|outcome| outcome.to_string()).unwrap_or_default(),
            failure: view.failure.map(Into::into),
            resumed_from: view.resumed_from,
            lost_seconds: view.lost,
            members: view.members.into_iter().map(Into::into).collect(),
        }
    }
}

impl TryFrom<v1::AttemptView> for AttemptView {
    type Error = Invalid;

    fn try_from(view: v1::AttemptView) -> Result<Self, Invalid> {
        Ok(Self {
            trial: view.trial,
            execution: view.execution,
            attempt: view.attempt,
            worker: view.worker,
            host: view.host,
            device: view.device,
            started_at: view.started_at,
            seen_at: view.seen_at,
            ended_at: view.ended_at,
            outcome: outcome(view.outcome)?,
            failure: view.failure.map(Into::into),
            resumed_from: view.resumed_from,
            lost: view.lost_seconds,
            members: each(view.members)?,
        })
    }
}

impl From<StepId> for v1::StepId {
    fn from(StepId { execution: ExecutionId { trial, execution }, step }: StepId) -> Self {
        Self { trial, execution, step }
    }
}

impl From<v1::StepId> for StepId {
    fn from(v1::StepId { trial, execution, step }: v1::StepId) -> Self {
        Self { execution: ExecutionId { trial, execution }, step }
    }
}

impl From<TracedStep> for v1::TracedStep {
    fn from(TracedStep { id, is_scored, metrics }: TracedStep) -> Self {
        Self { id: Some(id.into()), is_scored, metrics: metrics.into_iter().collect() }
    }
}

impl From<v1::TracedStep> for TracedStep {
    fn from(v1::TracedStep { id, is_scored, metrics }: v1::TracedStep) -> Self {
        Self { id: id.unwrap_or_default().into(), is_scored, metrics: metrics.into_iter().collect() }
    }
}

impl From<ExecutionTime> for v1::ExecutionDuration {
    fn from(ExecutionTime { id, seconds, .. }: ExecutionTime) -> Self {
        Self { trial: id.trial, execution: id.execution, seconds }
    }
}

impl From<v1::ExecutionDuration> for ExecutionTime {
    fn from(v1::ExecutionDuration { trial, execution, seconds }: v1::ExecutionDuration) -> Self {
        Self::new(trial, execution, seconds)
    }
}

impl From<Records> for v1::GetRecordsResponse {
    fn from(Records { records, seconds, .. }: Records) -> Self {
        let record = |Record { trial, seconds, score, .. }| v1::Record { trial, seconds, score };
        Self { records: records.into_iter().map(record).collect(), seconds }
    }
}

impl From<v1::GetRecordsResponse> for Records {
    fn from(v1::GetRecordsResponse { records, seconds }: v1::GetRecordsResponse) -> Self {
        Self::new(records.into_iter().map(|record| (record.trial, record.seconds, record.score)), seconds)
    }
}
