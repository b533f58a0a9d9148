//! A child's output, as a terminal would have left it.

use std::collections::VecDeque;

use super::courier::Courier;

const LONGEST_LINE: usize = 2000;
const TAIL_LINES: usize = 20;

/// Sends lines to the attempt's log, and keeps the last few, which usually say why a child failed.
pub struct Output<'a> {
    courier: &'a Courier,
    /// Apart from stdout, so that chatter there cannot push a traceback out.
    errors: VecDeque<String>,
    others: VecDeque<String>,
}

impl<'a> Output<'a> {
    pub fn new(courier: &'a Courier) -> Self {
        Self { courier, errors: VecDeque::new(), others: VecDeque::new() }
    }

    pub fn stdout(&mut self, line: &str) {
        keep(self.courier, &mut self.others, line);
    }

    pub fn stderr(&mut self, line: &str) {
        keep(self.courier, &mut self.errors, line);
    }

    /// A warning about the child, for the worker's own log and the attempt's.
    pub fn warn(&self, warning: &str) {
        let warning = visible(warning.as_bytes());
        tracing::warn!("{warning}");
        self.courier.log(&format!("tuner: {warning}"));
    }

    pub fn tail(&self) -> String {
        let lines = if self.errors.is_empty() { &self.others } else { &self.errors };
        lines.iter().map(String::as_str).collect::<Vec<_>>().join("\n").trim().to_owned()
    }
}

fn keep(courier: &Courier, tail: &mut VecDeque<String>, line: &str) {
    let end = line.floor_char_boundary(LONGEST_LINE);
    let line = if end < line.len() { format!("{} […]", &line[..end]) } else { line.to_owned() };
    courier.log(&line);
    if tail.len() == TAIL_LINES {
        tail.pop_front();
    }
    tail.push_back(line);
}

/// The last state of a line that a progress bar has redrawn, without colours or other control codes.
pub fn visible(line: &[u8]) -> String {
    let text = String::from_utf8_lossy(line);
    let mut states = text.rsplit(['\r', '\u{8}']).map(|state| anstream::adapter::strip_str(state).to_string());
    states.find(|state| !state.trim().is_empty()).unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_progress_bar_leaves_its_last_state_in_plain_text() {
        assert_eq!(visible(b"10%\r50%\x08\x08\x08\x1b[32m100%\x1b[0m \xff\x00\r"), "100% \u{fffd}");
    }
}
