//! The chance that a point meets a constraint: Gardner et al., "Bayesian Optimization with Inequality Constraints"
//! (2014).
//!
//! Departure: the two ends of a range count as two constraints on one process.

use super::metric::Metric;
use crate::sampler::normal;
use crate::spec::Bounds;

pub(super) struct Constraint {
    /// Its place among the study's constraints.
    pub index: usize,
    pub metric: Metric,
    /// Each warped bound, with 1 if the process has to stay below it, and -1 if above.
    ends: Vec<(f64, f64)>,
}

impl Constraint {
    pub fn new(index: usize, metric: Metric, bounds: Bounds) -> Self {
        let end = |(bound, side): (Option<f64>, f64)| Some((metric.warp.apply(bound?), side * metric.warp.sign()));
        let ends = [(bounds.min, -1.0), (bounds.max, 1.0)].into_iter().filter_map(end).collect();
        Self { index, metric, ends }
    }

    pub fn is_expected_to_hold(&self, point: &[f64]) -> bool {
        let mean = self.metric.process.mean_at(point);
        self.ends.iter().all(|(bound, side)| side * (bound - mean) >= 0.0)
    }

    /// Its gradient is added to `gradient`.
    pub fn log_chance(&self, point: &[f64], gradient: Option<&mut [f64]>) -> f64 {
        let value = self.metric.process.predict(point);
        let stddev = value.variance.sqrt();
        let (mut total, mut by_mean, mut by_variance) = (0.0, 0.0, 0.0);
        for (bound, side) in &self.ends {
            let z = side * (bound - value.mean) / stddev;
            let (log_chance, slope) = normal::log_cdf(z);
            total += log_chance;
            by_mean -= slope * side / stddev;
            by_variance -= slope * z / (2.0 * value.variance);
        }
        if let Some(gradient) = gradient {
            value.add_gradient(by_mean, by_variance, gradient);
        }
        total
    }
}
