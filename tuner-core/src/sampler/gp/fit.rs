//! Finding the most probable settings of a process: length scales, variance, noise and warp.
//!
//! Every fit starts from the priors, never from the last fit, which a restart would have forgotten.

use super::kernel::{Kernel, Points};
use super::lbfgs::Lbfgs;
use super::process::{Covariance, JITTER, Process};
use super::vector::dot;

/// What a process is fitted to, under one setting of the warp.
pub(super) struct Targets {
    /// Of about unit variance.
    pub values: Vec<f64>,
    /// The variance that each value is known to have.
    pub noises: Vec<f64>,
    /// Which values are only estimates. They share a further noise, which is fitted.
    pub rough: Vec<bool>,
    /// The log of the warp's slope, summed over the values. It makes different warps comparable.
    pub log_slope: f64,
}

/// A normal prior on the log of a setting.
#[derive(Clone, Copy)]
struct Prior {
    centre: f64,
    spread: f64,
    start: f64,
    bounds: (f64, f64),
}

const VARIANCE: Prior = Prior { centre: 1.0, spread: 2.5, start: 0.5, bounds: (-4.0, 9.0) };
const NOISE: Prior = Prior { centre: -7.0, spread: 3.0, start: -5.0, bounds: (-20.0, 1.0) };
const ROUGHNESS: Prior = Prior { centre: -3.5, spread: 1.5, start: -3.5, bounds: (-10.0, 1.0) };
const WARP: Prior = Prior { centre: 1.0, spread: 2.0, start: 1.0, bounds: (-3.0, 12.0) };

/// Points lie further apart in more dimensions, and length scales are expected to grow alike.
fn length_scale(dimensions: usize) -> Prior {
    let centre = (0.25 * (dimensions as f64).sqrt()).ln();
    Prior { centre, spread: 1.2, start: centre, bounds: (-5.0, 6.0) }
}

pub(super) fn fit(points: Points, targets: impl Fn(f64) -> Targets) -> Option<Process> {
    let mut priors = vec![VARIANCE, NOISE, ROUGHNESS, WARP];
    priors.extend(vec![length_scale(points.dimensions()); points.dimensions()]);
    let bounds: Vec<_> = priors.iter().map(|prior| prior.bounds).collect();
    let lbfgs = Lbfgs { bounds: &bounds, iterations: 35, tolerance: 0.015, first_step: 1.5 };
    let logs = lbfgs.minimize(priors.iter().map(|prior| prior.start).collect(), |logs, gradient| {
        let Some(mut cost) = misfit(&points, &targets, logs, gradient) else { return f64::INFINITY };
        for ((prior, log), slope) in priors.iter().zip(logs).zip(gradient) {
            let z = (log - prior.centre) / prior.spread;
            cost += 0.5 * z * z;
            *slope += z / prior.spread;
        }
        cost
    });
    let settings = Settings::new(&logs)?;
    let targets = targets(settings.warp);
    let noises = settings.noises(&targets);
    Process::new(settings.kernel, points, targets.values, noises)
}

struct Settings {
    kernel: Kernel,
    noise: f64,
    roughness: f64,
    warp: f64,
}

impl Settings {
    fn new(logs: &[f64]) -> Option<Self> {
        let (shared, lengths) = logs.split_first_chunk()?;
        let [variance, noise, roughness, warp] = shared.map(f64::exp);
        let relevances = lengths.iter().map(|log| (-2.0 * log).exp()).collect();
        Some(Self { kernel: Kernel { variance, relevances }, noise, roughness, warp })
    }

    fn noises(&self, targets: &Targets) -> Vec<f64> {
        let noise = |(known, rough): (&f64, &bool)| known + self.noise + f64::from(*rough) * self.roughness;
        targets.noises.iter().zip(&targets.rough).map(noise).collect()
    }
}

