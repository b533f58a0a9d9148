//! How much a point is expected to add to the hypervolume of a Pareto front: Yang et al., "Efficient Computation of
//! Expected Hypervolume Improvement Using Box Decomposition Algorithms" (2019).
//!
//! Departures:
//! - A process models a log, and the volume is that of the objectives themselves. So each is log-normal.
//! - The reference point follows the front, leaving out ends at which much is paid for next to nothing.

use super::boxes::{Sides, undominated};
use super::metric::Metric;
use super::process::Prediction;
use super::scores::Warp;
use crate::sampler::normal;

/// A smaller share of the front's own box is lost in rounding.
const LEAST_GAIN: f64 = 1e-12;
/// How far the reference point is beyond the points that it encloses, as a share of their range.
const REACH: f64 = 0.1;
const WIDE_REACH: f64 = 1.0;
/// A trade-off steeper than this, in widths of the front, does not move the reference point.
const STEEPEST: f64 = 200.0;
/// Keeps the mean of a log-normal distribution finite.
const LARGEST_LOG: f64 = 50.0;

pub(super) struct Front<'a> {
    objectives: &'a [Metric],
    axes: Vec<Axis>,
    boxes: Vec<Sides>,
}

struct Axis {
    warp: Warp,
    /// The front's losses in order, and then the reference point's. Each has the log that it stands for.
    cuts: Vec<(f64, f64)>,
    /// From the first to the last of them.
    width: f64,
}

/// The mean amount by which a loss is below a cut, and its derivatives by the process's mean and variance.
#[derive(Clone, Copy, Default)]
struct Shortfall {
    mean: f64,
    by_mean: f64,
    by_variance: f64,
}

/// A warped value as a loss, up to a shift and a scale.
fn loss(warp: &Warp, warped: f64) -> f64 {
    warp.sign() * warp.log(warped).min(LARGEST_LOG).exp()
}

fn is_dominated(own: &[f64], all: &[Vec<f64>]) -> bool {
    all.iter().any(|other| other != own && other.iter().zip(own).all(|(other, own)| other <= own))
}

/// The members that stay on a front when each loss takes on a little of the others.
fn proper<'a>(front: &[&'a Vec<f64>]) -> Vec<&'a Vec<f64>> {
    let width = |at: usize| {
        let losses = || front.iter().map(|losses| losses[at]);
        Some(losses().fold(f64::MIN, f64::max) - losses().fold(f64::MAX, f64::min)).filter(|width| *width > 0.0)
    };
    let widths: Vec<f64> =
        (0..front.first().map_or(0, |losses| losses.len())).map(|at| width(at).unwrap_or(1.0)).collect();
    let blend = |losses: &&Vec<f64>| {
        let shares = || losses.iter().zip(&widths).map(|(loss, width)| loss / width);
        let little = shares().sum::<f64>() / STEEPEST;
        shares().map(|share| share + little).collect()
    };
    let blends: Vec<Vec<f64>> = front.iter().map(blend).collect();
    front.iter().zip(&blends).filter(|(_, own)| !is_dominated(own, &blends)).map(|(losses, _)| *losses).collect()
}

impl<'a> Front<'a> {
    /// The front of what is expected at `points`, and those that are on it. The reference point is just beyond the
    /// front, or if it `is_wide`, far beyond all of the points.
    pub fn new<'p>(objectives: &'a [Metric], points: &[&'p [f64]], is_wide: bool) -> (Self, Vec<&'p [f64]>) {
        let expected = |point| objectives.iter().map(move |it| loss(&it.warp, it.process.mean_at(point))).collect();
        let all: Vec<Vec<f64>> = points.iter().copied().map(expected).collect();
        let (members, losses): (Vec<&[f64]>, Vec<&Vec<f64>>) =
            points.iter().copied().zip(&all).filter(|(_, own)| !is_dominated(own, &all)).unzip();

        let (enclosed, reach) = if is_wide { (all.iter().collect(), WIDE_REACH) } else { (proper(&losses), REACH) };
        let mut ranks = vec![vec![0; objectives.len()]; losses.len()];
        let axis = |(at, objective): (usize, &Metric)| {
            let mut order: Vec<_> = (0..losses.len()).collect();
            order.sort_by(|a, b| losses[*a][at].total_cmp(&losses[*b][at]));
            order.iter().zip(1..).for_each(|(member, rank)| ranks[*member][at] = rank);
            let worst = enclosed.iter().map(|losses| losses[at]).fold(f64::MIN, f64::max);
            Axis::new(objective.warp, order.iter().map(|member| losses[*member][at]).collect(), worst, reach)
        };
        let axes = objectives.iter().enumerate().map(axis).collect();
        (Self { objectives, axes, boxes: undominated(&ranks, objectives.len()) }, members)
    }

