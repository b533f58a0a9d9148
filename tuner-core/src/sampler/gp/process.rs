//! A Gaussian process with given settings, conditioned on observations.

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
        let column = |index| kernel.covariances(&kernel.squared_distances(&points.get(index), points, index));
        let columns: Vec<_> = (0..points.len()).map(column).collect();
        let mut matrix = Mat::zeros(points.len(), points.len());
        for (index, (covariances, _)) in columns.iter().enumerate() {
            matrix.col_as_slice_mut(index)[index..].copy_from_slice(covariances);
            matrix[(index, index)] += noises[index] + JITTER * kernel.variance;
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

pub(super) struct Process {
    pub kernel: Kernel,
    pub points: Points,
    values: Vec<f64>,
    /// The variance of each value.
    noises: Vec<f64>,
    covariance: Covariance,
    mean: f64,
    weights: Vec<f64>,
}

/// What a process expects at one point, without noise.
pub(super) struct Prediction<'a> {
    pub mean: f64,
    pub variance: f64,
    /// Whether the point is one of the process's own.
    pub is_observed: bool,
    process: &'a Process,
    point: &'a [f64],
    whitened: Vec<f64>,
    slopes: Vec<f64>,
}

impl Process {
    pub fn new(kernel: Kernel, points: Points, values: Vec<f64>, noises: Vec<f64>) -> Option<Self> {
        let covariance = Covariance::new(&kernel, &points, &noises)?;
        let (mean, weights) = covariance.regress(&values);
        Some(Self { kernel, points, values, noises, covariance, mean, weights })
    }

    /// This process after further observations, each with the variance `noise`.
    pub fn with<'a>(mut self, observations: impl Iterator<Item = (&'a [f64], f64)>, noise: f64) -> Option<Self> {
        for (point, value) in observations {
            self.points.push(point);
            self.values.push(value);
            self.noises.push(noise);
        }
        Self::new(self.kernel, self.points, self.values, self.noises)
    }

    /// The mean at each observed point, which is its value less the noise.
    pub fn smoothed(&self) -> impl Iterator<Item = f64> {
        self.values.iter().zip(&self.noises).zip(&self.weights).map(|((value, noise), weight)| value - noise * weight)
    }

    /// The mean of a prediction, without the cost of its variance.
    pub fn mean_at(&self, point: &[f64]) -> f64 {
        let (covariances, _) = self.kernel.covariances(&self.kernel.squared_distances(point, &self.points, 0));
        self.mean + dot(&covariances, &self.weights)
    }

    pub fn predict<'a>(&'a self, point: &'a [f64]) -> Prediction<'a> {
        let distances = self.kernel.squared_distances(point, &self.points, 0);
        let (covariances, slopes) = self.kernel.covariances(&distances);
        let mean = self.mean + dot(&covariances, &self.weights);
        let whitened = self.covariance.whiten(covariances);
        let variance = (self.kernel.variance - dot(&whitened, &whitened)).max(0.01 * JITTER * self.kernel.variance);
        let is_observed = distances.iter().any(|distance| *distance < SAME_POINT);
        Prediction { mean, variance, is_observed, process: self, point, whitened, slopes }
    }
}

impl Prediction<'_> {
    /// Adds the gradient, by the point, of a function that has these derivatives by the mean and the variance.
    pub fn add_gradient(self, by_mean: f64, by_variance: f64, gradient: &mut [f64]) {
        let Process { kernel, points, covariance, weights, .. } = self.process;
        let mut by_distance = covariance.finish_solving(self.whitened);
        for ((term, weight), slope) in by_distance.iter_mut().zip(weights).zip(self.slopes) {
            *term = slope * (by_mean * weight - 2.0 * by_variance * *term);
        }
        kernel.add_gradient(self.point, points, &by_distance, gradient);
    }
}
