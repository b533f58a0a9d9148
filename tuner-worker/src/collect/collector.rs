//! What all collectors share.

use super::record::Record;
use super::text::Sightings;

/// About the most that a collector reads in one call, which keeps its memory bounded and the worker responsive.
pub const BYTES_PER_CALL: usize = 1024 * 1024;
/// About the most records that wait to be merged.
pub const MOST_RECORDS: usize = 2000;
const MOST_WARNINGS: usize = 10;

/// What collectors have read, and what they could not.
#[derive(Debug, Default)]
pub struct Findings {
    pub records: Vec<Record>,
    pub sightings: Sightings,
    /// An event writer has held back several values of the objective.
    pub has_late_events: bool,
    /// Those that are not yet in the attempt's log.
    pub warnings: Vec<String>,
    pub all_warnings: Vec<String>,
}

impl Findings {
    /// Only an attempt's first few warnings are kept, each once.
    pub fn warn(&mut self, warning: impl std::fmt::Display) {
        if self.all_warnings.len() == MOST_WARNINGS {
            return;
        }
        let warning = format!("{:.600}", warning.to_string());
        if !self.all_warnings.contains(&warning) {
            let last =
                if self.all_warnings.len() + 1 == MOST_WARNINGS { "; no more warnings will be shown" } else { "" };
            self.warnings.push(format!("{warning}{last}"));
            self.all_warnings.push(warning);
        }
    }
}

/// Follows a file, or a folder of them, while a command writes it. Nothing in one is ever an error.
pub trait Collector: Send {
    /// Reads what is new, and says whether there is more to read right away. A half-written record is left
    /// for later, unless the command `has_exited`.
    fn collect(&mut self, findings: &mut Findings, has_exited: bool) -> bool;
}
