//! Resuming from checkpoints, on nodes that share nothing but the oracle.

use std::fs;

use serde_json::Value as Json;

use crate::support::{LONG_TTL, Process, Rig, Signal, column, is_alive, pid, wait_for, wait_until};

fn five_steps(settings: &str, space: &str, train: &str) -> Rig {
    let rig = Rig::scripted(&format!("max_trials: 1, {settings}"), space, train);
    rig.edit("study.yaml", "max_steps: 4", "max_steps: 5");
    rig
}

/// Kills the only worker once the oracle has the checkpoint of step 3.
fn killed_after_step_three() -> (Rig, Process) {
    let rig = five_steps("", "", "checkpoint_every: 1");
    let oracle = rig.serve(LONG_TTL);
    let (third, fourth) = (rig.hold(1, 3), rig.hold(1, 4));
    let worker = rig.worker("first");
    rig.wait_for_checkpoint(2);
    drop(third);
    rig.wait_for_checkpoint(3);
    worker.kill();
    wait_until("the trainer to die", || !is_alive(pid(&rig.journal("start")[0])));
    rig.expire_lease("first");
    drop(fourth);
    (rig, oracle)
}

fn steps(rig: &Rig) -> Vec<Json> {
    column(&rig.journal("step"), "step")
}

#[test]
fn another_node_goes_on_from_the_last_checkpoint() {
    let (rig, _oracle) = killed_after_step_three();
    rig.worker("second").finish().expect(0, &["resuming after step 3"]);
    assert_eq!(steps(&rig), [1, 2, 3, 4, 5]);
    assert_eq!(rig.executions("steps"), [5]);
    assert_eq!(rig.artifacts().len(), 1, "only the model is left");
}

#[test]
fn a_damaged_checkpoint_is_detected_and_the_one_before_is_used() {
    let (rig, _oracle) = killed_after_step_three();
    for file in rig.artifacts() {
        let text = String::from_utf8_lossy(&fs::read(&file).unwrap()).into_owned();
        if text.contains("checkpoint-3") {
            fs::write(file, text.replace("\"step\":3", "\"step\":4")).unwrap();
        }
    }
    rig.worker("second").finish().expect(0, &["checkpoint of step 3 is damaged", "resuming after step 2"]);
    assert_eq!(steps(&rig), [1, 2, 3, 3, 4, 5]);
    assert_eq!(rig.executions("steps"), [5]);
}

#[test]
fn with_every_checkpoint_gone_training_starts_again() {
    let (rig, _oracle) = killed_after_step_three();
    rig.artifacts().iter().for_each(|file| fs::remove_file(file).unwrap());
    rig.worker("second").finish().expect(0, &["checkpoint of step 2 is damaged"]);
    assert_eq!(steps(&rig), [1, 2, 3, 1, 2, 3, 4, 5]);
}

#[test]
fn a_checkpoint_that_cannot_be_opened_counts_as_damaged() {
    let (rig, _oracle) = killed_after_step_three();
    for file in rig.artifacts() {
        fs::remove_file(&file).unwrap();
        std::os::unix::fs::symlink(&file, &file).unwrap();
    }
    rig.worker("second").finish().expect(0, &["checkpoint of step 3 is damaged"]);
}

#[test]
fn a_checkpoint_that_the_oracle_cannot_store_is_skipped_and_both_sides_say_so() {
    let rig = five_steps("keep_models: 0", "", "checkpoint_every: 1");
    let (oracle, hold) = (rig.serve(LONG_TTL), rig.hold(1, 2));
    fs::remove_dir(rig.path("tuner-data/artifacts/incoming")).unwrap();
    let worker = rig.worker("node");
    worker.wait_for_log("giving up on the checkpoint of step 1");
    oracle.wait_for_log("cannot use its folder of artifacts");
    drop(hold);
    worker.finish().expect(0, &[]);
}

#[test]
fn sigterm_delivers_a_last_checkpoint() {
    let rig = Rig::scripted("max_trials: 1", "pause_ms: 20", "checkpoint_every: 1000000");
    rig.edit("study.yaml", "max_steps: 4, grace: 2s", "max_steps: 100000, grace: 1m");
    let _oracle = rig.serve(LONG_TTL);
    let worker = rig.worker("first");
    wait_until("some steps", || steps(&rig).len() >= 2);
    worker.signal(Signal::TERM);
    worker.finish().expect(0, &[]);
    let done = steps(&rig).len();
    let _second = rig.worker("second");
    assert_eq!(wait_for("the next step", || steps(&rig).get(done).cloned()), done + 1);
}

