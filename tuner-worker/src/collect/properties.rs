//! Nothing that a command writes makes a collector panic, and how it is cut into reads changes nothing.

use std::fs::{self, File};
use std::io::Write;

use proptest::prelude::*;
use proptest::sample::Index;

use super::*;
use crate::damage::damaged;

const JSON_LINES: &[u8] = b"{\"step\": 1, \"loss\": NaN, \"checkpoint\": \"a\"}\n{\"a \\\" b\": \"0.5\"}\n";
const STDOUT: &[u8] = b"epoch=3/10, val/loss=0.21 (acc = 1e-5).\nstep=1 a=1\rstep=2 a=\x1b[1m2\x1b[0m\r\nloss=4";
const WORDS: &str = "step epoch global_step checkpoint Infinity -Infinity \x08 /";

fn records(mut collector: impl Collector, mut findings: Findings) -> Vec<Record> {
    while collector.collect(&mut findings, true) {}
    assert!(findings.records.iter().all(|record| record.step <= Some(i64::MAX as u64)));
    findings.records
}

proptest! {
    #[test]
    fn stdout_reads_the_same_wherever_it_is_cut(bytes in damaged(&[STDOUT], WORDS), cut: Index) {
        let read = |cut| {
            let (mut printed, mut findings) = (Printed::default(), Findings::default());
            printed.feed(&bytes[..cut]);
            printed.collect(&mut findings, false);
            printed.feed(&bytes[cut..]);
            records(printed, findings)
        };
        prop_assert_eq!(read(cut.index(bytes.len() + 1)), read(0));
    }

    #[test]
    fn the_metrics_file_reads_the_same_wherever_it_is_cut(bytes in damaged(&[JSON_LINES], WORDS), cut: Index) {
        let read = |cut| {
            let file = tempfile::NamedTempFile::new().unwrap();
            let (mut lines, mut findings) = (JsonLines::new(file.path().to_owned()), Findings::default());
            fs::write(&file, &bytes[..cut]).unwrap();
            lines.collect(&mut findings, false);
            File::options().append(true).open(&file).unwrap().write_all(&bytes[cut..]).unwrap();
            records(lines, findings)
        };
        prop_assert_eq!(read(cut.index(bytes.len() + 1)), read(0));
    }

    #[test]
    fn a_damaged_hypertune_file_gives_each_entry_at_most_once(
        bytes in damaged(&[include_bytes!("../../fixtures/hypertune.metrics")], WORDS),
    ) {
        let file = tempfile::NamedTempFile::new().unwrap();
        fs::write(&file, &bytes).unwrap();
        let (mut hypertune, mut findings) = (Hypertune::new(file.path().to_owned()), Findings::default());
        hypertune.collect(&mut findings, true);
        prop_assert_eq!(findings.records.clone(), records(hypertune, findings));
    }
}
