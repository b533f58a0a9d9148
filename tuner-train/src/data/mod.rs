//! The one place that reads a data file.
//!
//! A [`file`] holds [`idx`] values or [`text`], which becomes a [`table`] of cells. In a training
//! file, the [`target`] decides the [`split`], and the other columns become [`images`] or a
//! [`feature`] each. What was fitted is the [`schema`], by which any other file is read as a [`sample`].

mod cell;
mod dataset;
mod feature;
mod file;
mod idx;
mod images;
mod labels;
mod numbers;
#[cfg(test)]
mod properties;
mod roles;
mod sample;
mod schema;
mod split;
mod summary;
mod table;
mod target;
#[cfg(test)]
mod tests;
mod text;

pub use self::dataset::{Dataset, check};
use self::feature::{Feature, Scale};
use self::images::Images;
pub use self::images::Shape;
pub use self::sample::Sample;
pub use self::schema::{OutputSchema, Schema};
pub use self::summary::Summary;
pub use self::target::Targets;

/// The most values that the encoded inputs may have: 4 GiB of them.
const MOST_VALUES: usize = 1 << 30;

/// Rows as a network meets them.
#[derive(Debug, PartialEq)]
pub struct Examples {
    pub inputs: Vec<f32>,
    pub targets: Targets,
    /// How many rows are left out because their class is none of the model's.
    pub unknown: usize,
}

/// A file's inputs, which stay compact until they are asked for.
pub enum Inputs {
    Columns(Vec<Feature>),
    Images(Images, Scale),
}

impl Inputs {
    /// The inputs of `rows`, one row after another.
    pub fn encode(&self, rows: &[usize]) -> Vec<f32> {
        let features = match self {
            Self::Columns(features) => features,
            Self::Images(images, scale) => return images.encode(rows, *scale),
        };
        let width = features.iter().map(Feature::width).sum();
        let mut inputs = vec![0.0; rows.len() * width];
        for (&row, inputs) in rows.iter().zip(inputs.chunks_exact_mut(width)) {
            let mut start = 0;
            for feature in features {
                if let Some((input, value)) = feature.encode(row) {
                    inputs[start + input] = value;
                }
                start += feature.width();
            }
        }
        inputs
    }
}
