//! Turning the trials' scores into values that a Gaussian process can fit.

use super::fit::Targets;
use super::vector::median;
use crate::sampler::Outcome;
use crate::sampler::history::Record;

/// No loss counts as further behind the best than this many times the median one.
const WORST_GAP: f64 = 1e6;
/// The spread of a typical trial counts for this many executions beside a trial's own.
const POOLED_EXECUTIONS: f64 = 2.0;

pub(super) struct Scores {
    /// How far each loss is behind the best, where the median is 1.
    gaps: Vec<f64>,
    /// The variance of each gap.
    noises: Vec<f64>,
    pruned: Vec<bool>,
}

impl Scores {
    pub fn new(records: &[&Record]) -> Self {
        // Scaled first, so that no difference overflows.
        let losses: Vec<_> = records.iter().filter_map(|record| Some(record.loss? / 4.0)).collect();
        let best = losses.iter().copied().fold(f64::INFINITY, f64::min);
        // Ties are counted once, lest a plateau of useless trials set the scale.
        let mut behind: Vec<_> = losses.iter().map(|loss| loss - best).filter(|gap| *gap > 0.0).collect();
        behind.sort_by(f64::total_cmp);
        behind.dedup();
        let unit = median(behind).unwrap_or(1.0);
        Self {
            gaps: losses.iter().map(|loss| ((loss - best) / unit).min(WORST_GAP)).collect(),
            noises: noises(records, |stddev| (stddev / 4.0 / unit).min(WORST_GAP).powi(2)),
            pruned: records.iter().map(|record| matches!(record.outcome, Outcome::Pruned { .. })).collect(),
        }
    }

    /// The standardised logs of the gaps plus `offset`. A small offset tames the bad trials and spreads
    /// the good ones, and a large one changes nothing.
    pub fn warped(&self, offset: f64) -> Targets {
        let logs: Vec<_> = self.gaps.iter().map(|gap| (gap / offset).ln_1p()).collect();
        let count = logs.len() as f64;
        let mean = logs.iter().sum::<f64>() / count;
        let spread = (logs.iter().map(|log| (log - mean).powi(2)).sum::<f64>() / count).sqrt();
        let spread = if spread > 0.0 { spread } else { 1.0 / offset };
        let slopes = || self.gaps.iter().map(|gap| 1.0 / ((gap + offset) * spread));
        Targets {
            values: logs.iter().map(|log| (log - mean) / spread).collect(),
            noises: slopes().zip(&self.noises).map(|(slope, noise)| slope * slope * noise).collect(),
            rough: self.pruned.clone(),
            log_slope: slopes().map(f64::ln).sum(),
        }
    }
}

/// The variance of each trial's mean. A few executions say little about their own spread, so it is
/// blended with that of a typical trial.
fn noises(records: &[&Record], variance_of: impl Fn(f64) -> f64) -> Vec<f64> {
    let measured = |record: &&Record| match record.outcome {
        Outcome::Completed { stddev, count, .. } if count > 1 => (stddev.map(&variance_of), f64::from(count)),
        _ => (None, 1.0),
    };
    let pooled = median(records.iter().filter_map(|record| measured(record).0).collect()).unwrap_or(0.0);
    let noise = |(own, count): (Option<f64>, f64)| {
        let squares = own.unwrap_or(pooled) * (count - 1.0) + pooled * POOLED_EXECUTIONS;
        squares / (count - 1.0 + POOLED_EXECUTIONS) / count
    };
    records.iter().map(measured).map(noise).collect()
}
