//! `tuner try` and `tuner reproduce`.

use std::fs;

use serde_json::{Value as Json, json};

use crate::code::{RUN, project};
use crate::support::{LONG_TTL, Rig, column};

const TRY: &str = "tuner try project/study.yaml";

#[test]
fn try_shows_one_execution_and_keeps_nothing() {
    let script = r#"
        for epoch in 1 2 3; do echo "epoch=$epoch loss=$(($1 + epoch % 2))"; done
        touch "$TUNER_CHECKPOINT_DIR/last"
        echo "{\"step\": 3, \"folds\": $TUNER_EXECUTIONS, \"checkpoint\": \"last\"}" > "$TUNER_METRICS_FILE""#;
    let rig = project("executions_per_trial: 4, points: [{x: 5}]", script);
    fs::create_dir(rig.path("temporary")).unwrap();
    rig.set_env("TMPDIR", rig.path("temporary"));
    let shown = rig.run(TRY).expect(0, &[]).stdout;
    for words in ["sh train.sh 5", "scored in stdout: epoch=2", "loss 5.000 at step 2", "1 checkpoint named"] {
        assert!(shown.contains(words), "{shown}");
    }
    let report = rig.run(&format!("{TRY} x=7 --json")).json();
    assert_eq!(report["command"], json!(["sh", "train.sh", "7"]));
    assert_eq!(column(report["curve"].as_array().unwrap(), "value"), [8.0, 7.0, 8.0]);
    assert_eq!(report["metrics"], json!({"loss": 7.0, "folds": 4.0}));
    assert!(!rig.path("tuner-data").exists());
    assert_eq!(fs::read_dir(rig.path("temporary")).unwrap().count(), 0);
    rig.run(&format!("{TRY} x=700")).expect(2, &["`x`"]);
    rig.run(&format!("{TRY} y=1")).expect(2, &["unknown parameter"]);
}

