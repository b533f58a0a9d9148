//! Attempts that end in unusual ways: late, paused, or with a process that will not die.

use rustix::process::{Pid, WaitOptions, waitpid};
use serde_json::{Value as Json, json};

use crate::support::{LONG_TTL, Rig, Signal, column, is_alive, wait_until};

const ONE_TRY: &str = "max_trials: 1, max_retries: 0";
const UNKILLABLE: &str = "a process of the last attempt cannot be killed";

#[test]
fn a_command_that_finishes_while_its_worker_is_frozen_past_a_time_limit_counts() {
    // With its keeper frozen too, the worker is sure to meet the limit before it hears of the exit.
    let script = r#"kill -STOP $PPID $(cut -d' ' -f4 /proc/$PPID/stat); echo loss=1; echo $$ > pid"#;
    for limit in ["timeout", "stall_timeout"] {
        let rig = Rig::shell(ONE_TRY, &format!("{limit}: 2s"), script);
        let (_oracle, worker) = (rig.serve(LONG_TTL), rig.worker("node"));
        let command = rig.pid_in("pid");
        wait_until("the command to exit", || !is_alive(command));
        worker.signal(Signal::CONT);
        worker.finish().expect(0, &[]);
        assert_eq!((rig.executions("score"), rig.executions("attempts")), (vec![json!(1.0)], vec![json!(1)]));
    }
}

#[test]
fn a_pause_is_not_sent_as_a_failure() {
    let rig = Rig::scripted("max_trials: 4, scheduler: hyperband", "", "");
    let _oracle = rig.serve(LONG_TTL);
    let worker = rig.spawn(rig.worker_command("node").env("TUNER_LOG", "tuner_worker=debug"));
    let log = worker.finish().expect(0, &["pausing at a rung", "result stored"]).stderr;
    assert!(!log.contains("failure stored"), "{log}");
    assert!(column(&rig.trials(), "state").contains(&json!("pruned")));
}

#[test]
fn a_pause_that_the_scheduler_did_not_order_spends_a_retry() {
    let rig = Rig::scripted(ONE_TRY, "", "");
    let (oracle, hold, worker) = (rig.serve(LONG_TTL), rig.hold(1, 1), rig.worker("node"));
    hold.reached();
    oracle.kill();
    drop(hold);
    wait_until("the result to reach the outbox", || rig.has_pending_result("node"));
    worker.kill();
    let outbox = rig.slot("node").join("outbox.json");
    let mut result: Json = serde_json::from_slice(&std::fs::read(&outbox).unwrap()).unwrap();
    (result["has_paused"], result["report"], result["files"]) = (json!(true), Json::Null, json!([]));
    std::fs::write(outbox, result.to_string()).unwrap();

    let _oracle = rig.oracle(LONG_TTL);
    rig.worker("node").finish().expect(1, &["no trial completed"]);
    assert_eq!(rig.executions("failure")[0]["message"], "it paused at a step where the scheduler did not");
}

/// Stands in for a process that hangs in the kernel. Once killed, a traced process stays until its tracer lets it go.
struct Unkillable(Pid);

impl Unkillable {
    #[expect(unsafe_code, reason = "ptrace has no safe interface")]
    fn new(pid: u32) -> Self {
        // SAFETY: attaching reads and writes no memory of this process.
        assert_eq!(unsafe { libc::ptrace(libc::PTRACE_SEIZE, pid, 0_usize, 0_usize) }, 0);
        Self(Pid::from_raw(pid.cast_signed()).unwrap())
    }

    fn release(self) {
        while waitpid(Some(self.0), WaitOptions::empty()).unwrap().is_some_and(|(_, status)| status.stopped()) {}
    }
}

#[test]
fn a_descendant_that_cannot_be_killed_blocks_its_slot_visibly_but_holds_no_result_back() {
    let script = "[ -e go ] || { sleep 600 & echo $! > pid; }; until [ -e go ]; do sleep 0.01; done; echo loss=1";
    let rig = Rig::shell("max_trials: 1, executions_per_trial: 2", "", script);
    let (_oracle, worker) = (rig.serve(LONG_TTL), rig.worker("node"));
    let pid = rig.pid_in("pid");
    let stuck = Unkillable::new(pid);
    rig.write("go", "");
    worker.wait_for_log(&format!("{UNKILLABLE} (pid {pid})"));
    rig.wait_for_blocked_slot(UNKILLABLE);
    assert_eq!(rig.executions("state"), ["completed", "pending"]);
    stuck.release();
    worker.finish().expect(0, &["this slot can work again"]);
    assert_eq!(rig.executions("attempts"), [1, 1]);
}

#[test]
fn a_worker_shuts_down_despite_a_child_that_cannot_be_killed_and_the_next_one_waits_for_it() {
    let rig = Rig::shell(ONE_TRY, "grace: 10ms", "[ -e pid ] || { echo $$ > pid; exec sleep 600; }; echo loss=1");
    let (_oracle, worker) = (rig.serve(LONG_TTL), rig.worker("node"));
    let stuck = Unkillable::new(rig.pid_in("pid"));
    worker.signal(Signal::TERM);
    worker.finish().expect(0, &["handing the attempt back", UNKILLABLE]);
    let next = rig.worker("node");
    rig.wait_for_blocked_slot(UNKILLABLE);
    assert_eq!(rig.executions("state"), ["pending"]);
    stuck.release();
    next.finish().expect(0, &[]);
}
