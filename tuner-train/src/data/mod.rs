//! The one place that reads a data file.
//!
//! A [`file`] holds [`idx`] values or [`text`], which becomes a [`table`] of cells. In a training
//! file, the [`target`] decides the [`split`], and the other columns become [`images`] or a
//! [`feature`] each, or one of them is read as [`prose`]. What was fitted is the [`schema`], by which any other file is read as a [`sample`].
//! What may be meant otherwise is among the [`doubts`].

mod cell;
mod dataset;
mod dates;
mod doubts;
mod fault;
mod feature;
mod file;
mod header;
mod idx;
mod images;
mod inputs;
mod labels;
mod missing;
mod numbers;
#[cfg(test)]
mod properties;
mod prose;
mod quotes;
mod roles;
mod rows;
mod sample;
mod schema;
mod sentinel;
mod split;
mod summary;
mod table;
mod target;
#[cfg(test)]
mod tests;
mod text;

pub use self::dataset::{Dataset, check};
pub use self::images::Shape;
pub use self::inputs::{Examples, InputKind, Inputs};
pub use self::sample::{Sample, Truth};
pub use self::schema::{OutputSchema, Schema};
pub use self::summary::Summary;
