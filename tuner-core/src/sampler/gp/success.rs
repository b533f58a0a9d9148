//! Where trials fail: a Gaussian process classifier with a probit link, by expectation propagation as in Rasmussen and
//! Williams, "Gaussian Processes for Machine Learning" (2006), section 3.6.
//!
//! Departures:
//! - All sites are updated at once, with damping.
//! - The length scales are multiples of those of a regression on the labels. The multiple and the sharpness of the
//!   link are those of a short list that best predict each trial from the others.

use rand_chacha::ChaCha8Rng;

use super::fit::{Targets, fit};
use super::kernel::{Additive, Kernel, Points};
use super::process::{Process, Trend};
use crate::sampler::encoding::Encoding;
use crate::sampler::normal;
use crate::sampler::record::Record;

/// The variance of the labels, which lets the regression follow the sharp edge of a failing region.
const LABEL_NOISE: f64 = 0.05;
/// How much longer the length scales are, and the variance of the link. From a clean edge to failures by chance.
const SHAPES: [(f64, f64); 4] = [(8.0, 1e-6), (3.0, 1e-5), (1.5, 1e-3), (1.5, 0.3)];
const SWEEPS: usize = 12;
/// The share of the way to its new value that a site goes in one sweep.
const DAMPING: f64 = 0.6;
const LEAST_PRECISION: f64 = 1e-4;
/// The random points by which the failing share of the space is judged.
const PROBES: usize = 128;
/// The share of random search's failures that a study may have at the least caution.
const ALLOWANCE: f64 = 0.3;
const LEAST_CAUTION: f64 = 10.0;
const MOST_CAUTION: f64 = 1000.0;

pub(super) struct Classifier {
    /// Positive where trials succeed.
    process: Process,
    link_variance: f64,
}

pub(super) struct Success<'a> {
    classifier: &'a Classifier,
    /// The power to which the chance of success is raised. The objective's process knows nothing of a failing
    /// region, and so expects orders of magnitude more of it than of the ground that it knows.
    caution: f64,
}

impl Classifier {
    pub fn fit(encoding: &Encoding, ended: &[&Record]) -> Option<Self> {
        let points = Points::new(encoding, ended.iter().map(|record| &record.point[..]));
        let labels: Vec<_> = ended.iter().map(|record| if record.has_succeeded() { 1.0 } else { -1.0 }).collect();
        let regression = fit(points.clone(), &Targets::plain(labels.clone(), LABEL_NOISE))?;
        let classify = |(stretch, link_variance): (f64, f64)| {
            let relevances = regression.kernel.relevances.iter().map(|relevance| relevance / stretch.powi(2)).collect();
            let (process, score) = propagate(
                &Kernel { variance: 1.0, relevances, additive: Additive::default() },
                &points,
                &labels,
                link_variance,
            )?;
            Some((Self { process, link_variance }, score))
        };
        Some(SHAPES.into_iter().filter_map(classify).max_by(|a, b| a.1.total_cmp(&b.1))?.0)
    }
}

impl<'a> Success<'a> {
    pub fn new(classifier: &'a Classifier, encoding: &Encoding, ended: &[&Record], rng: &mut ChaCha8Rng) -> Self {
        // Where scores improve right up to an edge, any fixed caution goes on failing at a fixed rate.
        let plain = Self { classifier, caution: 1.0 };
        let probe = |_| plain.log_chance(&encoding.settle(vec![f64::NAN; encoding.len()], rng), None).exp();
        let failing_share = 1.0 - (0..PROBES).map(probe).sum::<f64>() / PROBES as f64;
        let failures = ended.iter().filter(|record| !record.has_succeeded()).count() as f64;
        let excess = failures - ALLOWANCE * failing_share * ended.len() as f64;
        Self { classifier, caution: (LEAST_CAUTION * excess.max(0.0).exp()).min(MOST_CAUTION) }
    }

    /// The log of the chance of success, times the caution. Its gradient is added to `gradient`.
    pub fn log_chance(&self, point: &[f64], gradient: Option<&mut [f64]>) -> f64 {
        let latent = self.classifier.process.predict(point);
        let variance = latent.variance + self.classifier.link_variance;
        let z = latent.mean / variance.sqrt();
        let (log_chance, slope) = normal::log_cdf(z);
        if let Some(gradient) = gradient {
            let slope = self.caution * slope;
            latent.add_gradient(slope / variance.sqrt(), -slope * z / (2.0 * variance), gradient);
        }
        self.caution * log_chance
    }
}

/// The process in which a normal observation stands for each label, and the log of the chance that it gives to each
/// label from the others, summed.
fn propagate(kernel: &Kernel, points: &Points, labels: &[f64], link_variance: f64) -> Option<(Process, f64)> {
    // Each is a precision, and a mean times that precision.
    let mut sites: Vec<_> = labels.iter().map(|label| (1.0, *label)).collect();
    let conditioned = |sites: &[(f64, f64)]| {
        let (values, noises) = sites.iter().map(|(precision, pull)| (pull / precision, 1.0 / precision)).unzip();
        Process::new(kernel.clone(), points.clone(), values, noises, Trend::default())
    };
    let mut score = 0.0;
    for _ in 0..SWEEPS {
        score = 0.0;
        let cavities = conditioned(&sites)?.left_out();
        for (((precision, pull), label), (mean, variance)) in sites.iter_mut().zip(labels).zip(cavities) {
            let width = (variance + link_variance).sqrt();
            let z = label * mean / width;
            let (log_chance, slope) = normal::log_cdf(z);
            let curvature = (slope * (z + slope)).clamp(0.0, 0.999) / (width * width);
            let new_precision = (curvature / (1.0 - variance * curvature)).max(LEAST_PRECISION);
            let new_pull = new_precision * mean + label * slope / width * (1.0 + variance * new_precision);
            *precision += DAMPING * (new_precision - *precision);
            *pull += DAMPING * (new_pull - *pull);
            score += log_chance;
        }
    }
    score.is_finite().then_some((conditioned(&sites)?, score))
}
