//! What runs in a worker's child process: the [`Trainable`] trait and the built-in models.

mod built_in;
#[doc(hidden)]
pub mod child;
mod context;
mod data;
mod gpu;
mod inspection;
mod models;
mod nn;
mod protocol;
mod random;
mod state;
mod tensor_file;
#[cfg(test)]
mod testing;
mod trainable;
mod training;

#[doc(hidden)]
pub use built_in::PRETRAINED_FILES;
pub use built_in::{Predictions, Predictor};
pub use candle_core;
pub use context::{Context, SetupError};
#[doc(hidden)]
pub use gpu::HAS_CUDA;
#[doc(hidden)]
pub use inspection::{Inspection, inspect};
#[doc(hidden)]
pub use models::Models;
pub use nn::{Optimizer, Rule, Tuning, dropout};
pub use random::Generator;
pub use state::{State, Weights};
pub use trainable::Trainable;
pub use tuner_core::spec::{SpecError, StudySpec};
pub use tuner_core::{Metrics, Params, Value};
