//! How close the samplers get to known optima, beside the peers.

use std::collections::VecDeque;
use std::sync::Arc;

use tuner_core::sampler::{Outcome, Search};

use crate::problems::{self, Problem};

const TRIALS: u32 = 100;
const WORKERS: usize = 16;

/// Median regrets after 100 trials, of Optuna 5.0.0 and Rustuna 0.2.0 with default settings: 20 seeds,
/// one worker, and NaN told as a failed trial that uses up budget. `random` is Optuna's.
struct Peers {
    problem: &'static str,
    random: f64,
    optuna_tpe: f64,
    rustuna_tpe: f64,
    optuna_gp: f64,
}

const PEERS: [Peers; 8] = [
    Peers { problem: "branin2", random: 0.3801, optuna_tpe: 0.01884, rustuna_tpe: 0.02205, optuna_gp: 1.732e-05 },
    Peers { problem: "hartmann6", random: 1.199, optuna_tpe: 0.09433, rustuna_tpe: 0.1383, optuna_gp: 0.0003087 },
    Peers { problem: "ackley5", random: 17.3, optuna_tpe: 6.789, rustuna_tpe: 7.02, optuna_gp: 6.281 },
    Peers { problem: "rosenbrock4", random: 34.66, optuna_tpe: 3.866, rustuna_tpe: 3.682, optuna_gp: 0.2836 },
    Peers { problem: "sparse20", random: 0.1514, optuna_tpe: 0.0173, rustuna_tpe: 0.013, optuna_gp: 0.002089 },
    Peers { problem: "mixed6", random: 0.2903, optuna_tpe: 0.008258, rustuna_tpe: 0.01106, optuna_gp: 6.921e-06 },
    Peers { problem: "conditional8", random: 0.128, optuna_tpe: 0.15, rustuna_tpe: 0.1501, optuna_gp: 0.1502 },
    Peers { problem: "diverging4", random: 0.1086, optuna_tpe: 0.03033, rustuna_tpe: 0.01751, optuna_gp: 0.3824 },
];

impl Peers {
    fn best(&self) -> f64 {
        self.random.min(self.optuna_tpe).min(self.rustuna_tpe).min(self.optuna_gp)
    }

    /// Digits beyond a thousandth of random search's regret are of no use, and earn nothing.
    fn ratio(&self, ours: f64, theirs: f64) -> f64 {
        let floor = self.random / 1000.0;
        ours.max(floor) / theirs.max(floor)
    }
}

/// The regret of each trial of each seed's search, NaN where it failed.
struct Runs(Vec<Vec<f64>>);

impl Runs {
    fn new(problem: &Problem, sampler: &str, workers: usize, seeds: u32) -> Self {
        Self((1..=seeds).map(|seed| search(problem, sampler, workers, seed)).collect())
    }

    fn regret_after(&self, trials: usize) -> f64 {
        self.median(|regrets| regrets[..trials].iter().copied().fold(f64::INFINITY, f64::min))
    }

    fn failed(&self) -> f64 {
        self.median(|regrets| regrets.iter().filter(|regret| regret.is_nan()).count() as f64)
    }

    fn median(&self, measure: impl Fn(&[f64]) -> f64) -> f64 {
        let mut values: Vec<_> = self.0.iter().map(|regrets| measure(regrets)).collect();
        values.sort_by(f64::total_cmp);
        values[(values.len() - 1) / 2].midpoint(values[values.len() / 2])
    }
}

/// All trials take equally long, so each suggestion is made while all the other workers are busy.
fn search(problem: &Problem, sampler: &str, workers: usize, seed: u32) -> Vec<f64> {
    let mut search = Search::new(Arc::new(problem.study(sampler, seed)));
    let mut running = VecDeque::new();
    let finish = |number| {
        while running.len() < workers && search.trials() < TRIALS {
            running.push_back(search.suggest().expect("the space has points left"));
        }
        let params = running.pop_front().expect("a trial is running");
        let mean = (problem.regret)(&params);
        let outcome = if mean.is_nan() { Outcome::Failed } else { Outcome::Completed { mean, stddev: None, count: 1 } };
        search.observe(number, params, outcome);
        mean
    };
    (1..=TRIALS).map(finish).collect()
}

struct Measured {
    peers: &'static Peers,
    auto: Runs,
    parallel: Runs,
}

/// Measures seeds 1 to `seeds`, and prints each problem's median regrets and then their ratios.
pub fn run(seeds: u32) {
    let seeds = seeds.max(1);
    println!("Median regret over {seeds} seeds, after {TRIALS} trials unless stated\n");
    println!("| Problem | auto, 50 trials | auto | auto, {WORKERS} workers | tpe | sobol | Optuna's TPE | Best peer |");
    println!("|---|---|---|---|---|---|---|---|");
    let all = problems::all().map(|problem| measure(&problem, seeds));
    println!("\n| Held-out problem | auto, 50 trials | auto | tpe | sobol | random |\n|---|---|---|---|---|---|");
    for problem in problems::held_out() {
        let runs = ["auto", "tpe", "sobol", "random"].map(|sampler| Runs::new(&problem, sampler, 1, seeds));
        print_regrets(&problem, &runs[0], runs.iter().map(|runs| runs.regret_after(100)));
    }

    let mean_ratio = |ours: fn(&Measured) -> f64, theirs: fn(&Peers) -> f64| {
        let logs = all.iter().map(|one| one.peers.ratio(ours(one), theirs(one.peers)).ln());
        (logs.sum::<f64>() / all.len() as f64).exp()
    };
    let auto_on = |name| &all.iter().find(|one| one.peers.problem == name).expect("the problem exists").auto;
    let full = mean_ratio(|one| one.auto.regret_after(100), Peers::best);
    let half = mean_ratio(|one| one.auto.regret_after(50), |peers| peers.optuna_tpe);
    let failed = auto_on("diverging4").failed();
    let parallel = mean_ratio(|one| one.parallel.regret_after(100), |peers| peers.optuna_tpe);

    println!("\n| Measure | Result |\n|---|---|");
    println!("| `auto` after 100 trials, over the best peer after 100 | {full:.3} |");
    println!("| `auto` after 50 trials, over Optuna's TPE after 100 | {half:.3} |");
    println!("| `auto` with 16 workers, over Optuna's TPE with one | {parallel:.3} |");
    println!("| Failed trials of 100 on `diverging4` | {failed} |");
}

/// Runs the searches of one problem, and prints its row.
fn measure(problem: &Problem, seeds: u32) -> Measured {
    let peers = PEERS.iter().find(|peers| peers.problem == problem.name).expect("the peers ran every problem");
    let [auto, parallel, tpe, sobol] = [("auto", 1), ("auto", WORKERS), ("tpe", 1), ("sobol", 1)]
        .map(|(sampler, workers)| Runs::new(problem, sampler, workers, seeds));
    let finals = [&auto, &parallel, &tpe, &sobol].map(|runs| runs.regret_after(100));
    print_regrets(problem, &auto, finals.into_iter().chain([peers.optuna_tpe, peers.best()]));
    Measured { peers, auto, parallel }
}

fn print_regrets(problem: &Problem, auto: &Runs, finals: impl Iterator<Item = f64>) {
    let cells: Vec<_> =
        [auto.regret_after(50)].into_iter().chain(finals).map(|regret| format!("{regret:.1e}")).collect();
    println!("| {} | {} |", problem.name, cells.join(" | "));
}
