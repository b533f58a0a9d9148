//! A density over a space: a mixture of one kernel for each trial, and a uniform prior.

use rand_chacha::ChaCha8Rng;

use crate::sampler::encoding::{Encoding, Kind, Point};
use crate::sampler::normal;
use crate::sampler::record::Record;
use crate::seed;

pub(super) struct Parzen {
    /// Of each kernel. They add up to 1.
    weights: Vec<f64>,
    factors: Vec<Factor>,
}

/// All the kernels along one dimension. One whose centre is NaN is uniform there: so is the prior, and
/// a trial in which the parameter did not exist or was beyond today's range.
struct Factor {
    centres: Vec<f64>,
    shape: Shape,
}

enum Shape {
    /// Normal, and cut off at 0 and 1. `log_peaks` has each kernel's density at its centre.
    Bell { width: f64, log_peaks: Vec<f64> },
    /// The centre's own level, except for a chance of `stray` of any level.
    Spike { levels: f64, stray: f64 },
}

impl Parzen {
    /// `weight` takes an index into `records`, and the prior weighs 1. No kernel is narrower than `narrowest`.
    pub fn new(encoding: &Encoding, records: &[&Record], weight: impl Fn(usize) -> f64, narrowest: f64) -> Self {
        let mut weights: Vec<_> = (0..records.len()).map(weight).chain([1.0]).collect();
        let total: f64 = weights.iter().sum();
        weights.iter_mut().for_each(|weight| *weight /= total);
        // Scott's rule, narrowed because the trials gather in more than one place.
        let shrinkage = 0.6 * (weights.len() as f64).powf(-1.0 / (encoding.len() + 4) as f64);
        let factor = |(index, kind)| {
            let centre = |record: &&Record| match (kind, record.point[index]) {
                (Kind::Number(_), position) if !(0.0..=1.0).contains(&position) => f64::NAN,
                (_, coordinate) => coordinate,
            };
            let centres: Vec<f64> = records.iter().map(centre).chain([f64::NAN]).collect();
            let shape = match kind {
                Kind::Number(axis) => {
                    let half_step = (axis.stepped(0.5, 1.0) - axis.stepped(0.5, -1.0)) / 4.0;
                    let width = (shrinkage * spread(&centres)).max(narrowest).max(half_step);
                    let inside = |centre: f64| normal::cdf((1.0 - centre) / width) - normal::cdf(-centre / width);
                    let log_peak = |centre: &f64| normal::log_density(0.0) - (width * inside(*centre)).ln();
                    Shape::Bell { width, log_peaks: centres.iter().map(log_peak).collect() }
                }
                Kind::Category { levels } => {
                    let levels = levels as f64;
                    Shape::Spike { levels, stray: (levels / (levels + centres.len() as f64)).min(0.5) }
                }
            };
            Factor { centres, shape }
        };
        Self { factors: encoding.kinds().enumerate().map(factor).collect(), weights }
    }

    /// Coordinates from one kernel, with NaN for those that are to be drawn uniformly.
    pub fn draw(&self, rng: &mut ChaCha8Rng) -> Point {
        let mut left = seed::unit(rng);
        let is_reached = |weight: &f64| {
            left -= weight;
            left < 0.0
        };
        let kernel = self.weights.iter().position(is_reached).unwrap_or(0);
        self.factors.iter().map(|factor| factor.draw(kernel, rng)).collect()
    }

    pub fn log_density(&self, point: &[f64]) -> f64 {
        let mut logs = vec![0.0; self.weights.len()];
        for (factor, coordinate) in self.factors.iter().zip(point).filter(|(_, coordinate)| !coordinate.is_nan()) {
            factor.add_log_densities(*coordinate, &mut logs);
        }
        let peak = logs.iter().copied().fold(f64::MIN, f64::max);
        peak + logs.iter().zip(&self.weights).map(|(log, weight)| weight * (log - peak).exp()).sum::<f64>().ln()
    }
}

impl Factor {
    fn draw(&self, kernel: usize, rng: &mut ChaCha8Rng) -> f64 {
        let centre = self.centres[kernel];
        match self.shape {
            Shape::Bell { width, .. } if !centre.is_nan() => loop {
                let unit = centre + width * normal::draw(rng);
                if (0.0..=1.0).contains(&unit) {
                    return unit;
                }
            },
            Shape::Spike { stray, .. } if seed::unit(rng) >= stray => centre,
            _ => f64::NAN,
        }
    }

    /// Densities are relative to the uniform one.
    fn add_log_densities(&self, coordinate: f64, logs: &mut [f64]) {
        let kernels = logs.iter_mut().zip(&self.centres);
        match &self.shape {
            Shape::Bell { width, log_peaks } => {
                let sharpness = 0.5 / (width * width);
                for ((log, centre), peak) in kernels.zip(log_peaks) {
                    *log += if centre.is_nan() { 0.0 } else { peak - sharpness * (coordinate - centre).powi(2) };
                }
            }
            Shape::Spike { levels, stray } => {
                let (own, other) = ((stray + (1.0 - stray) * levels).ln(), stray.ln());
                for (log, centre) in kernels.filter(|(_, centre)| !centre.is_nan()) {
                    *log += if *centre == coordinate { own } else { other };
                }
            }
        }
    }
}

/// The standard deviation of the coordinates that exist.
fn spread(coordinates: &[f64]) -> f64 {
    let present = || coordinates.iter().filter(|coordinate| !coordinate.is_nan());
    let count = present().count().max(1) as f64;
    let mean = present().sum::<f64>() / count;
    (present().map(|coordinate| (coordinate - mean).powi(2)).sum::<f64>() / count).sqrt()
}
