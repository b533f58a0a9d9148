//! Running a study's own command.

use serde_json::json;

use crate::gpus::with_two_gpus;
use crate::support::{LONG_TTL, Rig, Signal, column, is_alive, signal, wait_until};

#[test]
fn a_command_gets_its_arguments_environment_and_folder_and_never_the_token() {
    let rig =
        Rig::shell("max_trials: 1, points: [{x: 7}]", "env: {EXTRA: 1}", "echo \"$@\" > args; env > env; echo loss=1");
    rig.edit("study.yaml", "train.sh]", "train.sh, 'a b; c', '{seed}']");
    rig.write("token", "hush-hush\n");
    let _oracle = rig.oracle(&format!("{LONG_TTL} --token-file token"));
    rig.run("tuner create study.yaml --oracle ORACLE").expect(1, &["--token-file"]);
    rig.run("tuner create study.yaml --oracle ORACLE --token-file token").expect(0, &[]);
    rig.worker("node").finish().expect(1, &["--token-file"]);
    let mut worker = rig.worker_command("node");
    rig.spawn(worker.current_dir(rig.path("tuner-data")).env("TUNER_TOKEN_FILE", rig.path("token")))
        .finish()
        .expect(0, &[]);

    assert_eq!(rig.read("args"), format!("a b; c {} --x=7\n", rig.executions("seed")[0]));
    let env = rig.read("env");
    for line in ["TUNER_PARAMS={\"x\":7}", "TUNER_STUDY=demo", "TUNER_TRIAL=1", "TUNER_DEVICE=cpu", "EXTRA=1"] {
        assert!(env.lines().any(|found| found == line), "{line} in {env}");
    }
    assert!(!env.contains("hush") && !env.contains("TOKEN") && !env.contains("RESUME"), "{env}");
}

#[test]
fn a_worker_runs_commands_only_when_allowed() {
    let rig = Rig::shell("max_trials: 1", "", "touch ran");
    let _oracle = rig.serve(LONG_TTL);
    rig.run("tuner-worker --oracle ORACLE --study demo --dir node").expect(1, &["--allow-commands"]);
    assert!(!rig.path("ran").exists());
}

#[test]
fn nobody_can_make_a_run_execute_another_command() {
    let rig = Rig::shell("max_trials: 1", "", "echo $$ > pid; sleep 600");
    let run = rig.start("tuner run study.yaml");
    rig.pid_in("pid");
    let address = rig.read("tuner-data/oracle.lock");
    rig.edit("study.yaml", "[sh, train.sh]", "[touch, ran], append_params: false");
    rig.run(&format!("tuner status demo --oracle {address}")).expect(0, &[]);
    rig.run(&format!("tuner create study.yaml --oracle {address}")).expect(1, &["token"]);
    // The folder's owner may change the study, but the running workers still refuse.
    rig.run("tuner create study.yaml");
    run.finish().expect(1, &["not allowed to run that command"]);
    assert!(!rig.path("ran").exists());
}

#[test]
fn a_missing_command_is_a_setup_fault_and_is_named() {
    let rig = Rig::shell("max_trials: 3", "", "echo loss=1");
    rig.edit("study.yaml", "[sh,", "[no-such-shell,");
    rig.run("tuner run study.yaml").expect(1, &["halted", "`no-such-shell` could not be started"]);
    rig.edit("study.yaml", "[no-such-shell,", "[sh,");
    rig.run("tuner run study.yaml").expect(0, &["3 completed"]);
}

const FIVE_STEPS: &str = r#"
    start=1
    if [ -n "$TUNER_RESUME_FROM" ]; then
        [ "$(cat "$TUNER_RESUME_FROM")" = "$TUNER_RESUME_STEP" ] || exit 9
        basename "$TUNER_RESUME_FROM" > resumed
        start=$((TUNER_RESUME_STEP + 1))
    fi
    for step in $(seq $start 5); do
        [ $step = 4 ] && [ $start = 1 ] && sleep 600
        echo $step >> steps
        save $step $(((step - 2) * (step - 2)))
    done"#;

#[test]
fn a_command_resumes_on_another_node_and_its_model_is_its_best_checkpoint() {
    let rig = Rig::shell("max_trials: 1", "", FIVE_STEPS);
    let _oracle = rig.serve(LONG_TTL);
    let worker = rig.worker("first");
    rig.wait_for_checkpoint(3);
    worker.kill();
    rig.expire_lease("first");
    rig.worker("second").finish().expect(0, &[]);
    assert_eq!((rig.read("steps").as_str(), rig.read("resumed").as_str()), ("1\n2\n3\n4\n5\n", "step-3.txt\n"));
    rig.run("tuner model demo --out model").expect(0, &[]);
    assert_eq!(rig.read("model/step-2.txt"), "2\n");
    assert_eq!(rig.artifacts().len(), 1);
}

