//! Studies on one chart of their best scores against training time.

use std::sync::Arc;

use maud::{Markup, html};
use tuner_core::Overview;
use tuner_core::activity::Records;
use tuner_core::hint::seconds;
use tuner_core::precision::Precision;
use tuner_core::spec::Objective;

use crate::Reader;
use crate::dashboard::chart::{self, Plot, Scale};
use crate::dashboard::page;
use crate::dashboard::shared::Shared;
use crate::error::Result;

const MOST_RECORDS: usize = 200;

struct Line<'a> {
    study: &'a Overview,
    records: Arc<Records>,
    colour: String,
}

/// Scores of different metrics do not compare, so each objective gets a chart.
pub(super) async fn draw(shared: &Shared, reader: &Reader, studies: &[&Overview]) -> Result<Markup> {
    let mut lines = Vec::new();
    for (index, study) in studies.iter().enumerate() {
        let name = &study.spec.name;
        let records = shared.records.get(&reader.stored_study(name).await?, reader.records(name)).await?;
        lines.push(Line { study, records, colour: chart::series(index) });
    }
    let objective = |line: &Line| {
        let Objective { metric, goal, .. } = &line.study.spec.objective;
        (metric.clone(), goal.as_str())
    };
    lines.sort_by_key(objective);
    Ok(html! {
        @if !lines.is_empty() {
            section.card #records {
                h2 { "Best score against training time" }
                @for lines in lines.chunk_by(|a, b| objective(a) == objective(b)) { (chart(lines)) }
            }
        }
    })
}

fn chart(lines: &[Line]) -> Markup {
    let Objective { metric, goal, .. } = &lines[0].study.spec.objective;
    let scores = || lines.iter().flat_map(|line| &line.records.records).map(|record| record.score);
    let x = Scale::seconds(lines.iter().map(|line| line.records.seconds).fold(0.0, f64::max));
    let y = Scale::fitting(scores(), Some(*goal));
    let plot = Plot { x: &x, y: &y, x_title: "training time, summed over workers", y_title: metric };
    let precision = Precision::telling_apart(lines.iter().filter_map(|line| Some(line.records.records.last()?.score)));
    let label = |Line { study, records, .. }: &Line| {
        let Some(record) = records.records.last() else { return format!("{}: no score yet", study.spec.name) };
        let confirmed = study.confirmed_score().map(|score| format!("; confirmed best {}", precision.number(score)));
        let (score, time) = (precision.number(record.score), seconds(record.seconds));
        format!("{}: {score} after {time}{}", study.spec.name, confirmed.unwrap_or_default())
    };
    let marks = html! {
        @for Line { study, records, colour } in lines {
            @let shown = Vec::from_iter(chart::thinned(&records.records, MOST_RECORDS));
            @let steps = Vec::from_iter(shown.iter().map(|record| (record.seconds, record.score)));
            @let points = chart::stairs(&plot, &steps, records.seconds);
            (chart::stretched(html! { polyline class=(colour) points=(points) {} }))
            g data-trials={ (page::study_path(&study.spec.name)) "/trials/" } {
                @for record in shown {
                    @let score = precision.number(record.score);
                    @let (name, time) = (&study.spec.name, seconds(record.seconds));
                    @let tip = format!("{name}, trial {}\n{score} after {time}", record.trial);
                    (chart::dot(plot.at(record.seconds, record.score), 3.0, colour, record.trial, Some(tip)))
                }
            }
        }
    };
    html! { (chart::legend(lines.iter().map(|line| (&line.colour, label(line))))) (plot.around(marks)) }
}
