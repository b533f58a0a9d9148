//! The parts that networks are built and trained with.
//!
//! What is hot has two versions: a fused one for the CPU, and one in plain tensor operations, against which a test
//! checks the first. A GPU uses the plain one, except where `cuda` has a kernel.

mod attention;
mod convolution;
#[cfg(feature = "cuda")]
pub mod cuda;
mod dense;
mod dropout;
mod fused;
mod gelu;
#[cfg(test)]
pub mod gradient_check;
mod layer_norm;
mod optimizer;
mod tensors;
mod update;
mod vector;

pub use self::attention::Attention;
pub use self::convolution::{Convolution, pooled};
pub use self::dense::{Activation, Dense};
pub use self::dropout::dropout;
pub use self::gelu::gelu;
pub use self::layer_norm::layer_norm;
pub use self::optimizer::{Optimizer, Rule, Tuning};
pub use self::tensors::Source;
