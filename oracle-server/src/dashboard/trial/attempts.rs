//! A trial's attempts, with their gangs, failures and logs.

use maud::{Markup, html};
use tuner_core::Failure;
use tuner_core::activity::OutcomeKind::Failed;
use tuner_core::activity::{AttemptView, Member, WorkerView};
use tuner_core::hint::moment;

use crate::Reader;
use crate::dashboard::{page, text, timeline, workers};
use crate::error::Result;

const MOST_ATTEMPTS: u32 = 100;
/// How much of a log's end is on the page.
const LOG_BYTES: usize = 16 * 1024;

pub async fn draw(reader: &Reader, study: &str, trial: u32, workers: &[WorkerView]) -> Result<Markup> {
    let attempts = reader.attempts(study, Some(trial), MOST_ATTEMPTS).await?;
    let (path, mut reports) = (page::trial_path(study, trial), Vec::new());
    for attempts in attempts.chunk_by(|a, b| a.execution == b.execution) {
        let logs = reader.logs(study, trial, Some(attempts[0].execution)).await?;
        let output = |of: &AttemptView| logs.iter().find(|log| log.attempt == of.attempt).map_or("", |log| &log.output);
        reports.extend(attempts.iter().map(|attempt| report(&path, attempt, output(attempt), workers)));
    }
    Ok(html! {
        @if !attempts.is_empty() {
            section.card #attempts {
                header { h2 { "Attempts" } (timeline::legend()) }
                (timeline::draw(&attempts, workers))
                // Its own id, so that what is open for one trial does not stay so for the next.
                div id={ "attempts-of-" (trial) } { @for report in reports { (report) } }
                @if attempts.len() == MOST_ATTEMPTS as usize {
                    small { "These are the last " (MOST_ATTEMPTS) ". " code { "tuner logs" } " shows all." }
                }
            }
        }
    })
}

/// One attempt, which is open at first if it is live or has failed.
fn report(path: &str, attempt: &AttemptView, output: &str, workers: &[WorkerView]) -> Markup {
    let (execution, number) = (attempt.execution, attempt.attempt);
    let tail = &output[output.ceil_char_boundary(output.len().saturating_sub(LOG_BYTES))..];
    let tail = tail.split_once('\n').filter(|_| tail.len() < output.len()).map_or(tail, |(_, whole_lines)| whole_lines);
    html! {
        @let is_open = attempt.failure.is_some() || attempt.outcome.is_none();
        details id={ "attempt-" (execution) "-" (number) } open[is_open] {
            summary {
                strong { "Execution " (execution) ", attempt " (number) } " "
                (page::badge(attempt.state_word(workers))) " "
                span { (workers::name(&attempt.host, &attempt.worker)) " " (attempt.device) } " "
                span.muted { (timeline::summary(attempt, workers)) }
            }
            div.stack {
                @if let Some(failure) = &attempt.failure { (cause(failure, tail)) }
                @if !attempt.members.is_empty() { (members(attempt)) }
                @if !output.is_empty() {
                    div.log id={ "log-" (execution) "-" (number) } tabindex="0" role="group" aria-label="Log" {
                        pre { (text::printable(tail)) }
                    }
                }
                small {
                    "Started " (moment(attempt.started_at)) ". "
                    @if output.is_empty() { "No output." } @else {
                        @if tail.len() < output.len() { "This is the end of its output. " }
                        a href={ (path) "/executions/" (execution) "/attempts/" (number) "/log" } { "Whole log" }
                    }
                }
            }
        }
    }
}

fn members(attempt: &AttemptView) -> Markup {
    // Rank 0 has no part of its own to end, since it ends the attempt.
    let outcome =
        |rank: usize, member: &Member| member.outcome.or(attempt.outcome.filter(|it| rank == 0 && *it != Failed));
    html! {
        div.scroll.members {
            table {
                thead { tr { @for name in ["Rank", "Worker", "Device", "Its part"] { th { (name) } } } }
                tbody {
                    @for (rank, member) in attempt.members.iter().enumerate() {
                        tr {
                            td { (rank) }
                            td.name { (workers::name(&member.host, &member.worker)) }
                            td { (member.device) }
                            td.prose {
                                @if let Some(outcome) = outcome(rank, member) { (page::badge(outcome.as_str())) }
                                @if let Some(failure) = &member.failure { (cause(failure, "")) }
                            }
                        }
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
