//! One fault at a time.

use super::group::Group;
use super::relay::Cable;
use crate::support::{Rig, Signal, column, wait_until};

fn two_trials() -> Rig {
    Rig::scripted("max_trials: 2", "", "checkpoint_every: 1")
}

/// Strikes the leader in the middle of an execution, which must end all the same. Gives the two oracles.
fn outlive(rig: &Rig, group: &Group, strike: impl FnOnce(usize)) -> (usize, usize) {
    let (hold, worker, former) = (rig.hold(1, 3), rig.worker("node"), group.leader());
    hold.reached();
    strike(former);
    drop(hold);
    worker.finish().expect(0, &["the study has finished"]);
    let trials = rig.run("tuner trials demo --json --oracle ORACLE").json();
    assert_eq!(column(trials.as_array().unwrap(), "state"), ["completed"; 2]);
    assert_eq!(rig.journal("start").len(), 2);
    rig.run("tuner model demo --out model --oracle ORACLE").expect(0, &[]);
    (former, group.leader_after(Some(former)))
}

#[test]
#[ignore = "needs tests/servers"]
fn a_standby_says_so_and_takes_over_from_a_killed_leader() {
    let rig = two_trials();
    let group = Group::start(&rig, 2, "");
    let standby = &group.members[1 - group.leader()];
    standby.wait_for_page("/healthz", &["503", "standby"]);
    standby.wait_for_page("/metrics", &["tuner_serving 0"]);
    standby.wait_for_page("/studies/demo", &["503", "this oracle is a standby"]);
    rig.run(&format!("tuner studies --oracle {}", standby.address)).expect(1, &["is a standby", "with commas"]);

    let (_, leader) = outlive(&rig, &group, |leader| group.members[leader].process.signal(Signal::KILL));
    for path in
        ["/", "/workers", "/studies/demo?filter=x%3E0&sort=-x", "/studies/demo/trials/1", "/studies/demo/report"]
    {
        group.members[leader].wait_for_page(path, &["200 OK"]);
    }
    group.members[leader].process.signal(Signal::TERM);
    wait_until("none to lead", || rig.run("tuner studies --oracle ORACLE").stderr.contains("none leads"));
}

#[test]
#[ignore = "needs tests/servers"]
fn a_frozen_leader_is_replaced_without_a_lease_lost_and_stands_by_when_it_wakes() {
    let rig = two_trials();
    // Far shorter than the outage.
    let group = Group::start(&rig, 2, "--lease-ttl 5s");
    let (former, leader) = outlive(&rig, &group, |leader| group.members[leader].process.signal(Signal::STOP));
    group.members[former].process.signal(Signal::CONT);
    group.members[former].wait_for_page("/healthz", &["standby"]);
    assert_eq!(group.servers.sql("SELECT count(*) FROM tuner.attempts WHERE outcome != 'completed'"), "0");

    group.members[leader].process.signal(Signal::TERM);
    group.members[former].wait_for_page("/healthz", &["serving"]);
    rig.run("tuner model demo --out again --oracle ORACLE").expect(0, &[]);
}

#[test]
#[ignore = "needs tests/servers"]
fn a_leader_that_is_cut_off_from_the_database_steps_down() {
    let rig = two_trials();
    let group = Group::start(&rig, 2, "");
    let (former, _) = outlive(&rig, &group, |leader| group.members[leader].to_database.set(Cable::Silent));
    group.members[former].wait_for_page("/healthz", &["standby"]);
}

#[test]
#[ignore = "needs tests/servers"]
fn a_leader_that_is_cut_off_in_the_middle_of_a_request_is_replaced_too() {
    let rig = two_trials();
    let group = Group::start(&rig, 2, "");
    let former = group.leader();
    group.members[former].to_database.set(Cable::SilentWithinRequest);
    // A write, so that the request which is cut is the writer's.
    let _write = rig.start(&format!("tuner pause demo --oracle {}", group.members[former].address));
    group.leader_after(Some(former));
}

#[test]
#[ignore = "needs tests/servers"]
fn a_leader_commits_nothing_once_a_later_term_has_begun_even_if_its_session_lives() {
    let rig = two_trials();
    let group = Group::start(&rig, 1, "");
    // Each write of this term begins a later one, just before its commit.
    group.servers.sql(
        "CREATE FUNCTION tuner.usurp() RETURNS trigger LANGUAGE plpgsql AS
             'BEGIN UPDATE tuner.oracle SET term = term + 1; RETURN NEW; END';
         CREATE TRIGGER usurp BEFORE UPDATE ON tuner.studies FOR EACH ROW EXECUTE FUNCTION tuner.usurp()",
    );
    rig.run("tuner pause demo --oracle ORACLE").expect(1, &["another oracle has taken the lead"]);
    assert_eq!(group.servers.sql("SELECT state FROM tuner.studies"), "running");
    group.servers.sql("UPDATE tuner.oracle SET term = term + 1");
    group.members[0].process.wait_for_log("no longer leading");
}

#[test]
#[ignore = "needs tests/servers"]
fn a_bucket_that_is_away_costs_no_checkpoint_and_keeps_no_standby_from_leading() {
    let rig = two_trials();
    let (group, hold) = (Group::start(&rig, 2, "--lease-ttl 1h"), rig.hold(1, 3));
    let worker = rig.worker("node");
    wait_until("a checkpoint", || group.servers.sql("SELECT max(step) FROM tuner.snapshots") == "2");
    let former = group.leader();
    worker.kill();
    drop(hold);

    group.to_bucket.set(Cable::Refusing);
    group.members[former].process.signal(Signal::KILL);
    let worker = rig.worker("node");
    worker.wait_for_log("the oracle cannot use its artifacts in s3://");
    group.to_bucket.set(Cable::Sound);
    worker.finish().expect(0, &["resuming after step 2", "the study has finished"]);
}
