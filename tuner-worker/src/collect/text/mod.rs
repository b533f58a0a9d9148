//! Metrics in a log that was written for people.
//!
//! Each state of a line is read by `scanner`, `table` or `pattern`. `redraw` keeps the states that last, `headings`
//! gives them the counters from lines above, and `candidates` says which name is the objective.

mod candidates;
mod headings;
mod line;
pub mod name;
pub mod number;
mod pattern;
mod phrase;
mod reader;
mod redraw;
mod scanner;
mod sightings;
mod table;
mod words;

pub use self::candidates::Doubt;
pub use self::pattern::Patterns;
pub use self::reader::TextReader;
pub use self::sightings::Sightings;
