//! The time of one suggestion, in memory and on one thread. An argument picks `tpe`, `gp` or `curves`.

#![allow(clippy::unwrap_used, reason = "a benchmark fails by panicking")]

mod common;

use std::sync::Arc;
use std::time::Instant;

use common::{median, peer, wants};
use tuner_core::Params;
use tuner_core::sampler::{Observation, Outcome, Search};
use tuner_core::spec::StudySpec;

const ROUNDS: u32 = 3;
/// The suggestions that are timed. They lie on both sides of the size that is named.
const TIMED: u32 = 20;
const CURVES: u32 = 1_000;
const TOP: u64 = 50;

fn main() {
    if wants("tpe") {
        compare("tpe", 10_000, "random", &["rustuna", "optuna"]);
    }
    if wants("gp") {
        compare("gp", 200, "gp", &["optuna"]);
    }
    if wants("curves") {
        for scheduler in ["auto", "hyperband", "median"] {
            let time = median((0..ROUNDS).map(|seed| milliseconds_with_curves(scheduler, seed)));
            println!("gp with {CURVES} curves under {scheduler}: {time:.0} ms");
        }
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
    let (mut filler, mut search) =
        (Search::new(study(filler, "none", seed)), Search::new(study(sampler, "none", seed)));
    for _ in 0..before {
        let (params, outcome) = trial(&mut filler);
        search.observe(filler.trials(), params, outcome);
    }
    let start = Instant::now();
    (0..TIMED).for_each(|_| drop(trial(&mut search)));
    start.elapsed().as_secs_f64() * 1e3 / f64::from(TIMED)
}

/// The mean time of a suggestion after a curve has changed. Each rung has a third of the trials of the one below.
fn milliseconds_with_curves(scheduler: &str, seed: u32) -> f64 {
    let spec = study("gp", &format!("{{type: {scheduler}, max_steps: {TOP}}}"), seed);
    let (mut filler, mut search) = (Search::new(study("random", "none", seed)), Search::new(spec.clone()));
    let curve = |number: u32| {
        let params = filler.suggest().unwrap();
        let score = |step: u64| styblinski_tang(&params) + 2_000.0 / (step as f64).sqrt();
        let third_powers = (1..).take_while(|power| number.is_multiple_of(3_u32.pow(*power))).count();
        let reached = 4_u64.pow(third_powers as u32 + 1).min(TOP);
        let marks = spec.rung_steps().filter(|rung| *rung <= reached).map(|rung| (rung, score(rung))).collect();
        let outcome = match reached {
            TOP => Outcome::Completed { mean: score(TOP), stddev: None, count: 1 },
            step => Outcome::Pruned { step, score: score(step) },
        };
        let mut trial = Observation::new(number, params, outcome);
        (trial.marks, trial.is_paused) = (marks, reached < TOP);
        trial
    };
    let curves: Vec<_> = (1..=CURVES).map(curve).collect();
    curves.iter().for_each(|curve| search.learn(curve.clone()));
    let time = |curve: &Observation| {
        let start = Instant::now();
        search.learn(curve.clone());
        search.suggest();
        start.elapsed().as_secs_f64() * 1e3
    };
    curves.iter().take(TIMED as usize).map(time).sum::<f64>() / f64::from(TIMED)
}

fn study(sampler: &str, scheduler: &str, seed: u32) -> Arc<StudySpec> {
    let space: String = (0..10).map(|index| format!("x{index}: {{type: float, min: -5, max: 5}}, ")).collect();
    let keys = format!("sampler: {sampler}, scheduler: {scheduler}, seed: {seed}, space: {{{space}}}");
    let study = format!("{{name: bench, objective: {{metric: loss, goal: minimize}}, {keys}}}");
    Arc::new(StudySpec::parse(&study).unwrap())
}

/// It has valleys enough to keep a model busy.
fn styblinski_tang(params: &Params) -> f64 {
    params.values().map(|x| x.as_f64().unwrap()).map(|x| x.powi(4) - 16.0 * x * x + 5.0 * x).sum()
}

fn trial(search: &mut Search) -> (Params, Outcome) {
    let params = search.suggest().unwrap();
    let outcome = Outcome::Completed { mean: styblinski_tang(&params), stddev: None, count: 1 };
    search.observe(search.trials(), params.clone(), outcome);
    (params, outcome)
}
