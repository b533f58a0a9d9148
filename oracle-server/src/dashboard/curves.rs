//! The learning curves of many trials on one chart.

use maud::{Markup, html};
use tuner_core::hint::counted;
use tuner_core::precision::Precision;
use tuner_core::spec::StudySpec;
use tuner_core::{Trial, TrialState};

use super::chart::{self, Plot, Scale};
use super::focus::Focus;
use super::text;
use crate::Reader;
use crate::error::Result;
use crate::store::{Spread, StoredStudy};

const MOST_EXECUTIONS: u32 = 10;
const POINTS: u32 = 60;
const MOST_RUNGS: usize = 20;
/// In percent of a chart's width, the least distance between the labels of two rungs.
const LABEL_SPACING: f64 = 6.0;

/// The curves of the trials with these `numbers` and of the selected ones, for the metric in the address.
pub async fn draw(
    reader: &Reader,
    study: &StoredStudy,
    mut numbers: Vec<u32>,
    best: Option<u32>,
    focus: &Focus,
) -> Result<Markup> {
    numbers.extend(&focus.selected);
    // What matters most is drawn last, and so on top.
    numbers.sort_by_key(|number| (focus.selected.contains(number), Some(*number) == best, *number));
    numbers.dedup();
    let (objective, asked) = (&study.spec.objective, focus.view.get("metric"));
    let mut names = reader.names_at_ends(study.id, &numbers).await?;
    let usual = if names.contains(&objective.metric) { Some(&objective.metric) } else { names.first() };
    let Some(metric) = Some(asked).filter(|asked| !asked.is_empty()).or(usual.map(String::as_str)).map(str::to_owned)
    else {
        return Ok(html! {});
    };
    names.extend((!names.contains(&metric)).then(|| metric.clone()));
    let spreads = reader.spreads(study.id, &numbers, &metric, MOST_EXECUTIONS, POINTS).await?;
    let trials = reader.numbered_trials(study, &numbers).await?;
    let own = |trial: &Trial| spreads.chunk_by(|a, b| a.trial == b.trial).find(|curve| curve[0].trial == trial.number);
    let curves = Vec::from_iter(trials.iter().filter_map(|trial| Some((trial, own(trial)?))));

    let tone = |trial: &Trial| if Some(trial.number) == best { "best" } else { trial.state.as_str() };
    let mut legend = Vec::from_iter(curves.iter().map(|(trial, _)| (tone(trial).to_owned(), tone(trial).to_owned())));
    legend.sort();
    legend.dedup();
    if !focus.selected.is_empty() {
        legend = focus.selected.iter().map(|it| (focus.classes(*it, ""), format!("trial {it}"))).collect();
    }
    legend.extend(spreads.iter().any(|it| it.low < it.high).then(|| ("band".into(), "lowest to highest seed".into())));
    let has_fewer = curves.iter().flat_map(|(_, curve)| by_seeds(curve)).any(|(_, has_fewer)| has_fewer);
    legend.extend(has_fewer.then(|| ("fewer".into(), "not all seeds".into())));
    legend.extend(study.spec.rung_steps().next().map(|_| ("mark".into(), "rung".into())));
    Ok(html! {
        section.card #curves {
            header {
                h2 { "Learning curves" }
                form.view action="#curves" {
                    (focus.chooser("Metric", "metric", &metric, names.iter().map(String::as_str)))
                }
            }
            @if curves.is_empty() { p.muted { "None of these trials has steps with " code { (metric) } "." } }
            @else { (chart::legend(legend)) (chart(&study.spec, &metric, &curves, tone, focus)) }
            @if numbers.len() > focus.selected.len() && numbers.len() < study.status.tally.trials as usize {
                small {
                    (counted(numbers.len() as u64, "trial")) ": the best and the latest"
                    @if !focus.query.conditions.is_empty() { " that meet the filter" }
                    @if !focus.is_report { ", and any that are selected in the table" } "."
                }
            }
        }
    })
}

