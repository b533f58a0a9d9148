//! Jumps of the clocks, as the programs see it. The machine's own clock is never touched.

use std::process::Command;

use crate::support::{LONG_TTL, Rig, column, wait_until};

/// Adds as many years to the wall clock as the link `years` says. Where `MAY_FREEZE` is set, it also adds the
/// link `hours` to the monotonic clock, which is all that a process notices of having been frozen.
const SHIM: &str = r#"
#include <fcntl.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <time.h>
#include <unistd.h>

int clock_gettime(clockid_t clock, struct timespec *now) {
    int result = syscall(SYS_clock_gettime, clock, now);
    char years[16] = "";
    if (clock == CLOCK_REALTIME && readlink("years", years, sizeof years - 1) > 0)
        now->tv_sec += atol(years) * 31557600;
    char hours[16] = "";
    if (clock == CLOCK_MONOTONIC && getenv("MAY_FREEZE") && readlink("hours", hours, sizeof hours - 1) > 0)
        now->tv_sec += atol(hours) * 3600;
    return result;
}

int gettimeofday(struct timeval *now, void *zone) {
    struct timespec exact;
    int result = clock_gettime(CLOCK_REALTIME, &exact);
    *now = (struct timeval){exact.tv_sec, exact.tv_nsec / 1000};
    return result;
}
"#;

fn rig_with_a_false_clock() -> Rig {
    let rig = Rig::scripted("max_trials: 1, max_retries: 0, max_duration: 1h", "", "timeout: 1h, stall_timeout: 1h");
    rig.write("clock.c", SHIM);
    let mut compiler = Command::new("cc");
    compiler.args(["-shared", "-fPIC", "clock.c", "-o", "clock.so"]).current_dir(rig.path(""));
    assert!(compiler.status().unwrap().success());
    rig.set_env("LD_PRELOAD", rig.path("clock.so"));
    rig
}

/// A link's target changes in one step, and takes one call to read.
fn jump(rig: &Rig, years: i32) {
    std::os::unix::fs::symlink(years.to_string(), rig.path("years.new")).unwrap();
    std::fs::rename(rig.path("years.new"), rig.path("years")).unwrap();
}

/// How many years lie between the first and the last line of a log.
fn years_in(log: &str) -> i32 {
    let years: Vec<i32> = log.lines().filter_map(|line| line.get(..4)?.parse().ok()).collect();
    years[years.len() - 1] - years[0]
}

#[test]
fn a_jump_of_the_wall_clock_expires_no_lease_and_no_time_limit() {
    let rig = rig_with_a_false_clock();
    rig.edit("study.yaml", "max_trials: 1", "max_trials: 2, max_parallel_trials: 1");
    let (oracle, hold) = (rig.serve(LONG_TTL), rig.hold(1, 2));
    let holder = rig.worker("holder");
    hold.reached();
    for years in [10, -10, 20] {
        jump(&rig, years);
        // It would take over an expired lease.
        rig.worker("rival").wait_for_log("waiting: ");
    }
    drop(hold);
    holder.finish().expect(0, &[]);
    assert_eq!(rig.executions("attempts"), [1, 1]);
    assert_eq!(column(&rig.trials(), "state"), ["completed"; 2]);
    oracle.wait_for_log("study finished");
    assert!(years_in(&oracle.stderr()) >= 19, "the oracle must have seen the jump");
}

#[test]
fn a_wall_clock_that_jumps_back_keeps_no_dead_lease_alive() {
    let rig = rig_with_a_false_clock();
    let (oracle, hold) = (rig.serve("500ms"), rig.hold(1, 2));
    let worker = rig.worker("first");
    hold.reached();
    worker.kill();
    jump(&rig, -10);
    rig.worker("second").finish().expect(0, &[]);
    assert_eq!(rig.executions("attempts"), [2]);
    oracle.wait_for_log("study finished");
    assert!(years_in(&oracle.stderr()) <= -9, "the oracle must have seen the jump");
}

#[test]
fn time_in_which_the_oracle_was_frozen_counts_against_no_lease() {
    let rig = rig_with_a_false_clock();
    rig.set_env("MAY_FREEZE", "1".into());
    let (_oracle, hold) = (rig.serve(LONG_TTL), rig.hold(1, 2));
    let worker = |dir| rig.spawn(rig.worker_command(dir).env_remove("MAY_FREEZE"));
    let holder = worker("holder");
    hold.reached();
    wait_until("the first step", || rig.executions("steps") == [1]);
    std::os::unix::fs::symlink("5", rig.path("hours")).unwrap();
    let rival = worker("rival");
    wait_until("the rival's answer", || rival.stderr().contains("waiting: ") || rig.executions("attempts") != [1]);
    drop(hold);
    holder.finish().expect(0, &[]);
    assert_eq!(rig.executions("attempts"), [1]);
}
