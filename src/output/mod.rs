//! Printing.

pub mod comparison;
mod json;
pub mod progress;
pub mod status_report;
mod streams;
pub mod study;
mod table;
pub mod trial;
pub mod trials;
pub mod warnings;

pub use tuner_core::cell::{Cell, column_name, to_csv};
pub use tuner_core::hint::{counted, mean_and_deviation, number, printable, seconds};

pub use self::json::{JsonArray, inert, json_line, print_json};
pub use self::streams::{Closed, note, print, stream};
pub use self::table::Table;
