//! A Gaussian process with given settings, conditioned on observations.

use std::sync::Arc;

use faer::linalg::solvers::{DenseSolveCore, Llt};
use faer::{Mat, Side};

use super::kernel::{Kernel, Points};
use super::vector::{add_scaled, dot};

/// The share of the kernel's variance that every observation has as noise, so that close points can be factored.
pub(super) const JITTER: f64 = 1e-11;
/// The squared distance, in length scales, below which two points are the same.
const SAME_POINT: f64 = 1e-14;

/// The covariance matrix of noisy observations, factored.
pub(super) struct Covariance {
    llt: Llt<f64>,
    lower: Mat<f64>,
    /// For each point, the covariances with it and the later points, and their slopes by squared distance.
    pub columns: Vec<(Vec<f64>, Vec<f64>)>,
}

impl Covariance {
    pub fn new(kernel: &Kernel, points: &Points, noises: &[f64]) -> Option<Self> {
        let column = |index| kernel.covariances(&points.get(index), points, index);
        let columns: Vec<_> = (0..points.len()).map(column).collect();
        let mut matrix = Mat::zeros(points.len(), points.len());
        for (index, (covariances, _)) in columns.iter().enumerate() {
            matrix.col_as_slice_mut(index)[index..].copy_from_slice(covariances);
            matrix[(index, index)] += noises[index] + JITTER * kernel.total_variance();
        }
        let llt = matrix.llt(Side::Lower).ok()?;
        Some(Self { lower: llt.L().to_owned(), llt, columns })
    }

    pub fn inverse(&self) -> Mat<f64> {
        self.llt.inverse()
    }

    pub fn log_determinant(&self) -> f64 {
        (0..self.columns.len()).map(|index| 2.0 * self.lower[(index, index)].ln()).sum()
    }

    /// The likeliest constant mean of `values`, and the inverse covariance times what is left of them.
    pub fn regress(&self, values: &[f64]) -> (f64, Vec<f64>) {
        let (ones, mut rest) = (self.whiten(vec![1.0; values.len()]), self.whiten(values.to_vec()));
        let mean = dot(&ones, &rest) / dot(&ones, &ones);
        add_scaled(&mut rest, -mean, &ones);
        (mean, self.finish_solving(rest))
    }

    /// Solves by the lower factor.
    fn whiten(&self, mut vector: Vec<f64>) -> Vec<f64> {
        for index in 0..vector.len() {
            let column = &self.lower.col_as_slice(index)[index..];
            vector[index] /= column[0];
            let solved = vector[index];
            add_scaled(&mut vector[index + 1..], -solved, &column[1..]);
        }
        vector
    }

    /// Solves by the upper factor.
    fn finish_solving(&self, mut whitened: Vec<f64>) -> Vec<f64> {
        for index in (0..whitened.len()).rev() {
            let column = &self.lower.col_as_slice(index)[index..];
            whitened[index] = (whitened[index] - dot(&column[1..], &whitened[index + 1..])) / column[0];
        }
        whitened
    }
}

/// A weighted sum of the means of other processes.
#[derive(Clone, Default)]
pub(super) struct Trend(pub Vec<(f64, Arc<Process>)>);

impl Trend {
    fn at(&self, point: &[f64]) -> f64 {
        self.0.iter().map(|(weight, process)| weight * process.mean_at(point)).sum()
    }

    fn add_gradient(&self, point: &[f64], scale: f64, gradient: &mut [f64]) {
        for (weight, process) in &self.0 {
            let Process { kernel, points, weights, .. } = &**process;
            let weights: Vec<_> = weights.iter().map(|own| scale * weight * own).collect();
            kernel.add_gradient(point, points, &weights, &kernel.covariances(point, points, 0).1, gradient);
        }
    }
}

