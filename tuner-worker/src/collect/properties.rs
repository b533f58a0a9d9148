//! Nothing that a command writes makes a collector panic, and how it is cut into reads changes nothing.

use std::fs::{self, File};
use std::io::Write;

use proptest::prelude::*;
use proptest::sample::Index;

use super::*;
use crate::damage::damaged;

const JSON_LINES: &[u8] = b"{\"step\": 1, \"loss\": NaN, \"checkpoint\": \"a\"}\n{\"a \\\" b\": \"0.5\"}\n";
const STDOUT: [&[u8]; 4] = [
    b"epoch=3/10, val/loss=0.21 (acc = 1e-5).\nstep=1 a=1\rstep=2 a=\x1b[1m2\x1b[0m\r\nloss=4",
    "Fold 1\nEpoch 2/5\n5/5 ━━ - Val loss (%): tensor([0.5], é) - mAP50(B):9/10\n[3]\tvalid_1's loss: 1%\n".as_bytes(),
    b"| epoch | Box(P | loss) |\n| 1/2 | 0.5 | 0.25 |\n[rank0] {'loss': '0.5', 'epoch': 0.5}\n",
    "Epoch 0: 5%|█| 1/9 [loss=1]\n\rEpoch 1/4 ━ 0/6 • loss: 2\nINFO:root:step 7 | loss 0.5 -> 1".as_bytes(),
];
const WORDS: &str = "step epoch global_step checkpoint Infinity -Infinity \x08 / Epoch fold rank1 loss : tensor( % é";

fn wanted() -> Wanted {
    Wanted { objective: "loss".into(), step: None }
}

fn records(mut collector: impl Collector, mut findings: Findings) -> Vec<Record> {
    while collector.collect(&mut findings, true) {}
    assert!(findings.records.iter().all(|record| record.position.step <= Some(i64::MAX as u64)));
    findings.records
}

proptest! {
    #[test]
    fn stdout_reads_the_same_wherever_it_is_cut(bytes in damaged(&STDOUT, WORDS), cut: Index) {
        let read = |cut| {
            let (mut reader, mut findings) = (TextReader::new(Place::Stdout, wanted(), None), Findings::default());
            for (bytes, is_last) in [(&bytes[..cut], false), (&bytes[cut..], true)] {
                reader.read(bytes, is_last, &mut findings.sightings, |record| findings.records.push(record));
            }
            findings.records
        };
        prop_assert_eq!(read(cut.index(bytes.len() + 1)), read(0));
    }

    #[test]
    fn the_metrics_file_reads_the_same_wherever_it_is_cut(bytes in damaged(&[JSON_LINES], WORDS), cut: Index) {
        let read = |cut| {
            let file = tempfile::NamedTempFile::new().unwrap();
            let (mut lines, mut findings) = (JsonLines::new(file.path().to_owned(), wanted()), Findings::default());
            fs::write(&file, &bytes[..cut]).unwrap();
            lines.collect(&mut findings, false);
            File::options().append(true).open(&file).unwrap().write_all(&bytes[cut..]).unwrap();
            records(lines, findings)
        };
        prop_assert_eq!(read(cut.index(bytes.len() + 1)), read(0));
    }

    #[test]
    fn a_damaged_file_of_any_named_format_is_read_to_its_end(
        bytes in damaged(&[JSON_LINES, b"epoch,\"a,b\",loss\r\n1,,0.5\n2,x,NA", b"{\"h\": [{\"a\": {\"b\": 1}}]}"], WORDS),
        extension in "csv|json|jsonl|log",
    ) {
        let folder = tempfile::tempdir().unwrap();
        let files = NamedFiles::new(folder.path(), "log.*", wanted(), None);
        fs::write(folder.path().join("log").with_extension(extension), &bytes).unwrap();
        prop_assert!(records(files, Findings::default()).len() <= bytes.len());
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
