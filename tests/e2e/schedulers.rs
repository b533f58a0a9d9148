//! Schedulers and steering, with real workers.

use serde_json::Value as Json;

use crate::support::{LONG_TTL, Rig, column, wait_until};

const POINTS: &str = "sampler: manual, points: [{x: 5}, {x: 1}, {x: 7}, {x: 9}]";

#[test]
fn a_promoted_model_goes_on_from_its_own_checkpoint_and_trains_no_step_twice() {
    let rig = Rig::scripted(&format!("scheduler: hyperband, executions_per_trial: 2, {POINTS}"), "", "");
    rig.run("tuner run study.yaml --workers 1").expect(0, &["1 completed, 3 pruned"]);
    assert_eq!(rig.executions("steps"), [1, 0, 4, 4, 1, 0, 1, 0]);
    assert_eq!(rig.journal("step").len(), 11);
    assert_eq!(rig.artifacts().len(), 2, "only the winner's models are left");
}

#[test]
fn a_paused_trial_keeps_its_checkpoint_whatever_keep_models_says() {
    let rig = Rig::scripted(&format!("scheduler: hyperband, keep_models: 0, {POINTS}"), "", "");
    let hold = rig.hold(3, 1);
    let _run = rig.start("tuner run study.yaml --workers 1");
    hold.reached();
    assert_eq!(
        (column(&rig.trials(), "state"), rig.artifacts().len()),
        (["paused", "paused", "running"].map(Json::from).into(), 2)
    );
}

#[test]
fn asha_ends_a_model_that_is_still_training_and_that_is_no_failure() {
    let rig = Rig::scripted("scheduler: asha, max_retries: 0, sampler: manual, points: [{x: 1}, {x: 9}]", "", "");
    let _stuck = rig.hold(2, 2);
    rig.run("tuner run study.yaml --workers 1").expect(0, &["trial 2 pruned: stopped at step 1"]);
    assert_eq!(column(&rig.trials(), "state"), ["completed", "pruned"]);
    assert_eq!(rig.executions("failure"), [Json::Null, Json::Null]);
}

/// Its loss is `x`, and it trains up to step 4 with `report`.
fn looping(scheduler: &str, report: &str) -> Rig {
    let script = format!(
        r#"x=${{1#--x=}}
        for step in $(seq $((${{TUNER_RESUME_STEP:-0}} + 1)) 4); do {report}; done
        echo "$x from ${{TUNER_RESUME_STEP:-0}}" >> finished"#
    );
    let rig = Rig::shell(&format!("scheduler: {scheduler}, {POINTS}"), "max_steps: 4", &script);
    rig.run("tuner run study.yaml").expect(0, &[]);
    rig
}

#[test]
fn a_command_is_promoted_from_the_checkpoint_of_its_rung_however_far_it_ran_on() {
    let rig = looping("hyperband", "save $step $x");
    assert_eq!(rig.executions("steps"), [1, 4, 1, 1]);
    assert_eq!(rig.read("finished").lines().last(), Some("1 from 3"));
}

#[test]
fn a_command_that_saves_no_checkpoint_is_promoted_by_starting_again() {
    let rig = looping("hyperband", "echo step=$step loss=$x");
    assert_eq!(column(&rig.trials(), "state"), ["pruned", "completed", "pruned", "pruned"]);
    assert_eq!(rig.read("finished").lines().last(), Some("1 from 0"));
}

#[test]
fn asha_cuts_a_command_at_its_rung_even_if_it_has_already_finished() {
    assert_eq!(looping("asha", "save $step $x").executions("steps"), [4, 4, 1, 1]);
}

#[test]
fn retry_reruns_only_the_failed_points() {
    let script = "x=${1#--x=}; echo $x >> runs; [ $x -lt 8 ] || [ -e mended ] || exit 1; echo loss=$x";
    let rig = Rig::shell("sampler: grid, max_retries: 0", "", script);
    rig.edit("study.yaml", "max: 99", "max: 9");
    rig.run("tuner run study.yaml").expect(0, &["7 completed, 2 failed"]);
    rig.write("mended", "");
    rig.write("runs", "");
    rig.run("tuner retry demo").expect(0, &["Reopened 2 trials"]);
    rig.run("tuner run study.yaml").expect(0, &["9 completed"]);
    assert_eq!(rig.read("runs"), "8\n9\n");
}

#[test]
fn a_live_study_can_be_paused_given_a_point_resumed_awaited_and_deleted() {
    let rig = Rig::scripted("max_trials: 2", "", "");
    let _oracle = rig.serve(LONG_TTL);
    let (hold, worker, wait) =
        (rig.hold(1, 1), rig.worker("node"), rig.start("tuner wait demo --oracle ORACLE --json"));
    hold.reached();
    rig.run("tuner pause demo").expect(0, &[]);
    drop(hold);
    wait_until("the running trial to end", || column(&rig.trials(), "state") == ["completed"]);
    rig.run("tuner wait demo --timeout 1ms").expect(1, &["still paused"]);
    rig.run("tuner add demo x=100").expect(2, &["from 1 to 99"]);
    rig.run("tuner add demo x=42").expect(0, &[]);
    rig.run("tuner resume demo").expect(0, &[]);
    assert_eq!(wait.finish().json()["completed"], 2);
    assert_eq!(rig.trials()[1]["params"]["x"], 42);
    worker.finish().expect(0, &[]);
    rig.run("tuner delete demo").expect(0, &[]);
    rig.run("tuner delete demo").expect(2, &["there is no study `demo`"]);
    assert!(rig.artifacts().is_empty());
}

#[test]
fn a_worker_exits_when_its_study_is_deleted_under_it() {
    let rig = Rig::scripted("", "", "");
    let (_oracle, hold) = (rig.serve("500ms"), rig.hold(1, 1));
    let worker = rig.worker("node");
    hold.reached();
    rig.run("tuner delete demo").expect(0, &[]);
    worker.finish().expect(1, &["the study was deleted"]);
}
