//! The time of one suggestion, in memory and on one thread. An argument picks `tpe` or `gp`.

#![allow(clippy::unwrap_used, reason = "a benchmark fails by panicking")]

mod common;

use std::sync::Arc;
use std::time::Instant;

use common::{median, peer, wants};
use tuner_core::Params;
use tuner_core::sampler::{Outcome, Search};
use tuner_core::spec::StudySpec;

const ROUNDS: u32 = 3;
/// The suggestions that are timed. They lie on both sides of the size that is named.
const TIMED: u32 = 20;

fn main() {
    if wants("tpe") {
        compare("tpe", 10_000, "random", &["rustuna", "optuna"]);
    }
    if wants("gp") {
        compare("gp", 200, "gp", &["optuna"]);
    }
}

/// `filler` is the sampler that makes the history.
fn compare(sampler: &str, trials: u32, filler: &str, peers: &[&str]) {
    let before = trials - TIMED / 2;
    let (mut ours, mut theirs) = (Vec::new(), vec![Vec::new(); peers.len()]);
    for seed in 0..ROUNDS {
        ours.push(milliseconds(sampler, filler, before, seed));
        for (name, times) in peers.iter().zip(&mut theirs) {
            let arguments = format!("{name} {sampler} {filler} {before} {TIMED} {seed}");
            times.extend(peer("samplers.py", arguments.split(' ')).map(|time| time.as_f64().unwrap()));
        }
    }
    let ours = median(ours);
    println!("{sampler} at {trials} trials: {ours:.2} ms");
    for (name, times) in peers.iter().zip(theirs).filter(|(_, times)| !times.is_empty()) {
        let time = median(times);
        println!("  {name}: {time:.2} ms, which is {:.1}× as long", time / ours);
    }
}

/// The mean time to ask for a point and tell its score.
fn milliseconds(sampler: &str, filler: &str, before: u32, seed: u32) -> f64 {
    let (mut filler, mut search) = (search(filler, seed), search(sampler, seed));
    for _ in 0..before {
        let (params, outcome) = trial(&mut filler);
        search.observe(filler.trials(), params, outcome);
    }
    let start = Instant::now();
    (0..TIMED).for_each(|_| drop(trial(&mut search)));
    start.elapsed().as_secs_f64() * 1e3 / f64::from(TIMED)
}

fn search(sampler: &str, seed: u32) -> Search {
    let space: String = (0..10).map(|index| format!("x{index}: {{type: float, min: -5, max: 5}}, ")).collect();
    let study = format!(
        "{{name: bench, objective: {{metric: loss, goal: minimize}}, sampler: {sampler}, seed: {seed}, space: {{{space}}}}}"
    );
    Search::new(Arc::new(StudySpec::parse(&study).unwrap()))
}

/// One trial of the Styblinski-Tang function, which has valleys enough to keep a model busy.
fn trial(search: &mut Search) -> (Params, Outcome) {
    let params = search.suggest().unwrap();
    let mean = params.values().map(|x| x.as_f64().unwrap()).map(|x| x.powi(4) - 16.0 * x * x + 5.0 * x).sum();
    let outcome = Outcome::Completed { mean, stddev: None, count: 1 };
    search.observe(search.trials(), params.clone(), outcome);
    (params, outcome)
}
