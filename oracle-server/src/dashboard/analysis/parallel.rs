//! Parallel coordinates. A range that is picked on an axis is a part of the filter, and is drawn from that.

use maud::{Markup, html};
use serde_json::json;
use tuner_core::Value;
use tuner_core::precision::Precision;
use tuner_core::query::{Comparison, Condition, Field, TrialQuery, quoted};
use tuner_core::space::Domain;

use super::dimension::Dimension;
use super::sample::Sample;
use crate::dashboard::chart::{self, Scale, Y_LABEL_CHARACTERS, percent};
use crate::dashboard::focus::Focus;
use crate::dashboard::text;
use crate::store::Scored;

/// In percent from the top: where a line passes an axis whose parameter its trial does not have.
const ABSENT: f64 = 110.0;
/// The values at which a picked range can end. A choice with more cannot be picked from.
const STOPS: u32 = 81;
/// How far a picked category reaches towards its neighbours.
const CATEGORY_REACH: f64 = 0.3;

struct Axis<'a> {
    name: &'a str,
    field: Field,
    scale: &'a Scale,
    /// Absent for the score.
    dimension: Option<&'a Dimension<'a>>,
}

pub(super) fn draw(sample: &Sample, dimensions: &[Dimension], focus: &Focus) -> Markup {
    let score =
        Axis { name: &sample.spec.objective.metric, field: Field::Score, scale: &sample.scores, dimension: None };
    let axes = Vec::from_iter(dimensions.iter().map(Axis::of).chain([score]));
    let x = |index: usize| 100.0 * (index as f64 + 0.5) / axes.len() as f64;
    let points = |trial: &Scored| {
        let value = |axis: &Axis| axis.dimension.map_or(Some(trial.score), |it| it.of(trial.number, &trial.params));
        chart::points(
            axes.iter().enumerate().map(|(index, axis)| (x(index), value(axis).map_or(ABSENT, |it| axis.y(it)))),
        )
    };
    let tip = |trial: &Scored| {
        let values = dimensions.iter().filter_map(|it| trial.params.get_key_value(it.name));
        let line = |(name, value)| format!("\n{name} = {}", text::clipped(&text::value(value, Precision::USUAL), 200));
        sample.headline(trial) + &String::from_iter(values.map(line))
    };
    html! {
        figure #parallel .crowded[sample.is_crowded()] {
            div.names { @for axis in &axes { span { (axis.name) } } }
            div.axes {
                svg role="img" aria-label="Each trial as a line through its parameters and its score" {
                    (chart::stretched(html! {
                        @for (trial, rank) in sample.ranked() {
                            polyline class=(focus.classes(trial.number, &rank)) points=(points(trial))
                                data-trial=(trial.number) data-tip=(tip(trial)) {}
                        }
                    }))
                    @for (index, axis) in axes.iter().enumerate() {
                        svg x=(percent(x(index))) { (axis.draw(&focus.query)) }
                    }
                }
                // Not part of the SVG, whose elements cannot keep a finger from scrolling the page.
                @if !focus.is_report { div.grips { @for axis in &axes { div { (axis.grip(&focus.query)) } } } }
            }
        }
    }
}

impl<'a> Axis<'a> {
    fn of(dimension: &'a Dimension<'a>) -> Self {
        let Dimension { name, scale, .. } = dimension;
        Self { name, field: Field::Parameter((*name).to_owned()), scale, dimension: Some(dimension) }
    }

    fn y(&self, value: f64) -> f64 {
        100.0 - self.scale.at(value)
    }

    fn categories(&self) -> &[Value] {
        self.dimension.map_or(&[], |dimension| &dimension.categories)
    }

    fn draw(&self, query: &TrialQuery) -> Markup {
        html! {
            line.axis y2="100%" {}
            @for [low, high] in self.picked(query) {
                rect.brush x="-6" width="12" y=(percent(self.y(high)))
                    height=(percent((self.y(low) - self.y(high)).max(1.0))) {}
            }
            @for (value, label) in self.scale.labels(Y_LABEL_CHARACTERS) {
                text.y-tick x="-8" y=(percent(self.y(value))) { (label) }
            }
            @if self.dimension.is_some_and(|it| !it.parameter.when.is_empty()) {
                text.x-tick y=(percent(ABSENT)) dy="14" { "unused" }
            }
        }
    }

    /// The stretches of the scale that the filter leaves, if it says anything of this axis.
    fn picked(&self, query: &TrialQuery) -> Vec<[f64; 2]> {
        let own = Vec::from_iter(query.conditions.iter().filter(|condition| condition.field == self.field));
        if own.is_empty() {
            return Vec::new();
        } else if !self.categories().is_empty() {
            let left = self.categories().iter().zip(0..).filter(|(value, _)| own.iter().all(|it| it.holds_for(value)));
            return left.map(|(_, index)| [-CATEGORY_REACH, CATEGORY_REACH].map(|it| f64::from(index) + it)).collect();
        }
        let bounds = |signs: [Comparison; 3]| {
            own.iter().filter(move |it| signs.contains(&it.comparison)).filter_map(|it| it.value.as_f64())
        };
        let low = bounds([Comparison::Greater, Comparison::AtLeast, Comparison::Equal]).fold(f64::MIN, f64::max);
        let high = bounds([Comparison::Less, Comparison::AtMost, Comparison::Equal]).fold(f64::MAX, f64::min);
        Vec::from_iter((low <= high).then_some([low, high]))
    }

    /// What `ranges.js` needs to turn a drag into a filter: the heights of values, and the rest of the filter.
    fn grip(&self, query: &TrialQuery) -> Markup {
        let precision = Precision::telling_apart(self.scale.evenly(STOPS));
        let number = |value: f64| match self.dimension.map(|it| &it.parameter.domain) {
            Some(Domain::Int { .. }) => (value.round(), Value::Int(value.round() as i64)),
            _ => (value, Value::Float(precision.round(value))),
        };
        let mut stops: Vec<(f64, Value)> = match self.categories() {
            [] => self.scale.evenly(STOPS).map(number).collect(),
            categories if categories.len() > STOPS as usize => return html! {},
            categories => (0..).map(f64::from).zip(categories.iter().cloned()).collect(),
        };
        stops.dedup_by(|a, b| a.1 == b.1);
        let stops = stops.iter().map(|(place, value)| json!([self.y(*place) as f32, quoted(&value.to_string())]));
        let others = query.conditions.iter().filter(|condition| condition.field != self.field);
        html! {
            div.grip data-name=(quoted(&self.field.to_string())) data-stops=(serde_json::Value::from_iter(stops))
                data-listed[!self.categories().is_empty()]
                data-rest=(Vec::from_iter(others.map(Condition::to_string)).join(" ")) { i {} }
        }
    }
}
