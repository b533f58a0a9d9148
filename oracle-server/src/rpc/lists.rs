//! The answers that list things, each cut to what a client accepts.

use tonic::Status;
use tuner_core::advice::{self, Lead};
use tuner_core::query::TrialQuery;
use tuner_core::space::Parameter;
use tuner_core::trace::{StepPage, StepRange};
use tuner_core::{Trial, TrialState, Value};
use tuner_proto::convert::{self, Invalid};
use tuner_proto::v1;

use super::fields::{given, study, trial_number};
use super::page;
use crate::Reader;

/// The trials of one ListDurations.
const MOST_TIMED: usize = 10_000;

type Result<T> = std::result::Result<T, Status>;

pub(super) async fn studies(reader: &Reader, request: v1::ListStudiesRequest) -> Result<v1::ListStudiesResponse> {
    let mut rest = reader.studies().await?;
    rest.retain(|study| study.spec.name > request.page_token);
    if !request.whole_specs {
        for study in &mut rest {
            study.spec.remove_new_keys();
            study.best.iter_mut().flat_map(|best| best.params.values_mut()).for_each(Value::make_scalar);
        }
    }
    let (count, studies) = (rest.len(), page::of::<v1::Study>(rest));
    let last = studies.last().filter(|_| studies.len() < count);
    Ok(v1::ListStudiesResponse { next_page_token: last.map(|last| last.name.clone()).unwrap_or_default(), studies })
}

pub(super) async fn trials(reader: &Reader, request: v1::ListTrialsRequest) -> Result<v1::ListTrialsResponse> {
    let size = page::size("page_size", request.page_size, page::DEFAULT_SIZE)?;
    let bookmark = page::position(&request.page_token)?;
    let name = study(request.study)?;
    let spec = reader.stored_study(&name).await?.spec;
    let parse = |field, filter, order| TrialQuery::parse(&spec, filter, order).map_err(|it| Invalid::new(field, it));
    let state = |code: i32| {
        let state = v1::TrialState::try_from(code).ok().and_then(|state| TrialState::try_from(state).ok());
        state.ok_or_else(|| Invalid::new("states", format!("{code} is no state of a trial")))
    };
    let query = TrialQuery {
        states: request.states.into_iter().map(state).collect::<std::result::Result<_, _>>()?,
        order: parse("order_by", "", &request.order_by)?.order,
        offset: request.skip,
        // One more than fits tells whether there is another page.
        limit: size + 1,
        ..parse("filter", &request.filter, "")?
    };
    let query = match bookmark {
        0 => query,
        bookmark => query.starting_at(bookmark),
    };
    let found = reader.page_of_trials(&name, &query).await?;
    let (count, trials) = (found.len(), page::of::<v1::Trial>(found.into_iter().take(size as usize)));
    let last = trials.last().filter(|_| trials.len() < count);
    let next_page_token = last.map(|last| query.bookmark(trials.len(), last.number).to_string()).unwrap_or_default();
    Ok(v1::ListTrialsResponse { trials, next_page_token })
}

pub(super) async fn columns(
    reader: &Reader,
    request: v1::ListTrialColumnsRequest,
) -> Result<v1::ListTrialColumnsResponse> {
    let after = page::position(&request.page_token)?;
    let (rows, has_more) = reader.table(&study(request.study)?, after, page::ANSWER_BYTES).await?;
    let next_page_token = rows.last().filter(|_| has_more).map(|last| last.number.to_string()).unwrap_or_default();
    let mut columns = v1::ListTrialColumnsResponse { next_page_token, ..Default::default() };
    for row in rows {
        columns.numbers.push(row.number);
        columns.push_states(row.state.into());
        columns.scores.push(row.score.unwrap_or(f64::NAN));
        columns.stddevs.push(row.stddev.unwrap_or(f64::NAN));
        columns.params.push(row.params);
        columns.metrics.push(row.metrics);
        columns.details.push(row.details);
    }
    if columns.details.iter().all(|details| details == "{}") {
        columns.details.clear();
    }
    Ok(columns)
}

pub(super) async fn best(reader: &Reader, request: v1::GetBestTrialsRequest) -> Result<v1::GetBestTrialsResponse> {
    let name = study(request.study)?;
    let trials = match request.front {
        true => reader.front(&name, page::size("count", request.count, page::LARGEST_SIZE)?).await?,
        false => reader.best_trials(&name, page::size("count", request.count, 1)?).await?,
    };
    Ok(v1::GetBestTrialsResponse { trials: page::of(trials) })
}

