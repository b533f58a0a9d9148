//! The calls that read trials, steps, attempts and workers.

use tuner_core::Trial;
use tuner_core::activity::{AttemptView, ExecutionTime, Records, WorkerView};
use tuner_core::query::TrialQuery;
use tuner_core::trace::{StepPage, StepRange};
use tuner_core::work::AttemptLog;

use super::{Client, Result};
use crate::convert::{each, required};
use crate::v1;

/// The oracle has a far lower cap of its own.
fn capped(count: u32) -> i32 {
    count.try_into().unwrap_or(i32::MAX)
}

impl Client {
    pub async fn trial(&self, study: &str, number: u32) -> Result<Trial> {
        let request = v1::GetTrialRequest { study: study.to_owned(), number: capped(number) };
        Ok(required("trial", self.call(self.grpc().get_trial(request)).await?.trial)?)
    }

    /// The first trials that meet a query. The page may end before the limit, but is empty only if none does.
    pub async fn page_of_trials(&self, study: &str, query: &TrialQuery) -> Result<Vec<Trial>> {
        let request = v1::ListTrialsRequest {
            study: study.to_owned(),
            page_size: capped(query.limit),
            states: query.states.iter().map(|state| v1::TrialState::from(*state).into()).collect(),
            filter: query.filter(),
            order_by: query.order.to_string(),
            skip: query.offset,
            ..Default::default()
        };
        Ok(each(self.call(self.grpc().list_trials(request)).await?.trials)?)
    }

    pub async fn best_trials(&self, study: &str, count: u32) -> Result<Vec<Trial>> {
        let request = v1::GetBestTrialsRequest { study: study.to_owned(), count: capped(count), front: false };
        Ok(each(self.call(self.grpc().get_best_trials(request)).await?.trials)?)
    }

    /// Up to `count` trials of the Pareto front, best first by the primary objective.
    pub async fn front(&self, study: &str, count: u32) -> Result<Vec<Trial>> {
        let request = v1::GetBestTrialsRequest { study: study.to_owned(), count: capped(count), front: true };
        Ok(each(self.call(self.grpc().get_best_trials(request)).await?.trials)?)
    }

    /// A trial, or else the best one, after its ancestors. They come without their executions.
    pub async fn lineage(&self, study: &str, trial: Option<u32>) -> Result<Vec<Trial>> {
        let request = v1::GetLineageRequest { study: study.to_owned(), trial: trial.unwrap_or(0) };
        Ok(each(self.call(self.grpc().get_lineage(request)).await?.trials)?)
    }

    pub async fn logs(&self, study: &str, trial: u32, execution: Option<u32>) -> Result<Vec<AttemptLog>> {
        let mut request = v1::GetLogsRequest {
            study: study.to_owned(),
            trial: capped(trial),
            execution: execution.unwrap_or(0),
            page_token: String::new(),
        };
        let mut logs = Vec::new();
        loop {
            let page = self.call(self.grpc().get_logs(request.clone())).await?;
            logs.extend(page.attempts.into_iter().map(AttemptLog::from));
            if page.next_page_token.is_empty() {
                return Ok(logs);
            }
            request.page_token = page.next_page_token;
        }
    }

    /// The last `count` attempts of a study or of one of its trials.
    pub async fn attempts(&self, study: &str, trial: Option<u32>, count: u32) -> Result<Vec<AttemptView>> {
        let request =
            v1::ListAttemptsRequest { study: study.to_owned(), trial: trial.unwrap_or(0), count: capped(count) };
        Ok(each(self.call(self.grpc().list_attempts(request)).await?.attempts)?)
    }

    pub async fn workers(&self, study: Option<&str>) -> Result<Vec<WorkerView>> {
        let request = v1::ListWorkersRequest { study: study.unwrap_or_default().to_owned() };
        Ok(self.call(self.grpc().list_workers(request)).await?.workers.into_iter().map(Into::into).collect())
    }

    /// The first steps of a range.
    pub async fn steps(&self, study: &str, range: StepRange) -> Result<StepPage> {
        let request = v1::ListStepsRequest {
            study: study.to_owned(),
            trial: range.trial.unwrap_or(0),
            execution: range.execution.unwrap_or(0),
            start: range.start.map(Into::into),
        };
        let v1::ListStepsResponse { steps, next } = self.call(self.grpc().list_steps(request)).await?;
        Ok(StepPage { steps: steps.into_iter().map(Into::into).collect(), next: next.map(Into::into) })
    }

    pub async fn metric_names(&self, study: &str) -> Result<Vec<String>> {
        let request = v1::ListMetricNamesRequest { study: study.to_owned(), of_executions: false };
        Ok(self.call(self.grpc().list_metric_names(request)).await?.names)
    }

    /// The names in the `metrics` of a study's executions.
    pub async fn result_names(&self, study: &str) -> Result<Vec<String>> {
        let request = v1::ListMetricNamesRequest { study: study.to_owned(), of_executions: true };
        Ok(self.call(self.grpc().list_metric_names(request)).await?.names)
    }

    pub async fn durations(&self, study: &str, trials: &[u32]) -> Result<Vec<ExecutionTime>> {
        let request = v1::ListDurationsRequest { study: study.to_owned(), trials: trials.to_vec() };
        Ok(self.call(self.grpc().list_durations(request)).await?.durations.into_iter().map(Into::into).collect())
    }

    pub async fn records(&self, study: &str) -> Result<Records> {
        Ok(self.call(self.grpc().get_records(v1::GetRecordsRequest { study: study.to_owned() })).await?.into())
    }

    /// A study as one HTML file.
    pub async fn report(&self, study: &str) -> Result<String> {
        Ok(self.call(self.grpc().get_report(v1::GetReportRequest { study: study.to_owned() })).await?.html)
    }
}
