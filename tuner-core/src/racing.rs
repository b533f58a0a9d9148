//! Telling from a trial's first executions that it cannot be the best.
//!
//! A one-sided t-test at 95% of the trial's mean so far against the best trial's, with the variance between seeds
//! pooled over the study, as in the racing of Maron and Moore, "Hoeffding Races", 1993. Unlike there, the bound
//! assumes normal noise of one size, and no correction is made for repeated tests: a slip costs one
//! candidate that looked worse than the best, and never the best so far.

use crate::score::Score;

/// The spread between the seeds of a study's trials.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Noise {
    /// The sum of the executions' squared distances from their trials' means.
    pub squares: f64,
    pub degrees: u32,
}

impl Noise {
    /// Learns from the scores of one trial.
    pub(crate) fn add(&mut self, scores: &[f64]) {
        if let Some(Score { stddev: Some(stddev), .. }) = Score::of(scores) {
            let degrees = scores.len() as u32 - 1;
            self.squares = (self.squares + stddev * stddev * f64::from(degrees)).min(f64::MAX);
            self.degrees = self.degrees.saturating_add(degrees);
        }
    }

    /// Whether a mean of `done` executions that trails a mean of `all` by `gap` is worse beyond doubt.
    pub(crate) fn cannot_explain(&self, gap: f64, done: usize, all: usize) -> bool {
        // A few equal scores happen by chance with a metric such as accuracy.
        if self.degrees < if self.squares > 0.0 { 2 } else { 4 } {
            return false;
        }
        let degrees = f64::from(self.degrees);
        let error = (self.squares / degrees * (1.0 / done as f64 + 1.0 / all as f64)).sqrt();
        gap > student_95(degrees) * error
    }
}

/// The 95th percentile of Student's t, by its expansion in 1/degrees.
fn student_95(degrees: f64) -> f64 {
    [0.433, 0.983, 1.420, 1.524, 1.645].into_iter().fold(0.0, |sum, term| sum / degrees + term)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_percentile_matches_the_tables() {
        for (degrees, expected) in [(2.0, 2.920), (4.0, 2.132), (10.0, 1.812), (1000.0, 1.646)] {
            assert!((student_95(degrees) - expected).abs() < 0.01, "{degrees}");
        }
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
