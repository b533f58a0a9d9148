//! The standard normal distribution.

use std::f64::consts::{SQRT_2, TAU};

use rand_chacha::ChaCha8Rng;

use crate::seed;

/// Below this, the first term of an asymptotic series stands in for values that would soon underflow.
const FAR_TAIL: f64 = -30.0;

pub(super) fn draw(rng: &mut ChaCha8Rng) -> f64 {
    (-2.0 * (1.0 - seed::unit(rng)).ln()).sqrt() * (TAU * seed::unit(rng)).cos()
}

pub(super) fn log_density(z: f64) -> f64 {
    -0.5 * (z * z + TAU.ln())
}

pub(super) fn cdf(z: f64) -> f64 {
    0.5 * libm::erfc(-z / SQRT_2)
}

/// The log of [`cdf`], and its derivative.
pub(super) fn log_cdf(z: f64) -> (f64, f64) {
    if z < FAR_TAIL {
        return (log_density(z) - (-z).ln(), -z - 1.0 / z);
    }
    let cdf = cdf(z);
    (cdf.ln(), log_density(z).exp() / cdf)
}

/// The log of the mean amount by which a draw falls short of `z`, and its derivative.
pub(super) fn log_shortfall(z: f64) -> (f64, f64) {
    if z < FAR_TAIL {
        return (log_density(z) - 2.0 * (-z).ln(), -z - 2.0 / z);
    }
    let cdf = cdf(z);
    let shortfall = log_density(z).exp() + z * cdf;
    (shortfall.ln(), cdf / shortfall)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_far_tail_joins_the_exact_values() {
        for function in [log_cdf, log_shortfall] {
            let (exact, far) = (function(FAR_TAIL), function(FAR_TAIL - 1e-9));
            assert!((exact.0 - far.0).abs() < 0.01 && (exact.1 - far.1).abs() < 0.01, "{exact:?} and {far:?}");
        }
    }
}
