//! What runs in a worker's child process: the [`Trainable`] trait and the built-in models.

#[doc(hidden)]
pub mod child;
mod context;
mod data;
mod inspection;
mod mlp;
mod models;
mod nn;
mod random;
#[cfg(test)]
mod testing;
mod trainable;

pub use context::Context;
pub use inspection::{Inspection, inspect};
pub use models::Models;
pub use trainable::{SetupError, Trainable};

/// Whether this build can train on a GPU.
pub const HAS_CUDA: bool = cfg!(feature = "cuda");
