use std::fs;
use std::io::Write;

use proptest::prelude::*;

use super::records::{LONGEST_PAYLOAD, checksum};
use super::*;
use crate::damage::damaged;

const WRITER: &[u8] = include_bytes!("../../../fixtures/tensorboard/writer/events.out.tfevents.0");

/// Each metric's steps and values, as in `loss 0:0.75 1:0.5`.
fn curves(findings: &Findings) -> Vec<String> {
    let mut curves = BTreeMap::<&str, String>::new();
    for record in &findings.records {
        for (name, value) in record.metrics.iter() {
            *curves.entry(name).or_insert(name.to_owned()) += &format!(" {}:{value}", record.position.step.unwrap());
        }
    }
    curves.into_values().collect()
}

fn wanted(objective: &str) -> Wanted {
    Wanted { objective: objective.to_owned(), step: None }
}

fn read_folder(folder: &Path, objective: &str) -> Findings {
    let (mut collector, mut findings) = (TensorBoard::new(folder.to_owned(), &wanted(objective)), Findings::default());
    while collector.collect(&mut findings, true) {}
    findings
}

fn read_fixture(producer: &str, objective: &str) -> Findings {
    read_folder(&Path::new(env!("CARGO_MANIFEST_DIR")).join("fixtures/tensorboard").join(producer), objective)
}

fn read_bytes(parts: &[&[u8]]) -> Findings {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("events.out.tfevents.0"), parts.concat()).unwrap();
    read_folder(folder.path(), "loss")
}

fn header(length: u64) -> Vec<u8> {
    [length.to_le_bytes().as_slice(), &checksum(&length.to_le_bytes())].concat()
}

fn framed(payload: &[u8]) -> Vec<u8> {
    [&header(payload.len() as u64), payload, &checksum(payload)].concat()
}

fn names(objective: &str, curves: &[(&str, &str)]) -> Vec<String> {
    let (mut names, mut findings) = (Names::new(objective), Findings::default());
    let scalar = |tag: &str| Scalar { tag: tag.to_owned(), number: 0.0, is_foreign: false };
    curves.iter().map(|(run, tag)| names.of(run, &scalar(tag), &mut findings).join(" ")).collect()
}

#[test]
fn keras_metrics_have_the_names_that_keras_gives_them() {
    let findings = read_fixture("keras_callback", "val_loss");
    let expected = [
        "batch_loss 1:1 2:1",
        "batch_mae 1:1 2:1",
        "learning_rate 0:0 1:0",
        "loss 0:1 1:1",
        "mae 0:1 1:1",
        "val_loss 0:4 1:4",
        "val_mae 0:2 1:2",
    ];
    assert_eq!(curves(&findings), expected);
    assert!(findings.warnings.is_empty());
}

#[test]
fn graph_mode_scalars_are_read_from_among_images() {
    let expected = ["loss 0:0.75 1:0.5 2:0.25", "val_loss 0:1.5 1:1 2:0.5"];
    assert_eq!(curves(&read_fixture("graph", "val_loss")), expected);
}

#[test]
fn eager_runs_that_share_a_tag_stay_apart_and_other_plugins_are_passed_over() {
    for (objective, warnings) in [("test/loss", 0), ("loss", 1)] {
        let findings = read_fixture("eager", objective);
        assert_eq!(curves(&findings), ["loss 0:0.75 1:0.5 2:0.25", "test/loss 0:1.5 1:1 2:0.5"]);
        assert_eq!(findings.warnings.len(), warnings);
    }
}

#[test]
fn every_numeric_dtype_is_read_from_raw_bytes_and_from_its_list() {
    let curves = curves(&read_fixture("dtypes", "loss"));
    assert_eq!(curves.len(), 13);
    for curve in curves {
        let values = [("float", "-1.5"), ("uint", "200"), ("int", "-3"), ("bool", "1")];
        let (_, value) = values.into_iter().find(|(kind, _)| curve.contains(kind)).unwrap();
        assert!(curve.ends_with(&format!(" 0:{value} 1:{value}")), "{curve}");
    }
}

#[test]
fn the_objective_may_be_a_whole_tag_or_have_its_folders() {
    let keras = [("fit/0412/validation", "epoch_acc"), ("fit/0412/train", "epoch_acc")];
    for (objective, expected) in [
        ("epoch_acc", ["val_acc", "acc epoch_acc"]),
        ("epoch_val_acc", ["val_acc epoch_val_acc", "acc"]),
        ("validation/epoch_acc", ["val_acc validation/epoch_acc", "acc"]),
        ("fit/0412/train/epoch_acc", ["val_acc", "acc fit/0412/train/epoch_acc"]),
        ("epoch_ac", ["val_acc", "acc"]),
        ("rain/epoch_acc", ["val_acc", "acc"]),
    ] {
        assert_eq!(names(objective, &keras), expected);
    }
    assert_eq!(names("epoch_val_acc", &[("", "epoch_val_acc")]), ["val_acc epoch_val_acc"]);
}

#[test]
fn no_two_curves_share_a_name() {
    let curves = [("a/train", "epoch_x"), ("b/train", "epoch_x"), ("a/train", "x"), ("", "x"), ("a/train", "epoch_x")];
    assert_eq!(names("x", &curves), ["x", "b/train/epoch_x", "a/train/x", "./x", "x"]);
}

#[test]
fn endless_tags_are_dropped_but_the_objective_is_not() {
    let tags: Vec<String> = (0..5000).map(|number| format!("tag{number}")).chain(["loss".to_owned()]).collect();
    let curves: Vec<_> = tags.iter().map(|tag| ("", tag.as_str())).collect();
    assert_eq!(names("loss", &curves)[4999..], ["", "loss"]);
}

