//! Cutting a stream of bytes into lines, in bounded memory whatever it holds.

const LONGEST_LINE: usize = 1024 * 1024;

/// A line that is too long keeps only its end, which for a progress bar is its latest state.
#[derive(Debug, Default)]
pub struct Lines {
    partial: Vec<u8>,
}

impl Lines {
    /// Calls `line` with each line that `bytes` complete, without its line break.
    pub fn feed(&mut self, bytes: &[u8], mut line: impl FnMut(&[u8])) {
        self.cut_at(b"\n", bytes, |whole, _| line(whole));
    }

    /// Like [`Self::feed`] where any of `breaks` ends a line, and `line` is told which one did.
    pub fn cut_at(&mut self, breaks: &[u8], bytes: &[u8], mut line: impl FnMut(&[u8], u8)) {
        let mut rest = bytes;
        while let Some(end) = find_any(breaks, rest) {
            // Most lines lie within one read, and need no copy.
            if self.partial.is_empty() && end < LONGEST_LINE {
                line(&rest[..end], rest[end]);
            } else {
                self.keep(&rest[..=end]);
                line(&self.partial[..self.partial.len() - 1], rest[end]);
                self.partial.clear();
            }
            rest = &rest[end + 1..];
        }
        self.keep(rest);
    }

    fn keep(&mut self, piece: &[u8]) {
        self.partial.extend_from_slice(piece);
        if self.partial.len() > LONGEST_LINE {
            self.partial.drain(..self.partial.len() - LONGEST_LINE / 2);
        }
    }

    /// The last line, if it has no line break.
    pub fn take_rest(&mut self) -> Option<Vec<u8>> {
        Some(std::mem::take(&mut self.partial)).filter(|rest| !rest.is_empty())
    }
}

fn find_any(needles: &[u8], bytes: &[u8]) -> Option<usize> {
    match *needles {
        [a] => memchr::memchr(a, bytes),
        [a, b] => memchr::memchr2(a, b, bytes),
        [a, b, c] => memchr::memchr3(a, b, c, bytes),
        _ => bytes.iter().position(|byte| needles.contains(byte)),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lines_are_joined_across_reads_and_an_endless_one_is_cut() {
        let (mut lines, mut seen) = (Lines::default(), Vec::new());
        for bytes in [&b"one\ntw"[..], b"o\n", &vec![b'x'; 3 * LONGEST_LINE], b"\nthree\nfo"] {
            lines.feed(bytes, |line| seen.push(line.len()));
        }
        assert_eq!(seen, [3, 3, LONGEST_LINE / 2, 5]);
        assert_eq!(lines.take_rest().unwrap(), b"fo");
    }
}
