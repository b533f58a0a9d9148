//! The list of workers.

use std::collections::BTreeMap;

use maud::{Markup, html};
use tuner_core::Trial;
use tuner_core::activity::WorkerView;
use tuner_core::hint::moment;
use tuner_core::study_activity::Presence;

use super::page::{self, Page};
use super::request::Request;
use super::text;
use crate::Reader;
use crate::error::Result;

const MOST_SHOWN: usize = 1_000;
const COLUMNS: [&str; 5] = ["Worker", "Device", "State", "Last seen", "Current work"];
const PRESENCES: [Presence; 4] = [Presence::Busy, Presence::Idle, Presence::Silent, Presence::Gone];

pub async fn page(request: &Request, reader: &Reader) -> Result<Page> {
    let mut workers = request.workers(reader, None).await?;
    workers.sort_by_key(|worker| PRESENCES.iter().position(|presence| *presence == Presence::of(worker)));
    let body = html! {
        div.heading { h1 { "Workers" } p { (counts(&workers)) } }
        section.card {
            @if workers.is_empty() {
                p { "No worker has called in the last week." }
                @if let Some((_, hints)) = request.oracle() { pre { "tuner-worker" (hints.place) (hints.access) } }
            } @else {
                div.scroll {
                    table {
                        thead { tr { @for name in COLUMNS { th { (name) } } } }
                        tbody { @for worker in workers.iter().take(MOST_SHOWN) { (row(worker)) } }
                    }
                }
                @if workers.len() > MOST_SHOWN { small { "Only the first " (MOST_SHOWN) " are listed." } }
            }
        }
    };
    Ok(Page { title: "Workers".to_owned(), section: "/workers", body })
}

fn row(worker: &WorkerView) -> Markup {
    html! {
        tr id={ "worker-" (worker.id) } {
            td.name title=(worker.id) { (name(&worker.host, &worker.id)) }
            td { (worker.device) }
            td { (page::badge(Presence::of(worker).as_str())) }
            td title=(moment(worker.seen_at)) { (text::ago(worker.seen_at)) }
            td.prose {
                @if let Some(problem) = &worker.problem { (page::notice("failed", problem, html! {})) }
                @if let Some(work) = &worker.work {
                    a href=(page::trial_path(&work.study, work.trial)) { (work.study) ", trial " (work.trial) }
                    span.muted {
                        " execution " (work.execution)
                        @if let Some(step) = work.step { ", step " (step) }
                        ", started " (text::ago(work.started_at))
                    }
                }
            }
        }
    }
}

/// A host has many slots, which the start of their ids tells apart. An outside client may have only an id.
pub fn name(host: &str, id: &str) -> Markup {
    html! { @if host.is_empty() { (id) } @else { (host) " " span.muted { (id.chars().take(6).collect::<String>()) } } }
}

/// As in "3 busy, 1 silent".
pub fn counts(workers: &[WorkerView]) -> String {
    let count = |presence| workers.iter().filter(|worker| Presence::of(worker) == presence).count();
    let counts = PRESENCES.map(|presence| (count(presence), presence)).into_iter().filter(|(count, _)| *count > 0);
    counts.map(|(count, presence)| format!("{count} {presence}")).collect::<Vec<_>>().join(", ")
}

/// Why workers that are present take no work, and how many have each reason.
pub fn obstacles(workers: &[WorkerView]) -> BTreeMap<&str, u32> {
    let mut counts = BTreeMap::new();
    let present = workers.iter().filter(|worker| !worker.has_left && !worker.is_silent);
    for reason in present.filter_map(|worker| worker.problem.as_deref().or(worker.refusal.as_deref())) {
        *counts.entry(reason).or_default() += 1;
    }
    counts
}

/// The word on a trial's badge, which is `silent` if every worker that holds it is.
pub fn trial_state(trial: &Trial, workers: &[WorkerView]) -> &'static str {
    let holds_it = |worker: &&WorkerView| worker.work.as_ref().is_some_and(|work| work.trial == trial.number);
    let all_silent = workers.iter().filter(holds_it).map(|worker| worker.is_silent).min();
    if all_silent == Some(true) { "silent" } else { trial.state.as_str() }
}
