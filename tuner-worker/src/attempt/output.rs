//! A child's output, as a terminal would have left it.

use std::collections::VecDeque;

use super::uploader::Uploader;

const LONGEST_LINE: usize = 2000;
const TAIL_LINES: usize = 20;

/// Sends lines to the attempt's log, and keeps the last few, which usually say why a child failed.
pub struct Output<'a> {
    uploader: &'a Uploader<'a>,
    /// Kept apart from stdout, so that much output there cannot push a traceback out.
    errors: VecDeque<String>,
    others: VecDeque<String>,
}

impl<'a> Output<'a> {
    pub fn new(uploader: &'a Uploader<'a>) -> Self {
        Self { uploader, errors: VecDeque::new(), others: VecDeque::new() }
    }

    pub fn stdout(&mut self, line: &[u8]) {
        keep(self.uploader, &mut self.others, line);
    }

    pub fn stderr(&mut self, line: &[u8]) {
        keep(self.uploader, &mut self.errors, line);
    }

    pub fn tail(&self) -> String {
        let lines = if self.errors.is_empty() { &self.others } else { &self.errors };
        lines.iter().map(String::as_str).collect::<Vec<_>>().join("\n").trim().to_owned()
    }
}

fn keep(uploader: &Uploader<'_>, tail: &mut VecDeque<String>, line: &[u8]) {
    let line = visible(line);
    let end = line.floor_char_boundary(LONGEST_LINE);
    let line = if end < line.len() { format!("{} […]", &line[..end]) } else { line };
    uploader.log(&line);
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
