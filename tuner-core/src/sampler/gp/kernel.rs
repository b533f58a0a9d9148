//! How alike two points are: a Matérn 5/2 kernel with a length scale for each dimension, plus a first-order additive
//! kernel as in Duvenaud et al., "Additive Gaussian Processes" (2011).
//!
//! Departure: the additive terms are Cauchy kernels, which need no exponential, and share their two settings.

use super::vector::dot;
use crate::sampler::encoding::{Encoding, Kind};

/// The distance between two categories, about that between two random positions in [0, 1].
const CATEGORY_GAP: f64 = 0.5;

/// Points by dimension, so that distances to all of them are computed in tight loops.
#[derive(Clone)]
pub(super) struct Points {
    columns: Vec<Column>,
    len: usize,
}

#[derive(Clone)]
struct Column {
    is_category: bool,
    coordinates: Vec<f64>,
}

impl Column {
    /// A number that does not exist sits in the middle, and a category at a level of its own. So the
    /// points stay in a Euclidean space, without which the kernel would not be a covariance.
    fn placed(&self, coordinate: f64) -> f64 {
        match (coordinate.is_nan(), self.is_category) {
            (false, _) => coordinate,
            (true, false) => 0.5,
            (true, true) => -1.0,
        }
    }

    /// Updates `slots` with the squared distances from `coordinate` to as many of the last points.
    fn squared_gaps<T>(&self, coordinate: f64, slots: &mut [T], update: impl Fn(&mut T, f64)) {
        let (own, others) = (self.placed(coordinate), &self.coordinates[self.coordinates.len() - slots.len()..]);
        let pairs = slots.iter_mut().zip(others);
        if self.is_category {
            pairs.for_each(|(slot, other)| update(slot, if own == *other { 0.0 } else { CATEGORY_GAP.powi(2) }));
        } else {
            pairs.for_each(|(slot, other)| update(slot, (own - other).powi(2)));
        }
    }
}

fn padded(point: &[f64]) -> impl Iterator<Item = f64> {
    point.iter().copied().chain([f64::NAN])
}

impl Points {
    pub fn new<'a>(encoding: &Encoding, points: impl IntoIterator<Item = &'a [f64]>) -> Self {
        let points: Vec<_> = points.into_iter().collect();
        let kinds = encoding.kinds().map(|kind| matches!(kind, Kind::Category { .. }));
        // How much it matters that a trial had values which the space has lost is then fitted like any length scale.
        let lost_values = points.iter().any(|point| point.len() > encoding.len()).then_some(true);
        let column = |is_category| Column { is_category, coordinates: Vec::new() };
        let mut all = Self { columns: kinds.chain(lost_values).map(column).collect(), len: 0 };
        points.into_iter().for_each(|point| all.push(point));
        all
    }

    /// These points with a number as their last coordinate.
    pub fn with_dimension(mut self, coordinates: impl Iterator<Item = f64>) -> Self {
        self.columns.push(Column { is_category: false, coordinates: coordinates.collect() });
        self
    }

    pub fn push(&mut self, point: &[f64]) {
        for (column, coordinate) in self.columns.iter_mut().zip(padded(point)) {
            column.coordinates.push(column.placed(coordinate));
        }
        self.len += 1;
    }

    pub fn len(&self) -> usize {
        self.len
    }

    pub fn dimensions(&self) -> usize {
        self.columns.len()
    }

    pub fn is_constant(&self, dimension: usize) -> bool {
        self.columns[dimension].coordinates.windows(2).all(|pair| pair[0] == pair[1])
    }

    pub fn get(&self, index: usize) -> Vec<f64> {
        self.columns.iter().map(|column| column.coordinates[index]).collect()
    }

    /// Adds to `sums`, for each dimension, the weighted sum of the squared gaps from `point` to the last points.
    pub fn add_squared_gaps(&self, point: &[f64], weights: &[f64], sums: &mut [f64]) {
        let mut gaps = vec![0.0; weights.len()];
        for ((column, coordinate), sum) in self.columns.iter().zip(point).zip(sums) {
            column.squared_gaps(*coordinate, &mut gaps, |slot, gap| *slot = gap);
            *sum += dot(weights, &gaps);
        }
    }
}