fn chart(
    spec: &StudySpec,
    metric: &str,
    curves: &[(&Trial, &[Spread])],
    tone: impl Fn(&Trial) -> &'static str,
    focus: &Focus,
) -> Markup {
    let all = || curves.iter().flat_map(|(_, curve)| *curve);
    let steps = || all().map(|spread| spread.step as f64);
    let x = Scale::whole(steps().reduce(f64::min).unwrap_or(0.0), steps().reduce(f64::max).unwrap_or(1.0));
    let goal = spec.all_objectives().iter().find(|objective| objective.metric == metric).map(|it| it.goal);
    let y = Scale::fitting(all().flat_map(|spread| [spread.low, spread.high]), goal);
    let plot = Plot { x: &x, y: &y, x_title: "step", y_title: metric };
    let at = |spread: &Spread, value: f64| plot.at(spread.step as f64, value);
    let precision = Precision::telling_apart(curves.iter().filter_map(|(_, curve)| Some(curve.last()?.mean)));
    let tip = |trial: &Trial, last: &Spread| {
        let value = precision.number(last.mean);
        text::with_description(
            format!("Trial {}, {}\n{metric} {value} at step {}", trial.number, trial.state, last.step),
            trial,
        )
    };
    let classes = |trial: &Trial| match focus.selected.is_empty() || focus.selected.contains(&trial.number) {
        true => focus.classes(trial.number, tone(trial)),
        false => "faint trial".to_owned(),
    };
    let lines = html! {
        @for (trial, curve) in curves {
            // A line breaks where its value is not finite.
            @for run in curve.split(|spread| !spread.mean.is_finite()).filter(|run| run.len() > 1) {
                @if run.iter().any(|spread| spread.low < spread.high) {
                    @let lows = run.iter().map(|it| at(it, it.low));
                    @let outline = lows.chain(run.iter().rev().map(|it| at(it, it.high)));
                    polygon.band.(classes(trial)) points=(chart::points(outline)) data-trial=(trial.number) {}
                }
                @for (part, has_fewer) in by_seeds(run) {
                    polyline.(classes(trial)).fewer[has_fewer] data-trial=(trial.number)
                        points=(chart::points(part.iter().map(|it| at(it, it.mean))))
                        data-tip=[curve.last().map(|last| tip(trial, last))] {}
                }
            }
        }
    };
    plot.around(html! {
        (rungs(&plot, spec))
        (chart::stretched(lines))
        @for (trial, last) in curves.iter().filter_map(|(trial, curve)| Some((trial, curve.last()?))) {
            @let (x, y) = at(last, last.mean);
            @if !last.mean.is_finite() || matches!(trial.state, TrialState::Pruned | TrialState::Failed) {
                @let at = (x, if last.mean.is_finite() { y } else { 0.0 });
                (chart::cross(at, &format!("cut {}", classes(trial)), Some(trial.number), tip(trial, last)))
            } @else {
                (chart::dot((x, y), 2.5, &classes(trial), trial.number, Some(tip(trial, last))))
            }
        }
    })
}

/// A curve as far as all its seeds have come, and then the rest, whose mean is not comparable.
fn by_seeds(curve: &[Spread]) -> impl Iterator<Item = (&[Spread], bool)> {
    let most = curve.iter().map(|spread| spread.executions).max();
    let last_whole = curve.iter().rposition(|spread| Some(spread.executions) == most).unwrap_or(0);
    [(&curve[..=last_whole], false), (&curve[last_whole..], true)].into_iter().filter(|(part, _)| part.len() > 1)
}

/// A line at each of the steps at which the scheduler compares trials.
pub fn rungs(plot: &Plot, spec: &StudySpec) -> Markup {
    let steps = Vec::from_iter(spec.rung_steps().filter(|step| plot.x.holds(*step as f64)));
    let mut last_label = f64::MIN;
    let mut line = |step: &u64| {
        let has_room = plot.x.at(*step as f64) - last_label >= LABEL_SPACING;
        last_label = if has_room { plot.x.at(*step as f64) } else { last_label };
        plot.upright(*step as f64, &if has_room { step.to_string() } else { String::new() })
    };
    html! { g.rungs { @for step in chart::thinned(&steps, MOST_RUNGS) { (line(step)) } } }
}
