//! Finding the most probable settings of a process: length scales, variance, noise, warp and trend.
//!
//! Every fit starts from the priors, never from the last fit, which a restart would have forgotten.

use std::sync::Arc;

use super::kernel::{Additive, Kernel, Points};
use super::lbfgs::Lbfgs;
use super::process::{Covariance, JITTER, Process, Trend};
use super::vector::{add_scaled, dot};

/// What a process is fitted to, under one setting of the warp.
#[derive(Clone)]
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

impl Targets {
    /// Values that need no warp, each with the variance `noise`.
    pub fn plain(values: Vec<f64>, noise: f64) -> Self {
        Self { noises: vec![noise; values.len()], rough: vec![false; values.len()], log_slope: 0.0, values }
    }
}

/// A normal prior on the log of a setting, or on the weight of a source.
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
/// Of all parameters together.
const ADDITIVE_VARIANCE: Prior = Prior { centre: -1.0, spread: 2.0, start: -1.0, bounds: (-20.0, 9.0) };
const ADDITIVE_LENGTH: Prior = Prior { centre: -1.6, spread: 0.7, start: -1.6, bounds: (-4.0, 2.0) };

/// Points lie further apart in more dimensions, and length scales are expected to grow alike.
fn length_scale(dimensions: usize) -> Prior {
    let centre = (0.25 * (dimensions as f64).sqrt()).ln();
    Prior { centre, spread: 1.2, start: centre, bounds: (-5.0, 6.0) }
}

/// Together the sources are expected to explain much of the scores. None counts against itself.
fn source_weight(sources: usize) -> Prior {
    let centre = 0.7 / sources as f64;
    Prior { centre, spread: 0.5, start: centre, bounds: (0.0, 3.0) }
}

pub(super) fn fit(points: Points, targets: &Targets) -> Option<Process> {
    Some(fit_with_trend(points, |_| targets.clone(), &[])?.0)
}

/// A process whose trend is made of the `sources`, and the setting of the warp for which it has the `targets`.
pub(super) fn fit_with_trend(
    points: Points,
    targets: impl Fn(f64) -> Targets,
    sources: &[Arc<Process>],
) -> Option<(Process, f64)> {
    let (forecasts, spreads): (Vec<_>, Vec<_>) = sources.iter().map(|source| scaled_means(source, &points)).unzip();
    let mut priors = vec![VARIANCE, NOISE, ROUGHNESS, WARP, ADDITIVE_VARIANCE, ADDITIVE_LENGTH];
    priors.extend(vec![length_scale(points.dimensions()); points.dimensions()]);
    priors.extend(sources.iter().map(|_| source_weight(sources.len())));
    let bounds: Vec<_> = priors.iter().map(|prior| prior.bounds).collect();
    let lbfgs = Lbfgs { bounds: &bounds, iterations: 35, tolerance: 0.015, first_step: 1.5 };
    let logs = lbfgs.minimize(priors.iter().map(|prior| prior.start).collect(), |logs, gradient| {
        let Some(mut cost) = misfit(&points, &targets, &forecasts, logs, gradient) else { return f64::INFINITY };
        for ((prior, log), slope) in priors.iter().zip(logs).zip(gradient) {
            let z = (log - prior.centre) / prior.spread;
            cost += 0.5 * z * z;
            *slope += z / prior.spread;
        }
        cost
    });
    let settings = Settings::new(&logs, points.dimensions())?;
    let targets = targets(settings.warp);
    let (values, noises) = (settings.residuals(&targets, &forecasts), settings.noises(&targets));
    let terms = settings.sources.iter().zip(spreads).zip(sources).filter(|((weight, _), _)| **weight > 0.0);
    let trend = Trend(terms.map(|((weight, spread), source)| (weight / spread, source.clone())).collect());
    Some((Process::new(settings.kernel, points, values, noises, trend)?, settings.warp))
}

/// A source's means at the points, divided by their spread as the targets are by theirs, and that spread.
fn scaled_means(source: &Process, points: &Points) -> (Vec<f64>, f64) {
    /// Smaller differences are not blown up into a trend.
    const LEAST_SPREAD: f64 = 0.1;
    let means: Vec<_> = (0..points.len()).map(|index| source.mean_at(&points.get(index))).collect();
    let centre = means.iter().sum::<f64>() / means.len() as f64;
    let variance = means.iter().map(|mean| (mean - centre).powi(2)).sum::<f64>() / means.len() as f64;
    let spread = variance.sqrt().max(LEAST_SPREAD);
    (means.iter().map(|mean| mean / spread).collect(), spread)
}

struct Settings {
    kernel: Kernel,
    noise: f64,
    roughness: f64,
    warp: f64,
    /// The weight of each.
    sources: Vec<f64>,
}

