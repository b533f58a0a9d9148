//! The sections of a study's page, in their order.

use maud::{Markup, html};
use tuner_core::activity::{AttemptView, WorkerView};
use tuner_core::comparison::MOST_TRIALS;
use tuner_core::study_activity::Presence;

use super::{exports, standstill, summary, table};
use crate::Reader;
use crate::dashboard::analysis::Findings;
use crate::dashboard::focus::Focus;
use crate::dashboard::page::{self, Page};
use crate::dashboard::request::Request;
use crate::dashboard::{steering, timeline, workers};
use crate::error::Result;

const MOST_ATTEMPTS: u32 = 400;
const MOST_LIVE: usize = 12;

pub async fn page(request: &Request, reader: &Reader, name: &str) -> Result<Page> {
    let (stored, study) = (reader.stored_study(name).await?, reader.study(name).await?);
    let workers = request.workers(reader, Some(name)).await?;
    let attempts = reader.attempts(name, None, MOST_ATTEMPTS).await?;
    let mut focus = Focus::new(&stored, &request.view, request.may_steer);
    let Findings { results, parameters } =
        Findings::draw(&request.shared.analyses, reader, (&stored, &study), &mut focus).await?;

    let body = html! {
        (summary::heading(&study, standstill::state(&study, &workers, &attempts)))
        (standstill::draw(request, reader, &study, (&workers, &attempts), &focus).await?)
        (summary::tiles(&study, &reader.best_trials(name, 2).await?, Some(&workers), &focus))
        (steering::of_study(&study, &focus))
        div.stack #findings data-trials=(focus.trials()) {
            (results)
            @if !attempts.is_empty() { (activity(&attempts, &workers, &focus)) }
            (parameters)
        }
        @if study.status.tally.trials > 0 {
            (table::draw(reader, (&stored, &study), &workers, &focus).await?)
            (exports::draw(reader, &study, &request.hints(), &focus).await?)
        }
        (choices(&focus))
    };
    Ok(Page { title: name.to_owned(), section: "/", body })
}

fn activity(attempts: &[AttemptView], workers: &[WorkerView], focus: &Focus) -> Markup {
    let live = Vec::from_iter(workers.iter().filter_map(|worker| Some((worker, worker.work.as_ref()?))));
    html! {
        section.card #timeline {
            header {
                h2 { "Attempts on each worker" }
                @if attempts.len() == MOST_ATTEMPTS as usize { small { "The latest " (MOST_ATTEMPTS) } }
                (timeline::legend())
            }
            (timeline::draw(attempts, workers))
            @if !live.is_empty() {
                ul.live-attempts {
                    @for (worker, work) in live.iter().take(MOST_LIVE) {
                        li id={ "live-" (worker.id) } {
                            a href={ (focus.trials()) (work.trial) "#attempt-" (work.execution) "-" (work.attempt) } {
                                "Log of trial " (work.trial) ", execution " (work.execution)
                            }
                            " on " (workers::name(&worker.host, &worker.id))
                            @if let Some(step) = work.step { ", step " (step) }
                            @if Presence::of(worker) == Presence::Silent { " " (page::badge("silent")) }
                        }
                    }
                    @if live.len() > MOST_LIVE { li { a href="/workers" { "and " (live.len() - MOST_LIVE) " more" } } }
                }
            }
        }
    }
}

/// The filter and the selection, which stay in sight since they change every chart.
fn choices(focus: &Focus) -> Markup {
    let Focus { path, view, selected, .. } = focus;
    html! {
        @if !view.get("filter").is_empty() || !selected.is_empty() {
            aside #choices aria-label="Filter and selection" {
                @if !view.get("filter").is_empty() {
                    div #filtered {
                        code { (view.get("filter")) }
                        @let link = view.without("filter").without("page").link(path, "");
                        (page::step("Clear filter", "unfilter", &link, true))
                    }
                }
                @if !selected.is_empty() {
                    div #selection {
                        span {
                            (selected.len()) " selected" @if selected.len() == MOST_TRIALS { ", which is the most" }
                        }
                        a.button.primary href=(view.link(&format!("{path}/compare"), "")) { "Compare" }
                        (page::step("Clear selection", "unselect", &view.without("trial").link(path, ""), true))
                    }
                }
            }
        }
    }
}
