//! A population under `pbt`: which trial was copied from which, and the schedules of values that came of it.

use std::collections::BTreeMap;

use maud::{Markup, html};
use tuner_core::Trial;
use tuner_core::precision::Precision;
use tuner_core::query::TrialQuery;
use tuner_core::spec::StudySpec;

use super::dimension::Dimension;
use crate::Reader;
use crate::dashboard::chart::{self, Plot, Scale};
use crate::dashboard::focus::Focus;
use crate::dashboard::text;
use crate::error::Result;
use crate::store::StoredStudy;

const LATEST_TRIALS: u32 = 300;
const MOST_SCHEDULES: usize = 12;

/// The steps for which a trial trained with its own values.
struct Stretch {
    trial: Trial,
    steps: [f64; 2],
    /// A copy takes the first place that is free when it begins, which is that of the member that it replaces.
    member: f64,
}

fn start(trial: &Trial) -> u64 {
    trial.parent.map_or(0, |parent| parent.step)
}

pub(super) async fn draw(reader: &Reader, study: &StoredStudy, best: Option<u32>, focus: &Focus) -> Result<Markup> {
    let (spec, trials) = (&study.spec, study.status.tally.trials);
    if !spec.is_population_based() || trials == 0 {
        return Ok(html! {});
    }
    let followed = focus.selected.last().copied().or(best).unwrap_or(trials);
    let line = reader.lineage(&spec.name, Some(followed)).await?;
    let mut numbers = reader.find_numbers(study, &TrialQuery::default().latest(LATEST_TRIALS)).await?;
    numbers.extend(line.iter().map(|trial| trial.number));
    numbers.sort_unstable();
    numbers.dedup();
    let last_steps = reader.last_steps(study.id, &numbers).await?;

    let (mut stretches, mut taken_until) = (BTreeMap::new(), Vec::<u64>::new());
    for trial in reader.numbered_trials(study, &numbers).await? {
        let (from, to) = (start(&trial), last_steps.get(&trial.number).copied().unwrap_or(0).max(start(&trial)));
        let free = taken_until.iter().position(|until| trial.parent.is_some() && *until <= from);
        let member = free.unwrap_or(taken_until.len());
        taken_until.resize(taken_until.len().max(member + 1), 0);
        taken_until[member] = if trial.state.has_ended() { to } else { u64::MAX };
        stretches.insert(trial.number, Stretch { trial, steps: [from as f64, to as f64], member: member as f64 + 1.0 });
    }
    let line_stretches = Vec::from_iter(line.iter().filter_map(|trial| stretches.get(&trial.number)));
    let steps = Scale::whole(0.0, stretches.values().map(|it| it.steps[1]).fold(1.0, f64::max));
    let chart = |y: &Scale, y_title: &str, height: &dyn Fn(&Stretch) -> Option<f64>| {
        tree(&Plot { x: &steps, y, x_title: "step", y_title }, &stretches, &line_stretches, height, focus)
    };
    let own = format!("the line of trial {followed}");
    Ok(html! {
        section.card #lineage {
            header {
                h2 { "Lineage and schedules" } (chart::legend([("record", own.as_str()), ("copy", "a copy begins")]))
            }
            (chart(&Scale::whole(1.0, taken_until.len() as f64), "member", &|it| Some(it.member)))
            div.multiples {
                @for dimension in spec.mutated().take(MOST_SCHEDULES).map(Dimension::new) {
                    @let height = |it: &Stretch| dimension.place(it.trial.params.get(dimension.name)?);
                    (chart(&dimension.scale, dimension.name, &height))
                }
            }
            (ancestors(spec, &line, focus))
            @if trials > LATEST_TRIALS {
                small { "Besides that line, these are the latest " (LATEST_TRIALS) " trials." }
            }
        }
    })
}

/// Each trial as a level line at its `height`, with a link to it from its parent.
fn tree(
    plot: &Plot,
    stretches: &BTreeMap<u32, Stretch>,
    line: &[&Stretch],
    height: &dyn Fn(&Stretch) -> Option<f64>,
    focus: &Focus,
) -> Markup {
    let drawn = || stretches.values().filter_map(|stretch| Some((stretch, height(stretch)?)));
    let tip = |trial: &Trial| text::with_description(format!("Trial {}, {}", trial.number, trial.state), trial);
    let steps = Vec::from_iter(line.iter().filter_map(|stretch| Some((stretch.steps[0], height(stretch)?))));
    let lines = html! {
        @for (Stretch { trial, steps, .. }, y) in drawn() {
            @if let Some(from) = trial.parent.and_then(|parent| height(stretches.get(&parent.trial)?)) {
                polyline.copy points=(chart::points([from, y].map(|y| plot.at(steps[0], y)))) {}
            }
            polyline class=(focus.classes(trial.number, "trial")) points=(chart::points(steps.map(|x| plot.at(x, y))))
                data-trial=(trial.number) data-tip=(tip(trial)) {}
        }
        polyline.record points=(chart::stairs(plot, &steps, line.last().map_or(0.0, |last| last.steps[1]))) {}
    };
    plot.around(html! {
        (chart::stretched(lines))
        @for (Stretch { trial, steps, .. }, y) in drawn().filter(|(it, _)| it.trial.parent.is_some()) {
            (chart::dot(plot.at(steps[0], y), 3.0, "copy", trial.number, Some(tip(trial))))
        }
    })
}

/// The values that a trial's weights were trained with, one ancestor after another.
pub fn ancestors(spec: &StudySpec, line: &[Trial], focus: &Focus) -> Markup {
    let names = Vec::from_iter(spec.mutated().map(|(name, _)| name));
    html! {
        div.scroll {
            table {
                thead { tr { th { "Trial" } th.number { "After step" } @for name in &names { th.number { (name) } } } }
                tbody {
                    @for trial in line {
                        tr {
                            td { (focus.link(trial.number)) }
                            td.number { (start(trial)) }
                            @for name in &names {
                                td.number {
                                    @if let Some(value) = trial.params.get(*name) {
                                        (text::value(value, Precision::USUAL))
                                    }
                                }
                            }
                        }
                    }
                }
            }
        }
    }
}
