//! A file's rows as a network's inputs.

use super::cell::DecimalMark;
use super::feature::{Feature, Scale};
use super::images::Images;
use super::schema::InputSchema;
use super::summary::ColumnSummary;
use super::target::Targets;

/// What a model reads from a row.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum InputKind {
    Numbers,
    Text,
}

/// Rows as a network meets them.
#[derive(Debug, PartialEq)]
pub struct Examples {
    /// Of these two, the one of the other [`InputKind`] is empty.
    pub inputs: Vec<f32>,
    pub texts: Vec<String>,
    pub targets: Targets,
    /// How many rows are left out because their class is none of the model's.
    pub unknown: usize,
}

/// A file's inputs, which stay compact until they are asked for.
pub enum Inputs {
    Columns(Vec<Feature>),
    Images(Images, Scale),
    Texts(Vec<String>),
}

impl Inputs {
    pub fn texts(&self, rows: &[usize]) -> Vec<String> {
        let Self::Texts(texts) = self else { return Vec::new() };
        rows.iter().map(|&row| texts[row].clone()).collect()
    }

    /// The numbers of `rows`, one row after another.
    pub fn encode(&self, rows: &[usize]) -> Vec<f32> {
        let features = match self {
            Self::Columns(features) => features,
            Self::Images(images, scale) => return images.encode(rows, *scale),
            Self::Texts(_) => return Vec::new(),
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

/// A file's inputs, and what was learned from their training rows.
pub(super) struct Fitted {
    pub inputs: Inputs,
    pub schema: InputSchema,
    pub decimal_mark: Option<DecimalMark>,
    pub summaries: Vec<ColumnSummary>,
}

impl Fitted {
    pub fn images(images: Images, columns: Vec<String>, training: &[usize]) -> Self {
        let (shape, scale) = (images.shape, images.fit(training));
        let schema = InputSchema::Image { shape, scale, columns };
        Self { inputs: Inputs::Images(images, scale), schema, decimal_mark: None, summaries: Vec::new() }
    }
}
