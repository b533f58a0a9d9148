//! The built-in models: an MLP, a CNN, which is the same with convolutions in front, and a pretrained encoder of text.

mod manifest;
mod measure;
mod network;
mod numeric;
mod predictor;
mod setting;
mod settings;
mod study;
#[cfg(test)]
mod tests;
mod text;

pub use self::numeric::Numeric;
pub use self::predictor::{Predictions, Predictor};
pub use self::settings::Kind;
pub use self::study::{load, metric_names};
pub use self::text::{PRETRAINED_FILES, Text};
