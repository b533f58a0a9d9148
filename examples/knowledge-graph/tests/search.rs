//! A search from the study file to the exported model, through the real program.

use std::fs;
use std::path::Path;
use std::process::{Command, Output};

use serde_json::Value;
use tempfile::TempDir;
use tuner_train::candle_core::{Device, safetensors};

const STUDY: &str = "
name: ring
objective: {metric: val_mrr, goal: maximize}
max_trials: 2
space: {dimensions: 4, lr: {type: float, min: 0.1, max: 0.5}}
train: {model: complex, data: {path: ring}, max_steps: 3}
";

/// A study of a ring of six, whose `test.txt` is given.
fn study(test: &str) -> std::io::Result<TempDir> {
    let folder = tempfile::tempdir()?;
    let train: String = (0..6).map(|node| format!("n{node}\tnext\tn{}\n", (node + 1) % 6)).collect();
    fs::create_dir(folder.path().join("ring"))?;
    for (file, content) in [
        ("study.yaml", STUDY),
        ("ring/train.txt", &train),
        ("ring/valid.txt", "n1\tprevious\tn0\n"),
        ("ring/test.txt", test),
    ] {
        fs::write(folder.path().join(file), content)?;
    }
    Ok(folder)
}

fn tuner(folder: &Path, arguments: &str) -> std::io::Result<Output> {
    Command::new(env!("CARGO_BIN_EXE_knowledge-graph"))
        .args(arguments.split(' '))
        .current_dir(folder)
        .env_clear()
        .output()
}

#[test]
fn a_search_reports_its_best_trials_test_figures_and_hands_over_the_embeddings() {
    let folder = study("n2\tprevious\tn1\n").unwrap();
    let run = tuner(folder.path(), "run study.yaml --devices cpu --json").unwrap();
    let log = String::from_utf8_lossy(&run.stderr);
    assert!(run.status.success(), "{log}");
    let best = &serde_json::from_slice::<Value>(&run.stdout).unwrap()[0];
    let test_mrr = best["executions"][0]["metrics"]["test_mrr"].as_f64().unwrap();
    assert!(log.contains(&format!("Best trial {}, execution 1: ", best["number"])), "{log}");
    assert!(log.contains(&format!("test_mrr {test_mrr:.4}")), "{log}");

    assert!(tuner(folder.path(), "model ring --out model").unwrap().status.success());
    let model = folder.path().join("model");
    assert_eq!(fs::read_to_string(model.join("entities.txt")).unwrap(), "n0\nn1\nn2\nn3\nn4\nn5\n");
    assert_eq!(fs::read_to_string(model.join("relations.txt")).unwrap(), "next\nprevious\n");
    let tensors = safetensors::load(model.join("model.safetensors"), &Device::Cpu).unwrap();
    let shapes = ["entities.real", "entities.imaginary", "relations.real", "relations.imaginary"];
    assert_eq!(shapes.map(|name| tensors[name].dims()), [[6, 4], [6, 4], [4, 4], [4, 4]]);
}

#[test]
fn a_bad_line_halts_the_study_with_its_file_and_number() {
    let folder = study("n2\tprevious\tn1\nn3 previous n2\n").unwrap();
    let run = tuner(folder.path(), "run study.yaml --devices cpu").unwrap();
    let log = String::from_utf8_lossy(&run.stderr);
    assert!(!run.status.success() && log.contains("halted") && log.contains("test.txt, line 2: expected"), "{log}");
}
