//! `kill -9` of the child, the worker and the oracle in the middle of a trial.

use serde_json::Value as Json;

use crate::support::{LONG_TTL, Rig, Role, Signal, column, is_alive, pid, signal, wait_for, wait_until};

fn one_trial_of_three() -> Rig {
    Rig::scripted("max_trials: 1, executions_per_trial: 3", "", "")
}

#[track_caller]
fn assert_mean_of_exactly_three(rig: &Rig) {
    let scores: Vec<f64> = rig.executions("score").iter().filter_map(Json::as_f64).collect();
    assert_eq!(scores.len(), 3);
    assert_eq!(rig.trials()[0]["score"], scores.iter().sum::<f64>() / 3.0);
}

#[test]
fn a_killed_child_costs_only_its_own_execution() {
    let rig = one_trial_of_three();
    let hold = rig.hold(2, 3);
    let run = rig.start("tuner run study.yaml --workers 1");
    signal(hold.reached(), Signal::KILL);
    run.finish().expect(0, &["SIGKILL"]);
    assert_eq!(rig.starts(), [1, 2, 1]);
    assert_mean_of_exactly_three(&rig);
}

#[test]
fn a_killed_worker_takes_its_execution_back_at_once_and_repeats_no_other() {
    let rig = one_trial_of_three();
    let (_oracle, hold) = (rig.serve(LONG_TTL), rig.hold(2, 3));
    let worker = rig.worker("node");
    hold.reached();
    worker.kill();
    rig.worker("node").finish().expect(0, &[]);
    assert_eq!(rig.starts(), [1, 2, 1]);
    assert_mean_of_exactly_three(&rig);
}

#[test]
fn a_worker_trains_on_while_the_oracle_is_dead_and_delivers_when_it_returns() {
    let rig = one_trial_of_three();
    let (oracle, hold) = (rig.serve(LONG_TTL), rig.hold(3, 2));
    let worker = rig.worker("node");
    hold.reached();
    oracle.kill();
    drop(hold);
    wait_until("the last step", || rig.journal("step").len() == 12);
    let _oracle = rig.oracle(LONG_TTL);
    worker.finish().expect(0, &[]);
    assert_eq!(rig.starts(), [1, 1, 1]);
    assert_eq!(rig.executions("steps"), [4, 4, 4]);
    assert_mean_of_exactly_three(&rig);
}

/// Leaves the result of the second execution in the outbox, with neither oracle nor worker alive.
fn strand_a_result(rig: &Rig) {
    let (oracle, hold) = (rig.serve(LONG_TTL), rig.hold(2, 2));
    let worker = rig.worker("node");
    hold.reached();
    oracle.kill();
    drop(hold);
    wait_until("the result to reach the outbox", || rig.has_pending_result("node"));
    worker.kill();
}

#[test]
fn a_result_survives_the_death_of_both_oracle_and_worker() {
    let rig = one_trial_of_three();
    strand_a_result(&rig);
    let _oracle = rig.oracle(LONG_TTL);
    rig.worker("node").finish().expect(0, &["delivered a result"]);
    assert_eq!(rig.starts(), [1, 1, 1]);
    assert_eq!(rig.executions("attempts"), [1, 1, 1]);
}

#[test]
fn a_result_goes_only_to_the_oracle_that_gave_its_lease() {
    let rig = one_trial_of_three();
    strand_a_result(&rig);
    std::fs::rename(rig.path("tuner-data"), rig.path("first")).unwrap();
    let _other = rig.serve(LONG_TTL);
    rig.worker("node").finish().expect(0, &[]);
    assert_eq!(rig.journal("start").len(), 2 + 3);
    assert!(rig.has_pending_result("node"));
}

#[test]
fn another_worker_takes_over_from_a_silent_one_whose_late_result_is_refused() {
    let rig = one_trial_of_three();
    let (_oracle, hold) = (rig.serve(LONG_TTL), rig.hold(2, 3));
    let frozen = rig.worker("first");
    hold.reached();
    frozen.signal(Signal::STOP);
    rig.expire_lease("first");
    drop(hold);
    rig.worker("second").finish().expect(0, &[]);
    let trials = rig.trials();
    frozen.signal(Signal::CONT);
    frozen.finish().expect(0, &["superseded"]);
    assert_eq!(rig.trials(), trials);
    assert_eq!(rig.starts(), [1, 2, 1]);
}

#[test]
fn a_killed_run_goes_on_at_once_with_the_same_answer_and_says_what_it_kept() {
    let study = || Rig::scripted("max_trials: 3, executions_per_trial: 3", "", "");
    let (unbroken, broken) = (study(), study());
    unbroken.run("tuner run study.yaml --workers 1").expect(0, &[]);
    let hold = broken.hold(5, 2);
    let run = broken.start("tuner run study.yaml --workers 1");
    hold.reached();
    run.kill();
    broken.run("tuner run study.yaml --workers 1").expect(0, &["kept 1 finished trial and 4 finished executions"]);
    assert_eq!(broken.starts(), [1, 1, 1, 1, 2, 1, 1, 1, 1]);
    for field in ["params", "score", "stddev"] {
        assert_eq!(column(&broken.trials(), field), column(&unbroken.trials(), field));
    }
}

