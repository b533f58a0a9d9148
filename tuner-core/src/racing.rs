//! Telling from a trial's first executions that it cannot be the best.
//!
//! A one-sided t-test at 95% of the trial's mean so far against the best trial's, with the variance between seeds
//! pooled over recent trials, as in the racing of Maron and Moore, "Hoeffding Races", 1993. Unlike there, the bound
//! assumes normal noise of one size, and no correction is made for repeated tests: a mistake costs one
//! candidate that looked worse than the best, and never the best so far.

use std::collections::VecDeque;

use serde::{Deserialize, Serialize};

use crate::score::Score;

/// Under racing the trials that have repeats are the contenders, and the latest are the most like the next.
const TRIALS_POOLED: usize = 10;
/// A variance this far above the median is a run that half diverged, and would switch racing off.
const OUTLIER: f64 = 100.0;

/// The spread between seeds: the variance and its degrees of freedom, for each of the latest trials with repeats.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Noise(VecDeque<(f64, u32)>);

impl Noise {
    /// Learns from the scores of one trial.
    pub(crate) fn add(&mut self, scores: &[f64]) {
        if let Some(Score { stddev: Some(stddev), .. }) = Score::of(scores) {
            self.0.push_front(((stddev * stddev).min(f64::MAX), scores.len() as u32 - 1));
            self.0.truncate(TRIALS_POOLED);
        }
    }

    /// Whether a mean of `done` executions that trails a mean of `all` by `gap` is worse beyond doubt.
    pub(crate) fn cannot_explain(&self, gap: f64, done: usize, all: usize) -> bool {
        let mut positive: Vec<f64> = self.0.iter().map(|(variance, _)| *variance).filter(|it| *it > 0.0).collect();
        positive.sort_by(f64::total_cmp);
        let limit = positive.get(positive.len().saturating_sub(1) / 2).map_or(0.0, |median| median * OUTLIER);
        let pooled = self.0.iter().filter(|(variance, _)| *variance <= limit);
        let (squares, degrees) = pooled.fold((0.0, 0.0), |(squares, sum), &(variance, degrees)| {
            (squares + variance * f64::from(degrees), sum + f64::from(degrees))
        });
        // A few equal scores happen by chance with a metric such as accuracy.
        let is_known = degrees >= if squares > 0.0 { 2.0 } else { 4.0 };
        is_known && gap > student_95(degrees) * (squares / degrees * (1.0 / done as f64 + 1.0 / all as f64)).sqrt()
    }
}

/// The 95th percentile of Student's t, by its expansion in 1/degrees.
pub(crate) fn student_95(degrees: f64) -> f64 {
    // The expansion is too low there.
    if degrees <= 1.0 {
        return 6.314;
    }
    [0.433, 0.983, 1.420, 1.524, 1.645].into_iter().fold(0.0, |sum, term| sum / degrees + term)
}

/// The 97.5th percentile, likewise.
pub(crate) fn student_975(degrees: f64) -> f64 {
    match degrees {
        ..=1.0 => 12.706,
        ..=2.0 => 4.303,
        _ => [1.590, 2.556, 2.823, 2.372, 1.960].into_iter().fold(0.0, |sum, term| sum / degrees + term),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_percentile_matches_the_tables() {
        for (degrees, expected) in [(2.0, 2.920), (4.0, 2.132), (10.0, 1.812), (1000.0, 1.646)] {
            assert!((student_95(degrees) - expected).abs() < 0.01, "{degrees}");
        }
        for (degrees, expected) in [(3.0, 3.182), (4.0, 2.776), (10.0, 2.228), (1000.0, 1.962)] {
            assert!((student_975(degrees) - expected).abs() < 0.01, "{degrees}");
        }
    }

    #[test]
    fn one_wild_trial_does_not_switch_racing_off() {
        let mut noise = Noise::default();
        noise.add(&[1.01, 300.0, 0.99]);
        noise.add(&[0.10, 0.11, 0.09]);
        assert!(noise.cannot_explain(50.0, 1, 3) && !noise.cannot_explain(0.02, 1, 3));
    }

    #[test]
    fn nothing_is_skipped_before_the_noise_is_known() {
        let mut noise = Noise::default();
        noise.add(&[1.0, 1.0, 1.0]);
        assert!(!noise.cannot_explain(1e9, 1, 3));
        noise.add(&[2.0, 2.0, 2.0]);
        assert!(noise.cannot_explain(1e-9, 1, 3) && !noise.cannot_explain(0.0, 1, 3));
    }
}
