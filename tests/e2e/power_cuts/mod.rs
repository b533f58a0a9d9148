//! Cuts of power to the oracle and to workers, after which their disks hold only what they are sure to.

mod machine;
#[path = "../../src/synced.rs"]
mod synced;

use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use self::machine::Machine;
use crate::chaos::audit::Findings;
use crate::chaos::study::Study;
use crate::support::{LONG_TTL, Process, Rig, wait_until};

const WORKER: &str = "tuner-worker --oracle ORACLE --study demo --allow-commands --devices cpu";

/// An oracle that has the rig's study. No lease expires, so a worker that forgot its id would hold the study up.
fn oracle(rig: &Rig) -> Machine<'_> {
    let mut oracle = Machine::new(rig, "oracle", &format!("oracle-server --listen ORACLE --lease-ttl {LONG_TTL}"));
    std::os::unix::fs::symlink("oracle/var/tuner", rig.path("tuner-data")).unwrap();
    rig.set_addresses(oracle.boot().address());
    rig.run("tuner create study.yaml --oracle ORACLE").expect(0, &[]);
    oracle
}

fn check_artifacts(rig: &Rig) {
    rig.run("tuner backup copy").expect(0, &[]);
}

#[test]
fn an_acknowledged_study_survives_and_a_write_that_was_not_synced_does_not() {
    let rig = Rig::scripted("max_trials: 1", "", "");
    let mut oracle = oracle(&rig);
    rig.write("tuner-data/notes.txt", "never synced");
    oracle.cut_power(|| false);
    assert_eq!(rig.read("tuner-data/notes.txt"), "");
    oracle.boot().address();
    rig.run("tuner status demo --oracle ORACLE").prints(&["demo"]);
}

#[test]
fn a_result_in_the_outbox_survives_with_its_model_and_is_not_trained_again() {
    let rig = Rig::scripted("max_trials: 1", "", "");
    let (mut oracle, mut worker, hold) = (oracle(&rig), Machine::new(&rig, "worker", WORKER), rig.hold(1, 4));
    worker.boot();
    hold.reached();
    oracle.cut_power(|| false);
    drop(hold);
    wait_until("the outbox", || worker.has_synced(&rig.slot("worker/var/tuner"), "outbox.json"));
    worker.cut_power(|| false);
    assert!(rig.has_pending_result("worker/var/tuner"));

    oracle.boot();
    worker.boot().wait_for_log("the study has finished");
    oracle.cut_power(|| false);
    assert_eq!((rig.starts(), rig.executions("steps")), (vec![1], vec![4.into()]));
    rig.run("tuner model demo --out model").expect(0, &[]);
    check_artifacts(&rig);
}

/// Cuts the power of any of three machines, or of several at once, in the studies of a chaos run.
fn run(studies: usize, cuts_per_study: usize) {
    let seed = std::env::var("CHAOS_SEED").map_or_else(|_| rand::random(), |seed| seed.parse().unwrap());
    println!("CHAOS_SEED={seed}");
    let (mut random, mut findings, mut cuts) = (ChaCha8Rng::seed_from_u64(seed), Findings::default(), [0; 3]);
    for study in Study::series().skip(random.random_range(0..15)).take(studies) {
        let rig = study.rig(random.random_range(0..1 << 31));
        let mut machines = [oracle(&rig), Machine::new(&rig, "one", WORKER), Machine::new(&rig, "two", WORKER)];
        machines[1..].iter_mut().for_each(|worker| _ = worker.boot());
        for _ in 0..cuts_per_study {
            let due = rig.journal("step").len() + random.random_range(0..=12);
            let has_ended = |machine: &mut Machine| machine.process.as_mut().is_some_and(Process::has_ended);
            wait_until("more steps", || rig.journal("step").len() >= due || machines.iter_mut().any(has_ended));
            if machines.iter_mut().any(has_ended) {
                break;
            }
            let (chosen, written_back) = (random.random_range(1..8), if random.random() { 0.5 } else { 0.0 });
            let mut struck = Vec::from_iter(machines.iter_mut().enumerate().filter(|(at, _)| chosen >> at & 1 == 1));
            struck.iter_mut().for_each(|(_, machine)| machine.process = None);
            for (at, machine) in struck {
                machine.cut_power(|| random.random_bool(written_back));
                machine.boot();
                cuts[at] += 1;
            }
        }
        let [mut oracle, workers @ ..] = machines;
        for worker in workers {
            worker.process.unwrap().finish().expect(0, &["the study has finished"]);
        }
        oracle.cut_power(|| false);
        wait_until("the last process", || rig.members().is_empty());
        findings.audit(&rig, study);
        check_artifacts(&rig);
        assert!(findings.are_clean(), "CHAOS_SEED={seed}, {study:?}\n{findings}");
    }
    println!("{} cuts to the oracle, and {} to workers\n{findings}", cuts[0] + studies, cuts[1] + cuts[2]);
}

#[test]
fn cuts_in_three_studies_lose_nothing_that_was_acknowledged() {
    run(3, 8);
}

#[test]
#[ignore = "takes minutes"]
fn cuts_in_thirty_studies_lose_nothing_that_was_acknowledged() {
    run(30, 30);
}
