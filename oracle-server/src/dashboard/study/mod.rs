//! One study: where it stands, what its trials show, who trained them, and their table.

mod table;

use maud::{Markup, html};
use tuner_core::activity::{AttemptView, TrainingTime, WorkerView};
use tuner_core::advice;
use tuner_core::hint::{counted, seconds, shell_word};
use tuner_core::spec::StudySpec;
use tuner_core::study_activity::{self, Presence, Standstill};
use tuner_core::{Overview, StudyState};

pub use self::table::View;
use super::request::Request;
use super::{page, text, timeline, workers};
use crate::Reader;
use crate::error::Result;

const MOST_ATTEMPTS: u32 = 400;
const MOST_OBSTACLES: usize = 5;
/// Seconds for which workers may be idle between two trials, without anything being wrong.
const NORMAL_IDLE_TIME: f64 = 10.0;

pub async fn page(request: &Request, reader: &Reader, name: &str, view: &View) -> Result<Markup> {
    let study = reader.study(name).await?;
    let Overview { spec, status, .. } = &study;
    let workers = request.workers(reader, Some(name)).await?;
    let attempts = reader.attempts(name, None, MOST_ATTEMPTS).await?;
    let advice = advice::sentences(spec, &reader.best_trials(name, 2).await?);
    let charts = request.shared.analyses.of(reader, name).await?;
    let table = table::draw(reader, &study, view).await?;

    let body = html! {
        div.heading { h1 { (name) } (page::badge(status.state.as_str())) p { (plan(spec)) } }
        (standstill(request, &study, &workers, &attempts))
        @if !study.warnings.is_empty() {
            div.notice.advice #warnings { @for warning in &study.warnings { p { "Warning: " (warning.to_string()) } } }
        }
        div.tiles #summary { (tiles(&study, &workers)) }
        div.stack #findings data-trials={ (page::study_path(name)) "/trials" } {
            (charts.history)
            @if !advice.is_empty() {
                div.notice.advice #advice { @for hint in &advice { p { (text::sentence(hint)) } } }
            }
            @if !attempts.is_empty() {
                section.card #timeline {
                    header {
                        h2 { "Attempts on each worker" }
                        @if attempts.len() == MOST_ATTEMPTS as usize { small { "The latest " (MOST_ATTEMPTS) } }
                        (timeline::legend())
                    }
                    (timeline::draw(&attempts))
                }
            }
            (charts.parameters)
        }
        @if status.tally.trials > 0 { (table) }
    };
    Ok(page::around(name, "/", body))
}

fn plan(spec: &StudySpec) -> Markup {
    let (goal, metric) = (spec.objective.goal, &spec.objective.metric);
    html! {
        (text::sentence(goal.as_str())) " " (metric) " · "
        (counted(spec.executions_per_trial, "execution")) " a trial · "
        (spec.sampler.as_str()) " sampler"
    }
}

fn tiles(study: &Overview, workers: &[WorkerView]) -> Markup {
    let Overview { spec, status, best, .. } = study;
    let TrainingTime { kept, lost } = status.time;
    let busy = workers.iter().filter(|worker| Presence::of(worker) == Presence::Busy).count();
    let left = study_activity::time_left(study, workers, text::now());
    html! {
        (page::tile(&format!("Best {}", spec.objective.metric), page::score(best.as_ref()), html! {
            @if let Some(best) = best {
                small {
                    a href=(page::trial_path(&spec.name, best.number)) { "Trial " (best.number) }
                    ", over " (counted(best.scores().len() as u64, "execution"))
                }
            } @else if status.tally.completed > 0 { small { "Every completed trial is infeasible or set aside" } }
            @else { small { "No trial has completed" } }
        }))
        (page::tile("Trials", page::ended(spec, status.tally), page::progress(spec, status.tally)))
        (page::tile("Training time", html! { (seconds(kept)) span.muted { " kept" } }, html! {
            (page::meter(&[("kept", kept), ("lost", lost)], kept + lost))
            small {
                @if lost > 0.0 {
                    (seconds(lost)) " lost to interruptions (" (format!("{:.1}%", 100.0 * lost / (kept + lost))) ")"
                } @else { "None lost" }
            }
        }))
        @if let (StudyState::Finished, Some(reason)) = (status.state, &status.reason) {
            (page::tile("Search", html! { "Finished" }, html! { small { (text::sentence(reason)) } }))
        } @else {
            (page::tile("Workers", html! { (busy) span.muted { " training" } }, html! {
                small {
                    @if workers.is_empty() { "None has called" }
                    @else { a href="/workers" { (workers::counts(workers)) } }
                }
                @if let Some(left) = left { small { "About " (seconds(left.as_secs_f64().ceil())) " to go" } }
            }))
        }
    }
}

/// Why nothing is training, or some workers are not, and the command that mends it.
fn standstill(request: &Request, study: &Overview, workers: &[WorkerView], attempts: &[AttemptView]) -> Markup {
    let Overview { spec, status, .. } = study;
    let (name, oracle) = (shell_word(&spec.name), request.oracle_options());
    let in_folder = || format!("--dir {}", shell_word(&request.shared.folder.path().to_string_lossy()));
    let place = oracle.clone().unwrap_or_else(in_folder);
    let resume = Some(format!("tuner resume {name} {place}"));
    let start_worker = |why: &str| match spec.train {
        None => (format!("{why} This study has no `train`, so it waits for clients that call `CreateTrial`."), None),
        Some(_) => {
            let flag = if spec.command().is_some() { " --allow-commands" } else { "" };
            (format!("{why} Start one on each node:"), Some(format!("tuner-worker {place} --study {name}{flag}")))
        }
    };
    let obstacles = workers::obstacles(workers);
    let is_stalled = attempts.iter().all(|attempt| text::now() - attempt.seen_at > NORMAL_IDLE_TIME);
    let (words, command) = match (status.state, study_activity::standstill(study, workers)) {
        (StudyState::Finished, _) => return html! {},
        (StudyState::Halted, _) => (format!("Halted: {}", status.reason.as_deref().unwrap_or_default()), resume),
        (StudyState::Paused, _) => ("The study is paused. To go on:".to_owned(), resume),
        _ if oracle.is_none() => {
            ("No oracle is running in this folder. To go on:".to_owned(), Some(format!("tuner run STUDY.yaml {place}")))
        }
        _ if study_activity::missing_workers(study, workers).is_some() => {
            start_worker(&format!("Each execution needs {} workers at once, and there are fewer.", spec.nodes()))
        }
        (_, Some(Standstill::NoWorkers)) => start_worker("No worker serves this study."),
        (_, Some(Standstill::SilentWorkers)) => start_worker("Every worker has fallen silent."),
        (_, Some(Standstill::IdleWorkers)) if is_stalled => {
            start_worker("No worker takes a trial; those that are there may be unable to train this study.")
        }
        _ if obstacles.is_empty() => return html! {},
        _ => ("Some workers cannot train this study:".to_owned(), None),
    };
    let details = html! {
        @if let Some(command) = command { pre { (command) } }
        @for (reason, count) in obstacles.iter().take(MOST_OBSTACLES) {
            p { (text::sentence(&format!("{}: {reason}", counted(*count, "worker")))) }
        }
    };
    html! { div #standstill { (page::notice(status.state.as_str(), &words, details)) } }
}
