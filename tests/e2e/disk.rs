//! A full disk under the oracle or a worker. No study here may retry, so none can pass by spending a retry.

use std::process::Command;

use crate::support::{Disk, LONG_TTL, Log, Process, Rig, Signal, column, wait_until};

const ONE_TRY: &str = "max_trials: 1, max_retries: 0";
/// Enough for a journal or a few pages of the database, and too little for a checkpoint with ballast.
const LITTLE: u64 = 768 << 10;
const WAITS: &str = "this slot waits until it can write";

#[track_caller]
fn assert_ends_well(rig: &Rig, worker: Process) {
    worker.finish().expect(0, &[]);
    assert_eq!(column(&rig.trials(), "state"), ["completed"]);
}

/// A worker that has its folder, and waits for the study to be resumed.
fn idle_worker(rig: &Rig) -> Process {
    rig.run("tuner pause demo").expect(0, &[]);
    let worker = rig.worker("node");
    worker.wait_for_log("the study is paused");
    worker
}

#[test]
fn an_oracle_that_cannot_write_acknowledges_nothing_and_goes_on_once_it_can() {
    for is_killed in [false, true] {
        let rig = Rig::scripted(ONE_TRY, "", "");
        let disk = Disk::under(&rig, "tuner-data");
        let (mut oracle, hold) = (rig.serve(LONG_TTL), rig.hold(1, 1));
        let worker = rig.worker("node");
        hold.reached();
        disk.fill(oracle.id(), 0);
        drop(hold);
        oracle.wait_for_log("its disk is full");
        worker.wait_for_log("its disk is full");
        wait_until("the result to reach the outbox", || rig.has_pending_result("node"));
        rig.run("tuner pause demo --oracle ORACLE").expect(1, &["its disk is full"]);
        assert_eq!(rig.run("tuner status demo --oracle ORACLE --json").json()["completed"], 0, "reading still works");
        if is_killed {
            oracle.signal(Signal::STOP);
        }
        disk.free(oracle.id());
        if is_killed {
            oracle.kill();
            oracle = rig.oracle(LONG_TTL);
        }
        assert_ends_well(&rig, worker);
        assert_eq!((rig.starts(), rig.executions("steps")), (vec![1], vec![4.into()]));
        oracle.kill();
    }
}

#[test]
fn an_oracle_that_starts_on_a_full_disk_says_so_and_keeps_what_it_has() {
    let rig = Rig::scripted(ONE_TRY, "", "");
    let disk = Disk::under(&rig, "tuner-data");
    rig.run("tuner run study.yaml").expect(0, &[]);
    let mut shell = Command::new("bash");
    let script = r#"until [ -e go ]; do sleep 0.01; done; exec -a oracle-server "$0" --listen 127.0.0.1:0"#;
    let oracle = rig.spawn(shell.args(["-c", script, env!("CARGO_BIN_EXE_tuner-test-rig")]).current_dir(rig.path("")));
    let pid = oracle.id();
    disk.fill(pid, 0);
    rig.write("go", "");
    oracle.finish().expect(1, &["its disk is full", "make room"]);
    disk.free(pid);
    assert_eq!(column(&rig.trials(), "state"), ["completed"]);
}

#[test]
fn a_model_waits_for_room_on_the_oracle() {
    let rig = Rig::scripted(ONE_TRY, "ballast_mib: 8", "checkpoint_every: 100");
    let disk = Disk::under(&rig, "tuner-data");
    let oracle = rig.serve(LONG_TTL);
    disk.fill(oracle.id(), 6 << 20);
    let worker = rig.worker("node");
    worker.wait_for_log("cannot send the model yet");
    oracle.wait_for_log("cannot use its folder of artifacts");
    assert!(rig.artifacts().is_empty());
    disk.free(oracle.id());
    assert_ends_well(&rig, worker);
    rig.run("tuner model demo --out model").expect(0, &[]);
    assert_eq!(rig.starts(), [1]);
}

#[test]
fn a_result_that_does_not_fit_the_outbox_is_still_delivered_or_put_there_later() {
    for is_oracle_away in [false, true] {
        let rig = Rig::shell(ONE_TRY, "", "echo . >> began; until [ -e go ]; do sleep 0.01; done; echo loss=1");
        let disk = Disk::under(&rig, "node");
        let (mut oracle, mut worker) = (rig.serve(LONG_TTL), rig.worker("node"));
        wait_until("the command", || rig.path("began").exists());
        disk.fill(worker.id(), 0);
        if is_oracle_away {
            oracle.signal(Signal::STOP);
        }
        rig.write("go", "");
        worker.wait_for_log("the result is safe only once the oracle has it");
        if is_oracle_away {
            disk.free(worker.id());
            worker.wait_for_log("the result is in the outbox now");
            drop((oracle, worker));
            (oracle, worker) = (rig.oracle(LONG_TTL), rig.worker("node"));
        }
        assert_ends_well(&rig, worker);
        assert_eq!(rig.read("began"), ".\n");
        oracle.kill();
    }
}