#[derive(Clone)]
pub(super) struct Process {
    pub kernel: Kernel,
    pub points: Points,
    trend: Trend,
    /// What is left of each value beside the trend.
    values: Vec<f64>,
    /// The variance of each value.
    noises: Vec<f64>,
    covariance: Arc<Covariance>,
    mean: f64,
    weights: Vec<f64>,
}

/// What a process expects at one point, without noise.
pub(super) struct Prediction<'a> {
    pub mean: f64,
    pub variance: f64,
    process: &'a Process,
    point: &'a [f64],
    whitened: Vec<f64>,
    slopes: Vec<f64>,
}

impl Process {
    /// The `trend` has been taken off the `values`.
    pub fn new(kernel: Kernel, points: Points, values: Vec<f64>, noises: Vec<f64>, trend: Trend) -> Option<Self> {
        let covariance = Covariance::new(&kernel, &points, &noises)?;
        let (mean, weights) = covariance.regress(&values);
        Some(Self { kernel, points, trend, values, noises, covariance: covariance.into(), mean, weights })
    }

    /// This process after further observations, each with the variance `noise`.
    pub fn with<'a>(&self, observations: impl Iterator<Item = (&'a [f64], f64)>, noise: f64) -> Option<Self> {
        let Self { kernel, mut points, trend, mut values, mut noises, .. } = self.clone();
        for (point, value) in observations {
            points.push(point);
            values.push(value - trend.at(point));
            noises.push(noise);
        }
        Self::new(kernel, points, values, noises, trend)
    }

    /// Makes the mean the same all along each dimension in which the observations do not differ.
    pub fn ignore_constant_dimensions(&mut self) {
        for dimension in (0..self.points.dimensions()).filter(|dimension| self.points.is_constant(*dimension)) {
            self.kernel.relevances[dimension] = 0.0;
        }
    }

    /// The mean and the variance at each observed point from the other observations, without trend or noise.
    pub fn left_out(&self) -> Vec<(f64, f64)> {
        let inverse = self.covariance.inverse();
        let forecast = |index: usize| {
            let variance = 1.0 / inverse[(index, index)];
            (self.values[index] - self.weights[index] * variance, (variance - self.noises[index]).max(JITTER))
        };
        (0..self.values.len()).map(forecast).collect()
    }

    pub fn has_observed(&self, point: &[f64]) -> bool {
        self.kernel.squared_distances(point, &self.points, 0).iter().any(|distance| *distance < SAME_POINT)
    }

    /// The mean of a prediction, without the cost of its variance.
    pub fn mean_at(&self, point: &[f64]) -> f64 {
        let (covariances, _) = self.kernel.covariances(point, &self.points, 0);
        self.mean + self.trend.at(point) + dot(&covariances, &self.weights)
    }

    pub fn predict<'a>(&'a self, point: &'a [f64]) -> Prediction<'a> {
        let (covariances, slopes) = self.kernel.covariances(point, &self.points, 0);
        let mean = self.mean + self.trend.at(point) + dot(&covariances, &self.weights);
        let whitened = self.covariance.whiten(covariances);
        let prior = self.kernel.total_variance();
        let variance = (prior - dot(&whitened, &whitened)).max(0.01 * JITTER * prior);
        Prediction { mean, variance, process: self, point, whitened, slopes }
    }
}

impl Prediction<'_> {
    /// Adds the gradient, by the point, of a function that has these derivatives by the mean and the variance.
    pub fn add_gradient(self, by_mean: f64, by_variance: f64, gradient: &mut [f64]) {
        let Process { kernel, points, trend, covariance, weights, .. } = self.process;
        trend.add_gradient(self.point, by_mean, gradient);
        let mut by_covariance = covariance.finish_solving(self.whitened);
        for (term, weight) in by_covariance.iter_mut().zip(weights) {
            *term = by_mean * weight - 2.0 * by_variance * *term;
        }
        kernel.add_gradient(self.point, points, &by_covariance, &self.slopes, gradient);
    }
}