#[test]
fn a_trainer_that_keeps_crashing_finishes_as_long_as_it_gets_further() {
    let rig = five_steps("max_retries: 1", "crash_every: 1", "checkpoint_every: 1");
    rig.run("tuner run study.yaml --workers 1").expect(0, &[]);
    assert_eq!(steps(&rig), [1, 2, 3, 4, 5]);
    assert_eq!(rig.executions("attempts"), [5]);
}

#[test]
fn training_goes_on_while_no_checkpoint_can_be_sent() {
    let rig = five_steps("", "", "checkpoint_every: 1");
    let (oracle, hold) = (rig.serve(LONG_TTL), rig.hold(1, 1));
    let worker = rig.worker("node");
    hold.reached();
    oracle.signal(Signal::STOP);
    drop(hold);
    wait_until("every step", || steps(&rig).len() == 5);
    oracle.signal(Signal::CONT);
    worker.finish().expect(0, &[]);
}

#[test]
fn patience_stops_training_and_final_metrics_come_from_the_best_step_even_across_a_resume() {
    let rig = Rig::scripted("max_trials: 1", "best_step: 2, crash_every: 3", "patience: 3, checkpoint_every: 1");
    rig.edit("study.yaml", "max_steps: 4", "max_steps: 50");
    rig.run("tuner run study.yaml --workers 1").expect(0, &[]);
    assert_eq!(steps(&rig), [1, 2, 3, 4, 5]);
    assert_eq!(rig.executions("best_step"), [2]);
    assert_eq!(rig.executions("metrics")[0]["weights_of"], 2.0);
}

#[test]
fn a_study_killed_at_random_moments_scores_the_same_to_the_last_bit() {
    let study = || {
        let rig = Rig::example("penguins");
        let study = "{name: demo, objective: {metric: val_loss, goal: minimize}, max_trials: 3, executions_per_trial: 2,
            sampler: random, space: {lr: {type: float, min: 1e-3, max: 1e-2}, dropout: 0.2, batch_size: 16},
            train: {model: mlp, data: {path: penguins.csv, target: sex}, max_steps: 30, patience: 20, checkpoint_every: 1}}";
        rig.write("study.yaml", study);
        rig
    };
    let (unbroken, broken) = (study(), study());
    unbroken.run("tuner run study.yaml").expect(0, &[]);

    let mut oracle = broken.serve(LONG_TTL);
    fs::remove_file(broken.path("penguins.csv")).unwrap();
    let total = |field| broken.executions(field).iter().filter_map(Json::as_u64).sum::<u64>();
    let is_running = || broken.run("tuner status demo --json").json()["state"] == "running";
    let (mut resumes, mut last) = (0, None::<String>);
    for node in (0..).take_while(|_| is_running()) {
        let goal = total("checkpoint_step") + rand::random_range(1..20);
        let worker = broken.worker(&format!("node-{node}"));
        wait_until("more checkpoints", || {
            // Again and again, since the last worker's final claim may reach the oracle after its death.
            last.iter().for_each(|last| broken.expire_lease(last));
            total("checkpoint_step") >= goal || !is_running()
        });
        last = Some(format!("node-{node}"));
        resumes += worker.stderr().matches("resuming after step").count();
        worker.kill();
        if node % 3 == 2 {
            oracle.kill();
            oracle = broken.oracle(LONG_TTL);
        }
    }
    assert!(resumes > 0);
    for field in ["score", "best_step", "steps", "metrics"] {
        assert_eq!(broken.executions(field), unbroken.executions(field));
    }
}

#[test]
fn random_kills_never_train_a_checkpointed_step_again() {
    let rig = Rig::scripted("max_trials: 1", "pause_ms: 20", "checkpoint_every: 1");
    rig.edit("study.yaml", "max_steps: 4", "max_steps: 100000");
    let _oracle = rig.serve(LONG_TTL);
    let mut checkpointed = 0;
    for node in 0..5 {
        let done = steps(&rig).len();
        let worker = rig.worker(&format!("node-{node}"));
        let first = wait_for("a step", || steps(&rig).get(done).and_then(Json::as_u64));
        assert!(first > checkpointed, "step {first} was trained again after the checkpoint of step {checkpointed}");
        let goal = first + rand::random_range(0..5);
        checkpointed =
            wait_for("a checkpoint", || rig.executions("checkpoint_step")[0].as_u64().filter(|step| *step >= goal));
        worker.kill();
        rig.expire_lease(&format!("node-{node}"));
        let trainers = rig.journal("start");
        wait_until("the trainer to die", || !trainers.iter().map(pid).any(is_alive));
    }
}
