//! What unfinished trials would score at the top: one process over parameters and steps, fitted to the scores at the
//! rungs, as in MOBSTER (Klein et al., "Model-based Asynchronous Hyperparameter and Neural Architecture Search", 2020).
//!
//! Departures:
//! - The steps are one more dimension of the sampler's own kernel, and have no kernel of exponential decay. They are
//!   measured by a power of the step, since curves tend to follow one (Kadra et al., "Scaling Laws for Hyperparameter
//!   Optimization", 2023). There is no network to train, as in their DPL, and none trained beforehand, as in ifBO.
//! - This process does not rate new points. Its forecasts stand in for the scores in the sampler's process, which can
//!   so learn that a region is spent without any trial there reaching the top.

use super::kernel::Points;
use super::metric::Metric;
use super::scores::{Reading, Scores};
use crate::sampler::History;
use crate::sampler::forecast::{Forecast, Forecasts, Warped};
use crate::sampler::record::Record;

const MOST_TRIALS: usize = 150;
/// How many of those are the best ones, once there are too many for all.
const BEST_TRIALS: usize = 50;
const MOST_READINGS: usize = 300;
/// A rung is left out unless the next one that is kept has this many times its steps.
const RUNG_GAP: f64 = 1.5;
/// The distance from the top to a quarter of its steps, where a parameter's range is 1.
const QUARTER_DISTANCE: f64 = 0.2;

/// The trials that get forecasts, or `None` if all of them have reached the top.
pub(super) fn trials(history: &History) -> Option<Vec<&Record>> {
    Some(history.summary(MOST_TRIALS, BEST_TRIALS)).filter(|trials| trials.iter().any(|trial| trial.step.is_some()))
}

/// Empty if all trials have reached the top.
pub(in crate::sampler) fn forecasts(history: &History) -> &Forecasts {
    history.forecasts.get_or_init(|| fit(history).unwrap_or_default())
}

fn fit(history: &History) -> Option<Forecasts> {
    let mut trials = trials(history)?;
    trials.retain(|trial| trial.loss.is_some());
    // Without a top, trials that end by themselves are taken to do so somewhat beyond the highest rung.
    let steps = trials.iter().flat_map(|trial| trial.earlier.iter().map(|(step, _)| *step).chain(trial.step));
    let top = history.top().or_else(|| Some(steps.max()?.saturating_mul(2)))?;

    let (places, readings): (Vec<_>, Vec<_>) = readings(&trials, top).map(|(at, step, it)| ((at, step), it)).unzip();
    let distances = places.iter().map(|(_, step)| QUARTER_DISTANCE * ((top as f64 / *step as f64).sqrt() - 1.0));
    let points = Points::new(history.encoding(), places.iter().map(|(point, _)| *point)).with_dimension(distances);
    let Metric { process, warp } = Metric::fit(points, &Scores::of_losses(&readings), &[])?;

    let forecast = |(index, trial): (usize, &&Record)| {
        let loss = trial.loss?;
        let so_far = warp.apply(loss);
        if trial.step.is_none() {
            let warped = Warped { mean: so_far, stddev: 0.0, so_far };
            return Some((trial.number, Forecast { loss, stddev: 0.0, warped }));
        }
        let mut at_top = process.points.get(index);
        *at_top.last_mut()? = 0.0;
        let prediction = process.predict(&at_top);
        let mean = if history.keeps_best_step() { prediction.mean.min(so_far) } else { prediction.mean };
        let warped = Warped { mean, stddev: prediction.variance.sqrt(), so_far };
        let loss = warp.undo(mean);
        Some((trial.number, Forecast { loss, stddev: loss - warp.undo(mean - warped.stddev), warped }))
    };
    trials.iter().enumerate().map(forecast).collect()
}

/// Points, steps and scores. Each trial's last score comes first, and then as many earlier ones as there is room for.
fn readings<'a>(trials: &[&'a Record], top: u64) -> impl Iterator<Item = (&'a [f64], u64, Reading)> {
    let last = move |trial: &&'a Record| Some((&trial.point[..], trial.step.unwrap_or(top), Reading::of_score(trial)?));
    let mut earlier = Vec::new();
    for trial in trials {
        let reading = |(step, loss)| (&trial.point[..], step, Reading::new(loss, false));
        earlier.extend(earlier_scores(trial, top).map(reading).enumerate());
    }
    earlier.sort_by_key(|(depth, _)| *depth);
    trials.iter().filter_map(last).chain(earlier.into_iter().map(|(_, reading)| reading)).take(MOST_READINGS)
}

/// A trial's scores before its last, latest first.
fn earlier_scores(trial: &Record, top: u64) -> impl Iterator<Item = (u64, f64)> {
    let mut next = trial.step.unwrap_or(top);
    trial.earlier.iter().rev().copied().filter(move |(step, _)| {
        let is_apart = *step as f64 * RUNG_GAP <= next as f64;
        if is_apart {
            next = *step;
        }
        is_apart
    })
}
