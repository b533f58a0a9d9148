//! Keeping the best models, and getting them out.

use std::fs;

use crate::support::{LONG_TTL, Rig};

#[test]
fn only_the_best_trials_keep_their_models_and_all_keep_their_metrics() {
    let rig = Rig::scripted("max_trials: 20, keep_models: 2", "crash_from: 90", "checkpoint_every: 1");
    rig.run("tuner run study.yaml").expect(0, &[]);
    assert_eq!(rig.artifacts().len(), 2);
    let best = rig.run("tuner best demo -n 20 --json").json();
    let model = |rank: usize| rig.run(&format!("tuner model demo --out model --trial {}", best[rank]["number"]));
    model(1).expect(0, &[]);
    model(2).expect(1, &["has no model", "`keep_models`"]);
    assert!(best.as_array().unwrap().iter().all(|trial| trial["executions"][0]["steps"] == 4));

    rig.edit("study.yaml", "keep_models: 2", "keep_models: 1");
    rig.run("tuner create study.yaml").expect(0, &[]);
    assert_eq!(rig.artifacts().len(), 1);
}

#[test]
fn files_orphaned_by_a_crash_are_swept_at_the_next_start() {
    let rig = Rig::scripted("max_trials: 1", "", "");
    rig.run("tuner run study.yaml").expect(0, &[]);
    let kept = rig.artifacts();
    rig.write(&format!("tuner-data/artifacts/{}", "a".repeat(64)), "renamed, but never committed");
    rig.write("tuner-data/artifacts/incoming/upload", "half");
    let _oracle = rig.oracle(LONG_TTL);
    assert_eq!(rig.artifacts(), kept);
    assert!(!rig.path("tuner-data/artifacts/incoming/upload").exists());
}

#[test]
fn the_best_execution_of_the_best_trial_comes_out_and_overwrites_nothing_else() {
    let rig = Rig::scripted("max_trials: 4, executions_per_trial: 3", "best_step: 3", "");
    rig.run("tuner run study.yaml").expect(0, &[]);
    let _oracle = rig.oracle(LONG_TTL);
    let best = &rig.run("tuner best demo --json").json()[0];
    let score = |execution: &&serde_json::Value| execution["score"].as_f64().unwrap().to_bits();
    let execution = best["executions"].as_array().unwrap().iter().min_by_key(score).unwrap();
    for place in ["--oracle ORACLE", "--dir tuner-data"] {
        let origin = rig.run(&format!("tuner model demo --out model --json {place}")).json();
        assert_eq!((&origin["params"], &origin["score"]), (&best["params"], &execution["score"]));
        assert_eq!(fs::read_to_string(rig.path("model/state")).unwrap(), format!("{} 3", execution["seed"]));
    }
    rig.run("tuner model demo --out .").expect(2, &["holds other files"]);
    rig.artifacts().iter().for_each(|file| fs::write(file, "rot").unwrap());
    rig.run("tuner model demo --out model").expect(1, &["do not match its hash"]);
    assert!(rig.path("model/state").exists());
}

#[test]
fn the_exported_model_reproduces_its_executions_score() {
    let rig = Rig::example("penguins");
    let study = "{name: demo, objective: {metric: val_loss, goal: minimize}, max_trials: 1, space: {lr: 0.05},
        train: {model: mlp, data: {path: penguins.csv, test: test.csv, target: sex}, max_steps: 99, patience: 5}}";
    rig.write("study.yaml", study);
    let rows = fs::read_to_string(rig.path("penguins.csv")).unwrap();
    rig.write("test.csv", &rows.lines().step_by(3).filter(|row| !row.contains("NA")).collect::<Vec<_>>().join("\n"));
    rig.run("tuner run study.yaml").expect(0, &[]);
    let origin = rig.run("tuner model demo --out model --json").json();
    assert!(rig.path("model/model.safetensors").exists());
    assert!(origin["step"].as_u64() < rig.executions("steps")[0].as_u64(), "the best step must not be the last");

    let predicted = rig.run("tuner predict model test.csv").expect(0, &[]).stdout;
    let truth = fs::read_to_string(rig.path("test.csv")).unwrap();
    let pairs = || predicted.lines().zip(truth.lines()).skip(1);
    let right = pairs().filter(|(guess, row)| guess.split(',').next() == row.split(',').nth(6)).count();
    let accuracy = right as f64 / pairs().count() as f64;
    assert!((accuracy - origin["metrics"]["test_accuracy"].as_f64().unwrap()).abs() < 1e-6, "{accuracy} {origin}");
    rig.run("tuner predict tuner-data test.csv").expect(2, &["model.json"]);
}
