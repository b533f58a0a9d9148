//! Chosen trials side by side.

use maud::{Markup, html};
use tuner_core::Trial;
use tuner_core::comparison::{CODE, Comparison, Row, STATE};
use tuner_core::hint::{abridged, counted};

use super::focus::Focus;
use super::page::{self, Page};
use super::request::Request;
use super::{curves, text};
use crate::Reader;
use crate::error::Result;
use crate::store::StoredStudy;

pub async fn page(request: &Request, reader: &Reader, name: &str) -> Result<Page> {
    let study = reader.stored_study(name).await?;
    let focus = Focus::new(&study, &request.view, false);
    let back = focus.view.link(&focus.path, "trials");
    let trials = reader.numbered_trials(&study, &focus.selected).await?;
    let body = html! {
        div.heading { h1 { a href=(back) { (name) } " / Compare" } }
        @if trials.is_empty() {
            p.notice.advice { "Select trials in " a href=(back) { "the study's table" } " to compare them." }
        } @else {
            (table(reader, &study, &trials, "Side by side", &focus).await?)
            div.stack data-trials=(focus.trials()) { (curves::draw(reader, &study, Vec::new(), None, &focus).await?) }
        }
    };
    Ok(Page { title: format!("Compare · {name}"), section: "/", body })
}

pub async fn table(
    reader: &Reader,
    study: &StoredStudy,
    trials: &[Trial],
    title: &str,
    focus: &Focus,
) -> Result<Markup> {
    let numbers = Vec::from_iter(trials.iter().map(|trial| trial.number));
    let times = reader.durations(&study.spec.name, &numbers).await?;
    let Comparison { results, differing, same, metrics, .. } = Comparison::of(&study.spec, trials, &times);
    let cell = |row: &Row, trial: &Trial, cell: &str| match row.label.as_str() {
        STATE => page::badge(cell),
        CODE if !focus.is_report => {
            html! { a href={ (focus.trials()) (trial.number) "/code" } download { (text::printable(cell)) } }
        }
        _ => html! { (text::printable(&abridged(cell, 200, 100))) },
    };
    let plain = |_: &Row, _: &Trial, cell: &str| html! { (text::printable(cell)) };
    let group = |title: &str, rows: &[Row], cell: &dyn Fn(&Row, &Trial, &str) -> Markup| {
        html! {
            @if !rows.is_empty() {
                tbody {
                    tr.group { th colspan=(trials.len() + 1) { (title) } }
                    @for row in rows {
                        tr.differs[row.differs()] {
                            th scope="row" { (row.label) }
                            @for (trial, text) in trials.iter().zip(&row.cells) {
                                td {
                                    @if let Some(text) = text { (cell(row, trial, text)) }
                                    @else { span.muted { "–" } }
                                }
                            }
                        }
                    }
                }
            }
        }
    };
    Ok(html! {
        section.card #comparison {
            header { h2 { (title) } }
            div.scroll {
                table.sides {
                    thead {
                        tr {
                            td {}
                            @for trial in trials {
                                th { i class=(focus.classes(trial.number, "")) {} (focus.link(trial.number)) }
                            }
                        }
                    }
                    (group("Results", &results, &cell))
                    (group(if trials.len() == 1 { "Parameters" } else { "Parameters that differ" }, &differing, &plain))
                    (group("Metrics at the scored step", &metrics, &plain))
                }
            }
            @if !same.is_empty() {
                details #same open[focus.is_report] {
                    summary { (counted(same.len() as u64, "parameter")) " with the same value" }
                    dl.pairs {
                        @for Row { label, cells, .. } in &same {
                            div { dt { (label) } dd { (text::printable(cells[0].as_deref().unwrap_or_default())) } }
                        }
                    }
                }
            }
        }
    })
}
