//! Schedulers and steering, with real workers.

use std::fmt::Debug;

use serde_json::Value as Json;
use tuner_core::work::{Answer, Request, SnapshotKind, Step, Worker};
use tuner_proto::Client;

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
    rig.run("tuner run study.yaml --workers 1")
        .expect(0, &["trial 2 pruned: stopped at step 1", "behind 1 of 1 other"]);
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

/// A study of 27 steps whose script saves every second one, and notes each in the file `trained`.
/// `extra` runs before each step.
fn saving_every_second_step(extra: &str) -> Rig {
    let script = format!(
        r#"x=${{1#--x=}}
        for step in $(seq $((${{TUNER_RESUME_STEP:-0}} + 1)) 27); do
            {extra}
            echo "$TUNER_TRIAL $step" >> trained
            loss=$((x * 100 - step % 7 * step))
            if [ $((step % 2)) = 0 ]; then save $step $loss; else say "{{\"step\": $step, \"loss\": $loss}}"; fi
        done"#
    );
    let points = (1..=9).map(|trial| format!("{{x: {}}}", trial * 4 % 9 + 1)).collect::<Vec<_>>().join(", ");
    Rig::shell(&format!("scheduler: hyperband, sampler: manual, points: [{points}]"), "max_steps: 27", &script)
}

/// Each trial's state and score, with the curves that a user sees.
fn results(rig: &Rig) -> impl PartialEq + Debug + use<> {
    let fields = ["state", "score", "best_step", "steps"].map(|field| rig.executions(field));
    (fields, rig.run("tuner trace demo --csv").expect(0, &[]).stdout)
}

#[test]
fn a_command_that_saves_every_second_step_is_promoted_from_the_checkpoint_after_its_rung() {
    let rig = saving_every_second_step("");
    rig.run("tuner run study.yaml").expect(0, &["1 completed, 8 pruned"]);
    let _oracle = rig.oracle(LONG_TTL);
    let attempts = rig.call(async |client| client.attempts("demo", None, 100).await);
    let promoted = attempts.iter().filter(|attempt| attempt.attempt > 1);
    assert!(promoted.clone().count() >= 5);
    // A quick script trains further before it can be ended, so it is the checkpoints that tell what need be repeated.
    for attempt in promoted {
        assert_eq!(attempt.resumed_from, Some(3_u64.pow(attempt.attempt - 2) + 1), "{attempt:?}");
    }
}

#[test]
fn a_checkpoint_after_a_pause_is_held_only_with_its_steps_and_below_the_next_rung() {
    let rig = saving_every_second_step("");
    rig.edit("study.yaml", "sampler: manual,", "sampler: manual, max_trials: 1,");
    let (oracle, file) = (rig.serve(LONG_TTL), rig.path("train.sh"));
    let steps = [1, 2, 3].map(|step| Step { step: Some(step), metrics: [("loss", 0.5)].into(), erase: vec![] });
    let claim = async |client: &Client| {
        let worker = Worker { id: "own".into(), ..Worker::default() };
        let answer = client.create_trial(Request { study: Some("demo".into()), worker, ..Request::default() }).await;
        let Ok(Answer::Work(work)) = answer else { panic!("{answer:?}") };
        work
    };
    rig.call(async |client| {
        let lease = claim(&client).await.lease;
        client.report_steps(&lease, &steps, None).await?;
        for (steps, step, kept) in [(&[][..], 2, 0), (&steps[1..], 3, 0), (&steps[1..2], 2, 1)] {
            client.upload_snapshot_after(steps, &lease, SnapshotKind::Checkpoint, step, &file).await?;
            assert_eq!(rig.artifacts().len(), kept);
        }
        client.end_trial(&lease).await
    });
    let position = || ["steps", "checkpoint_step"].map(|field| rig.executions(field)[0].as_u64());
    assert_eq!(position(), [Some(1), None]);
    oracle.kill();
    let _oracle = rig.oracle(LONG_TTL);
    let resume = rig.call(async |client| Ok(claim(&client).await.resume)).unwrap();
    assert_eq!((resume.checkpoint.step, resume.progress.last_step, position()), (2, Some(2), [Some(2); 2]));
}

#[test]
fn neither_a_crash_after_the_rung_nor_the_pace_of_checkpoints_changes_the_answer() {
    for scheduler in ["hyperband", "{type: auto, min_steps: 3, factor: 3}"] {
        let unbroken = saving_every_second_step("");
        let crashing = saving_every_second_step("case $step in 2|4|10) mkdir crashed-$x-$step && exit 1;; esac");
        let saving_always = saving_every_second_step("");
        saving_always.edit("train.sh", "step % 2", "0");
        for rig in [&unbroken, &crashing, &saving_always] {
            rig.edit("study.yaml", "hyperband", scheduler);
            rig.run("tuner run study.yaml").expect(0, &[]);
            assert_eq!(results(rig), results(&unbroken), "{scheduler}");
        }
    }
}

#[test]
fn a_command_that_runs_on_is_ended_at_its_checkpoint_and_trains_no_step_twice() {
    // After a checkpoint that follows a rung, only an attempt that began there goes on.
    let wait = r#"case $step in 3|5|11) [ $step = $((${TUNER_RESUME_STEP:-0} + 1)) ] || sleep 1000;; esac"#;
    let rig = saving_every_second_step(wait);
    // The trial that goes to the top without a pause would wait too.
    rig.edit("study.yaml", "sampler: manual,", "sampler: manual, max_trials: 3,");
    rig.edit("study.yaml", "max_steps: 27", "max_steps: 5");
    rig.edit("train.sh", ") 27)", ") 5)");
    rig.run("tuner run study.yaml").expect(0, &["1 completed, 2 pruned"]);
    assert_eq!(rig.read("trained"), "1 1\n1 2\n2 1\n2 2\n3 1\n3 2\n3 3\n3 4\n3 5\n");
}

/// A population whose loss falls by `x` at each step, so that it shows with which values a line of trials has trained.
/// It saves every second step, and its rungs are at every third. `extra` runs before each step.
fn population(extra: &str) -> Rig {
    let script = format!(
        r#"loss=$(cat "${{TUNER_RESUME_FROM:-none}}" 2>/dev/null || echo 0)
        echo "$TUNER_ATTEMPT ${{TUNER_RESUME_STEP:-0}}" >> starts
        for step in $(seq $((${{TUNER_RESUME_STEP:-0}} + 1)) 12); do
            {extra}
            loss=$((loss - ${{1#--x=}})) name=
            [ $((step % 2)) = 0 ] && echo $loss > "$TUNER_CHECKPOINT_DIR/$step" && name=", \"checkpoint\": \"$step\""
            say "{{\"step\": $step, \"loss\": $loss$name}}"
        done"#
    );
    let settings = "scheduler: {type: pbt, population: 4, min_steps: 3}, mutate: [x], sampler: random, seed: 1";
    let rig = Rig::shell(settings, "max_steps: 12", &script);
    rig.run("tuner run study.yaml").expect(0, &[]);
    rig
}

#[test]
fn a_copy_begins_at_its_parents_checkpoint_whether_or_not_that_crashed_after_its_rung() {
    let unbroken = population("");
    assert!(unbroken.read("starts").lines().any(|start| start.starts_with("1 ") && start != "1 0"));
    let crashing = population("case $step in 4|10) mkdir crashed-$TUNER_TRIAL-$step && exit 1;; esac");
    assert_eq!(results(&crashing), results(&unbroken));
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
