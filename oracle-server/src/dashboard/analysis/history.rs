//! Scores and the best so far, over trials and over training time.

use std::collections::HashMap;

use maud::{Markup, html};

use super::sample::Sample;
use crate::dashboard::chart::{self, Plot, Scale, percent};
use crate::store::{Scored, Spent};

const MOST_RECORDS: usize = 500;

pub(super) fn draw(sample: &Sample, mut spent: Vec<Spent>) -> Markup {
    let last = spent.last().map_or(1.0, |last| f64::from(last.number));
    let places = spent.iter().map(|trial| (trial, f64::from(trial.number)));
    let by_trial = chart(sample, &Scale::whole(1.0, last), "trial", places, last);

    // A trial's training counts from when it ends, whatever became of it.
    spent.sort_by(|a, b| a.seen_at.total_cmp(&b.seen_at));
    let total = spent.iter().map(|trial| trial.seconds).sum();
    let places = spent.iter().scan(0.0, |so_far, trial| {
        *so_far += trial.seconds;
        Some((trial, *so_far))
    });
    let by_time = chart(sample, &Scale::seconds(total), "training time, summed over workers", places, total);

    let has_spread = sample.trials.iter().any(|trial| trial.stddev.is_some());
    let legend =
        chart::legend([("trial", if has_spread { "mean ± deviation" } else { "trial" }), ("record", "best so far")]);
    let (is_thinned, is_clipped) =
        (sample.trials.len() < sample.completed, sample.trials.iter().any(|trial| !sample.scores.holds(trial.score)));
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

/// `places` has every trial with its value on the x axis, in order, up to `end`.
fn chart<'a>(
    sample: &Sample,
    x: &Scale,
    x_title: &str,
    places: impl Iterator<Item = (&'a Spent, f64)>,
    end: f64,
) -> Markup {
    let objective = &sample.spec.objective;
    let whisker = |trial: &Scored| {
        let spread = trial.stddev.filter(|_| sample.scores.holds(trial.score))?;
        Some([trial.score - spread, trial.score + spread])
    };
    // A whisker that ended at the frame would understate the spread.
    let y = sample.scores.widened(sample.trials.iter().filter_map(whisker).flatten());
    let plot = Plot { x, y: &y, x_title, y_title: &objective.metric };
    let mut plotted: HashMap<u32, f64> = sample.trials.iter().map(|trial| (trial.number, 0.0)).collect();
    let mut records: Vec<(f64, f64)> = Vec::new();
    for (trial, place) in places {
        plotted.entry(trial.number).and_modify(|known| *known = place);
        if let Some(score) = trial.score
            && records.last().is_none_or(|best| objective.goal.loss(score) < objective.goal.loss(best.1))
        {
            records.push((place, score));
        }
    }
    let records: Vec<_> = chart::thinned(&records, MOST_RECORDS).collect();
    let ends = records.iter().skip(1).map(|next| next.0).chain([end]);
    let stairs = records.iter().zip(ends).flat_map(|((from, score), to)| [plot.at(*from, *score), plot.at(to, *score)]);
    plot.around(html! {
        (chart::stretched(html! { polyline.record points=(chart::points(stairs)) {} }))
        @for trial in &sample.trials {
            @let place = plotted[&trial.number];
            @if let Some([(x, low), (_, high)]) = whisker(trial).map(|ends| ends.map(|end| plot.at(place, end))) {
                line.whisker.trial x1=(percent(x)) x2=(percent(x)) y1=(percent(low)) y2=(percent(high))
                    data-trial=(trial.number) {}
            }
            (sample.dot(&plot, trial, "trial", place, Some(sample.headline(trial))))
        }
    })
}