#[test]
fn a_worker_without_room_for_an_attempt_its_data_or_its_checkpoint_waits_and_then_trains() {
    let data = "data: {path: data.csv, target: y}";
    for (room, space, train) in [(0, "", ""), (LITTLE, "", data), (LITTLE, "ballast_mib: 2", "checkpoint_every: 1")] {
        let rig = Rig::scripted(ONE_TRY, space, train);
        rig.write("data.csv", &format!("x,y\n{}", format!("{0},a\n{0},b\n", "1".repeat(30)).repeat(30_000)));
        let disk = Disk::under(&rig, "node");
        let (_oracle, worker) = (rig.serve(LONG_TTL), idle_worker(&rig));
        disk.fill(worker.id(), room);
        rig.run("tuner resume demo").expect(0, &[]);
        worker.wait_for_log(WAITS);
        rig.wait_for_blocked_slot(WAITS);
        assert_eq!(rig.executions("state"), ["pending"]);
        assert!(rig.run("tuner logs demo").stdout.contains("there is no room in"));
        disk.free(worker.id());
        assert_ends_well(&rig, worker);
        assert_eq!(rig.executions("attempts"), [2]);
    }
}

#[test]
fn a_worker_without_room_to_resume_leaves_the_checkpoint_to_another_and_ends_with_the_study() {
    let rig = Rig::scripted(ONE_TRY, "ballast_mib: 2", "checkpoint_every: 1");
    let disk = Disk::under(&rig, "node");
    let (_oracle, hold) = (rig.serve(LONG_TTL), rig.hold(1, 3));
    let first = rig.worker("other");
    rig.wait_for_checkpoint(2);
    let full = idle_worker(&rig);
    disk.fill(full.id(), LITTLE);
    first.signal(Signal::TERM);
    first.finish().expect(0, &[]);
    drop(hold);
    rig.run("tuner resume demo").expect(0, &[]);
    full.wait_for_log(WAITS);
    rig.worker("other").finish().expect(0, &["resuming after step 2"]);
    assert_ends_well(&rig, full);
}

#[test]
fn a_command_that_swallows_the_errors_of_its_logger_is_not_scored_on_part_of_its_curve() {
    let script = r#"trap '' XFSZ
        say '{"step": 1, "loss": 2}'
        echo $$ > pid; until [ -e go ]; do sleep 0.01; done
        say "$(printf '%9000s' '')"'{"step": 2, "loss": 1}' || true"#;
    let rig = Rig::shell(ONE_TRY, "", script);
    let disk = Disk::under(&rig, "node");
    let (_oracle, worker) = (rig.serve(LONG_TTL), rig.worker("node"));
    wait_until("the command", || rig.read("pid").ends_with('\n'));
    disk.fill(worker.id(), 0);
    disk.extend_to(rig.read("pid").trim().parse().unwrap());
    rig.write("go", "");
    worker.wait_for_log(WAITS);
    disk.free(worker.id());
    assert_ends_well(&rig, worker);
    assert_eq!(rig.executions("score"), [1.0]);
}

#[test]
fn a_worker_that_starts_on_a_full_disk_waits_for_room() {
    let rig = Rig::scripted(ONE_TRY, "", "");
    let disk = Disk::under(&rig, "node");
    rig.serve(LONG_TTL).kill();
    let worker = rig.worker("node");
    worker.wait_for_log("cannot reach the oracle");
    disk.fill(worker.id(), 0);
    let _oracle = rig.oracle(LONG_TTL);
    worker.wait_for_log("there is no room in");
    disk.free(worker.id());
    assert_ends_well(&rig, worker);
}

#[test]
fn a_crash_that_speaks_of_another_full_disk_is_only_a_crash() {
    let rig = Rig::shell(ONE_TRY, "", "echo '/dev/shm: No space left on device' >&2; exit 1");
    let _disk = Disk::under(&rig, "tuner-data");
    std::fs::create_dir_all(rig.path("tuner-data")).unwrap();
    let disk = rustix::fs::statvfs(rig.path("tuner-data")).unwrap();
    let has_room = disk.f_bavail * disk.f_frsize > 1 << 30 || disk.f_bavail > disk.f_blocks / 2;
    assert!(has_room, "this needs 1 GiB or half of the disk free, or the words would be believed");
    rig.run("tuner run study.yaml").expect(1, &["no trial completed"]);
}

#[test]
fn logs_that_cannot_be_written_stop_nothing() {
    let rig = Rig::scripted(ONE_TRY, "", "");
    rig.serve(LONG_TTL).kill();
    let _oracle = rig.spawn_with(&mut rig.command("oracle-server --listen ORACLE"), Log::Full);
    assert_ends_well(&rig, rig.spawn_with(&mut rig.worker_command("node"), Log::Full));
}