pub(super) async fn advice(reader: &Reader, request: v1::GetAdviceRequest) -> Result<v1::GetAdviceResponse> {
    let name = study(request.study)?;
    let (spec, best) = (reader.stored_study(&name).await?.spec, reader.best_trials(&name, 2).await?);
    let wider = |(name, domain): (String, _)| {
        Some(convert::parameter(&name, &Parameter { domain, ..spec.space.get(&name)?.clone() }))
    };
    Ok(v1::GetAdviceResponse {
        lead: Lead::of(&spec, &best).map(Into::into),
        wider_ranges: advice::wider_ranges(&spec, &best).into_iter().filter_map(wider).collect(),
        messages: advice::sentences(&spec, &best),
    })
}

pub(super) async fn lineage(reader: &Reader, request: v1::GetLineageRequest) -> Result<v1::GetLineageResponse> {
    let brief = |trial: Trial| {
        let v1::Trial { number, state, params, score, parent, .. } = trial.into();
        v1::Trial { number, state, params, score, parent, ..Default::default() }
    };
    let trials = reader.lineage(&study(request.study)?, given(request.trial)).await?;
    Ok(v1::GetLineageResponse { trials: trials.into_iter().map(brief).collect() })
}

pub(super) async fn logs(reader: &Reader, request: v1::GetLogsRequest) -> Result<v1::GetLogsResponse> {
    let (name, trial) = (study(request.study)?, trial_number("trial", request.trial)?);
    let mut rest = reader.logs(&name, trial, given(request.execution)).await?;
    // An attempt's place in the list moves when an earlier execution is tried again, and its key does not.
    let key = |execution: u32, attempt: u32| u64::from(execution) << 32 | u64::from(attempt);
    let after = page::position(&request.page_token)?;
    rest.retain(|log| key(log.execution, log.attempt) > after);
    let (count, attempts) = (rest.len(), page::of::<v1::AttemptLog>(rest));
    let last = attempts.last().filter(|_| attempts.len() < count);
    let next_page_token = last.map(|last| key(last.execution, last.attempt).to_string()).unwrap_or_default();
    Ok(v1::GetLogsResponse { attempts, next_page_token })
}

pub(super) async fn attempts(reader: &Reader, request: v1::ListAttemptsRequest) -> Result<v1::ListAttemptsResponse> {
    let count = page::size("count", request.count, page::DEFAULT_SIZE)?;
    let found = reader.attempts(&study(request.study)?, given(request.trial), count).await?;
    let mut attempts = page::of(found.into_iter().rev());
    attempts.reverse();
    Ok(v1::ListAttemptsResponse { attempts })
}

pub(super) async fn metric_names(
    reader: &Reader,
    request: v1::ListMetricNamesRequest,
) -> Result<v1::ListMetricNamesResponse> {
    let name = study(request.study)?;
    let names =
        if request.of_executions { reader.result_names(&name).await? } else { reader.metric_names(&name).await? };
    Ok(v1::ListMetricNamesResponse { names })
}

pub(super) async fn durations(reader: &Reader, request: v1::ListDurationsRequest) -> Result<v1::ListDurationsResponse> {
    if request.trials.len() > MOST_TIMED {
        return Err(
            Invalid::new("trials", format!("expected {MOST_TIMED} at most, found {}", request.trials.len())).into()
        );
    }
    let durations = reader.durations(&study(request.study)?, &request.trials).await?;
    Ok(v1::ListDurationsResponse { durations: durations.into_iter().map(Into::into).collect() })
}

pub(super) async fn workers(reader: &Reader, request: v1::ListWorkersRequest) -> Result<v1::ListWorkersResponse> {
    let name = (!request.study.is_empty()).then(|| study(request.study)).transpose()?;
    Ok(v1::ListWorkersResponse { workers: page::of(reader.workers(name.as_deref()).await?) })
}

pub(super) async fn steps(reader: &Reader, request: v1::ListStepsRequest) -> Result<v1::ListStepsResponse> {
    let (trial, execution) = (given(request.trial), given(request.execution));
    if trial.is_none() && execution.is_some() {
        return Err(Invalid::new("execution", "it needs a `trial`").into());
    }
    let range = StepRange { trial, execution, start: request.start.map(Into::into) };
    let StepPage { steps, next } = reader.steps(&study(request.study)?, range).await?;
    Ok(v1::ListStepsResponse { steps: steps.into_iter().map(Into::into).collect(), next: next.map(Into::into) })
}
