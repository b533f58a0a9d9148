//! Scores and the best so far, over trials and over training time.

use std::collections::HashMap;

use maud::{Markup, html};

use super::sample::Sample;
use crate::dashboard::chart::{self, Plot, Scale, percent};
use crate::dashboard::focus::Focus;
use crate::store::{self, Scored, Spent};

const MOST_RECORDS: usize = 500;

pub(super) struct History {
    by_trial: Order,
    by_time: Order,
}

/// Where along one axis the plotted trials and the records lie.
struct Order {
    places: HashMap<u32, f64>,
    records: Vec<(f64, f64)>,
    end: f64,
}

impl History {
    pub fn of(sample: &Sample, spent: Vec<Spent>) -> Self {
        let by_trial = Order::of(sample, &Vec::from_iter(spent.iter().map(|trial| (*trial, f64::from(trial.number)))));
        Self { by_trial, by_time: Order::of(sample, &store::over_time(spent)) }
    }

    pub fn draw(&self, sample: &Sample, focus: &Focus) -> Markup {
        let by_trial = self.by_trial.draw(sample, focus, &Scale::whole(1.0, self.by_trial.end), "trial");
        let by_time =
            self.by_time.draw(sample, focus, &Scale::seconds(self.by_time.end), "training time, summed over workers");
        let has_spread = sample.trials.iter().any(|trial| trial.stddev.is_some());
        let legend = chart::legend([
            ("trial", if has_spread { "mean ± deviation" } else { "trial" }),
            ("record", "best so far"),
        ]);
        let is_thinned = sample.trials.len() < sample.completed;
        let is_clipped = sample.trials.iter().any(|trial| !sample.scores.holds(trial.score));
        html! {
            div.columns #history {
                section.card { header { h2 { "Score over trials" } (legend) } (by_trial) }
                section.card { header { h2 { "Score over training time" } (legend) } (by_time) }
            }
            @if is_thinned || is_clipped {
                p.muted #thinned {
                    @if is_thinned {
                        "The plots show " (sample.trials.len()) " of " (sample.completed) " completed trials: "
                        "the best, and an even spread of the rest. The best so far is that of all. "
                    }
                    @if is_clipped { "Hollow marks on the edge are far worse than the rest, and off the scale." }
                }
            }
        }
    }
}

impl Order {
    /// `all` has every trial with its value on the axis, in order.
    fn of(sample: &Sample, all: &[(Spent, f64)]) -> Self {
        let mut places: HashMap<u32, f64> = sample.numbers().map(|number| (number, 0.0)).collect();
        for (trial, place) in all {
            places.entry(trial.number).and_modify(|known| *known = *place);
        }
        let records = store::records(all, sample.spec.objective.goal);
        let thinned = chart::thinned(&records.records, MOST_RECORDS).map(|record| (record.seconds, record.score));
        Self { places, records: thinned.collect(), end: records.seconds }
    }

    fn draw(&self, sample: &Sample, focus: &Focus, x: &Scale, x_title: &str) -> Markup {
        let whisker = |trial: &Scored| {
            let spread = trial.stddev.filter(|_| sample.scores.holds(trial.score))?;
            Some([trial.score - spread, trial.score + spread])
        };
        // A whisker that ended at the frame would understate the spread.
        let y = sample.scores.widened(sample.trials.iter().filter_map(whisker).flatten());
        let plot = Plot { x, y: &y, x_title, y_title: &sample.spec.objective.metric };
        plot.around(html! {
            (chart::stretched(html! { polyline.record points=(chart::stairs(&plot, &self.records, self.end)) {} }))
            @for trial in &sample.trials {
                @let (place, classes) = (self.places[&trial.number], focus.classes(trial.number, "trial"));
                @if let Some([(x, low), (_, high)]) = whisker(trial).map(|ends| ends.map(|end| plot.at(place, end))) {
                    line.whisker.(classes) x1=(percent(x)) x2=(percent(x)) y1=(percent(low)) y2=(percent(high))
                        data-trial=(trial.number) {}
                }
                (sample.dot(&plot, trial, &classes, place, Some(sample.headline(trial))))
            }
        })
    }
}
