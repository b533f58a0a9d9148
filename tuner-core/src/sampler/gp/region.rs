//! The part of a space to which one suggestion keeps.

use crate::sampler::encoding::{Encoding, Kind};

/// The lowest and highest coordinate of each dimension. A category is either free or pinned to one level.
pub(super) struct Region(Vec<(f64, f64)>);

impl Region {
    pub fn whole(encoding: &Encoding) -> Self {
        let range = |kind| match kind {
            Kind::Number(_) => (0.0, 1.0),
            Kind::Category { levels } => (0.0, (levels - 1) as f64),
        };
        Self(encoding.kinds().map(range).collect())
    }

    /// The points with the categories of `centre`, and with numbers within `radius` length scales of its own.
    pub fn around(encoding: &Encoding, centre: &[f64], radius: f64, relevances: &[f64]) -> Self {
        let mut region = Self::whole(encoding);
        for (index, kind) in encoding.kinds().enumerate().filter(|(index, _)| !centre[*index].is_nan()) {
            let (centre, reach) = (centre[index], radius / relevances[index].sqrt());
            region.0[index] = match kind {
                Kind::Number(_) => ((centre - reach).max(0.0), (centre + reach).min(1.0)),
                Kind::Category { .. } => (centre, centre),
            };
        }
        region
    }

    pub fn ranges(&self) -> &[(f64, f64)] {
        &self.0
    }

    pub fn is_pinned(&self, index: usize) -> bool {
        self.0[index].0 == self.0[index].1
    }

    pub fn contains(&self, point: &[f64]) -> bool {
        point.iter().zip(&self.0).all(|(x, (low, high))| x.is_nan() || (low..=high).contains(&x))
    }
}
