//! What is remembered of each of a study's first trials, in order to compare them.

use std::collections::BTreeSet;
use std::hash::{DefaultHasher, Hash, Hasher};

use super::goal::is_loss;
use crate::spec::Objective;
use crate::{ExecutionState, Params, Trial};

/// More values than these add nothing to the proof that two curves are one.
const VALUES_WEIGHED: usize = 100;

/// A trial's first execution, once it has a score.
#[derive(Debug, Clone)]
pub struct Sample {
    pub(super) trial: u32,
    pub(super) params: Params,
    pub(super) score: f64,
    /// The step at which a scheduler stopped or paused it.
    pub(super) stopped_at: Option<u64>,
    /// How many steps the objective has, with the first and the last.
    pub(super) steps: usize,
    pub(super) span: Option<(u64, u64)>,
    /// A hash of the score and the objective's curve. Other metrics may hold times, or repeat a parameter.
    pub(super) result: u64,
    /// How unlikely another training is to give this score by chance, and this whole result, in bits.
    pub(super) score_bits: f64,
    pub(super) result_bits: f64,
}

impl Sample {
    /// How many of the first trials are compared, which bounds the cost for a study of any size.
    pub const TRIALS: u32 = 64;

    /// Whether the trial, as it stands, has a sample.
    pub fn is_due(trial: &Trial) -> bool {
        use ExecutionState::{Completed, Paused, Pruned};
        trial.number <= Self::TRIALS
            && trial.executions.first().is_some_and(|first| matches!(first.state, Completed | Pruned | Paused))
    }

    /// `curve` is that of the objective in the first execution.
    pub fn new(objective: &Objective, trial: &Trial, curve: &[(u64, f64)]) -> Option<Self> {
        let first = trial.executions.first()?;
        let (score, mut hasher) = (first.score?, DefaultHasher::new());
        score.to_bits().hash(&mut hasher);
        curve.iter().for_each(|(step, value)| (step, value.to_bits()).hash(&mut hasher));
        // An accuracy may be a count out of few, and then ties are common. All of a loss's digits count.
        let weight = if is_loss(&objective.metric) { 2.0 } else { 1.0 };
        let bits = |value: f64| weight * denominator(value).log2();
        let values = curve.iter().take(VALUES_WEIGHED).map(|(_, value)| *value).chain([score]);
        let distinct: BTreeSet<u64> = values.map(f64::to_bits).collect();
        Some(Self {
            trial: trial.number,
            params: trial.params.clone(),
            score,
            stopped_at: first.climb.ruling.map(|ruling| ruling.step),
            steps: curve.len(),
            span: curve.first().zip(curve.last()).map(|(first, last)| (first.0, last.0)),
            result: hasher.finish(),
            score_bits: bits(score),
            result_bits: distinct.into_iter().map(f64::from_bits).map(bits).sum(),
        })
    }

    pub fn trial(&self) -> u32 {
        self.trial
    }
}

/// The denominator of the first of a number's continued fractions that rounds to it: 30 for 0.9667. For a number that is
/// no such ratio, it has about half as many digits.
fn denominator(value: f64) -> f64 {
    let value = value.abs();
    let decimals = value.to_string().split_once('.').map_or(0, |(_, decimals)| decimals.len());
    // The digits of a 32-bit float are often printed in full.
    let tolerance = (0.5 * 0.1_f64.powi(decimals as i32)).max(value * f64::from(f32::EPSILON));
    let (mut before, mut denominator, mut rest) = (0.0, 1.0, value.fract());
    while (value - (value * denominator).round() / denominator).abs() > tolerance && rest > 0.0 && denominator < 1e9 {
        (before, denominator, rest) = (denominator, rest.recip().floor() * denominator + before, rest.recip().fract());
    }
    denominator.min(1e9)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_count_out_of_few_is_seen_through_its_digits() {
        let coarse = [29.0 / 30.0, f64::from(29.0_f32 / 30.0), 0.9667, 96.667, -0.5, 1.0, 0.0, f64::NAN, f64::INFINITY];
        assert_eq!(coarse.map(denominator), [30.0, 30.0, 30.0, 3.0, 2.0, 1.0, 1.0, 1.0, 1.0]);
        assert!([0.318_277, 1e-320].map(denominator).iter().all(|denominator| *denominator > 500.0));
    }
}
