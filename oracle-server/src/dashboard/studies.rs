//! The list of studies.

use maud::{Markup, html};
use tuner_core::hint::seconds;
use tuner_core::{Overview, StudyState};

use super::page;
use super::request::Request;
use crate::Reader;
use crate::error::Result;

pub async fn page(request: &Request, reader: &Reader) -> Result<Markup> {
    let studies = reader.studies().await?;
    let body = html! {
        h1 { "Studies" }
        @if studies.is_empty() {
            section.card {
                p { "There are no studies yet. Give the oracle one:" }
                pre { "tuner init\ntuner create study.yaml " (request.oracle_options().unwrap_or_default()) }
            }
        }
        @for study in &studies { (card(study)) }
    };
    Ok(page::around("Studies", "/", body))
}

fn card(Overview { spec, status, best, .. }: &Overview) -> Markup {
    let path = page::study_path(&spec.name);
    let is_one = spec.planned_trials().unwrap_or(status.tally.ended().into()) == 1;
    html! {
        section.card.study id=(path) {
            div {
                div.heading { h2 { a href=(path) { (spec.name) } } (page::badge(status.state.as_str())) }
                small { (spec.objective.goal.as_str()) " " (spec.objective.metric) }
            }
            div {
                strong { (page::ended(spec, status.tally)) } small { " trial" @if !is_one { "s" } }
                (page::progress(spec, status.tally))
            }
            div {
                strong { (page::score(best.as_ref())) }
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
