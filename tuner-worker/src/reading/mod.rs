//! From a command's records to the steps that the oracle stores, with no I/O.
//!
//! A record goes through `ranks`, `steps` and, under `score: mean`, `folds`, each of which knows one place. The
//! `merger` then gives each name one source, and `curve` and `finals` watch the objective for what would make its
//! score a guess.

mod curve;
mod finals;
mod folds;
mod merger;
mod numbering;
mod owners;
mod ranks;
mod reader;
mod steps;
mod stopping;
#[cfg(test)]
mod tests;

pub use self::owners::Origin;
pub use self::reader::{Outcome, Reader};
pub use self::stopping::Cut;
