//! What a command reports and prints.

use serde_json::json;

use crate::support::{LONG_TTL, Rig, wait_until};

fn run(script: &str) -> Rig {
    let rig = Rig::shell("max_trials: 1", "", script);
    rig.run("tuner run study.yaml").expect(0, &[]);
    rig
}

#[test]
fn stdout_alone_gives_a_curve_and_final_metrics() {
    let rig = run(
        "echo 'epoch=0 loss=0.5 acc=0.1'; echo 'epoch=1 loss=0.2, acc=0.7'; echo 'epoch=2 loss=0.3'; printf test/acc=0.6",
    );
    assert_eq!(rig.executions("metrics"), [json!({"acc": 0.7, "loss": 0.2, "test/acc": 0.6})]);
    assert_eq!((rig.executions("steps"), rig.executions("best_step")), (vec![json!(3)], vec![json!(1)]));
}

#[test]
fn the_metrics_file_takes_a_name_from_stdout_even_after_the_oracle_has_heard_it() {
    let script = r#"
        echo 'step=7 loss=0.1 other=1'; echo loss=0
        until [ -e go ]; do sleep 0.01; done
        say '{"step": 1, "loss": 0.4}'; echo 'step=8 loss=0.1'"#;
    let rig = Rig::shell("max_trials: 1", "", script);
    let _oracle = rig.serve(LONG_TTL);
    let worker = rig.worker("node");
    wait_until("the step from stdout", || rig.executions("steps") == [1]);
    rig.write("go", "");
    worker.finish().expect(0, &[]);
    assert_eq!(rig.executions("score"), [0.4]);
}

#[test]
fn junk_costs_a_warning_at_most_and_the_log_stays_bounded() {
    let rig = run(r#"
        head -c 3000000 /dev/urandom | tr -d = | tee -a "$TUNER_METRICS_FILE"; echo
        yes '50% |###  |' | head -n 500000 | tr '\n' '\r' >&2; printf '\033[1m100%%\033[0m\n' >&2
        say ''; say '{"step": 1, "loss": 0.5, "note": "text", "checkpoint": "../metrics.jsonl"}'"#);
    assert_eq!(rig.executions("score"), [0.5]);
    assert!(rig.artifacts().is_empty());
    let log = rig.run("tuner logs demo").expect(0, &[]).stdout;
    assert!(log.contains("bytes were not kept]") && !log.contains("50% |"));
    assert!(log.len() < 600_000, "{}", log.len());
}

#[test]
fn a_long_log_keeps_its_start_and_its_end() {
    // The first burst overflows the worker's queue, and the pieces after it the oracle's store.
    let rig =
        run("echo the start; seq 200000; for piece in 1 2 3; do sleep 0.4; echo step=$piece loss=1; seq 30000; done");
    let log = rig.run("tuner logs demo").expect(0, &[]).stdout;
    assert!(log.contains("the start\n1\n2\n") && log.trim_end().ends_with("29999\n30000"), "{}", &log[..200]);
    assert_eq!(log.matches("bytes were not kept]").count(), 1);
}

#[test]
fn each_attempts_output_can_be_read_from_anywhere_even_while_it_runs() {
    let script = "[ -e again ] || { touch again; echo oops >&2; exit 3; }; echo working; sleep 600";
    let rig = Rig::shell("max_trials: 1", "", script);
    let _oracle = rig.serve(LONG_TTL);
    let _worker = rig.worker("node");
    let logs = |options: &str| rig.run(&format!("tuner logs demo --oracle ORACLE {options}")).expect(0, &[]).stdout;
    wait_until("the second attempt's output", || logs("").contains("running\nworking\n"));
    let first = logs("--trial 1 --attempt 1");
    assert!(first.contains("failed: `sh` exited with status 3\noops\n") && !first.contains("working"), "{first}");
}

#[test]
fn a_missing_objective_lists_what_was_seen_and_is_scored_without_training_once_mended() {
    let rig = Rig::shell("max_trials: 1", "", "echo run >> runs; save 1 0.5; echo step=1 val_accuracy=0.9");
    rig.edit("study.yaml", "metric: loss", "metric: val_acc");
    rig.run("tuner run study.yaml").expect(1, &["did you mean `val_accuracy`?", "`loss`"]);
    rig.edit("study.yaml", "val_acc", "val_accuracy");
    rig.run("tuner run study.yaml").expect(0, &[]);
    assert_eq!((rig.read("runs").as_str(), rig.executions("score")), ("run\n", vec![json!(0.9)]));
    rig.run("tuner model demo --out model").expect(0, &[]);
}

#[test]
fn a_source_that_counts_from_zero_cannot_overwrite_the_step_that_was_resumed_from() {
    let script = r#"
        [ -z "$TUNER_RESUME_STEP" ] && { say '{"size": 7}'; save 1 0.1; exit 1; }
        echo epoch=1 loss=0.6
        until [ -e go ]; do sleep 0.01; done
        save 2 0.6"#;
    let rig = Rig::shell("max_trials: 1", "", script);
    let _oracle = rig.serve(LONG_TTL);
    let worker = rig.worker("node");
    wait_until("the line from stdout", || rig.run("tuner logs demo").stdout.contains("epoch=1"));
    rig.write("go", "");
    worker.finish().expect(0, &[]);
    assert_eq!(rig.executions("metrics"), [json!({"loss": 0.1, "size": 7.0})]);
}

#[test]
fn patience_that_ran_out_on_one_source_stands_when_a_better_one_reports() {
    let script = r#"
        trap 'save 1 0.503; save 2 0.502; save 3 0.501; exit' TERM
        for step in 1 2; do echo step=$step loss=0.50; done
        while :; do sleep 0.01; done"#;
    let rig = Rig::shell("max_trials: 1", "patience: 1, grace: 1m", script);
    rig.run("tuner run study.yaml").expect(0, &[]);
    assert_eq!((rig.executions("attempts"), rig.executions("score")), (vec![json!(1)], vec![json!(0.502)]));
}

#[test]
fn a_progress_bar_keeps_each_step_and_the_log_only_its_last_state() {
    let rig = run(r"printf 'step=1 loss=0.1\rstep=1 loss=0.5\rstep=2 loss=0.2\rstep=3 loss=0.3\r'");
    assert_eq!((rig.executions("steps"), rig.executions("score")), (vec![json!(3)], vec![json!(0.2)]));
    let log = rig.run("tuner logs demo").expect(0, &[]).stdout;
    assert!(log.contains("step=3") && !log.contains("step=2"), "{log}");
}