#[derive(Clone)]
pub(super) struct Kernel {
    pub variance: f64,
    /// One over the square of each length scale.
    pub relevances: Vec<f64>,
    pub additive: Additive,
}

/// The effect that each parameter has whatever the others are. It carries what one trial shows of a parameter to all
/// of the space.
#[derive(Clone, Copy, Default)]
pub(super) struct Additive {
    /// Of each parameter's effect.
    pub variance: f64,
    /// One over the square of the length scale.
    pub relevance: f64,
}

impl Additive {
    fn correlation(self, squared_gap: f64) -> f64 {
        1.0 / (1.0 + self.relevance * squared_gap)
    }

    /// The derivatives, by the logs of both settings, of a weighted sum of the covariances with the last points.
    pub fn slopes(self, point: &[f64], points: &Points, weights: &[f64]) -> (f64, f64) {
        let mut sums = vec![(0.0, 0.0); weights.len()];
        for (column, coordinate) in points.columns.iter().zip(point) {
            column.squared_gaps(*coordinate, &mut sums, |(plain, squared), gap| {
                let correlation = self.correlation(gap);
                *plain += correlation;
                *squared += correlation * correlation;
            });
        }
        let (plain, squared): (Vec<_>, Vec<_>) = sums.into_iter().unzip();
        let by_variance = self.variance * dot(weights, &plain);
        (by_variance, self.variance * dot(weights, &squared) - by_variance)
    }
}

impl Kernel {
    /// The covariance of a point with itself.
    pub fn total_variance(&self) -> f64 {
        self.variance + self.additive.variance * self.relevances.len() as f64
    }

    /// The squared distances, in length scales, from `point` to the points from `first` on.
    pub fn squared_distances(&self, point: &[f64], points: &Points, first: usize) -> Vec<f64> {
        let mut distances = vec![0.0; points.len - first];
        for ((column, coordinate), relevance) in points.columns.iter().zip(padded(point)).zip(&self.relevances) {
            column.squared_gaps(coordinate, &mut distances, |distance, gap| *distance += relevance * gap);
        }
        distances
    }

    /// The covariances with the points from `first` on, and their derivatives by the squared distances.
    pub fn covariances(&self, point: &[f64], points: &Points, first: usize) -> (Vec<f64>, Vec<f64>) {
        let matern = |squared: &f64| {
            let reach = (5.0 * squared).sqrt();
            let decay = self.variance * (-reach).exp();
            (decay * (1.0 + reach + 5.0 / 3.0 * squared), -5.0 / 6.0 * decay * (1.0 + reach))
        };
        let (mut covariances, slopes): (Vec<_>, _) =
            self.squared_distances(point, points, first).iter().map(matern).unzip();
        let additive = self.additive;
        for (column, coordinate) in points.columns.iter().zip(padded(point)).filter(|_| additive.variance > 0.0) {
            column.squared_gaps(coordinate, &mut covariances, |sum, gap| {
                *sum += additive.variance * additive.correlation(gap)
            });
        }
        (covariances, slopes)
    }

    /// Adds the gradient, by `point`, of a weighted sum of its covariances with `points`, which have these `slopes`.
    pub fn add_gradient(&self, point: &[f64], points: &Points, weights: &[f64], slopes: &[f64], gradient: &mut [f64]) {
        let (additive, mut pulls) = (self.additive, vec![0.0; weights.len()]);
        for (index, column) in points.columns.iter().enumerate() {
            if column.is_category || point[index].is_nan() {
                continue;
            }
            let (own, relevance) = (point[index], self.relevances[index]);
            for ((pull, other), slope) in pulls.iter_mut().zip(&column.coordinates).zip(slopes) {
                let correlation = additive.correlation((own - other).powi(2));
                let additive_slope = -additive.variance * additive.relevance * correlation * correlation;
                *pull = 2.0 * (own - other) * (relevance * slope + additive_slope);
            }
            gradient[index] += dot(weights, &pulls);
        }
    }
}
