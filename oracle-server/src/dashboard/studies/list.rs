//! The list of studies.

use std::collections::HashMap;

use maud::{Markup, html};
use tuner_core::comparison::MOST_STUDIES;
use tuner_core::hint::seconds;
use tuner_core::precision::Precision;
use tuner_core::{Overview, StudyState};

use super::records;
use crate::Reader;
use crate::dashboard::page::{self, Page};
use crate::dashboard::request::Request;
use crate::dashboard::{study, text};
use crate::error::Result;

pub async fn page(request: &Request, reader: &Reader) -> Result<Page> {
    let studies = reader.studies().await?;
    let is_asked = |study: &&Overview| request.view.all("study").any(|name| name == study.spec.name);
    let compared = Vec::from_iter(studies.iter().filter(is_asked).take(MOST_STUDIES));
    let is_running = |study: &Overview| study.status.state == StudyState::Running;
    let workers = if studies.iter().any(is_running) { request.workers(reader, None).await? } else { Vec::new() };
    let precision = |metric: &str| {
        let alike = studies.iter().filter(|other| other.spec.objective.metric == metric);
        Precision::telling_apart(alike.filter_map(|other| other.best.as_ref()?.score))
    };
    let waits_for = if request.oracle().is_some() { "a worker" } else { "an oracle" };

    let (mut cards, mut precisions) = (Vec::new(), HashMap::new());
    for study in &studies {
        let name = &study.spec.name;
        let latest = if is_running(study) { reader.attempts(name, None, 1).await? } else { Vec::new() };
        let is_compared = compared.iter().any(|it| it.spec.name == *name);
        let checkbox = html! {
            @if studies.len() > 1 {
                input type="checkbox" name="study" value=(name) aria-label={ "Compare " (name) } checked[is_compared]
                    disabled[!is_compared && compared.len() == MOST_STUDIES];
            }
        };
        let precision = *precisions.entry(&study.spec.objective.metric).or_insert_with_key(|metric| precision(metric));
        cards.push(card(study, study::state(study, &workers, &latest), waits_for, precision, checkbox));
    }
    let body = html! {
        div.heading #heading {
            h1 { "Studies" }
            @if studies.len() > 1 { p { "Tick studies to compare them on one chart." } }
        }
        @if studies.is_empty() {
            section.card {
                p { "There are no studies yet. Give the oracle one:" }
                pre { "tuner init\n" (request.hints().create().replacen("STUDY.yaml", "study.yaml", 1)) }
            }
        }
        @for card in cards { (card) }
        (records::draw(&request.shared, reader, &compared).await?)
        @if !compared.is_empty() {
            aside #choices aria-label="Selection" {
                div {
                    span { (compared.len()) " selected" }
                    a.button.primary href="#records" { "Go to the chart" }
                    (page::step("Clear selection", "unselect", "/", true))
                }
            }
        }
    };
    Ok(Page { title: "Studies".to_owned(), section: "/", body })
}

fn card(study: &Overview, state: &str, waits_for: &str, precision: Precision, checkbox: Markup) -> Markup {
    let Overview { spec, status, best, notes, .. } = study;
    let path = page::study_path(&spec.name);
    let is_one = spec.planned_trials().unwrap_or(status.tally.ended().into()) == 1;
    html! {
        section.card.study id=(path) {
            div {
                div.heading {
                    h2 { (checkbox) a href=(path) { (spec.name) } }
                    @if state == "waiting" {
                        span.badge.waiting { "waiting for " (waits_for) }
                    } @else { (page::badge(state)) }
                    @for tag in &notes.tags { span.badge.tag { (tag) } }
                }
                small { (text::printable(&spec.goals())) }
            }
            div {
                strong { (page::ended(spec, status.tally)) } small { " trial" @if !is_one { "s" } }
                (page::progress(spec, status.tally))
            }
            div {
                strong { (page::score(best.as_ref(), precision)) }
                @if let Some(best) = best {
                    @let link = page::trial_path(&spec.name, best.number);
                    p.muted { "best, in " a href=(link) { "trial " (best.number) } }
                } @else { p.muted { "no score yet" } }
            }
            div { strong { (seconds(status.time.kept + status.time.lost)) } p.muted { "of training" } }
            @if let (StudyState::Halted, Some(reason)) = (status.state, &status.reason) {
                (page::notice("halted", reason, html! {}))
            }
        }
    }
}
