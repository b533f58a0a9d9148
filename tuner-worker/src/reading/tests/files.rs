//! The file that `train.metrics.file` names.

use std::fs::{self, File};
use std::path::PathBuf;
use std::time::{Duration, SystemTime};

use super::support::{Attempt, Stored, study};
use crate::collect::{NamedFiles, Place, Wanted};

const CURVE: [(u64, f64); 2] = [(1, 0.25), (2, 0.5)];

/// Writes the files of `before`, starts an attempt, and writes those of `during` with a look after each.
fn follow(path: &str, before: &[(&str, &str)], during: &[(&str, &str)]) -> Stored {
    let (study, folder) = (study("loss", "goal: min", "metrics: {file: x}"), tempfile::tempdir().unwrap());
    let mut time = SystemTime::now();
    let mut write = |(name, text): &(&str, &str)| {
        let path: PathBuf = folder.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, text).unwrap();
        time += Duration::from_secs(1);
        File::open(path).unwrap().set_modified(time).unwrap();
    };
    before.iter().for_each(&mut write);
    let (mut files, mut attempt) =
        (NamedFiles::new(folder.path(), path, Wanted::of(&study), None), Attempt::new(&study));
    for file in during {
        write(file);
        files.end_rest();
        attempt.collect(Place::NamedFile, &mut files, false);
    }
    attempt.collect(Place::NamedFile, &mut files, true).end()
}

#[test]
fn each_format_gives_the_curve() {
    for (name, text) in [
        ("a.csv", "epoch,loss\n1,0.25\n2,0.5"),
        ("a.CSV", "\u{feff}\"epoch\",\"a,b\",\"loss\"\r\n1,\"x,y\",0.25\r\n\r\n2,,\"0.5\"\r\n"),
        ("a.csv", "   epoch,   loss\n   1,   2.5e-1\nepoch,loss\n2,0.5\n3,NA\n"),
        ("a.csv", "Run of 2026\nepoch;loss\n1;0.25\n2;0.5\n"),
        ("a.csv", "Epoch,Loss\n-,nats\n1,0.25\n2,0.5\n"),
        ("a.tsv", "step\tloss\n1\t0.25\n2\t0.5\n"),
        ("a.jsonl", "{\"epoch\": 1, \"loss\": 0.25, \"lr\": NaN}\n{\"epoch\": 2, \"loss\": \"0.5\", \"note\": \"x\"}"),
        ("a.json", "{\"iteration\": 1, \"loss\": 0.25}\n{\"iteration\": 2, \"loss\": 0.5}\n"),
        ("a.json", "[{\"step\": 1, \"loss\": 0.25}, {\"step\": 2, \"loss\": 0.5}]"),
        ("a.json", "{\"loss\": [0.25, 0.5], \"acc\": [1, 1]}"),
        ("a.log", "Epoch 1 loss: 0.25\nEpoch 2 loss: 0.5"),
    ] {
        assert_eq!(follow(name, &[], &[(name, text)]).quiet(), CURVE, "{text}");
    }
    follow("a.json", &[], &[("a.json", "{\n  \"loss\": 0.25\n}")]).scores(0.25).quiet();
}

#[test]
fn a_row_is_read_once_though_its_file_is_rewritten_or_copied() {
    let grown = [("a.csv", "epoch,loss\n1,0.25\n2,0."), ("a.csv", "acc,epoch,loss\n,1,0.25\n1,2,0.5\n")];
    assert_eq!(follow("a.csv", &[], &grown).quiet(), CURVE);
    let first = "{\"log_history\": [{\"epoch\": 0.5, \"loss\": 0.25}]}";
    let second = first.replace(']', ", {\"epoch\": 1, \"loss\": 0.5}]");
    let copies = [("c-1/s.json", first), ("c-2/s.json", &second[..30]), ("c-2/s.json", &second)];
    assert_eq!(follow("c-*/s.json", &[], &copies).quiet(), CURVE);
}

#[test]
fn what_an_earlier_run_left_is_not_read() {
    let (old, new) = ("epoch,loss\n1,0.01\n", "epoch,loss\n1,0.25\n2,0.5\n");
    assert_eq!(follow("a.csv", &[("a.csv", old)], &[("a.csv", new)]).quiet(), CURVE);
    assert_eq!(follow("a.csv", &[("a.csv", new)], &[("a.csv", new)]).quiet(), CURVE);
    assert_eq!(follow("a.csv", &[("a.csv", old)], &[("a.csv", &format!("{old}1,0.25\n2,0.5\n"))]).quiet(), CURVE);
    assert_eq!(follow("v*/a.csv", &[("v0/a.csv", old)], &[("v1/a.csv", new)]).quiet(), CURVE);
    assert_eq!(follow("a.csv", &[("a.csv", old)], &[]).warns("wrote nothing").score, None);
}

#[test]
fn a_file_that_cannot_be_read_is_named() {
    assert_eq!(follow("a.csv", &[], &[("a.csv", "epoch;loss\n1;0,25\n")]).warns("1;0,25").score, None);
    assert_eq!(follow("a.csv", &[], &[("a.csv", "epoch,loss\n1,0,25\n")]).warns("more cells").score, None);
    assert_eq!(follow("a.json", &[], &[("a.json", "{\"loss\": ")]).warns("is no JSON").score, None);
}
