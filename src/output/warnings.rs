//! A study's warnings, on stderr.

use tuner_core::Warning;

use super::note;

/// Prints each warning once, however often the study is read.
#[derive(Debug, Default)]
pub struct Warned(Vec<Warning>);

impl Warned {
    pub fn has_seen(&self, warning: &Warning) -> bool {
        self.0.iter().any(|printed| printed.is_like(warning))
    }

    pub fn print_new(&mut self, warnings: &[Warning]) {
        for warning in warnings {
            if !self.has_seen(warning) {
                note(format_args!("warning: {warning}"));
                self.0.push(warning.clone());
            }
        }
    }
}
