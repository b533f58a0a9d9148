//! Why nothing is training, or some workers are not, and the commands that mend it.

use maud::{Markup, html};
use tuner_core::activity::{AttemptView, WorkerView};
use tuner_core::hint::counted;
use tuner_core::remedy::{self, CommonCause, Remedy};
use tuner_core::study_activity::{self, Presence, Standstill};
use tuner_core::{Overview, StudyState};

use crate::Reader;
use crate::dashboard::focus::Focus;
use crate::dashboard::request::Request;
use crate::dashboard::{page, text, workers};
use crate::error::Result;

const MOST_OBSTACLES: usize = 5;
/// Seconds for which workers may be idle between two trials, without anything being wrong.
const NORMAL_IDLE_TIME: f64 = 10.0;

fn is_stalled(attempts: &[AttemptView]) -> bool {
    attempts.iter().all(|attempt| text::now() - attempt.seen_at > NORMAL_IDLE_TIME)
}

/// The word on a study's badge. The `workers` may be those of other studies too, and the `attempts` only its latest.
pub fn state(
    Overview { spec, status, .. }: &Overview,
    workers: &[WorkerView],
    attempts: &[AttemptView],
) -> &'static str {
    let goes_on = |worker: &WorkerView| match Presence::of(worker) {
        Presence::Busy => worker.work.as_ref().is_some_and(|work| work.study == spec.name),
        Presence::Idle => !is_stalled(attempts),
        Presence::Silent | Presence::Gone => false,
    };
    if status.state == StudyState::Running && !workers.iter().any(goes_on) {
        "waiting"
    } else {
        remedy::state_word(status)
    }
}

/// Why a study has halted, or what most of a finished one's failed trials have in common, with `remedy` below.
pub async fn failures(reader: &Reader, study: &Overview, focus: &Focus, remedy: Markup) -> Result<Markup> {
    let Overview { spec, status, .. } = study;
    let notice = match (status.state, &status.reason) {
        (StudyState::Halted, Some(reason)) => page::notice("halted", &format!("Halted: {reason}"), remedy),
        (StudyState::Finished, _) if status.tally.failed > 0 => {
            let failed = reader.page_of_trials(&spec.name, &CommonCause::query()).await?;
            let Some(CommonCause { share, trial, message, .. }) = CommonCause::of(&failed) else { return Ok(html! {}) };
            let below = html! { p { "That is from " (focus.link(trial)) "." } (remedy) };
            let tone = if remedy::has_failed(status) { "failed" } else { "advice" };
            page::notice(tone, &format!("In {share}: {message}"), below)
        }
        _ => return Ok(html! {}),
    };
    Ok(html! { div #standstill { (notice) } })
}

pub async fn draw(
    request: &Request,
    reader: &Reader,
    study: &Overview,
    (workers, attempts): (&[WorkerView], &[AttemptView]),
    focus: &Focus,
) -> Result<Markup> {
    let (Overview { spec, status, .. }, oracle) = (study, request.oracle());
    let remedy = Remedy::of(study, &request.hints(), oracle.is_some());
    let start_worker = |why: &str| match oracle.as_ref().filter(|_| spec.train.is_some()) {
        None => (format!("{why} This study has no `train`, so it waits for clients that call `CreateTrial`."), vec![]),
        Some((address, hints)) => (format!("{why} Start one on each node:"), vec![hints.worker(address, spec)]),
    };
    let obstacles = workers::obstacles(workers);
    let (words, commands) = match (status.state, study_activity::standstill(study, workers)) {
        (StudyState::Finished | StudyState::Halted, _) => {
            let below = remedy.map(|it| html! { p { "To go on, " (it.words) ":" } pre { (it.commands.join("\n")) } });
            return failures(reader, study, focus, below.unwrap_or_default()).await;
        }
        (StudyState::Paused, _) => {
            ("The study is paused. To go on:".to_owned(), remedy.map(|it| it.commands).unwrap_or_default())
        }
        _ if oracle.is_none() => {
            ("No oracle is running in this folder. To go on:".to_owned(), vec![request.hints().run()])
        }
        _ if study_activity::missing_workers(study, workers).is_some() => {
            start_worker(&format!("Each execution needs {} workers at once, and there are fewer.", spec.nodes()))
        }
        (_, Some(Standstill::NoWorkers)) => start_worker("No worker serves this study."),
        (_, Some(Standstill::SilentWorkers)) => start_worker("Every worker has fallen silent."),
        (_, Some(Standstill::IdleWorkers)) if is_stalled(attempts) => {
            start_worker("No worker takes a trial; those that are there may be unable to train this study.")
        }
        _ if obstacles.is_empty() => return Ok(html! {}),
        _ => ("Some workers cannot train this study:".to_owned(), Vec::new()),
    };
    let details = html! {
        @if !commands.is_empty() { pre { (commands.join("\n")) } }
        @for (reason, count) in obstacles.iter().take(MOST_OBSTACLES) {
            p { (text::sentence(&format!("{}: {reason}", counted(*count, "worker")))) }
        }
    };
    Ok(html! { div #standstill { (page::notice("paused", &words, details)) } })
}
