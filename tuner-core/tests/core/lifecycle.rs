//! The rules that depend on exact time, or on a long run of events.

use std::time::Duration;

use tuner_core::FailureKind::{Crash, Diverged};
use tuner_core::lifecycle::{Ending, Offer};
use tuner_core::{ExecutionState, StudyState, TrialState};

use crate::bench::{Bench, TTL, failed, scored};
use crate::support::assert_mentions;

const TICK: Duration = Duration::from_nanos(1);
const ENDLESS: &str = "space: {x: {type: float, min: 0, max: 1}}";

#[test]
fn an_execution_is_taken_over_at_the_ttl_and_no_sooner() {
    let mut bench = Bench::new("");
    let first = bench.work("a");
    let expiry = bench.now + TTL;
    bench.now = expiry - TICK;
    assert!(matches!(bench.claim("b"), Offer::Idle { until, .. } if until == expiry));
    bench.now = expiry;
    let second = bench.work("b");
    assert_eq!((second.execution, second.number), (first.execution, 2));
    assert_eq!(bench.study.live(first), None);
}

#[test]
fn a_renewal_gives_even_an_expired_lease_a_full_ttl() {
    let mut bench = Bench::new("");
    let attempt = bench.work("a");
    bench.now += TTL * 10;
    bench.study.renew(attempt.execution, bench.now);
    bench.now += TTL - TICK;
    assert!(matches!(bench.claim("b"), Offer::Idle { .. }));
    assert!(bench.study.live(attempt).is_some());
}

#[test]
fn interrupted_work_comes_before_new_trials_and_those_before_sharing() {
    let mut bench = Bench::new(&format!("{ENDLESS}\nmax_trials: 2\nexecutions_per_trial: 2"));
    bench.run("a", Ending::HandedBack);
    let order = ["b", "c", "d", "e"].map(|worker| bench.work(worker).execution).map(|id| (id.trial, id.execution));
    assert_eq!(order, [(1, 1), (2, 1), (1, 2), (2, 2)]);
}

#[test]
fn an_execution_that_kills_every_worker_fails_in_the_end() {
    let mut bench = Bench::new("max_retries: 0");
    let attempts = (0..100).take_while(|worker| {
        bench.now += TTL;
        matches!(bench.claim(&worker.to_string()), Offer::Work(_))
    });
    assert_eq!(attempts.count(), 20);
    assert_mentions(bench.trial(1).message.as_ref().unwrap(), &["20 workers were lost"]);
    assert_eq!(bench.study.status().state, StudyState::Finished);
}

#[test]
fn handing_back_spends_nothing() {
    let mut bench = Bench::new("max_retries: 0");
    for _ in 0..50 {
        bench.run("a", Ending::HandedBack);
    }
    bench.run("a", scored(1.0));
    assert_eq!(bench.trial(1).score, Some(1.0));
}

#[test]
fn a_retry_waits_for_another_worker_only_while_that_one_is_about() {
    let mut bench = Bench::new("");
    let first = bench.work("a");
    assert!(matches!(bench.claim("b"), Offer::Idle { .. }));
    bench.study.end(first.execution, failed(Crash));
    bench.now += TTL - TICK;
    assert!(matches!(bench.claim("a"), Offer::Idle { .. }));
    bench.now += TICK;
    assert_eq!(bench.work("a").execution, first.execution);
}

#[test]
fn a_failing_trial_waits_for_its_running_executions_and_keeps_them() {
    let mut bench = Bench::new("executions_per_trial: 3");
    let slow = bench.work("a");
    bench.run("b", failed(Diverged));
    assert!(matches!(bench.claim("b"), Offer::Idle { .. }));
    bench.study.end(slow.execution, scored(1.0));
    let trial = bench.trial(1);
    let states: Vec<_> = trial.executions.iter().map(|execution| execution.state).collect();
    assert_eq!(states, [ExecutionState::Completed, ExecutionState::Failed, ExecutionState::Skipped]);
    assert_eq!((trial.state, trial.score), (TrialState::Failed, None));
}

#[test]
fn only_failures_in_a_row_halt_a_study() {
    let mut bench = Bench::new(&format!("{ENDLESS}\nmax_retries: 0\nmax_consecutive_failures: 2"));
    for ending in [failed(Crash), scored(1.0), failed(Crash), scored(1.0), failed(Crash), failed(Crash)] {
        bench.run("a", ending);
    }
    assert_mentions(bench.study.status().reason.unwrap(), &["2 trials failed in a row", "trial 6", "it broke"]);
}

#[test]
fn a_slot_that_succeeds_between_its_failures_is_neither_held_up_nor_dismissed() {
    let mut bench = Bench::new(ENDLESS);
    let slow = bench.work("steady");
    for _ in 0..3 {
        bench.run("flaky", failed(Crash));
        bench.run("flaky", scored(1.0));
    }
    bench.study.end(slow.execution, scored(1.0));
    for _ in 0..3 {
        assert_eq!(bench.run("steady", scored(1.0)).number, 2);
    }
    bench.work("flaky");
}

#[test]
fn a_broken_slot_is_dismissed_even_where_no_retry_is_allowed() {
    let mut bench = Bench::new(&format!("{ENDLESS}\nmax_retries: 0"));
    bench.run("sound", scored(1.0));
    for _ in 0..5 {
        bench.run("broken", failed(Crash));
    }
    for _ in 0..3 {
        assert_eq!(bench.run("sound", scored(1.0)).number, 2);
    }
    assert!(matches!(bench.claim("broken"), Offer::Dismissed { .. }));
    assert_eq!(bench.study.status().tally.failed, 2);
}

#[test]
fn slots_that_all_fail_alike_are_not_dismissed_and_the_study_halts() {
    let mut bench = Bench::new(ENDLESS);
    for worker in ["a", "b", "c"].iter().cycle().take(1000) {
        match bench.claim(worker) {
            Offer::Work(attempt) => bench.study.end(attempt.id.execution, failed(Crash)),
            offer => assert!(!matches!(offer, Offer::Dismissed { .. }), "{offer:?}"),
        }
    }
    assert_eq!(bench.study.status().state, StudyState::Halted);
}
