//! What a point is worth trying: the log of its expected improvement, times its chance not to fail.

use super::fit::{Targets, fit};
use super::kernel::Points;
use super::process::Process;
use crate::sampler::encoding::Encoding;
use crate::sampler::history::Record;
use crate::sampler::normal;

/// The variance of the labels, which lets a smooth process follow the sharp edge of a failing region.
const LABEL_NOISE: f64 = 0.05;
/// The power to which the chance of success is raised. The objective's process knows nothing of a
/// failing region, and so expects orders of magnitude more of it than of the ground that it knows.
const CAUTION: f64 = 10.0;
/// The log of the improvement below which the model's certainty is no longer taken at its word.
const TAIL: f64 = -4.0;

pub(super) struct Acquisition<'a> {
    pub objective: &'a Process,
    /// The value to get below.
    pub threshold: f64,
    /// Positive where trials get a score. Absent while none has failed.
    pub success: Option<&'a Process>,
}

/// A process that is fitted to 1 for each trial with a score, and -1 for each without.
pub(super) fn fit_success(encoding: &Encoding, ended: &[&Record]) -> Option<Process> {
    let labels = |_| Targets {
        values: ended.iter().map(|record| if record.loss.is_some() { 1.0 } else { -1.0 }).collect(),
        noises: vec![LABEL_NOISE; ended.len()],
        rough: vec![false; ended.len()],
        log_slope: 0.0,
    };
    fit(Points::new(encoding, ended.iter().map(|record| &record.point[..])), labels)
}

impl Acquisition<'_> {
    /// The worth of a point, which is nothing if it has been tried.
    pub fn rate(&self, point: &[f64]) -> f64 {
        self.evaluate(point, None)
    }

    /// The worth as a smooth function. Its gradient is added to `gradient`.
    pub fn rate_smoothly(&self, point: &[f64], gradient: &mut [f64]) -> f64 {
        self.evaluate(point, Some(gradient))
    }

    fn evaluate(&self, point: &[f64], mut gradient: Option<&mut [f64]>) -> f64 {
        let loss = self.objective.predict(point);
        let stddev = loss.variance.sqrt();
        let z = (self.threshold - loss.mean) / stddev;
        let (log_shortfall, slope) = with_heavy_tail(normal::log_shortfall(z));
        let mut worth = stddev.ln() + log_shortfall;
        match &mut gradient {
            Some(gradient) => loss.add_gradient(-slope / stddev, (1.0 - slope * z) / (2.0 * stddev * stddev), gradient),
            None if loss.is_observed => return f64::NEG_INFINITY,
            None => {}
        }
        if let Some(success) = &self.success {
            let label = success.predict(point);
            let variance = label.variance + LABEL_NOISE;
            let z = label.mean / variance.sqrt();
            let (log_chance, slope) = normal::log_cdf(z);
            worth += CAUTION * log_chance;
            if let Some(gradient) = gradient {
                label.add_gradient(
                    CAUTION * slope / variance.sqrt(),
                    -CAUTION * slope * z / (2.0 * variance),
                    gradient,
                );
            }
        }
        worth
    }
}

/// Makes a log and its derivative fall slowly below [`TAIL`]. Once the best trial is hard to beat, a
/// normal tail rules out all known ground so firmly that even a sure failure would rate higher.
fn with_heavy_tail((log, slope): (f64, f64)) -> (f64, f64) {
    if log < TAIL { (TAIL * (1.0 + (log / TAIL).ln()), slope * TAIL / log) } else { (log, slope) }
}