impl Settings {
    fn new(logs: &[f64], dimensions: usize) -> Option<Self> {
        let (shared, rest) = logs.split_first_chunk()?;
        let (lengths, sources) = rest.split_at_checked(dimensions)?;
        let [variance, noise, roughness, warp, additive_variance, additive_length] = shared.map(f64::exp);
        let relevances = lengths.iter().map(|log| (-2.0 * log).exp()).collect();
        let additive =
            Additive { variance: additive_variance / dimensions.max(1) as f64, relevance: additive_length.powi(-2) };
        Some(Self {
            kernel: Kernel { variance, relevances, additive },
            noise,
            roughness,
            warp,
            sources: sources.to_vec(),
        })
    }

    fn residuals(&self, targets: &Targets, forecasts: &[Vec<f64>]) -> Vec<f64> {
        let mut residuals = targets.values.clone();
        self.sources.iter().zip(forecasts).for_each(|(weight, means)| add_scaled(&mut residuals, -weight, means));
        residuals
    }

    fn noises(&self, targets: &Targets) -> Vec<f64> {
        let noise = |(known, rough): (&f64, &bool)| known + self.noise + f64::from(*rough) * self.roughness;
        targets.noises.iter().zip(&targets.rough).map(noise).collect()
    }
}

/// The negative log marginal likelihood, and its gradient by the logs of the settings.
fn misfit(
    points: &Points,
    targets: impl Fn(f64) -> Targets,
    forecasts: &[Vec<f64>],
    logs: &[f64],
    gradient: &mut [f64],
) -> Option<f64> {
    // The warp is cheap to apply twice, which spares it a derivative of its own.
    const NUDGE: f64 = 1e-5;
    let settings = Settings::new(logs, points.dimensions())?;
    let (nudged, targets) = (targets(settings.warp * NUDGE.exp()), targets(settings.warp));
    let covariance = Covariance::new(&settings.kernel, points, &settings.noises(&targets))?;
    let residuals = settings.residuals(&targets, forecasts);
    let (_, weights) = covariance.regress(&residuals);
    let mut inverse = covariance.inverse();

    gradient.fill(0.0);
    let ([by_variance, by_noise, by_roughness, by_warp, by_additive_variance, by_additive_length], rest) =
        gradient.split_first_chunk_mut()?;
    let (by_lengths, by_sources) = rest.split_at_mut_checked(points.dimensions())?;
    by_sources.iter_mut().zip(forecasts).for_each(|(slope, means)| *slope = -dot(&weights, means));
    *by_warp = (targets.log_slope - nudged.log_slope) / NUDGE;
    for (index, (covariances, slopes)) in covariance.columns.iter().enumerate() {
        // The derivatives by this column's entries. Those below the diagonal count for their mirror images too.
        let by_entry = &mut inverse.col_as_slice_mut(index)[index..];
        by_entry.iter_mut().zip(&weights[index..]).for_each(|(entry, weight)| *entry -= weight * weights[index]);
        by_entry[0] /= 2.0;
        let by_diagonal = by_entry[0];
        let point = points.get(index);
        let (additive, by_relevance) = settings.kernel.additive.slopes(&point, points, by_entry);
        *by_additive_variance += additive;
        *by_additive_length -= 2.0 * by_relevance;
        *by_variance += dot(by_entry, covariances) - additive + by_diagonal * JITTER * settings.kernel.variance;
        *by_noise += by_diagonal * settings.noise;
        *by_roughness += by_diagonal * settings.roughness * f64::from(targets.rough[index]);
        *by_warp += weights[index] * (nudged.values[index] - targets.values[index]) / NUDGE;
        *by_warp += by_diagonal * (nudged.noises[index] - targets.noises[index]) / NUDGE;
        by_entry.iter_mut().zip(slopes).for_each(|(entry, slope)| *entry *= slope);
        points.add_squared_gaps(&point, by_entry, by_lengths);
    }
    by_lengths.iter_mut().zip(&settings.kernel.relevances).for_each(|(slope, relevance)| *slope *= -2.0 * relevance);
    // The weights add up to zero, so the mean drops out.
    Some(0.5 * (dot(&weights, &residuals) + covariance.log_determinant()) - targets.log_slope)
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
        let (logs, mut gradient) = ([0.3, -2.0, -1.0, 0.2, -0.4, -1.2, -0.5, 0.1, -1.0, 0.4], [0.0; 10]);
        let forecasts = [vec![0.2, 1.0, -0.5, 0.7, 0.0]];
        misfit(&points(), targets, &forecasts, &logs, &mut gradient).unwrap();
        assert_slopes(&logs, &gradient, |logs| misfit(&points(), targets, &forecasts, logs, &mut [0.0; 10]).unwrap());
    }

    #[test]
    fn the_gradient_of_a_prediction_matches_its_values() {
        let source = Arc::new(fit(points(), &targets(0.5)).unwrap());
        let (process, _) = fit_with_trend(points(), targets, &[source]).unwrap();
        let (point, mut gradient) = ([0.3, 0.45, 1.0], [0.0; 3]);
        process.predict(&point).add_gradient(2.0, 3.0, &mut gradient);
        assert_slopes(&point, &gradient[..2], |point| {
            let prediction = process.predict(point);
            2.0 * prediction.mean + 3.0 * prediction.variance
        });
    }
}
