//! The leaders that were trained again on fresh seeds, with their intervals.

use maud::{Markup, html};
use tuner_core::Trial;
use tuner_core::advice::interval;
use tuner_core::precision::Precision;

use crate::Reader;
use crate::dashboard::chart::{self, Plot, Scale, percent};
use crate::dashboard::focus::Focus;
use crate::error::Result;
use crate::store::StoredStudy;

const MOST_PLOTTED: usize = 8;

/// A confirmation, and the leader that it confirms.
type Pair<'a> = (&'a Trial, &'a Trial);

pub(super) async fn draw(reader: &Reader, study: &StoredStudy, best: &[Trial], focus: &Focus) -> Result<Markup> {
    let numbers = Vec::from_iter(best.iter().filter_map(|trial| trial.confirms));
    if numbers.is_empty() {
        return Ok(html! {});
    }
    let leaders = reader.numbered_trials(study, &numbers).await?;
    let pairs: Vec<Pair> = best.iter().filter(|trial| trial.confirms.is_some()).zip(&leaders).collect();
    let precision = Precision::telling_apart(pairs.iter().filter_map(|(trial, _)| trial.score));
    let number = |score: Option<f64>| score.map(|score| precision.number(score)).unwrap_or_default();
    let metric = &study.spec.objective.metric;
    Ok(html! {
        section.card #confirmed {
            header {
                h2 { "Confirmed leaders" }
                (chart::legend([("front", "on fresh seeds, with its 95% interval"), ("scored", "in the search")]))
            }
            div.columns {
                (chart(&pairs[..pairs.len().min(MOST_PLOTTED)], metric, precision, focus))
                div.scroll {
                    table {
                        thead {
                            tr {
                                th { "Confirmation" } th.number { (metric) } th.number { "95% interval" }
                                th { "Of" } th.number { "In the search" }
                            }
                        }
                        tbody {
                            @for (trial, leader) in &pairs {
                                tr {
                                    td { (focus.link(trial.number)) }
                                    td.number { (number(trial.score)) }
                                    td.number {
                                        @if let Some(ends) = interval(trial) {
                                            (ends.map(Some).map(number).join(" to "))
                                        }
                                    }
                                    td { (focus.link(leader.number)) }
                                    td.number { (number(leader.score)) }
                                }
                            }
                        }
                    }
                }
            }
        }
    })
}

fn chart(pairs: &[Pair], metric: &str, precision: Precision, focus: &Focus) -> Markup {
    let scores = pairs.iter().flat_map(|(trial, leader)| interval(trial).into_iter().flatten().chain(leader.score));
    let x = Scale::fitting(scores, None);
    let y = Scale::categories(pairs.iter().rev().map(|(trial, _)| format!("Trial {}", trial.number)).collect());
    let plot = Plot { x: &x, y: &y, x_title: metric, y_title: "" };
    let dot = |trial: &Trial, row: f64, tone: &str| {
        let tip =
            format!("Trial {}\n{metric} {}", trial.number, precision.mean_and_deviation(trial.score?, trial.stddev));
        Some(chart::dot(plot.at(trial.score?, row), 4.5, &focus.classes(trial.number, tone), trial.number, Some(tip)))
    };
    plot.around(html! {
        @for ((trial, leader), row) in pairs.iter().rev().zip((0..).map(f64::from)) {
            @if let Some([(low, y), (high, _)]) = interval(trial).map(|ends| ends.map(|end| plot.at(end, row))) {
                line.interval.front x1=(percent(low)) x2=(percent(high)) y1=(percent(y)) y2=(percent(y)) {}
            }
            @for dot in [dot(leader, row, "scored trial"), dot(trial, row, "front")].into_iter().flatten() { (dot) }
        }
    })
}
