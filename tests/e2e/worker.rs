//! The worker as a daemon: signals, slots and waiting.

use crate::support::{LONG_TTL, Rig, Signal, column, is_alive, signal, wait_until};

#[test]
fn sigterm_hands_the_attempt_back_without_spending_a_retry() {
    // Slurm and systemd signal the child as well.
    for signal_child in [false, true] {
        let rig = Rig::scripted("max_trials: 1, max_retries: 0", "", "");
        let (_oracle, hold) = (rig.serve(LONG_TTL), rig.hold(1, 2));
        let worker = rig.worker("first");
        let child = hold.reached();
        if signal_child {
            // Frozen, the worker meets both signals at once, however slow this machine is.
            worker.signal(Signal::STOP);
            signal(child, Signal::TERM);
        }
        worker.signal(Signal::TERM);
        worker.signal(Signal::CONT);
        worker.finish().expect(0, &["handing the attempt back"]);
        assert!(!is_alive(child));
        rig.worker("second").finish().expect(0, &[]);
        assert_eq!(rig.starts(), [2]);
    }
}

#[test]
fn a_scheduler_can_tell_a_stopped_worker_from_one_that_is_done_however_often_it_signals() {
    let script = r#"[ -n "$TUNER_RESUME_FROM" ] && save 3 0 && exit
        trap 'echo > told' TERM; save 1 2; echo > began; until [ -e go ]; do sleep 0.01; done; save 2 1"#;
    let rig = Rig::shell("max_trials: 1", "grace: 5m", script);
    let _oracle = rig.serve(LONG_TTL);
    let start = || rig.spawn(rig.worker_command("node").args(["--stop-status", "75"]));
    let worker = start();
    for file in ["began", "told"] {
        wait_until(file, || rig.path(file).exists());
        worker.signal(Signal::TERM);
    }
    rig.write("go", "");
    worker.finish().expect(75, &["handing the attempt back"]);
    assert_eq!(rig.executions("checkpoint_step"), [2]);
    start().finish().expect(0, &["finished"]);
}

#[test]
fn a_worker_waits_for_the_oracle_and_then_for_its_study() {
    let rig = Rig::scripted("max_trials: 1", "", "");
    rig.oracle(LONG_TTL).kill();
    let worker = rig.worker("node");
    worker.wait_for_log("cannot reach the oracle");
    let _oracle = rig.oracle(LONG_TTL);
    worker.wait_for_log("there is no study `demo`");
    rig.run("tuner create study.yaml").expect(0, &[]);
    worker.finish().expect(0, &["finished"]);
}

#[test]
fn a_worker_without_a_study_serves_all_that_it_can_train_and_stays() {
    let rig = Rig::scripted("max_trials: 2", "", "");
    let oracle = rig.serve(LONG_TTL);
    let worker = rig.start("tuner-worker --oracle ORACLE --dir node");
    rig.edit("study.yaml", "name: demo", "name: second");
    rig.run("tuner create study.yaml").expect(0, &[]);
    rig.edit("study.yaml", "name: second", "name: foreign");
    rig.edit("study.yaml", "scripted", "unknown");
    rig.run("tuner create study.yaml").expect(0, &["warning", "unknown model"]);
    let status = |name: &str| rig.run(&format!("tuner status {name} --json")).json();
    wait_until("both studies to finish", || ["demo", "second"].iter().all(|name| status(name)["completed"] == 2));
    assert_eq!(status("foreign")["trials"], 0);
    rig.run("tuner-worker --oracle ORACLE --dir node --study foreign").expect(1, &["does not have", "`mlp`"]);
    for daemon in [worker, oracle] {
        daemon.signal(Signal::TERM);
        daemon.finish().expect(0, &[]);
    }
}

#[test]
fn idle_slots_share_the_last_trials_executions() {
    let rig = Rig::scripted("max_trials: 1, executions_per_trial: 3", "pause_ms: 600000", "");
    let _run = rig.start("tuner run study.yaml --devices cpu,cpu,cpu");
    wait_until("three trainers at once", || rig.journal("start").len() == 3);
    assert_eq!(rig.executions("state"), ["running"; 3]);
    assert_eq!(column(&rig.journal("start"), "gpus"), [""; 3]);
}

#[test]
fn a_second_oracle_is_kept_out_of_a_folder() {
    let rig = Rig::new();
    let _oracle = rig.oracle(LONG_TTL);
    rig.run("oracle-server --listen 127.0.0.1:0").expect(1, &["already running"]);
}

#[test]
fn hooks_run_in_the_workers_process_around_the_search_each_trial_and_each_execution() {
    let rig = Rig::scripted("max_trials: 1, executions_per_trial: 2", "", "");
    let _oracle = rig.serve(LONG_TTL);
    let worker = rig.spawn(rig.worker_command("node").env("TEST_HOOKS", "1"));
    let process = worker.id();
    // The recorder panics in `trial_begin`.
    worker.finish().expect(0, &["a hook failed"]);
    let hooks = rig.journal("hook");
    let execution = ["execution_begin", "execution_end"];
    let expected = [["search_begin", "trial_begin"], execution, execution, ["trial_end", "search_end"]];
    assert_eq!(column(&hooks, "name"), expected.as_flattened());
    assert_eq!(column(&hooks, "pid"), [process; 8]);
    assert_eq!(hooks[3]["score"], rig.executions("score")[0]);
    assert_eq!(hooks[7]["score"], rig.trials()[0]["score"]);
}

#[test]
fn workers_that_share_a_folder_never_share_a_slot() {
    let rig = Rig::scripted("max_trials: 2", "pause_ms: 600000", "");
    let _oracle = rig.serve(LONG_TTL);
    let _workers = [rig.worker("node"), rig.worker("node")];
    wait_until("two trainers", || rig.journal("start").len() == 2);
    assert_eq!(rig.executions("attempts"), [1, 1]);
}
