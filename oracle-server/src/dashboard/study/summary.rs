//! A study's name, plan and main figures.

use maud::{Markup, html};
use tuner_core::activity::{TrainingTime, WorkerView};
use tuner_core::hint::{counted, seconds};
use tuner_core::precision::Precision;
use tuner_core::study_activity::{self, Presence};
use tuner_core::{Overview, StudyState, Trial, remedy};

use crate::dashboard::focus::Focus;
use crate::dashboard::{page, text, workers};

pub fn heading(Overview { spec, warnings, notes, .. }: &Overview, state: &str) -> Markup {
    html! {
        div.heading #heading {
            h1 { (spec.name) }
            (page::badge(state))
            p {
                (text::sentence(&spec.goals())) " · " (counted(spec.executions_per_trial, "execution")) " a trial · "
                (spec.sampler.as_str()) " sampler"
            }
        }
        (page::notes(notes))
        @if !warnings.is_empty() {
            div.notice.advice #warnings { @for warning in warnings { p { "Warning: " (warning.to_string()) } } }
        }
    }
}

/// The best score has the digits that tell it from those of the `leaders`. A report has no `workers`.
pub fn tiles(study: &Overview, leaders: &[Trial], workers: Option<&[WorkerView]>, focus: &Focus) -> Markup {
    let Overview { spec, status, best, .. } = study;
    let TrainingTime { kept, lost } = status.time;
    let precision = Precision::telling_apart(leaders.iter().filter_map(|trial| trial.score));
    let (time_lost, silence) = (remedy::time_lost(status), workers.and_then(remedy::silent_attempts));
    html! {
        div.tiles #summary {
            (page::tile(&format!("Best {}", spec.objective.metric), page::score(best.as_ref(), precision), html! {
                @if let Some(best) = best {
                    small { (focus.link(best.number)) ", over " (counted(best.scores().len() as u64, "execution")) }
                } @else if status.tally.completed > 0 { small { "Every completed trial is infeasible or set aside" } }
                @else { small { "No trial has completed" } }
            }))
            (page::tile("Trials", page::ended(spec, status.tally), page::progress(spec, status.tally)))
            (page::tile("Training time", html! { (seconds(kept)) span.muted { " kept" } }, html! {
                (page::meter(&[("kept", kept), ("lost", lost)], kept + lost))
                @for words in time_lost.iter().chain(&silence) { small { (words) } }
                @if time_lost.is_none() && silence.is_none() { small { "None lost" } }
            }))
            @if let Some(workers) = workers.filter(|_| status.state != StudyState::Finished) {
                (worker_tile(study, workers))
            } @else {
                (page::tile("Search", text::sentence(remedy::state_word(status)), html! {
                    @if let Some(reason) = &status.reason { small { (text::sentence(text::headline(reason))) } }
                }))
            }
        }
    }
}

fn worker_tile(study: &Overview, workers: &[WorkerView]) -> Markup {
    let busy = workers.iter().filter(|worker| Presence::of(worker) == Presence::Busy).count();
    let below = html! {
        small {
            @if workers.is_empty() { "None has called" } @else { a href="/workers" { (workers::counts(workers)) } }
        }
        @if let Some(left) = study_activity::time_left(study, workers, text::now()) {
            small { "About " (seconds(left.as_secs_f64().ceil())) " to go" }
        }
    };
    page::tile("Workers", html! { (busy) span.muted { " training" } }, below)
}
