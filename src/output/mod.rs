//! Printing.

pub mod hints;
mod json;
pub mod progress;
pub mod status_report;
mod streams;
pub mod study;
mod table;
pub mod trial;
pub mod trials;
pub mod warnings;

pub use tuner_core::hint::{counted, mean_and_deviation, number, seconds};

pub use self::json::{JsonArray, inert, json_line, print_json};
pub use self::streams::{Closed, note, print, printable, stream};
pub use self::table::{Cell, Table, column_name, to_csv};
