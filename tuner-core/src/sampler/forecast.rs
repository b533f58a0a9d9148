//! What a trial is expected to score at the top.

use std::collections::BTreeMap;

/// By trial.
pub(super) type Forecasts = BTreeMap<u32, Forecast>;

#[derive(Clone, Copy)]
pub(super) struct Forecast {
    pub loss: f64,
    /// Of the error in `loss`. Zero for a trial that has reached the top.
    pub stddev: f64,
    pub warped: Warped,
}

/// A forecast on a scale where its error is normal, and all the scores together have a standard deviation of 1.
#[derive(Clone, Copy)]
pub(super) struct Warped {
    pub mean: f64,
    pub stddev: f64,
    /// The loss that the trial has now.
    pub so_far: f64,
}
