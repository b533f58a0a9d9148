//! Random kills and pauses of every kind of process, checked against the trainers' and the workers' own records.
//!
//! A run is a series of short studies, so that faults hit their beginnings and ends as well. The seed fixes the
//! studies and the faults, but not the moments at which they land.

mod audit;
mod cluster;

use std::time::Instant;

use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use self::audit::Findings;
use self::cluster::Cluster;
use crate::support::Rig;

const TRIALS: usize = 12;
const EXECUTIONS: usize = 2;
const STEPS: u64 = 8;

/// Its loss is lowest at `best_step`, so a hole in a resumed curve changes the score.
const COMMAND: &str = r#"
    set -e
    for argument; do export "${argument#--}"; done
    record() {
        echo "{\"event\": \"$1\", \"seed\": $TUNER_SEED, \"attempt\": $TUNER_ATTEMPT, \"step\": $step}" >> journal
    }
    step=0
    record start
    setsid sleep 600 &
    if [ -n "$TUNER_RESUME_FROM" ]; then read -r step < "$TUNER_RESUME_FROM"; fi
    while [ $step -lt $TUNER_MAX_STEPS ]; do
        sleep 0.03
        step=$((step + 1))
        record step
        save $step $((x + TUNER_SEED % 1000 + (step - best_step) * (step - best_step)))
    done"#;

/// What a study trains.
#[derive(Debug, Clone, Copy)]
enum Trainer {
    Model,
    Command,
}

impl Trainer {
    fn rig(self, seed: u32) -> Rig {
        // A killed child spends a retry, like any other crash.
        let settings = format!(
            "max_trials: {TRIALS}, executions_per_trial: {EXECUTIONS}, seed: {seed}, max_retries: 100, sampler: random"
        );
        let rig = match self {
            Self::Model => Rig::scripted(&settings, "pause_ms: 30, daemon: true", "checkpoint_every: 1"),
            Self::Command => Rig::shell(&settings, "max_steps: 4", COMMAND),
        };
        rig.edit("study.yaml", "max_steps: 4", &format!("max_steps: {STEPS}"));
        rig.edit("study.yaml", "space: {", &format!("space: {{best_step: {{type: int, min: 1, max: {STEPS}}}, "));
        rig
    }

    /// What an execution must score, worked out apart from the product.
    fn score(self, x: f64, best_step: f64, seed: u64) -> f64 {
        match self {
            Self::Model => x + (seed % 1000) as f64 / 1e4 + 1.0 / best_step,
            Self::Command => x + (seed % 1000) as f64,
        }
    }
}

fn run(faults: usize, most_per_study: usize) {
    let seed = std::env::var("CHAOS_SEED").map_or_else(|_| rand::random(), |seed| seed.parse().unwrap());
    println!("CHAOS_SEED={seed}");
    let (mut seeds, start) = (ChaCha8Rng::seed_from_u64(seed), Instant::now());
    let mut findings = Findings::default();
    for trainer in [Trainer::Model, Trainer::Command].into_iter().cycle() {
        let left = faults - findings.faults.values().sum::<usize>();
        if left == 0 {
            break;
        }
        let rig = trainer.rig(seeds.random_range(0..1 << 31));
        let mut cluster = Cluster::start(&rig, ChaCha8Rng::seed_from_u64(seeds.random()));
        for fault in std::iter::from_fn(|| cluster.strike()).take(left.min(most_per_study)) {
            *findings.faults.entry(fault).or_default() += 1;
        }
        findings.left_behind += cluster.finish();
        findings.audit(&rig, trainer);
        assert!(findings.are_clean(), "CHAOS_SEED={seed}\n{findings}");
    }
    println!("{findings}\nin {:.0?}", start.elapsed());
}

#[test]
fn sixty_kills_and_pauses_lose_nothing_repeat_no_result_and_leave_no_process() {
    run(60, 30);
}

#[test]
#[ignore = "takes minutes"]
fn a_thousand_kills_and_pauses_lose_nothing_repeat_no_result_and_leave_no_process() {
    run(1000, usize::MAX);
}
