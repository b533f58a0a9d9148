//! The output that the oracle has not acknowledged. Of more than it would keep, the middle is dropped.

use std::collections::VecDeque;

use tuner_core::limits;
use tuner_core::work::LogChunk;

#[derive(Debug, Default)]
pub struct UnsentLog {
    /// What has left `end` and belongs to the start of the output.
    start: Option<LogChunk>,
    end: VecDeque<u8>,
    /// The position of `end` in the whole output.
    offset: u64,
}

impl UnsentLog {
    pub fn add(&mut self, lines: &str) {
        self.end.extend(lines.as_bytes());
        self.end.push_back(b'\n');
        let excess = (self.end.len() as u64).saturating_sub(limits::LOG_BYTES);
        let saved = excess.min(limits::LOG_START_BYTES.saturating_sub(self.offset));
        if saved > 0 {
            let start = self.start.get_or_insert(LogChunk { offset: self.offset, bytes: Vec::new() });
            start.bytes.extend(self.end.range(..saved as usize));
        }
        self.drop_before(self.offset + excess);
    }

    pub fn is_empty(&self) -> bool {
        self.start.is_none() && self.end.is_empty()
    }

    pub fn start(&self) -> Option<LogChunk> {
        self.start.clone()
    }

    pub fn end(&self) -> Option<LogChunk> {
        (!self.end.is_empty()).then(|| LogChunk { offset: self.offset, bytes: self.end.clone().into() })
    }

    /// What to send next.
    pub fn first(&self) -> Option<LogChunk> {
        self.start().or_else(|| self.end())
    }

    /// A start that has grown meanwhile is sent again, whole.
    pub fn acknowledge(&mut self, sent: &LogChunk) {
        self.start.take_if(|start| start.end() <= sent.end());
        self.drop_before(sent.end());
    }

    fn drop_before(&mut self, offset: u64) {
        self.end.drain(..offset.saturating_sub(self.offset) as usize);
        self.offset = self.offset.max(offset);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_burst_keeps_its_start_and_its_end() {
        let mut log = UnsentLog::default();
        log.add("first");
        let in_flight = log.first().unwrap();
        (0..100_000).for_each(|_| log.add("a line"));
        log.acknowledge(&in_flight);

        let mut sent = Vec::new();
        while let Some(chunk) = log.first() {
            log.acknowledge(&chunk);
            sent.push((chunk.offset, chunk.end()));
        }
        assert_eq!(sent, [(0, limits::LOG_START_BYTES), (700_006 - limits::LOG_BYTES, 700_006)]);
        assert!(log.is_empty());
    }
}