#[test]
fn patience_ends_a_command_gracefully_then_by_force_and_drops_what_came_after() {
    // It runs ahead to a better step, answers SIGTERM with final metrics, and then will not go.
    let script = r#"
        trap 'say "{\"test_loss\": 5, \"loss\": 0}"' TERM
        save 0 3; save 1 2; save 2 4; save 3 4; save 4 1
        while :; do sleep 0.01; done"#;
    let rig = Rig::shell("max_trials: 1, max_retries: 0", "patience: 2, grace: 2s", script);
    rig.run("tuner run study.yaml").expect(0, &["1 completed"]);
    assert_eq!((rig.executions("steps"), rig.executions("best_step")), (vec![json!(4)], vec![json!(1)]));
    assert_eq!(rig.executions("metrics"), [json!({"loss": 2.0, "test_loss": 5.0})]);
    assert_eq!(rig.run("tuner model demo --out model --json").json()["step"], 1);
}

#[test]
fn patience_remembers_the_steps_from_before_a_crash() {
    let script = r#"[ -z "$TUNER_RESUME_STEP" ] && { save 1 1; save 2 5; exit 1; }; save 3 4; save 4 0"#;
    let rig = Rig::shell("max_trials: 1", "patience: 2", script);
    rig.run("tuner run study.yaml").expect(0, &[]);
    assert_eq!(rig.executions("best_step"), [1]);
}

#[test]
fn a_command_that_exits_cleanly_on_preemption_has_not_finished() {
    let script = "trap 'save 2 1; exit 0' TERM; save 1 2; echo $$ > pid; while :; do sleep 0.01; done";
    let rig = Rig::shell("max_trials: 1", "grace: 1m", script);
    let _oracle = rig.serve(LONG_TTL);
    let worker = rig.worker("node");
    rig.pid_in("pid");
    worker.signal(Signal::TERM);
    worker.finish().expect(0, &["handing the attempt back"]);
    assert_eq!((rig.executions("state"), rig.executions("checkpoint_step")), (vec![json!("pending")], vec![json!(2)]));
}

#[test]
fn two_devices_are_never_shared_and_a_slot_is_free_again_after_its_child_is_killed() {
    let script =
        r#"setsid sleep 600 & echo $! > "rank-$CUDA_VISIBLE_DEVICES"; echo $$ > "$CUDA_VISIBLE_DEVICES"; wait"#;
    let rig = Rig::shell("max_trials: 9", "", script);
    let _run = rig.spawn(with_two_gpus(&rig, &mut rig.command("tuner run study.yaml")));
    let (first, second) = (rig.pid_in("GPU-a"), rig.pid_in("GPU-b"));
    let rank = rig.pid_in("rank-GPU-a");
    signal(first, Signal::KILL);
    wait_until("the slot to be used again", || rig.pid_in("GPU-a") != first);
    assert!(!is_alive(rank));
    assert_eq!(rig.pid_in("GPU-b"), second);
}

#[test]
fn running_out_of_memory_is_reported_as_such() {
    let rig = Rig::shell("max_trials: 1", "", "echo 'torch.OutOfMemoryError: CUDA out of memory.' >&2; exit 1");
    rig.run("tuner run study.yaml").expect(1, &[]);
    assert_eq!(rig.executions("failure")[0]["kind"], "out_of_memory");
}

#[test]
fn a_long_attempt_keeps_no_folder_for_a_checkpoint_that_is_sent_or_missing() {
    let script = r#"for step in $(seq 40); do save $step 1; say "{\"step\": $step, \"checkpoint\": \"no-$step\"}"; done
        echo "$TUNER_CHECKPOINT_DIR/../saved" > saved; sleep 600"#;
    let rig = Rig::shell("max_trials: 1", "", script);
    let (_oracle, _worker) = (rig.serve(LONG_TTL), rig.worker("node"));
    rig.wait_for_checkpoint(40);
    let is_empty = |folder: &str| std::fs::read_dir(folder).is_ok_and(|entries| entries.count() == 0);
    wait_until("the folders to go", || is_empty(rig.read("saved").trim()));
}

#[test]
fn a_slot_carries_on_after_a_point_whose_program_is_missing() {
    let rig = Rig::shell("sampler: grid", "", "echo loss=1");
    rig.edit("study.yaml", "x: {type: int, min: 1, max: 99}", "shell: {type: choice, values: [sh, absent, bash]}");
    rig.edit("study.yaml", "[sh, train.sh]", "['{shell}', train.sh]");
    let _oracle = rig.serve(LONG_TTL);
    rig.worker("node").finish().expect(0, &["could not be started"]);
    let mut states = column(&rig.trials(), "state");
    states.sort_by_key(ToString::to_string);
    assert_eq!(states, ["completed", "completed", "failed"]);
}
