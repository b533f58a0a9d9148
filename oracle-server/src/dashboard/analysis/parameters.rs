//! What the parameters do: their importance, parallel coordinates, and the score against each.

use maud::{Markup, html};
use tuner_core::Value;
use tuner_core::importance::{FEWEST_TRIALS, Importance, MOST_PARAMETERS, MOST_TRIALS};
use tuner_core::space::{Domain, Parameter};

use super::sample::Sample;
use crate::dashboard::chart::{self, Plot, Scale, percent};
use crate::dashboard::{page, text};
use crate::store::Scored;

const MOST_PLOTTED: usize = 24;
/// More axes than this get the whole width of the page.
const MOST_BESIDE_SHARES: usize = 8;
const MOST_RANKED: usize = 10;
/// Below this share of the variance, the importance is likely to be noise.
const TRUSTED: f64 = 0.2;
/// In percent from the top: where a line passes an axis whose parameter its trial does not have.
const ABSENT: f64 = 110.0;

/// A parameter on its own scale.
struct Dimension<'a> {
    name: &'a str,
    parameter: &'a Parameter,
    /// Empty for a range.
    categories: Vec<Value>,
    scale: Scale,
}

impl<'a> Dimension<'a> {
    fn new((name, parameter): (&'a str, &'a Parameter)) -> Self {
        let (domain, extremes) = (&parameter.domain, parameter.domain.extremes());
        let (low, high) = (extremes.first().and_then(Value::as_f64), extremes.last().and_then(Value::as_f64));
        let (scale, categories) = match (domain, low.zip(high)) {
            (Domain::Float { log: true, .. } | Domain::Int { log: true, .. }, Some((low, high))) => {
                (Scale::log(low, high), Vec::new())
            }
            (Domain::Float { .. }, Some((low, high))) => (Scale::linear(low, high), Vec::new()),
            (Domain::Int { .. }, Some((low, high))) => (Scale::whole(low, high), Vec::new()),
            _ => (Scale::categories(extremes.iter().map(text::value).collect()), extremes),
        };
        Self { name, parameter, categories, scale }
    }

    /// A trial's value on the scale. Those of one category are spread a little, so that all of them show.
    fn of(&self, trial: &Scored) -> Option<f64> {
        let value = trial.params.get(self.name)?;
        if self.categories.is_empty() {
            return value.as_f64();
        }
        let spread = ((f64::from(trial.number) * std::f64::consts::SQRT_2).fract() - 0.5) * 0.25;
        Some(self.categories.iter().position(|category| category == value)? as f64 + spread)
    }
}

pub(super) fn draw(sample: &Sample, importance: Option<&Importance>) -> Markup {
    let mut searched: Vec<_> = sample.spec.space.searched().collect();
    let count = searched.len();
    if count == 0 {
        return html! {};
    }
    // They stay in the order of the space, so that nothing jumps about on a live page.
    if let Some(importance) = importance {
        searched.retain(|(name, _)| importance.shares.iter().take(MOST_PLOTTED).any(|(other, _)| other == name));
    }
    let dimensions: Vec<_> = searched.into_iter().take(MOST_PLOTTED).map(Dimension::new).collect();
    let legend = chart::legend([("ranks", "worst to best")]);
    html! {
        div.stack #parameters {
            div class=(if dimensions.len() > MOST_BESIDE_SHARES { "stack" } else { "split" }) {
                section.card #importance { h2 { "Parameter importance" } (shares(sample, importance)) }
                section.card {
                    header {
                        h2 { "Parallel coordinates" }
                        small { "Drag along an axis to pick trials" }
                        button #clear hidden {}
                        (legend)
                    }
                    div.scroll { (parallel(sample, &dimensions)) }
                }
            }
            section.card {
                header {
                    h2 { "Score against each parameter" }
                    @if count > dimensions.len() { small { (dimensions.len()) " of " (count) " parameters" } }
                    (legend)
                }
                div.multiples { @for dimension in &dimensions { (scatter(sample, dimension)) } }
            }
        }
    }
}

