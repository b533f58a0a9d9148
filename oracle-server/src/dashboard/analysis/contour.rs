//! The expected score over two parameters.

use maud::{Markup, html};
use tuner_core::Value;
use tuner_core::importance::{Model, TRUSTED};
use tuner_core::precision::Precision;
use tuner_core::slice::Slice;

use super::dimension::Dimension;
use super::sample::Sample;
use crate::dashboard::chart::{self, Plot, Span};
use crate::dashboard::focus::Focus;
use crate::dashboard::{steering, text};

const LEVELS: u32 = 8;
/// How far a category's band reaches towards its neighbours.
const CATEGORY_REACH: f64 = 0.4;

pub(super) fn draw(sample: &Sample, best: Option<u32>, focus: &Focus) -> Markup {
    let Some(model) = &sample.model else { return html! {} };
    let by_importance = || model.importance.shares.iter().map(|(name, _)| name.as_str());
    let [asked_x, asked_y] = ["x", "y"].map(|key| by_importance().find(|name| *name == focus.view.get(key)));
    let x = asked_x.or_else(|| by_importance().find(|name| Some(*name) != asked_y));
    let y = asked_y.into_iter().chain(by_importance()).find(|name| Some(*name) != x);
    let Some((x, y)) = x.zip(y) else { return html! {} };
    let names = || sample.spec.space.searched().map(|(name, _)| name);
    html! {
        section.card #contour {
            header {
                h2 { "Two parameters together" }
                form.view action="#contour" {
                    (focus.chooser("Across", "x", x, names()))
                    (focus.chooser("Up", "y", y, names().filter(|it| *it != x)))
                }
            }
            @if let Some(chart) = chart(sample, model, [x, y], best, focus) { (chart) }
            @else { p.muted { "No completed trial has both parameters." } }
        }
    }
}

fn chart(sample: &Sample, model: &Model, names: [&str; 2], best: Option<u32>, focus: &Focus) -> Option<Markup> {
    let spec = &sample.spec;
    let with_both = || sample.trials.iter().filter(|trial| names.iter().all(|name| trial.params.contains_key(*name)));
    // A confirmed winner need not have the best score.
    let held = with_both().find(|trial| Some(trial.number) == best).or_else(|| with_both().next_back())?;
    let slice = Slice::of(spec, model, names, &held.params)?;
    let dimension = |name| Some(Dimension::new((name, spec.space.get(name)?)));
    let (x, y) = (dimension(names[0])?, dimension(names[1])?);
    let plot = Plot { x: &x.scale, y: &y.scale, x_title: &x.title(), y_title: &y.title() };
    let columns = spans(&x, &slice.axes[0], |place| x.scale.at(place));
    let rows = spans(&y, &slice.axes[1], |place| 100.0 - y.scale.at(place));

    let loss = |score: f64| spec.objective.goal.loss(score);
    let losses = || slice.scores.iter().flatten().flatten().copied().map(loss);
    let (least, most) = (losses().reduce(f64::min)?, losses().reduce(f64::max)?);
    let bound = |level: u32| most - (most - least) * f64::from(level) / f64::from(LEVELS);
    let precision = Precision::telling_apart((0..=LEVELS).map(bound));
    let regions = html! {
        @for level in 0..LEVELS {
            @let ends = [level, level + 1].map(|level| precision.number(loss(bound(level))));
            @let tip = format!("Expected {}\n{}", spec.objective.metric, ends.join(" to "));
            path class={ "level level-" (level) } data-tip=(tip)
                d=(chart::region(&columns, &rows, |x, y| Some(bound(level) - loss(slice.scores[x][y]?)))) {}
        }
    };
    let marks = html! {
        (chart::stretched(regions))
        @for trial in &sample.trials {
            @if let Some((x, y)) = x.of(trial.number, &trial.params).zip(y.of(trial.number, &trial.params)) {
                @let (tone, radius) = if trial.number == held.number { ("held", 5.0) } else { ("tried", 2.5) };
                (chart::dot(plot.at(x, y), radius, &focus.classes(trial.number, tone), trial.number, None))
            }
        }
    };
    let span = format!(
        "expected {} from {} to {}",
        spec.objective.metric,
        precision.number(loss(most)),
        precision.number(loss(least))
    );
    Some(html! {
        (chart::legend([("levels", span.as_str()), ("tried", "trial"), ("held", &format!("trial {}", held.number))]))
        (plot.around(marks))
        small {
            "By the model behind the importance, with any other parameters as in " (focus.link(held.number)) "."
            @if model.importance.explained < TRUSTED { strong { " It predicts too little to be trusted." } }
        }
        @if !slice.wider.is_empty() {
            div.notice.advice {
                @for (name, wider) in &slice.wider {
                    @let words = format!("The score still improves at an edge of `{name}`. Widen it to {wider}.");
                    p { (text::sentence(&words)) }
                }
                (steering::widen(focus, "expected", slice.wider.iter().map(|(name, wider)| (name, wider))))
            }
        }
    })
}

/// A range has a cell between each two of its values. A category has one of its own.
fn spans(dimension: &Dimension, values: &[Value], position: impl Fn(f64) -> f64) -> Vec<Span> {
    let places = Vec::from_iter(values.iter().filter_map(|value| dimension.place(value)).enumerate());
    let span = |ends: [f64; 2], indices| Span { ends: ends.map(&position), indices };
    if dimension.categories.is_empty() {
        places.windows(2).map(|pair| span([pair[0].1, pair[1].1], [pair[0].0, pair[1].0])).collect()
    } else {
        places.iter().map(|&(index, at)| span([at - CATEGORY_REACH, at + CATEGORY_REACH], [index; 2])).collect()
    }
}
