//! How close `auto` gets when many workers ask at once, and each batch waits for the whole of the last.

use std::sync::Arc;

use tuner_core::sampler::{Outcome, Search};

use crate::common::median;
use crate::problems::{self, Problem};

const BATCHES: [&[usize]; 2] = [&[200, 256], &[48, 48, 48]];
/// Closer than this is of no use, and would swamp the mean.
const LEAST_REGRET: f64 = 1e-4;

pub fn run(seeds: u32) {
    println!("Median regret over {seeds} seeds\n\n| Problem | {:?} | {:?} |\n|---|---|---|", BATCHES[0], BATCHES[1]);
    let mut logs = BATCHES.map(|_| Vec::new());
    for problem in problems::all() {
        let regrets = BATCHES.map(|sizes| Vec::from_iter((1..=seeds).map(|seed| regret(&problem, sizes, seed))));
        for (logs, regrets) in logs.iter_mut().zip(&regrets) {
            logs.extend(regrets.iter().map(|regret| regret.max(LEAST_REGRET).ln()));
        }
        let [large, small] = regrets.map(median);
        println!("| {} | {large:.1e} | {small:.1e} |", problem.name);
    }
    let [large, small] = logs.map(|logs| (logs.iter().sum::<f64>() / logs.len() as f64).exp());
    println!("| Geometric mean of all runs | {large:.2e} | {small:.2e} |");
}

fn regret(problem: &Problem, sizes: &[usize], seed: u32) -> f64 {
    let (mut search, mut least) = (Search::new(Arc::new(problem.study("auto", seed))), f64::INFINITY);
    for size in sizes {
        let first = search.trials() + 1;
        let batch = Vec::from_iter((0..*size).map(|_| search.suggest().expect("the space has points left")));
        for (number, params) in (first..).zip(batch) {
            let mean = (problem.regret)(&params);
            let completed = Outcome::Completed { mean, stddev: None, count: 1 };
            search.observe(number, params, if mean.is_nan() { Outcome::Failed } else { completed });
            least = least.min(mean);
        }
    }
    least
}