fn shares(sample: &Sample, importance: Option<&Importance>) -> Markup {
    let Some(Importance { shares, explained }) = importance else {
        return html! {
            @if sample.spec.space.searched().count() > MOST_PARAMETERS {
                p.muted { "This is not estimated for more than " (MOST_PARAMETERS) " parameters." }
            } @else {
                p.muted { "This needs " (FEWEST_TRIALS) " completed trials, with different scores." }
            }
        };
    };
    let whole_percent = |share: f64| format!("{:.0}%", 100.0 * share);
    html! {
        div.shares.doubtful[*explained < TRUSTED] {
            @for (name, share) in shares.iter().take(MOST_RANKED) {
                span title=(name) { (name) }
                (page::meter(&[("share", *share)], 1.0))
                small { (whole_percent(*share)) }
            }
        }
        small {
            "Shares of the score's variance over the whole space, by a model of " (sample.completed.min(MOST_TRIALS))
            " completed trials. In a test, it predicted " (whole_percent(*explained)) " of the variance."
            @if *explained < TRUSTED { strong { " That is too little to trust them." } }
        }
    }
}

fn scatter(sample: &Sample, dimension: &Dimension) -> Markup {
    let Dimension { name, parameter, scale, .. } = dimension;
    let title =
        if parameter.when.is_empty() { (*name).to_owned() } else { format!("{name}, if {}", parameter.conditions()) };
    let plot = Plot { x: scale, y: &sample.scores, x_title: &title, y_title: &sample.spec.objective.metric };
    plot.around(html! {
        @for (trial, class) in sample.ranked() {
            @if let Some(value) = dimension.of(trial) { (sample.dot(&plot, trial, &class, value, None)) }
        }
    })
}

fn parallel(sample: &Sample, dimensions: &[Dimension]) -> Markup {
    let metric = sample.spec.objective.metric.as_str();
    let axes = || dimensions.iter().map(|it| (it.name, &it.scale)).chain([(metric, &sample.scores)]);
    let x = |index: usize| 100.0 * (index as f64 + 0.5) / (dimensions.len() + 1) as f64;
    let points = |trial: &Scored| {
        let values = dimensions.iter().map(|dimension| dimension.of(trial)).chain([Some(trial.score)]);
        let heights = values.zip(axes()).map(|(value, (_, scale))| value.map_or(ABSENT, |it| 100.0 - scale.at(it)));
        chart::points(heights.enumerate().map(|(index, y)| (x(index), y)))
    };
    let tip = |trial: &Scored| {
        let mut tip = sample.headline(trial);
        for (name, value) in dimensions.iter().filter_map(|it| trial.params.get_key_value(it.name)) {
            tip += &format!("\n{} = {}", text::clipped(name, 40), text::clipped(&text::value(value), 40));
        }
        tip
    };
    html! {
        figure #parallel .crowded[sample.trials.len() > 150] {
            div.names { @for (name, _) in axes() { span title=(name) { (name) } } }
            svg role="img" aria-label="Each trial as a line through its parameters and its score" {
                (chart::stretched(html! {
                    @for (trial, class) in sample.ranked() {
                        polyline class=(class) points=(points(trial)) data-trial=(trial.number) data-tip=(tip(trial)) {}
                    }
                }))
                @for (index, (name, scale)) in axes().enumerate() {
                    svg x=(percent(x(index))) data-axis={ (index) " " (name) } {
                        line.axis y2="100%" {}
                        @for (value, label) in &scale.ticks {
                            text.y-tick x="-6" y=(percent(100.0 - scale.at(*value))) { (text::abridged(label, 10)) }
                        }
                        @if dimensions.get(index).is_some_and(|it| !it.parameter.when.is_empty()) {
                            text.x-tick y=(percent(ABSENT)) dy="14" { "unused" }
                        }
                        rect.brush x="-6" width="12" {}
                        rect.grip x="-12" width="24" y="-2%" height="116%" {}
                    }
                }
            }
        }
    }
}
