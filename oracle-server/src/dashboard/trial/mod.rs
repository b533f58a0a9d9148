//! One trial: its parameters, executions, curves and attempts.

mod curves;

use bytesize::ByteSize;
use maud::{Markup, html};
use tuner_core::activity::AttemptView;
use tuner_core::hint::{counted, number};
use tuner_core::spec::StudySpec;
use tuner_core::{Execution, Failure, Snapshot, Trial};

use super::{page, text, timeline, workers};
use crate::Reader;
use crate::error::Result;

const MOST_ATTEMPTS: u32 = 100;
const MOST_METRICS: usize = 30;
/// How much of a log's end is on the page.
const LOG_BYTES: usize = 16 * 1024;

pub async fn page(reader: &Reader, name: &str, number: u32) -> Result<Markup> {
    let study = reader.stored_study(name).await?;
    let mut trial = reader.trial(name, number).await?;
    study.spec.space.arrange(&mut trial.params);
    let attempts = reader.attempts(name, Some(number), MOST_ATTEMPTS).await?;
    let models = reader.models(study.id, number).await?;
    let curves = curves::draw(reader, &study, &trial).await?;
    let path = page::trial_path(name, number);

    let mut reports = Vec::new();
    for attempts in attempts.chunk_by(|a, b| a.execution == b.execution) {
        let logs = reader.logs(name, number, Some(attempts[0].execution)).await?;
        let output = |of: &AttemptView| logs.iter().find(|log| log.attempt == of.attempt).map_or("", |log| &log.output);
        reports.extend(attempts.iter().map(|attempt| report(&path, attempt, output(attempt))));
    }
    let neighbour = |label: &str, number: u32| match (1..=study.status.tally.trials).contains(&number) {
        true => html! { a.button href=(page::trial_path(name, number)) { (label) } },
        false => html! { span.button { (label) } },
    };
    let body = html! {
        div.heading {
            h1 { a href=(page::study_path(name)) { (name) } " / Trial " (number) }
            (page::badge(trial.state.as_str()))
            nav.steps { (neighbour("← Previous", number - 1)) (neighbour("Next →", number.saturating_add(1))) }
        }
        @if let Some(message) = &trial.description() {
            div #message { (page::notice(trial.state.as_str(), message, html! {})) }
        }
        div.split #summary {
            (page::tile(&study.spec.objective.metric, page::score(Some(&trial)), html! {
                small { (trial.scores().len()) " of " (counted(trial.executions.len() as u64, "execution")) " scored" }
            }))
            section.card {
                h2 { "Parameters" }
                dl.pairs {
                    @for (name, value) in &trial.params {
                        div { dt { (name) } dd { (text::printable(&value.to_string())) } }
                    }
                }
                @if let Some(snapshot) = &trial.code {
                    small #code title=(snapshot.artifact.sha256) { "Code " (text::printable(&snapshot.to_string())) }
                }
            }
        }
        (curves)
        (executions(&study.spec, &trial, &models, &path))
        @if !attempts.is_empty() {
            section.card #attempts {
                header { h2 { "Attempts" } (timeline::legend()) }
                (timeline::draw(&attempts))
                div { @for report in reports { (report) } }
                @if attempts.len() == MOST_ATTEMPTS as usize {
                    small { "These are the last " (MOST_ATTEMPTS) ". " code { "tuner logs" } " shows all." }
                }
            }
        }
    };
    Ok(page::around(&format!("Trial {number} · {name}"), "/", body))
}

fn executions(spec: &StudySpec, trial: &Trial, models: &[(u32, Snapshot)], path: &str) -> Markup {
    let mut metrics: Vec<_> = trial.executions.iter().flat_map(|each| each.metrics.iter()).map(|it| it.0).collect();
    metrics.sort_unstable();
    metrics.dedup();
    metrics.retain(|name| *name != spec.objective.metric);
    metrics.truncate(MOST_METRICS);
    let numbers = ["Seed", "Steps", "Scored step", &spec.objective.metric];
    let row = |execution: &Execution| {
        html! {
            tr {
                td { (execution.number) }
                td { (page::badge(execution.state.as_str())) }
                td {
                    @if let Some((_, model)) = models.iter().find(|(number, _)| *number == execution.number) {
                        a href={ (path) "/executions/" (execution.number) "/model" } download { "Download" }
                        span.muted { " step " (model.step) ", " (ByteSize(model.artifact.bytes).display().si()) }
                    } @else { span.muted { "–" } }
                }
                td.number { (execution.seed) }
                td.number { (execution.steps) }
                td.number { @if let Some(step) = execution.best_step { (step) } }
                td.number { strong { @if let Some(score) = execution.score { (number(score)) } } }
                @for name in &metrics {
                    td.number { @if let Some(value) = execution.metrics.get(name) { (number(value)) } }
                }
            }
        }
    };
    html! {
        section.card #executions {
            header { h2 { "Executions" } small { "Metrics are those of the scored step" } }
            div.scroll {
                table {
                    thead {
                        tr {
                            @for name in ["Execution", "State", "Model"] { th { (name) } }
                            @for name in numbers.iter().chain(&metrics) { th.number title=(name) { (name) } }
                        }
                    }
                    tbody { @for execution in &trial.executions { (row(execution)) } }
                }
            }
            @if models.is_empty() && trial.score.is_some() {
                small { "Models are kept for the best " (counted(spec.keep_models, "trial")) ", if they saved one." }
            }
        }
    }
}

/// One attempt, which opens to its failure and its log.
fn report(path: &str, attempt: &AttemptView, output: &str) -> Markup {
    let (execution, number) = (attempt.execution, attempt.attempt);
    let tail = &output[output.ceil_char_boundary(output.len().saturating_sub(LOG_BYTES))..];
    html! {
        details id={ "attempt-" (execution) "-" (number) } open[attempt.failure.is_some()] {
            summary {
                strong { "Execution " (execution) ", attempt " (number) } " "
                (page::badge(timeline::outcome(attempt))) " "
                span { (workers::name(&attempt.host, &attempt.worker)) " " (attempt.device) } " "
                span.muted { (timeline::summary(attempt)) }
            }
            div.stack {
                @if let Some(failure) = &attempt.failure { (cause(failure, tail)) }
                @if !output.is_empty() { div.log tabindex="0" { pre { (text::printable(tail)) } } }
                small {
                    "Started " (text::moment(attempt.started_at)) ". "
                    @if output.is_empty() { "No output." } @else {
                        a href={ (path) "/executions/" (execution) "/attempts/" (number) "/log" } { "Whole log" }
                    }
                }
            }
        }
    }
}

/// A failure's message, without the lines that the log below it repeats.
fn cause(failure: &Failure, log: &str) -> Markup {
    let repeated = failure.message.split_once('\n').filter(|(_, rest)| log.contains(rest.trim()));
    let message = repeated.map_or(failure.message.as_str(), |(headline, _)| headline);
    page::notice("failed", &format!("{}: {message}", text::words(failure.kind.as_str())), html! {})
}
