//! What real libraries wrote, against the values that they computed.

use std::fs;
use std::path::{Path, PathBuf};

use serde_json::Value as Json;

use super::support::{Attempt, Stored, minimizing, study};
use crate::collect::{NamedFiles, Place, Wanted};

fn fixture(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("fixtures").join(name)
}

fn read_log(log: &str, objective: &str) -> Stored {
    let stream = |extension| fs::read(fixture(&format!("logs/{log}.{extension}"))).unwrap();
    let study = minimizing(objective);
    Attempt::new(&study).print(Place::Stderr, stream("stderr")).print(Place::Stdout, stream("stdout")).end()
}

/// The curve must be the library's own, to the digits that it prints.
#[track_caller]
fn assert_true(stored: &Stored, log: &str, pointer: &str, first_step: u64) {
    let truth: Json = serde_json::from_slice(&fs::read(fixture(&format!("logs/{log}.truth.json"))).unwrap()).unwrap();
    let truth = truth.pointer(pointer).unwrap().as_array().unwrap();
    let curve = stored.quiet();
    assert_eq!(curve.len(), truth.len(), "{log}: {curve:?}");
    for ((step, value), (true_step, true_value)) in curve.iter().zip((first_step..).zip(truth)) {
        assert!(*step == true_step && (value - true_value.as_f64().unwrap()).abs() < 6e-4, "{log}: {curve:?}");
    }
    assert_eq!(stored.score, curve.iter().map(|(_, value)| *value).reduce(f64::min), "{log}");
}

#[test]
fn default_output_gives_the_true_curve() {
    for (log, objective, pointer, first_step) in [
        ("keras", "val_loss", "/val_loss", 1),
        ("keras_verbose_2", "val_accuracy", "/val_accuracy", 1),
        ("lightning_tqdm", "val_loss", "/val_loss", 0),
        ("lightning_rich_terminal", "val_loss", "/val_loss", 0),
        ("transformers", "eval_loss", "/eval_loss", 1),
        ("transformers_steps", "eval_loss", "/eval_loss", 1),
        ("xgboost_sklearn", "validation_1-logloss", "/validation_1/logloss", 0),
        ("xgboost_train", "eval-auc", "/eval/auc", 0),
        ("xgboost_cv", "test-auc", "/test-auc-mean", 0),
        ("lightgbm", "valid_1's auc", "/valid_1/auc", 1),
        ("lightgbm", "valid_1's binary_logloss", "/valid_1/binary_logloss", 1),
        ("yolo", "mAP50", "/metrics~1mAP50(B)", 1),
        ("yolo", "mAP50-95", "/metrics~1mAP50-95(B)", 1),
    ] {
        assert_true(&read_log(log, objective), log, pointer, first_step);
    }
}

#[test]
fn a_log_with_only_its_last_state_still_has_a_score() {
    read_log("lightgbm_quiet", "valid_1's auc").scores(0.895882).quiet();
    read_log("lightning_rich", "val_loss").scores(0.416).quiet();
}

#[test]
fn a_training_metric_that_keras_evaluates_afterwards_is_pointed_out() {
    read_log("keras", "loss").scores(0.381).warns("0.4010");
    assert_eq!(read_log("keras_verbose_2", "accuracy").warns("two meanings").curve.len(), 5);
}

#[test]
fn a_name_that_two_data_sets_share_is_not_guessed() {
    read_log("lightgbm", "auc").stops("`valid_0's auc`, `valid_1's auc`");
}

#[test]
fn loggers_files_give_the_true_curve() {
    for (file, max_steps, objective, log, pointer, first_step) in [
        ("training.csv", 5, "val_loss", "keras", "/val_loss", 0),
        ("metrics.csv", 5, "val_loss", "lightning_tqdm", "/val_loss", 0),
        ("results.csv", 9, "metrics/mAP50-95(B)", "yolo", "/metrics~1mAP50-95(B)", 1),
        ("trainer_state.json", 8, "eval_loss", "transformers_steps", "/eval_loss", 1),
    ] {
        let study = study(objective, "goal: min", &format!("max_steps: {max_steps}, metrics: {{file: {file}}}"));
        let folder = tempfile::tempdir().unwrap();
        let mut files = NamedFiles::new(folder.path(), file, Wanted::of(&study), None);
        fs::copy(fixture("files").join(file), folder.path().join(file)).unwrap();
        let stored = Attempt::new(&study).collect(Place::NamedFile, &mut files, true).end();
        assert_true(&stored, log, pointer, first_step);
    }
}
