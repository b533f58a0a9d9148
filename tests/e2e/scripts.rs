//! Scripts that were not written for a tuner.

use serde_json::{Value as Json, json};

use crate::support::{Rig, column};

const TWO_POINTS: &str = "sampler: manual, points: [{x: 1}, {x: 2}]";

/// A script that prints `form` for each of four epochs, with `$e` for the epoch and `$v` for the loss. The loss is
/// least in the third, and greater with `x`.
fn printing(form: &str) -> String {
    format!(r#"e=0; for d in 9 5 1 7; do e=$((e + 1)); v=${{1#--x=}}.$d; {form}; done"#)
}

fn scores(rig: &Rig) -> Vec<Json> {
    column(&rig.trials(), "score")
}

#[test]
fn asha_prunes_by_whatever_form_the_epochs_have() {
    for form in [
        r#"printf 'Epoch %s/4\n\r1/2 - acc: 0.1\r2/2 - acc: 0.2 - loss: %s\n' $e $v"#,
        r#"echo "INFO | epoch 00$e | loss=$v |" >&2"#,
        r#"echo "epoch=$e step=${e}00 loss=$v""#,
        r#"say "{\"epoch\": $e, \"loss\": $v}""#,
    ] {
        let rig = Rig::shell(&format!("{TWO_POINTS}, scheduler: asha"), "max_steps: 4", &printing(form));
        let output = rig.run("tuner run study.yaml").expect(0, &[]);
        assert!(!output.stderr.contains("warning"), "{form}: {}", output.stderr);
        assert_eq!(
            (column(&rig.trials(), "state"), &scores(&rig)[0]),
            (vec![json!("completed"), json!("pruned")], &json!(1.1))
        );
    }
}

#[test]
fn two_candidates_halt_the_study_after_one_execution_until_one_is_named() {
    let rig = Rig::shell(TWO_POINTS, "", &printing(r#"echo "Epoch $e: Val loss: $v Train loss: 0.$e""#));
    rig.run("tuner run study.yaml").expect(1, &["`Train loss`, `Val loss`", "objective.metric"]);
    assert_eq!(rig.executions("attempts"), [1]);
    rig.edit("study.yaml", "metric: loss", "metric: val_loss");
    rig.run("tuner run study.yaml").expect(0, &[]);
    assert_eq!(scores(&rig), [1.1, 2.1]);
}

#[test]
fn a_misspelt_objective_can_be_mended_to_any_spelling_of_the_printed_name() {
    let rig = Rig::shell(TWO_POINTS, "", &printing(r#"echo "Epoch $e: Val Error: $v""#));
    rig.run("tuner run study.yaml").expect(1, &["`Val Error`"]);
    rig.edit("study.yaml", "metric: loss", "metric: val_error");
    rig.run("tuner run study.yaml").expect(0, &[]);
    assert_eq!(scores(&rig), [1.1, 2.1]);
}

#[test]
fn folds_halt_the_study_until_it_averages_them() {
    let script = format!("for f in 0 2; do {}; done", printing(r#"echo "fold=$f epoch=$e loss=$f$v""#));
    let rig = Rig::shell(TWO_POINTS, "", &script);
    rig.run("tuner run study.yaml").expect(1, &["several folds", "score: mean"]);
    rig.edit("study.yaml", "goal: minimize", "goal: minimize, score: mean");
    rig.run("tuner run study.yaml").expect(0, &[]);
    assert_eq!(scores(&rig), [(1.1 + 21.1) / 2.0, (2.1 + 22.1) / 2.0]);
}

#[test]
fn a_line_that_cannot_be_read_is_shown_and_a_pattern_reads_it() {
    let rig = Rig::shell(TWO_POINTS, "grace: 2s", &printing(r#"echo "pass $e left a loss of about $v""#));
    rig.run("tuner run study.yaml").expect(1, &["a loss of about 1.7", "train.metrics.pattern"]);
    rig.edit("study.yaml", "grace: 2s", r"metrics: {pattern: 'pass (?<step>\d+'}");
    rig.run("tuner run study.yaml").expect(2, &["train.metrics.pattern", "unclosed group"]);
    rig.edit("study.yaml", r"\d+'", r"\d+).*about (\S+)'");
    rig.run("tuner run study.yaml").expect(0, &[]);
    assert_eq!(scores(&rig), [1.1, 2.1]);
}

#[test]
fn each_execution_is_scored_by_its_own_rows_of_a_file_that_all_append_to() {
    let script = printing(r#"[ -f log.csv ] || echo epoch,loss > log.csv; echo "$e,$v" >> log.csv; echo loss=0"#);
    let rig = Rig::shell(TWO_POINTS, "metrics: {file: log.csv}", &script);
    rig.run("tuner run study.yaml").expect(0, &[]);
    assert_eq!((scores(&rig), rig.executions("steps")), (vec![json!(1.1), json!(2.1)], vec![json!(4); 2]));
}

#[test]
fn two_slots_do_not_share_a_file() {
    let rig = Rig::shell(TWO_POINTS, "metrics: {file: log.csv}", "sleep 600");
    let run = rig.start("tuner run study.yaml --workers 2");
    crate::support::wait_until("the refusal", || run.stderr().contains("two executions at once would write `log.csv`"));

    let script = r#"printf 'loss\n%s\n' "${1#--x=}" > "$TUNER_LOG_DIR/log.csv""#;
    let rig = Rig::shell(TWO_POINTS, "metrics: {file: '{log_dir}/log.csv'}", script);
    rig.run("tuner run study.yaml --workers 2").expect(0, &[]);
    assert_eq!(scores(&rig), [1.0, 2.0]);
}

#[test]
fn what_a_script_leaves_in_its_checkpoint_folder_is_its_model() {
    let script = r#"cd "$TUNER_CHECKPOINT_DIR"; echo "$1" > model.pt; ln -s model.pt best; ln -s gone last; echo "loss=${1#--x=}""#;
    let rig = Rig::shell(TWO_POINTS, "", script);
    rig.run("tuner run study.yaml").expect(0, &[]);
    rig.run("tuner model demo --out model").expect(0, &[]);
    assert_eq!([rig.read("model/model.pt"), rig.read("model/best")], ["--x=1\n"; 2]);
}
