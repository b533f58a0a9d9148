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
        for piece in bytes.split_inclusive(|byte| breaks.contains(byte)) {
            self.partial.extend_from_slice(piece);
            if self.partial.len() > LONGEST_LINE {
                self.partial.drain(..self.partial.len() - LONGEST_LINE / 2);
            }
            if let Some((&end, whole)) = self.partial.split_last().filter(|(end, _)| breaks.contains(end)) {
                line(whole, end);
                self.partial.clear();
            }
        }
    }

    /// The last line, if it has no line break.
    pub fn take_rest(&mut self) -> Option<Vec<u8>> {
        Some(std::mem::take(&mut self.partial)).filter(|rest| !rest.is_empty())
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