#[test]
fn try_fails_after_one_attempt_with_the_cause() {
    let rig = project("", r#"echo once >> "$TEST_FOLDER/starts"; echo 'bad shape' >&2; exit 4"#);
    rig.run(TRY).expect(1, &["exited with status 4", "bad shape"]);
    assert_eq!(rig.read("starts"), "once\n");
    rig.write("project/train.sh", "echo accuracy=1");
    assert!(rig.run(TRY).expect(1, &["no score", "`accuracy`"]).stdout.contains("accuracy"));
}

#[test]
fn try_shows_signs_of_life_and_can_be_interrupted() {
    let rig = project("", "echo loading the data; sleep 999");
    let attempt = rig.start(TRY);
    attempt.wait_for_log("loading the data");
    attempt.signal(crate::support::Signal::INT);
    attempt.finish().expect(1, &["interrupted"]);
}

#[test]
fn try_reads_a_saved_log_without_training() {
    let rig = project("", r#"touch "$TEST_FOLDER/ran""#);
    let log = "\u{feff}epoch=1 loss=0.5\r\nepoch=2 loss=0.25\r\n";
    for bytes in [log.as_bytes().to_vec(), log.encode_utf16().flat_map(u16::to_le_bytes).collect()] {
        fs::write(rig.path("old.log"), bytes).unwrap();
        let report = rig.run(&format!("{TRY} --log old.log --json")).json();
        assert_eq!(report["curve"], json!([{"step": 1, "value": 0.5}, {"step": 2, "value": 0.25}]));
    }
    rig.edit("project/study.yaml", "code: .", "code: ., metrics: {file: 'runs/*/results.csv'}");
    rig.write("old.csv", "epoch,loss\n1,3\n2,2\n");
    let report = rig.run(&format!("{TRY} --log old.csv --json")).json();
    assert_eq!((&report["score"], &report["origins"]["loss"]["place"]), (&json!(2.0), &json!("old.csv")));
    assert!(!rig.path("ran").exists());
    rig.run(&format!("{TRY} --log missing.log")).expect(2, &["cannot read missing.log"]);
}

#[test]
fn a_model_is_tried_and_reproduced_with_its_data_from_the_oracle() {
    let rig = Rig::example("penguins");
    let study = "{name: demo, objective: {metric: val_loss, goal: minimize}, max_trials: 1,
                  train: {model: mlp, max_steps: 2, data: {path: penguins.csv, target: species}}}";
    rig.write("study.yaml", study);
    let tried = rig.run("tuner try study.yaml --json").json();
    rig.run("tuner run study.yaml").expect(0, &[]);
    assert_eq!(rig.executions("score"), [tried["score"].clone()]);
    fs::rename(rig.path("penguins.csv"), rig.path("new.csv")).unwrap();
    assert_eq!(rig.run("tuner reproduce demo --json").json()["same"], true);
    let longer = rig.run("tuner reproduce demo --max-steps 3 --out model --json").json();
    assert_eq!(longer["reproduced"]["executions"][0]["steps"], 3);
    rig.run("tuner predict model new.csv").expect(0, &[]);
}

#[test]
fn reproduce_uses_the_recorded_code_and_seeds_or_new_seeds() {
    let script = r#"
        echo $TUNER_TRIAL > "$TUNER_CHECKPOINT_DIR/trial"
        echo "{\"loss\": $((TUNER_SEED + $1)), \"checkpoint\": \"trial\"}" > "$TUNER_METRICS_FILE""#;
    let rig = project("max_trials: 2, executions_per_trial: 2", script);
    rig.run(RUN).expect(0, &[]);
    fs::remove_dir_all(rig.path("project")).unwrap();
    let (_oracle, before) = (rig.oracle(LONG_TTL), rig.trials());
    let reproduce = |options: &str| rig.run(&format!("tuner reproduce demo --trial 2 --oracle ORACLE {options}"));
    let shown = reproduce("--out model").expect(0, &["Its command is: sh train.sh", "Its code is snapshot"]).stdout;
    assert!(shown.contains("Every score is the same"), "{shown}");
    let origin: Json = serde_json::from_str(&rig.read("model/trial.json")).unwrap();
    assert_eq!((rig.read("model/trial").trim(), &origin["code"]), ("2", &before[1]["code"]));

    let mut seeds =
        column(reproduce("--seeds 3 --json").json()["reproduced"]["executions"].as_array().unwrap(), "seed");
    seeds.retain(|seed| !rig.executions("seed").contains(seed));
    assert_eq!(seeds.len(), 3);
    reproduce("--execution 3").expect(2, &["the last one of this trial is 2"]);
    assert_eq!(rig.trials(), before);
}

#[test]
fn a_trial_is_reproduced_though_the_study_has_gained_a_parameter_and_a_rule() {
    let rig =
        project("max_trials: 1, points: [{x: 5}]", r#"case $TUNER_PARAMS in *decay*) exit 2; esac; echo loss=$1"#);
    rig.run(RUN).expect(0, &[]);
    rig.edit("project/study.yaml", "points: [{x: 5}]", "require: x > 5");
    rig.edit("project/study.yaml", "space: {", "space: {decay: {type: choice, values: [0, 1], default: 0}, ");
    rig.write("project/train.sh", "echo loss=1");
    rig.run(RUN).expect(0, &[]);
    rig.run("tuner reproduce demo --trial 1").expect(1, &["`--without decay`"]);
    rig.run("tuner reproduce demo --trial 1 --without decai").expect(2, &["did you mean `decay`"]);
    assert_eq!(rig.run("tuner reproduce demo --trial 1 --without decay --json").json()["same"], true);
}

#[test]
fn try_holds_the_steps_against_the_scheduler_and_ends_despite_a_pipe_among_the_files() {
    let script = r#"cd "$TUNER_CHECKPOINT_DIR"; mkfifo pipe; touch weights; echo step=50 loss=1"#;
    let rig = project("scheduler: asha", script);
    rig.edit("project/study.yaml", "code: .", "code: ., max_steps: 9");
    let report = rig.run(&format!("{TRY} --json")).json();
    assert!(report["warnings"][0].as_str().unwrap().contains("past every rung"), "{report}");
    assert_eq!(report["has_model"], true);
}
