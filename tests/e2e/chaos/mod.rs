//! Random kills and pauses of every kind of process, checked against the trainers' and the workers' own records.
//!
//! A run is a series of short studies, so that faults hit their beginnings and ends as well. The seed fixes the
//! studies and the faults, but not the moments at which they land.

pub mod audit;
mod cluster;
pub mod study;

use std::time::Instant;

use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use self::audit::Findings;
use self::cluster::Cluster;
use self::study::Study;

fn run(faults: usize, most_per_study: usize) {
    let seed = std::env::var("CHAOS_SEED").map_or_else(|_| rand::random(), |seed| seed.parse().unwrap());
    println!("CHAOS_SEED={seed}");
    let (mut seeds, start) = (ChaCha8Rng::seed_from_u64(seed), Instant::now());
    let mut findings = Findings::default();
    for study in Study::series().skip(seeds.random_range(0..15)) {
        let left = faults - findings.faults.values().sum::<usize>();
        if left == 0 {
            break;
        }
        let rig = study.rig(seeds.random_range(0..1 << 31));
        let mut cluster = Cluster::start(&rig, ChaCha8Rng::seed_from_u64(seeds.random()));
        for fault in std::iter::from_fn(|| cluster.strike()).take(left.min(most_per_study)) {
            *findings.faults.entry(fault).or_default() += 1;
        }
        findings.left_behind += cluster.finish();
        findings.audit(&rig, study);
        assert!(findings.are_clean(), "CHAOS_SEED={seed}, {study:?}\n{findings}");
    }
    println!("{findings}\nin {:.0?}", start.elapsed());
}

#[test]
fn sixty_kills_and_pauses_lose_nothing_repeat_no_result_and_leave_no_process() {
    run(60, 12);
}

#[test]
#[ignore = "takes minutes"]
fn a_thousand_kills_and_pauses_lose_nothing_repeat_no_result_and_leave_no_process() {
    run(1000, usize::MAX);
}
