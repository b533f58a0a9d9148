//! Images, from an IDX file or from the rows of a table.

use std::fmt;

use serde::{Deserialize, Serialize};
use tuner_core::hint::quoted;

use super::feature::Scale;
use super::idx::{Array, Idx};
use super::numbers::NumberReader;
use super::table::Table;

/// This many images settle the scale, and more would only delay the first step.
const SCALE_SAMPLE: usize = 4096;

/// The size of an image. Its values go row by row, with a pixel's channels side by side.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Shape {
    pub height: usize,
    pub width: usize,
    pub channels: usize,
}

impl Shape {
    pub fn values(self) -> usize {
        self.height.saturating_mul(self.width).saturating_mul(self.channels)
    }
}

impl From<[u32; 3]> for Shape {
    fn from(sizes: [u32; 3]) -> Self {
        let [height, width, channels] = sizes.map(|size| size as usize);
        Self { height, width, channels }
    }
}

impl fmt::Display for Shape {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}×{}×{}", self.height, self.width, self.channels)
    }
}

pub struct Images {
    pub shape: Shape,
    pub count: usize,
    pixels: Array,
}

impl Images {
    /// Flat rows take the `expected` shape, and others must have it.
    pub fn from_idx(idx: Idx, expected: Option<Shape>) -> Result<Self, String> {
        let shape = match idx.dims[..] {
            [width] => {
                expected.filter(|shape| shape.values() == width).unwrap_or(Shape { height: 1, width, channels: 1 })
            }
            [height, width] => Shape { height, width, channels: 1 },
            [height, width, channels] => Shape { height, width, channels },
            _ => return Err("expected images, found one value a row; are these labels?".to_owned()),
        };
        match expected {
            Some(expected) if expected != shape => Err(format!("expected images of {expected}, found {shape}")),
            _ => Ok(Self { shape, count: idx.rows, pixels: idx.values }),
        }
    }

    pub fn from_table(
        table: &Table,
        reader: &NumberReader<'_>,
        columns: &[usize],
        shape: Shape,
    ) -> Result<Self, String> {
        if columns.len() != shape.values() {
            let (expected, found) = (shape.values(), columns.len());
            return Err(format!("expected {expected} columns of pixels for images of {shape}, found {found}"));
        }
        let mut pixels = vec![0.0; table.rows.len() * columns.len()];
        for (place, &column) in columns.iter().enumerate() {
            for (row, value) in reader.numbers(column, "mend the cell")?.into_iter().enumerate() {
                if value.is_nan() {
                    let (line, name) = (table.rows[row].line, quoted(&table.names[column]));
                    return Err(format!(
                        "line {line} lacks the pixel in column {name}; fill it in, or take the row out"
                    ));
                }
                pixels[row * columns.len() + place] = value as f32;
            }
        }
        Ok(Self { shape, count: table.rows.len(), pixels: Array::Floats(pixels) })
    }

    /// One scale for all pixels, since a convolution takes them all alike.
    pub fn fit(&self, training: &[usize]) -> Scale {
        let sample = training.iter().step_by(training.len() / SCALE_SAMPLE + 1);
        Scale::of(self.pixels(sample).into_iter().map(f64::from))
    }

    pub fn encode(&self, rows: &[usize], scale: Scale) -> Vec<f32> {
        let mut pixels = self.pixels(rows.iter());
        pixels.iter_mut().for_each(|pixel| *pixel = scale.apply((*pixel).into()));
        pixels
    }

    fn pixels<'a>(&self, rows: impl ExactSizeIterator<Item = &'a usize>) -> Vec<f32> {
        let size = self.shape.values();
        let mut pixels = Vec::with_capacity(rows.len() * size);
        rows.for_each(|row| self.pixels.append_to(&mut pixels, row * size..(row + 1) * size));
        pixels
    }
}
