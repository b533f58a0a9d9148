//! What all collectors share.

use tuner_core::Metrics;

/// About the most that a collector reads in one call, which keeps its memory bounded and the worker responsive.
pub const BYTES_PER_CALL: usize = 1024 * 1024;
const MOST_WARNINGS: usize = 10;

/// One report of a command.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Record {
    /// Absent for final metrics. At most `i64::MAX`.
    pub step: Option<u64>,
    pub metrics: Metrics,
    /// The name of a checkpoint of this step.
    pub checkpoint: Option<String>,
}

/// What collectors have read, and what they could not.
#[derive(Debug, Default)]
pub struct Findings {
    pub records: Vec<Record>,
    pub warnings: Vec<String>,
    warned: Vec<String>,
}

impl Findings {
    /// Only an attempt's first few warnings are kept, each once.
    pub fn warn(&mut self, warning: impl std::fmt::Display) {
        if self.warned.len() == MOST_WARNINGS {
            return;
        }
        let warning = format!("{:.300}", warning.to_string());
        if !self.warned.contains(&warning) {
            let last = if self.warned.len() + 1 == MOST_WARNINGS { "; no more warnings will be shown" } else { "" };
            self.warnings.push(format!("{warning}{last}"));
            self.warned.push(warning);
        }
    }
}

/// Follows a file, or a folder of them, while a command writes it. Nothing in one is ever an error.
pub trait Collector: Send {
    /// Reads what is new, and says whether there is more to read right away. A half-written record is left
    /// for later, unless the command `has_exited`.
    fn collect(&mut self, findings: &mut Findings, has_exited: bool) -> bool;
}

/// A step that was written as a number: `3` and `3.0` are, `-1` and `3.5` are not.
pub fn step(number: f64) -> Option<u64> {
    tuner_core::Value::Float(number).as_i64()?.try_into().ok()
}