#[test]
fn a_file_that_grows_byte_by_byte_gives_each_record_once() {
    let folder = tempfile::tempdir().unwrap();
    let mut file = fs::File::create(folder.path().join("events.out.tfevents.0")).unwrap();
    let (mut collector, mut findings) =
        (TensorBoard::new(folder.path().to_owned(), &wanted("loss")), Findings::default());
    for byte in WRITER {
        file.write_all(&[*byte]).unwrap();
        collector.collect(&mut findings, false);
    }
    assert_eq!(curves(&findings), ["val/loss 0:0.75 1:0.5 2:0.25 3:NaN"]);
    assert!(findings.warnings.is_empty());
}

#[test]
fn a_file_made_just_before_the_exit_is_found() {
    let folder = tempfile::tempdir().unwrap();
    let (mut collector, mut findings) =
        (TensorBoard::new(folder.path().to_owned(), &wanted("loss")), Findings::default());
    collector.collect(&mut findings, false);
    fs::write(folder.path().join("events.out.tfevents.0"), WRITER).unwrap();
    collector.collect(&mut findings, true);
    assert_eq!(findings.records.len(), 4);
}

#[test]
fn a_bad_payload_costs_a_warning_and_a_bad_length_ends_the_file() {
    let (mut bad_payload, mut bad_length) = (framed(b"event"), framed(b"event"));
    bad_payload[12] ^= 1;
    bad_length[0] ^= 1;
    for (damage, records) in [(bad_payload, 8), (framed(b"\xff"), 8), (bad_length, 4), (header(u64::MAX), 4)] {
        let findings = read_bytes(&[WRITER, &damage, WRITER]);
        assert_eq!((findings.records.len(), findings.warnings.len()), (records, 1));
    }
}

#[test]
fn a_huge_record_is_passed_over_unread() {
    let findings = read_bytes(&[&header(LONGEST_PAYLOAD + 1), &vec![0xff; LONGEST_PAYLOAD as usize + 5], WRITER]);
    assert_eq!((findings.records.len(), findings.warnings.len()), (4, 0));
}

#[test]
fn a_long_file_is_read_over_several_calls() {
    let (folder, copies) = (tempfile::tempdir().unwrap(), BYTES_PER_CALL / WRITER.len() + 10);
    fs::write(folder.path().join("events.out.tfevents.0"), WRITER.repeat(copies)).unwrap();
    let (mut collector, mut findings) =
        (TensorBoard::new(folder.path().to_owned(), &wanted("loss")), Findings::default());
    assert!(collector.collect(&mut findings, true) && findings.records.len() < 4 * copies);
    assert!(!collector.collect(&mut findings, true));
    assert_eq!((findings.records.len(), findings.warnings.len()), (4 * copies, 0));
}

/// The payloads of a file that has a scalar of every type.
fn payloads() -> Vec<&'static [u8]> {
    let mut rest: &[u8] = include_bytes!("../../../fixtures/tensorboard/dtypes/events.out.tfevents.0");
    Vec::from_iter(std::iter::from_fn(|| {
        let length = u64::from_le_bytes(*rest.first_chunk()?) as usize;
        let payload = &rest[12..12 + length];
        rest = &rest[16 + length..];
        Some(payload)
    }))
}

proptest! {
    #[test]
    fn a_damaged_event_costs_no_later_one(payload in damaged(&payloads(), "\x01 \x08 \x12 \x7f")) {
        let (whole, after) = (read_bytes(&[WRITER]).records, read_bytes(&[&framed(&payload), WRITER]).records);
        prop_assert!(after.ends_with(&whole));
    }

    #[test]
    fn a_damaged_file_gives_no_value_that_was_never_written(bytes in damaged(&[WRITER], "\x01 \x7f")) {
        let whole = read_bytes(&[WRITER]).records;
        prop_assert!(read_bytes(&[&bytes]).records.iter().all(|record| whole.contains(record)));
    }
}

/// An event of a few bytes, with one scalar.
fn event(seconds: f64, step: u8, tag: &str, value: f32) -> Vec<u8> {
    let scalar = [&[0x0a, tag.len() as u8], tag.as_bytes(), &[0x15], &value.to_le_bytes()].concat();
    let lengths = [0x10, step, 0x2a, scalar.len() as u8 + 2, 0x0a, scalar.len() as u8];
    framed(&[[0x09].as_slice(), &seconds.to_le_bytes(), &lengths, &scalar].concat())
}

#[test]
fn lightnings_placeholder_is_no_value() {
    let findings = read_bytes(&[&event(0.0, 0, "hp_metric", -1.0), &event(0.0, 19, "hp_metric", -1.0)]);
    assert_eq!(curves(&findings), ["hp_metric 19:-1"]);
}

#[test]
fn values_that_were_logged_far_apart_and_arrive_together_are_late() {
    let is_late = |seconds| read_bytes(&[&event(0.0, 1, "loss", 1.0), &event(seconds, 2, "loss", 1.0)]).has_late_events;
    assert_eq!((is_late(0.1), is_late(60.0)), (false, true));
}

#[test]
fn a_study_that_counts_epochs_gets_them_from_lightnings_own_curve() {
    let (folder, mut findings) = (tempfile::tempdir().unwrap(), Findings::default());
    let mut collector =
        TensorBoard::new(folder.path().to_owned(), &Wanted { step: Some("epoch".into()), ..wanted("loss") });
    let mut file = fs::File::create(folder.path().join("events.out.tfevents.0")).unwrap();
    for (tag, value) in [("loss", 0.5), ("epoch", 3.0)] {
        file.write_all(&event(0.0, 79, tag, value)).unwrap();
        collector.collect(&mut findings, false);
    }
    assert_eq!((findings.records[0].position.epoch, findings.records[0].metrics.get("loss")), (Some(3.0), Some(0.5)));
}
