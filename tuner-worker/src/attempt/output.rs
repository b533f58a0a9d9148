//! A child's output, as a terminal would have left it.

use std::time::Duration;

use memchr::memmem;
use tokio::time::Instant;

use super::traceback;
use super::uploader::Uploader;

const LONGEST_LINE: usize = 2000;
const TAIL_LINES: usize = 20;
/// Enough for a long traceback, and for what follows it.
const TAIL_BYTES: usize = 64 * 1024;
/// How much later than a traceback the steps before it may arrive, since they may take another way.
const STEP_LAG: Duration = Duration::from_secs(1);

/// Sends one of a child's streams to the attempt's log, and keeps its end, which usually says why a child failed.
pub struct Output<'a> {
    uploader: &'a Uploader<'a>,
    /// Whole lines, of which those from `sent` on are not in the log yet.
    text: String,
    sent: usize,
    /// When the latest traceback began.
    traceback_at: Option<Instant>,
}

/// The end of one of a child's streams.
#[derive(Debug, Clone, Default)]
pub struct Tail {
    pub text: String,
    /// Whether there was a traceback, however long ago.
    pub had_traceback: bool,
    /// Whether steps were reported well after the latest one.
    pub has_later_steps: bool,
}

impl<'a> Output<'a> {
    pub fn new(uploader: &'a Uploader<'a>) -> Self {
        Self { uploader, text: String::new(), sent: 0, traceback_at: None }
    }

    /// Takes a line, which waits for [`Self::flush`].
    pub fn push(&mut self, line: &[u8]) {
        let start = self.text.len();
        push_visible(&mut self.text, line);
        if self.text.len() > start + LONGEST_LINE {
            self.text.truncate(self.text.floor_char_boundary(start + LONGEST_LINE));
            self.text.push_str(" […]");
        }
        self.text.push('\n');
    }

    pub fn flush(&mut self) {
        let Some(lines) = self.text[self.sent..].strip_suffix('\n') else { return };
        self.uploader.log(lines);
        if memmem::find(lines.as_bytes(), traceback::HEADING.as_bytes()).is_some() {
            self.traceback_at = Some(Instant::now());
        }
        if self.text.len() > 2 * TAIL_BYTES {
            self.text.drain(..self.text.floor_char_boundary(self.text.len() - TAIL_BYTES));
        }
        self.sent = self.text.len();
    }

    pub fn into_tail(self, last_step_at: Instant) -> Tail {
        let has_later_steps = self.traceback_at.is_some_and(|at| last_step_at > at + STEP_LAG);
        Tail { text: self.text, had_traceback: self.traceback_at.is_some(), has_later_steps }
    }
}

impl Tail {
    pub fn last_lines(&self) -> &str {
        let start = self.text.rmatch_indices('\n').nth(TAIL_LINES).map_or(0, |(end, _)| end);
        self.text[start..].trim()
    }
}

/// The last state of a line that a progress bar has redrawn, without colours or other control codes.
pub fn visible(line: &[u8]) -> String {
    let mut text = String::new();
    push_visible(&mut text, line);
    text
}

fn push_visible(text: &mut String, line: &[u8]) {
    let (start, mut end) = (text.len(), line.len());
    for redraw in memchr::memrchr2_iter(b'\r', b'\x08', line).map(Some).chain([None]) {
        let state = &line[redraw.map_or(0, |at| at + 1)..end];
        // Without an early exit, this takes many bytes at a time.
        let is_plain = state.iter().fold(true, |is_plain, byte| is_plain & (b' '..=b'~').contains(byte));
        match str::from_utf8(state) {
            Ok(state) if is_plain => text.push_str(state),
            _ => text.extend(anstream::adapter::strip_str(&String::from_utf8_lossy(state))),
        }
        if !text[start..].trim_start().is_empty() {
            return;
        }
        text.truncate(start);
        end = redraw.unwrap_or(0);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_progress_bar_leaves_its_last_state_in_plain_text() {
        assert_eq!(visible(b"10%\r50%\x08\x08\x08\x1b[32m100%\x1b[0m \xff\x00\r"), "100% \u{fffd}");
        assert_eq!([&b"  plain\r\x1b[0m \r"[..], b" \r", b""].map(visible), ["  plain", "", ""]);
    }
}
