//! Reading records from wherever a command puts them.

mod collector;
mod hypertune;
mod json_lines;
mod named;
#[cfg(test)]
mod properties;
mod record;
mod tail;
mod tensorboard;
mod text;

pub use self::collector::{Collector, Findings, MOST_RECORDS};
pub use self::hypertune::Hypertune;
pub use self::json_lines::JsonLines;
pub use self::named::NamedFiles;
pub use self::record::{Counter, Form, Place, Position, Record, Wanted};
pub use self::tensorboard::TensorBoard;
pub use self::text::{Doubt, Patterns, TextReader};