    /// The log of the expected gain. Its gradient is added to `gradient`.
    pub fn log_gain(&self, point: &[f64], gradient: Option<&mut [f64]>) -> f64 {
        let forecasts: Vec<_> = self.objectives.iter().map(|objective| objective.process.predict(point)).collect();
        let shortfalls: Vec<_> = self.axes.iter().zip(&forecasts).map(|(axis, at)| axis.shortfalls(at)).collect();
        let (mut gain, mut slopes) = (LEAST_GAIN, vec![(0.0, 0.0); self.axes.len()]);
        for sides in &self.boxes {
            let ends = || sides.iter().zip(&shortfalls).map(|((low, high), all)| (all[*low], all[*high]));
            let volume: f64 = ends().map(|(low, high)| (high.mean - low.mean).max(0.0)).product();
            gain += volume;
            if gradient.is_some() && volume > 1e-6 * LEAST_GAIN {
                for ((by_mean, by_variance), (low, high)) in slopes.iter_mut().zip(ends()) {
                    let others = volume / (high.mean - low.mean);
                    *by_mean += others * (high.by_mean - low.by_mean);
                    *by_variance += others * (high.by_variance - low.by_variance);
                }
            }
        }
        if let Some(gradient) = gradient {
            for (forecast, (by_mean, by_variance)) in forecasts.into_iter().zip(slopes) {
                forecast.add_gradient(by_mean / gain, by_variance / gain, gradient);
            }
        }
        gain.ln()
    }
}

impl Axis {
    fn new(warp: Warp, losses: Vec<f64>, worst: f64, reach: f64) -> Self {
        let best = losses.first().copied().unwrap_or(worst);
        // A front of one point has no width, so the spread of all trials lends it some.
        let reference = worst + reach * (worst - best).max(0.2 * reach * worst.abs() * warp.spread);
        let cut = |loss: f64| (loss, (warp.sign() * loss).max(f64::MIN_POSITIVE).ln());
        let cuts = losses.into_iter().map(|loss| loss.min(reference)).chain([reference]).map(cut).collect();
        Self { warp, cuts, width: reference - best }
    }

    /// Below minus infinity and then below each cut, in widths.
    fn shortfalls(&self, forecast: &Prediction) -> Vec<Shortfall> {
        let (sign, spread) = (self.warp.sign(), self.warp.spread);
        let (centre, stddev) = (self.warp.log(forecast.mean), spread * forecast.variance.sqrt());
        let mean_loss = sign * (centre + stddev * stddev / 2.0).min(LARGEST_LOG).exp();
        let below = |&(cut, log): &(f64, f64)| {
            let z = sign * (log - centre) / stddev;
            let part = mean_loss * normal::cdf(z - sign * stddev);
            let by_stddev = sign * cut * normal::log_density(z).exp() - stddev * part;
            Shortfall {
                mean: (cut * normal::cdf(z) - part) / self.width,
                by_mean: -part * spread / self.width,
                by_variance: by_stddev * stddev / (2.0 * forecast.variance * self.width),
            }
        };
        [Shortfall::default()].into_iter().chain(self.cuts.iter().map(below)).collect()
    }
}