#[test]
fn a_run_with_fewer_workers_frees_what_the_others_held() {
    let rig = Rig::scripted("max_trials: 3", "pause_ms: 600000", "");
    let run = rig.start("tuner run study.yaml --workers 3");
    wait_until("three trainers", || rig.journal("start").len() == 3);
    run.kill();
    let _run = rig.start("tuner run study.yaml --workers 1");
    wait_until("the next trainer", || rig.journal("start").len() == 4);
    assert_eq!(column(&rig.trials(), "state"), ["running", "pending", "pending"]);
}

#[test]
fn ten_kills_among_four_workers_leave_the_budget_exact() {
    let rig = Rig::scripted("max_trials: 20", "pause_ms: 10", "");
    let _oracle = rig.serve(LONG_TTL);
    let node = |index: usize| rig.worker(&format!("node-{index}"));
    let mut workers: Vec<_> = (0..4).map(node).collect();
    for kill in 1..=10 {
        wait_until("more steps", || rig.journal("step").len() >= kill * 7);
        let victim = rand::random_range(0..4);
        workers.remove(victim).kill();
        workers.insert(victim, node(victim));
    }
    for worker in workers {
        worker.finish().expect(0, &[]);
    }
    assert_eq!(column(&rig.trials(), "state"), ["completed"; 20]);
    assert!(rig.journal("start").len() <= 20 + 10);
}

#[test]
fn a_childs_descendants_die_with_the_worker_even_in_a_session_of_their_own() {
    let rig = Rig::scripted("max_trials: 2", "daemon: true", "");
    let hold = rig.hold(2, 1);
    let run = rig.start("tuner run study.yaml --workers 1");
    let child = hold.reached();
    let daemons: Vec<u32> = rig.journal("daemon").iter().map(pid).collect();
    assert!(!is_alive(daemons[0]), "the first attempt's must be gone before the slot is used again");
    assert!(is_alive(daemons[1]));
    run.kill();
    wait_until("the descendants to die", || !is_alive(child) && !is_alive(daemons[1]));
}

#[test]
fn descendants_are_gone_before_the_slot_is_used_again_even_if_their_keeper_is_killed() {
    for is_worker_killed in [false, true] {
        let rig = Rig::scripted("max_trials: 1", "daemon: true", "");
        let (_oracle, first) = (rig.serve(LONG_TTL), rig.hold(1, 1));
        let mut worker = rig.worker("node");
        first.reached();
        let (daemon, second) = (pid(&rig.journal("daemon")[0]), rig.hold(2, 1));
        wait_until("a session of its own", || rig.read(&format!("/proc/{daemon}/comm")) == "sleep\n");
        if is_worker_killed {
            worker.signal(Signal::STOP);
        }
        rig.members().iter().find(|member| member.role == Role::Keeper).unwrap().signal(Signal::KILL);
        if is_worker_killed {
            worker.kill();
            worker = rig.worker("node");
        }
        second.reached();
        wait_until("the daemon to die", || !is_alive(daemon));
        drop(second);
        worker.finish().expect(0, &[]);
    }
}

#[test]
fn the_child_that_was_started_ahead_trains_next_and_its_death_costs_no_attempt() {
    for is_killed in [false, true] {
        let rig = Rig::scripted("max_trials: 2", "", "");
        let (oracle, hold) = (rig.serve(LONG_TTL), rig.hold(1, 4));
        let worker = rig.worker("node");
        hold.reached();
        oracle.kill();
        drop(hold);
        wait_until("the result to reach the outbox", || rig.has_pending_result("node"));
        let find = |role| wait_for("a waiting process", || rig.members().into_iter().find(|it| it.role == role));
        let (child, keeper) = (find(Role::Child), find(Role::Keeper));
        if is_killed {
            child.signal(Signal::KILL);
            wait_until("its keeper to end", || !is_alive(keeper.pid));
        }
        let _oracle = rig.oracle(LONG_TTL);
        worker.finish().expect(0, &[]);
        assert_eq!(pid(&rig.journal("start")[1]) == child.pid, !is_killed);
        assert_eq!(rig.executions("attempts"), [1, 1]);
        assert!(rig.members().iter().all(|member| member.role == Role::Oracle));
    }
}

#[test]
fn a_stopped_keeper_does_not_hold_its_slot_past_the_time_limit() {
    let rig =
        Rig::shell("max_trials: 1, max_retries: 0", "stall_timeout: 200ms, grace: 100ms", "kill -STOP 0; sleep 600");
    rig.run("tuner run study.yaml").expect(1, &["no trial completed"]);
}

#[test]
fn an_oracle_killed_with_two_of_three_executions_done_shows_its_sampler_one_result() {
    let study = || Rig::scripted("max_trials: 14, executions_per_trial: 3, sampler: tpe", "", "");
    let (unbroken, broken) = (study(), study());
    unbroken.run("tuner run study.yaml --workers 1").expect(0, &[]);
    let (oracle, hold) = (broken.serve(LONG_TTL), broken.hold(33, 1));
    let worker = broken.worker("node");
    hold.reached();
    oracle.kill();
    let _oracle = broken.oracle(LONG_TTL);
    drop(hold);
    worker.finish().expect(0, &[]);
    assert_eq!(broken.starts(), [1; 42]);
    assert_eq!(column(&broken.trials(), "params"), column(&unbroken.trials(), "params"));
}