/// The negative log marginal likelihood, and its gradient by the logs of the settings.
fn misfit(points: &Points, targets: impl Fn(f64) -> Targets, logs: &[f64], gradient: &mut [f64]) -> Option<f64> {
    // The warp is cheap to apply twice, which spares it a derivative of its own.
    const NUDGE: f64 = 1e-5;
    let settings = Settings::new(logs)?;
    let (nudged, targets) = (targets(settings.warp * NUDGE.exp()), targets(settings.warp));
    let covariance = Covariance::new(&settings.kernel, points, &settings.noises(&targets))?;
    let (_, weights) = covariance.regress(&targets.values);
    let mut inverse = covariance.inverse();

    gradient.fill(0.0);
    let ([by_variance, by_noise, by_roughness, by_warp], by_lengths) = gradient.split_first_chunk_mut()?;
    *by_warp = (targets.log_slope - nudged.log_slope) / NUDGE;
    for (index, (covariances, slopes)) in covariance.columns.iter().enumerate() {
        // The derivatives by this column's entries. Those below the diagonal count for their mirror images too.
        let by_entry = &mut inverse.col_as_slice_mut(index)[index..];
        by_entry.iter_mut().zip(&weights[index..]).for_each(|(entry, weight)| *entry -= weight * weights[index]);
        by_entry[0] /= 2.0;
        let by_diagonal = by_entry[0];
        *by_variance += dot(by_entry, covariances) + by_diagonal * JITTER * settings.kernel.variance;
        *by_noise += by_diagonal * settings.noise;
        *by_roughness += by_diagonal * settings.roughness * f64::from(targets.rough[index]);
        *by_warp += weights[index] * (nudged.values[index] - targets.values[index]) / NUDGE;
        *by_warp += by_diagonal * (nudged.noises[index] - targets.noises[index]) / NUDGE;
        by_entry.iter_mut().zip(slopes).for_each(|(entry, slope)| *entry *= slope);
        points.add_squared_gaps(&points.get(index), by_entry, by_lengths);
    }
    by_lengths.iter_mut().zip(&settings.kernel.relevances).for_each(|(slope, relevance)| *slope *= -2.0 * relevance);
    // The weights add up to zero, so the mean drops out.
    Some(0.5 * (dot(&weights, &targets.values) + covariance.log_determinant()) - targets.log_slope)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::sampler::encoding::Encoding;
    use crate::spec::StudySpec;

    fn points() -> Points {
        let space = "{x: {type: float, min: 0, max: 1}, y: {type: float, min: 0, max: 1}, on: {type: bool}}";
        let spec = StudySpec::parse(&format!("name: a\nobjective: {{metric: m, goal: min}}\nspace: {space}")).unwrap();
        let rows = [[0.1, 0.9, 0.0], [0.4, f64::NAN, 1.0], [0.5, 0.3, 1.0], [0.9, 0.6, f64::NAN], [0.7, 0.1, 0.0]];
        Points::new(&Encoding::new(&spec.space), rows.iter().map(|row| &row[..]))
    }

    fn targets(warp: f64) -> Targets {
        Targets {
            values: [0.0, 2.0, 0.5, 3.0, 1.0].map(|gap: f64| (gap + warp).ln()).into(),
            noises: vec![0.01 * warp; 5],
            rough: vec![true, false, false, true, false],
            log_slope: -warp,
        }
    }

    #[track_caller]
    fn assert_slopes(at: &[f64], slopes: &[f64], function: impl Fn(&[f64]) -> f64) {
        for (index, slope) in slopes.iter().enumerate() {
            let mut moved = at.to_vec();
            moved[index] += 1e-6;
            let measured = (function(&moved) - function(at)) / 1e-6;
            assert!((measured - slope).abs() < 1e-3, "slope {index} is {slope}, and measures {measured}");
        }
    }

    #[test]
    fn the_gradient_of_the_likelihood_matches_its_values() {
        let (logs, mut gradient) = ([0.3, -2.0, -1.0, 0.2, -0.5, 0.1, -1.0], [0.0; 7]);
        misfit(&points(), targets, &logs, &mut gradient).unwrap();
        assert_slopes(&logs, &gradient, |logs| misfit(&points(), targets, logs, &mut [0.0; 7]).unwrap());
    }

    #[test]
    fn the_gradient_of_a_prediction_matches_its_values() {
        let process = fit(points(), targets).unwrap();
        let (point, mut gradient) = ([0.3, 0.45, 1.0], [0.0; 3]);
        process.predict(&point).add_gradient(2.0, 3.0, &mut gradient);
        assert_slopes(&point, &gradient[..2], |point| {
            let prediction = process.predict(point);
            2.0 * prediction.mean + 3.0 * prediction.variance
        });
    }
}
