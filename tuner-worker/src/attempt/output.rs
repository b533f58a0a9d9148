//! A child's output, in bounded memory whatever the child writes.

use std::collections::VecDeque;

const LONGEST_LINE: usize = 1024 * 1024;
const TAIL_BYTES: usize = 4096;
const TAIL_LINES: usize = 20;

/// Cuts a stream of bytes into lines. One that is too long is dropped whole.
#[derive(Debug, Default)]
pub struct Lines {
    partial: Vec<u8>,
    is_overlong: bool,
}

impl Lines {
    pub fn feed(&mut self, bytes: &[u8], mut line: impl FnMut(&[u8])) {
        for piece in bytes.split_inclusive(|byte| *byte == b'\n') {
            self.is_overlong |= self.partial.len() + piece.len() > LONGEST_LINE;
            if !self.is_overlong {
                self.partial.extend_from_slice(piece);
            }
            if piece.ends_with(b"\n") {
                if !std::mem::take(&mut self.is_overlong) {
                    line(&self.partial);
                }
                self.partial.clear();
            }
        }
    }
}

/// The end of a stream, which usually says why a child failed.
#[derive(Debug, Default)]
pub struct Tail(VecDeque<u8>);

impl Tail {
    pub fn feed(&mut self, bytes: &[u8]) {
        self.0.extend(bytes);
        self.0.drain(..self.0.len().saturating_sub(TAIL_BYTES));
    }

    pub fn text(&self) -> String {
        let bytes: Vec<u8> = self.0.iter().copied().collect();
        let text = String::from_utf8_lossy(&bytes);
        let lines: Vec<&str> = text.trim().lines().collect();
        lines[lines.len().saturating_sub(TAIL_LINES)..].join("\n")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lines_are_joined_across_reads_and_an_endless_one_is_dropped() {
        let (mut lines, mut seen) = (Lines::default(), Vec::new());
        for bytes in [&b"one\ntw"[..], b"o\n", &vec![b'x'; LONGEST_LINE], b"x\nthree\nfo"] {
            lines.feed(bytes, |line| seen.push(String::from_utf8_lossy(line).into_owned()));
        }
        assert_eq!(seen, ["one\n", "two\n", "three\n"]);
    }
}
