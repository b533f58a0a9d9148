//! Trainers that crash, leak, hang or cannot start.

use std::collections::HashSet;

use crate::support::{LONG_TTL, Rig, column, pid, wait_until};

#[test]
fn a_trainer_that_leaks_never_runs_twice_in_one_process() {
    let rig = Rig::scripted("max_trials: 3, executions_per_trial: 2", "", "");
    rig.run("tuner run study.yaml --workers 1").expect(0, &[]);
    assert_eq!(rig.executions("attempts"), [1; 6]);
    assert_eq!(rig.journal("start").iter().map(pid).collect::<HashSet<_>>().len(), 6);
}

#[test]
fn points_that_always_crash_fail_with_their_last_output_and_the_rest_complete() {
    let rig = Rig::scripted("sampler: grid", "crash_from: 8", "");
    rig.edit("study.yaml", "max: 99", "max: 9");
    rig.run("tuner run study.yaml --workers 2").expect(0, &["7 completed, 2 failed", "space exhausted"]);
    assert_eq!(rig.starts(), [1, 1, 1, 1, 1, 1, 1, 3, 3]);
    for message in &column(&rig.trials(), "message")[7..] {
        let message = message.as_str().unwrap();
        assert!(message.contains("SIGABRT") && message.contains("x is too large"), "{message}");
    }
}

#[test]
fn a_study_in_which_every_attempt_crashes_halts_with_the_cause() {
    let rig = Rig::scripted("max_retries: 1, max_consecutive_failures: 3", "crash_from: 0", "");
    rig.run("tuner run study.yaml --workers 1").expect(1, &["halted: 3 trials failed in a row", "x is too large"]);
    assert_eq!(rig.starts(), [2, 2, 2]);
}

#[test]
fn a_trainer_that_hangs_meets_a_time_limit() {
    for limit in ["timeout", "stall_timeout"] {
        let rig = Rig::scripted("max_trials: 1, max_retries: 0", "pause_ms: 600000", &format!("{limit}: 200ms"));
        rig.run("tuner run study.yaml").expect(1, &["no trial completed", &format!("`{limit}` of 200ms")]);
        assert_eq!(rig.executions("failure")[0]["kind"], "time_limit");
    }
}

#[test]
fn a_misspelt_objective_halts_after_one_execution_which_is_scored_once_it_is_mended() {
    let rig = Rig::scripted("max_trials: 2", "", "");
    rig.edit("study.yaml", "metric: loss", "metric: los");
    rig.run("tuner run study.yaml --workers 1").expect(1, &["halted", "did you mean `loss`?"]);
    rig.edit("study.yaml", "metric: los", "metric: loss");
    rig.run("tuner run study.yaml --workers 1").expect(0, &[]);
    assert_eq!(rig.starts(), [1, 1]);
}

#[test]
fn a_setup_fault_halts_a_study_without_a_score_and_spends_no_retry() {
    let rig = Rig::scripted("max_trials: 1, max_retries: 0", "", "");
    let broken = rig.spawn(rig.command("tuner run study.yaml").env("TEST_FAULT", "setup"));
    broken.finish().expect(1, &["halted", "the data is not on this node"]);
    rig.run("tuner run study.yaml").expect(0, &["1 completed"]);
}

#[test]
fn a_node_that_cannot_set_up_leaves_a_study_that_others_can_train() {
    let rig = Rig::scripted("max_trials: 4", "", "");
    let (_oracle, hold) = (rig.serve(LONG_TTL), rig.hold(2, 1));
    let sound = rig.worker("sound");
    hold.reached();
    let broken = rig.spawn(rig.worker_command("broken").env("TEST_FAULT", "setup"));
    broken.finish().expect(1, &["this one cannot: the data is not on this node"]);
    drop(hold);
    sound.finish().expect(0, &[]);
    assert_eq!(column(&rig.trials(), "state"), ["completed"; 4]);
}

#[test]
fn a_slot_that_fails_where_others_succeed_retires_and_fails_no_trial() {
    let rig = Rig::scripted("max_trials: 8", "", "");
    let (_oracle, hold) = (rig.serve(LONG_TTL), rig.hold(1, 1));
    let sound = rig.worker("sound");
    hold.reached();
    let broken = rig.spawn(rig.worker_command("broken").env("TEST_FAULT", "crash"));
    wait_until("three failures", || {
        rig.executions("failure").iter().filter(|failure| failure.is_object()).count() == 3
    });
    drop(hold);
    sound.finish().expect(0, &[]);
    broken.finish();
    assert_eq!(column(&rig.trials(), "state"), ["completed"; 8]);
}

#[test]
fn a_search_completes_though_high_rates_give_nan_and_tries_them_less_and_less() {
    let script = r#"awk -v lr="${1#--lr=}" 'BEGIN { print "loss=" (lr + 0 > 0.1 ? "nan" : log(lr / 0.001) ^ 2) }'"#;
    let rig = Rig::shell("max_trials: 40", "", script);
    rig.edit("study.yaml", "x: {type: int, min: 1, max: 99}", "lr: {type: float, min: 1e-5, max: 10, log: true}");
    rig.run("tuner run study.yaml --workers 1").expect(0, &[]);
    assert_eq!(rig.executions("attempts"), [1; 40]);
    let trials = rig.trials();
    let failed =
        |range: std::ops::Range<usize>| trials[range].iter().filter(|trial| trial["state"] == "failed").count();
    assert!(failed(20..40) < failed(0..10), "{} and then {}", failed(0..10), failed(20..40));
}

#[test]
fn a_point_whose_program_is_missing_fails_alone_and_is_retried_once_it_is_there() {
    let rig = Rig::new();
    rig.write(
        "study.yaml",
        "{name: demo, objective: {metric: loss, goal: minimize}, sampler: grid,
          space: {prog: {type: choice, values: [./later, echo]}}, train: {command: ['{prog}', loss=1]}}",
    );
    rig.run("tuner run study.yaml").expect(0, &["`./later` could not be started"]);
    assert_eq!(column(&rig.trials(), "state"), ["failed", "completed"]);
    std::os::unix::fs::symlink("/bin/echo", rig.path("later")).unwrap();
    rig.run("tuner retry demo").expect(0, &[]);
    rig.run("tuner run study.yaml").expect(0, &[]);
    assert_eq!(column(&rig.trials(), "state"), ["completed"; 2]);
}
