//! What `tuner status` says of a study that cannot go on, and that following it works.

use crate::support::{LONG_TTL, Rig, wait_until};

/// Runs each command in the line of `tuner status` that has `label`.
fn follow(rig: &Rig, label: &str) {
    let status = rig.run("tuner status demo").expect(0, &[]).stdout;
    let line = status.lines().find(|line| line.starts_with(label)).expect(&status);
    for command in line.split('`').skip(1).step_by(2) {
        rig.run(&command.replace("STUDY", "study")).expect(0, &[]);
    }
}

#[test]
fn a_misspelled_objective_is_mended_by_applying_the_file() {
    let rig = Rig::shell("max_trials: 1", "", "echo loss=0.5");
    rig.edit("study.yaml", "metric: loss", "metric: lost");
    let _oracle = rig.serve(LONG_TTL);
    rig.worker("node").finish();
    rig.edit("study.yaml", "metric: lost", "metric: loss");
    follow(&rig, "waiting");
    rig.worker("node").finish().expect(0, &[]);
    assert_eq!(rig.executions("score"), [0.5]);
}

#[test]
fn a_study_of_crashes_shows_as_failed_with_their_cause() {
    let script = r#"[ -e mended ] && echo loss=1 && exit; echo "no file for trial $TUNER_TRIAL" >&2; exit 1"#;
    let rig = Rig::shell("max_trials: 3, max_retries: 0", "", script);
    rig.run("tuner run study.yaml").expect(1, &["`tuner retry demo"]);
    let status = rig.run("tuner status demo").prints(&["failed: ", "in all 3 failed trials", "no file for trial 3"]);
    assert!(!status.stdout.contains("interruptions"), "{}", status.stdout);
    let status = rig.run("tuner status demo --json").json();
    assert_eq!((status["state"].as_str(), status["common_cause"]["trial"].as_u64()), (Some("finished"), Some(3)));
    rig.write("mended", "");
    follow(&rig, "to go on");
    assert_eq!(rig.executions("score"), [1.0; 3]);
}

#[test]
fn after_a_halt_that_has_spent_the_budget_the_advice_is_to_retry_with_the_new_code() {
    let rig = Rig::shell("max_trials: 5, max_retries: 0", "code: .", "exit 1");
    rig.run("tuner run study.yaml").expect(1, &["5 trials failed in a row", "`tuner retry demo"]);
    rig.run("tuner status demo").prints(&["`tuner create STUDY.yaml`, then `tuner retry demo`"]);
    rig.run("tuner resume demo").expect(0, &["Nothing trains", "`tuner retry demo`"]);
    rig.write("train.sh", "echo loss=1");
    follow(&rig, "to go on");
    assert_eq!(rig.executions("score"), [1.0; 5]);
}

#[test]
fn the_attempt_of_a_killed_worker_shows_as_silent() {
    let rig = Rig::scripted("max_trials: 1", "", "");
    let _oracle = rig.serve("2s");
    let hold = rig.hold(1, 2);
    let worker = rig.worker("node");
    hold.reached();
    worker.kill();
    wait_until("the silence", || rig.run("tuner status demo").stdout.contains("1 attempt silent since 2"));
    assert!(!rig.run("tuner status demo").stdout.contains("none lost"));
    rig.run("tuner trial demo 1").prints(&["silent since 2"]);
}
