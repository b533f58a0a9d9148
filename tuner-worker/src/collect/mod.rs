//! Reading metrics from wherever a command puts them.

mod collector;
mod hypertune;
mod json_lines;
#[cfg(test)]
mod properties;
mod stdout;
mod tensorboard;

pub use self::collector::{Collector, Findings, Record};
pub use self::hypertune::Hypertune;
pub use self::json_lines::JsonLines;
pub use self::stdout::Printed;
pub use self::tensorboard::TensorBoard;
