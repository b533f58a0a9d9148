//! What a point is worth trying: the log of its expected gain, times its chances to be feasible and not to fail.

use super::constraint::Constraint;
use super::front::Front;
use super::process::{Prediction, Process};
use super::success::Success;
use crate::sampler::normal;

/// The log of the improvement below which the model's certainty is no longer taken at its word.
const TAIL: f64 = -4.0;

/// What a feasible result would bring.
pub(super) enum Gain<'a> {
    /// There is none yet, so any will do.
    First,
    /// As much as the objective's process gets below this value.
    Below(f64),
    Hypervolume(Front<'a>),
}

pub(super) struct Acquisition<'a> {
    /// That of the primary objective.
    pub objective: &'a Process,
    pub gain: Gain<'a>,
    pub constraints: &'a [Constraint],
    /// Absent while no trial has failed.
    pub success: Option<&'a Success<'a>>,
}

impl Acquisition<'_> {
    /// The worth of a point, which is nothing if it has been tried.
    pub fn rate(&self, point: &[f64]) -> f64 {
        let worth = if self.objective.has_observed(point) { f64::NEG_INFINITY } else { self.evaluate(point, None) };
        if worth.is_nan() { f64::NEG_INFINITY } else { worth }
    }

    /// The worth as a smooth function. Its gradient is added to `gradient`.
    pub fn rate_smoothly(&self, point: &[f64], gradient: &mut [f64]) -> f64 {
        self.evaluate(point, Some(gradient))
    }

    fn evaluate(&self, point: &[f64], mut gradient: Option<&mut [f64]>) -> f64 {
        let mut worth = match &self.gain {
            Gain::First => 0.0,
            Gain::Below(value) => log_improvement(self.objective.predict(point), *value, gradient.as_deref_mut()),
            Gain::Hypervolume(front) => front.log_gain(point, gradient.as_deref_mut()),
        };
        for constraint in self.constraints {
            worth += constraint.log_chance(point, gradient.as_deref_mut());
        }
        worth + self.success.map_or(0.0, |success| success.log_chance(point, gradient))
    }
}

fn log_improvement(loss: Prediction, threshold: f64, gradient: Option<&mut [f64]>) -> f64 {
    let stddev = loss.variance.sqrt();
    let z = (threshold - loss.mean) / stddev;
    let (log_shortfall, slope) = with_heavy_tail(normal::log_shortfall(z));
    if let Some(gradient) = gradient {
        loss.add_gradient(-slope / stddev, (1.0 - slope * z) / (2.0 * stddev * stddev), gradient);
    }
    stddev.ln() + log_shortfall
}

/// Makes a log and its derivative fall slowly below [`TAIL`]. Once the best trial is hard to beat, a
/// normal tail rules out all known ground so firmly that even a sure failure would rate higher.
fn with_heavy_tail((log, slope): (f64, f64)) -> (f64, f64) {
    if log < TAIL { (TAIL * (1.0 + (log / TAIL).ln()), slope * TAIL / log) } else { (log, slope) }
}
