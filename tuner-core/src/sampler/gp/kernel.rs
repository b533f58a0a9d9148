//! How alike two points are: a Matérn 5/2 kernel with a length scale for each dimension.

use super::vector::dot;
use crate::sampler::encoding::{Encoding, Kind};

/// The distance between two categories, about that between two random positions in [0, 1].
const CATEGORY_GAP: f64 = 0.5;

/// Points by dimension, so that distances to all of them are computed in tight loops.
pub(super) struct Points {
    columns: Vec<Column>,
    len: usize,
}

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
    fn squared_gaps(&self, coordinate: f64, slots: &mut [f64], update: impl Fn(&mut f64, f64)) {
        let (own, others) = (self.placed(coordinate), &self.coordinates[self.coordinates.len() - slots.len()..]);
        let pairs = slots.iter_mut().zip(others);
        if self.is_category {
            pairs.for_each(|(slot, other)| update(slot, if own == *other { 0.0 } else { CATEGORY_GAP.powi(2) }));
        } else {
            pairs.for_each(|(slot, other)| update(slot, (own - other).powi(2)));
        }
    }
}

impl Points {
    pub fn new<'a>(encoding: &Encoding, points: impl IntoIterator<Item = &'a [f64]>) -> Self {
        let column = |kind| Column { is_category: matches!(kind, Kind::Category { .. }), coordinates: Vec::new() };
        let mut all = Self { columns: encoding.kinds().map(column).collect(), len: 0 };
        points.into_iter().for_each(|point| all.push(point));
        all
    }

    pub fn push(&mut self, point: &[f64]) {
        for (column, coordinate) in self.columns.iter_mut().zip(point) {
            column.coordinates.push(column.placed(*coordinate));
        }
        self.len += 1;
    }

    pub fn len(&self) -> usize {
        self.len
    }

    pub fn dimensions(&self) -> usize {
        self.columns.len()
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

pub(super) struct Kernel {
    pub variance: f64,
    /// One over the square of each length scale.
    pub relevances: Vec<f64>,
}

impl Kernel {
    /// The squared distances, in length scales, from `point` to the points from `first` on.
    pub fn squared_distances(&self, point: &[f64], points: &Points, first: usize) -> Vec<f64> {
        let mut distances = vec![0.0; points.len - first];
        for ((column, coordinate), relevance) in points.columns.iter().zip(point).zip(&self.relevances) {
            column.squared_gaps(*coordinate, &mut distances, |distance, gap| *distance += relevance * gap);
        }
        distances
    }

    /// The covariances at these squared distances, and their derivatives by them.
    pub fn covariances(&self, squared_distances: &[f64]) -> (Vec<f64>, Vec<f64>) {
        let matern = |squared: &f64| {
            let reach = (5.0 * squared).sqrt();
            let decay = self.variance * (-reach).exp();
            (decay * (1.0 + reach + 5.0 / 3.0 * squared), -5.0 / 6.0 * decay * (1.0 + reach))
        };
        squared_distances.iter().map(matern).unzip()
    }

    /// Adds the gradient, by `point`, of a weighted sum of its squared distances to `points`.
    pub fn add_gradient(&self, point: &[f64], points: &Points, weights: &[f64], gradient: &mut [f64]) {
        let total: f64 = weights.iter().sum();
        for (index, column) in points.columns.iter().enumerate() {
            if !column.is_category && !point[index].is_nan() {
                let pull = total * point[index] - dot(weights, &column.coordinates);
                gradient[index] += 2.0 * self.relevances[index] * pull;
            }
        }
    }
}
