//! A trial's learning curves: a chart for each metric, with a line for each execution.

use maud::{Markup, html};
use tuner_core::Trial;
use tuner_core::precision::Precision;
use tuner_core::spec::StudySpec;

use crate::Reader;
use crate::dashboard::chart::{self, Plot, Scale, percent};
use crate::dashboard::curves;
use crate::error::Result;
use crate::store::{Reading, StoredStudy};

const MOST_METRICS: usize = 13;
const MOST_EXECUTIONS: u32 = 12;
const POINTS: u32 = 200;
/// In percent of a chart's width, the least distance between two steps that have a tooltip.
const TIP_SPACING: f64 = 1.5;

pub async fn draw(reader: &Reader, study: &StoredStudy, trial: &Trial) -> Result<Markup> {
    let objective = &study.spec.objective.metric;
    let all = reader.curve_names(study.id, trial.number).await?;
    let mut names: Vec<_> = all.iter().map(String::as_str).collect();
    names.sort_by_key(|name| name != objective);
    names.truncate(MOST_METRICS);
    let readings = reader.curves(study.id, trial.number, &names, MOST_EXECUTIONS, POINTS).await?;
    let chart = |name: &str| {
        chart(&study.spec, name, &readings.iter().filter(|it| it.metric == name).collect::<Vec<_>>(), trial)
    };

    let drawn = trial.executions.iter().filter(|it| readings.iter().any(|reading| reading.execution == it.number));
    let mut legend: Vec<_> = drawn.map(|it| (colour(it.number), format!("execution {}", it.number))).collect();
    legend.push(("scored".to_owned(), "scored step".to_owned()));
    if readings.iter().any(|reading| !reading.value.is_finite()) {
        legend.push(("fault".to_owned(), "not finite".to_owned()));
    }
    Ok(html! {
        section.card #curves {
            header { h2 { "Learning curves" } @if !names.is_empty() { (chart::legend(legend)) } }
            @if let Some((first, others)) = names.split_first() {
                (chart(first))
                @if !others.is_empty() { div.multiples { @for name in others { (chart(name)) } } }
            } @else {
                p.muted { "No steps have been reported." }
            }
            @if all.len() > names.len() || trial.executions.len() > MOST_EXECUTIONS as usize
                || trial.executions.iter().any(|execution| execution.steps > POINTS.into()) {
                small {
                    "This is thinned to " (MOST_METRICS) " metrics, " (MOST_EXECUTIONS) " executions and about "
                    (POINTS) " steps of each. " code { "tuner trace" } " has everything."
                }
            }
        }
    })
}

fn colour(execution: u32) -> String {
    chart::series(execution.saturating_sub(1) as usize)
}

fn chart(spec: &StudySpec, metric: &str, readings: &[&Reading], trial: &Trial) -> Markup {
    let steps = || readings.iter().map(|reading| reading.step as f64);
    let x = Scale::whole(steps().reduce(f64::min).unwrap_or(0.0), steps().reduce(f64::max).unwrap_or(1.0));
    let y = Scale::fitting(readings.iter().map(|reading| reading.value), None);
    let plot = Plot { x: &x, y: &y, x_title: "step", y_title: metric };
    let at = |reading: &Reading| plot.at(reading.step as f64, reading.value);
    let precision = Precision::telling_apart(readings.iter().map(|reading| reading.value));
    let is_scored = |reading: &Reading| {
        trial.executions.iter().any(|it| it.number == reading.execution && it.best_step == Some(reading.step))
    };
    // A line breaks where its value is not finite.
    let runs = || readings.chunk_by(|a, b| a.execution == b.execution && a.value.is_finite() && b.value.is_finite());
    let mark = |reading: &Reading, class: &str, radius: u32| {
        let ((x, y), Reading { execution, step, value, .. }) = (at(reading), reading);
        let tip = format!("Execution {execution}, step {step}\n{}", precision.number(*value));
        html! {
            @if value.is_finite() {
                circle class={ (class) " " (colour(*execution)) } cx=(percent(x)) cy=(percent(y)) r=(radius)
                    data-tip=(tip) {}
            } @else {
                (chart::cross((x, 0.0), "fault", None, tip))
            }
        }
    };
    plot.around(html! {
        (curves::rungs(&plot, spec))
        (chart::stretched(html! {
            @for run in runs().filter(|run| run.len() > 1) {
                polyline class=(colour(run[0].execution)) points=(chart::points(run.iter().map(|it| at(it)))) {}
            }
        }))
        @for run in runs() {
            @let width = run.last().map_or(0.0, |last| at(last).0 - at(run[0]).0);
            @for reading in chart::thinned(run, 2 + (width / TIP_SPACING) as usize) {
                (mark(reading, if run.len() > 1 { "step" } else { "lone" }, 3))
            }
        }
        @for reading in readings.iter().filter(|reading| is_scored(reading)) { (mark(reading, "scored", 5)) }
    })
}
