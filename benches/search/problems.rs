//! Functions to minimise. None has its optimum at the centre.

use std::f64::consts::{E, PI, TAU};

use tuner_core::Params;
use tuner_core::spec::StudySpec;

pub struct Problem {
    pub name: &'static str,
    /// The entries of a study file's `space`, one a line.
    pub space: String,
    /// How far a point is above the optimum, or NaN if its trial fails.
    pub regret: fn(&Params) -> f64,
}

impl Problem {
    pub fn study(&self, sampler: &str, seed: u32) -> StudySpec {
        let (space, objective) = (self.space.replace('\n', "\n  "), "{metric: regret, goal: minimize}");
        let file = format!("name: bench\nobjective: {objective}\nsampler: {sampler}\nseed: {seed}\nspace:\n  {space}");
        StudySpec::parse(&file).expect("the problem's space is valid")
    }
}

/// The problems on which the peers were measured.
pub fn all() -> [Problem; 8] {
    let problem = |name, space, regret| Problem { name, space, regret };
    [
        problem("branin2", BRANIN.to_owned(), branin as fn(&Params) -> f64),
        problem("hartmann6", cube(6, 0.0, 1.0), hartmann),
        problem("ackley5", cube(5, -32.768, 32.768), ackley),
        problem("rosenbrock4", cube(4, -2.048, 2.048), rosenbrock),
        problem("sparse20", cube(20, 0.0, 1.0), sparse),
        problem("mixed6", MIXED.to_owned(), mixed),
        problem("conditional8", CONDITIONAL.to_owned(), conditional),
        problem("diverging4", DIVERGING.to_owned(), diverging),
    ]
}

/// Problems by which no setting of a sampler was chosen. They show whether the settings fit only the others.
pub fn held_out() -> [Problem; 3] {
    [
        Problem { name: "boosting6", space: BOOSTING.to_owned(), regret: boosting },
        Problem { name: "pipeline9", space: PIPELINE.to_owned(), regret: pipeline },
        Problem { name: "ripples10", space: cube(10, -1.0, 1.0), regret: ripples },
    ]
}

fn cube(dimensions: usize, min: f64, max: f64) -> String {
    (0..dimensions).map(|index| format!("x{index}: {{type: float, min: {min}, max: {max}}}\n")).collect()
}

fn coordinates(params: &Params) -> Vec<f64> {
    (0..params.len()).map(|index| number(params, &format!("x{index}"))).collect()
}

fn number(params: &Params, name: &str) -> f64 {
    params[name].as_f64().expect("the parameter is a number")
}

fn word<'a>(params: &'a Params, name: &str) -> &'a str {
    params[name].as_str().expect("the parameter is a choice of words")
}

const BRANIN: &str = "
x0: {type: float, min: -5, max: 10}
x1: {type: float, min: 0, max: 15}";

/// Smooth, with three equal minima.
fn branin(params: &Params) -> f64 {
    let (x, y) = (number(params, "x0"), number(params, "x1"));
    let valley = y - 5.1 * (x / TAU).powi(2) + 5.0 * x / PI - 6.0;
    valley.powi(2) + (10.0 - 1.25 / PI) * (x.cos() + 1.0)
}

/// Four wells, of which the second deepest is only 0.119 short.
fn hartmann(params: &Params) -> f64 {
    const DEEPEST: f64 = 3.322_368_011_415_515;
    const DEPTHS: [f64; 4] = [1.0, 1.2, 3.0, 3.2];
    const SHARPNESS: [[f64; 6]; 4] = [
        [10.0, 3.0, 17.0, 3.5, 1.7, 8.0],
        [0.05, 10.0, 17.0, 0.1, 8.0, 14.0],
        [3.0, 3.5, 1.7, 10.0, 17.0, 8.0],
        [17.0, 8.0, 0.05, 10.0, 0.1, 14.0],
    ];
    const CENTRES: [[f64; 6]; 4] = [
        [0.1312, 0.1696, 0.5569, 0.0124, 0.8283, 0.5886],
        [0.2329, 0.4135, 0.8307, 0.3736, 0.1004, 0.9991],
        [0.2348, 0.1451, 0.3522, 0.2883, 0.3047, 0.6650],
        [0.4047, 0.8828, 0.8732, 0.5743, 0.1091, 0.0381],
    ];
    let x = coordinates(params);
    let distance = |well: usize| (0..6).map(|i| SHARPNESS[well][i] * (x[i] - CENTRES[well][i]).powi(2)).sum::<f64>();
    DEEPEST - (0..4).map(|well| DEPTHS[well] * (-distance(well)).exp()).sum::<f64>()
}

/// A narrow funnel in a rippled plateau.
fn ackley(params: &Params) -> f64 {
    const CENTRE: [f64; 5] = [11.3, -17.9, 6.1, -8.7, 19.4];
    let x = coordinates(params);
    let mean = |term: fn(f64) -> f64| x.iter().zip(CENTRE).map(|(x, centre)| term(x - centre)).sum::<f64>() / 5.0;
    20.0 * (1.0 - (-0.2 * mean(|z| z * z).sqrt()).exp()) + E - mean(|z| (TAU * z).cos()).exp()
}

/// A curved valley between steep walls.
fn rosenbrock(params: &Params) -> f64 {
    coordinates(params).windows(2).map(|x| 100.0 * (x[1] - x[0] * x[0]).powi(2) + (1.0 - x[0]).powi(2)).sum()
}

/// Three of twenty parameters matter, two of them jointly.
fn sparse(params: &Params) -> f64 {
    let [a, b, c] = [("x3", 0.82), ("x11", 0.17), ("x16", 0.71)].map(|(name, best)| number(params, name) - best);
    10.0 * (a + 0.6 * b).powi(2) + 6.0 * b * b + 4.0 * c * c + 0.3 * (3.0 * PI * c).sin().powi(2)
}

const MIXED: &str = "
activation: {type: choice, values: [relu, tanh, sigmoid, gelu, elu]}
norm: {type: choice, values: [none, batch, layer]}
depth: {type: int, min: 1, max: 12}
width: {type: int, min: 16, max: 1024, log: true}
kernel: {type: int, min: 1, max: 9}
dropout: {type: float, min: 0, max: 0.7}";

/// The best depth depends on a category, and the best dropout on the width.
fn mixed(params: &Params) -> f64 {
    let activation = match word(params, "activation") {
        "gelu" => 0.0,
        "relu" => 0.15,
        "elu" => 0.25,
        "tanh" => 0.5,
        _ => 0.9,
    };
    let (norm, best_depth) = match word(params, "norm") {
        "layer" => (0.0, 9.0),
        "batch" => (0.12, 6.0),
        _ => (0.4, 3.0),
    };
    let [depth, width, kernel, dropout] = ["depth", "width", "kernel", "dropout"].map(|name| number(params, name));
    let doublings = (width / 384.0).log2();
    let shape = 0.03 * (depth - best_depth).powi(2) + 0.08 * doublings.powi(2) + 0.05 * (kernel - 3.0).abs();
    activation + norm + shape + 4.0 * (dropout - 0.15 - 0.03 * doublings).powi(2)
}

const CONDITIONAL: &str = "
optimizer: {type: choice, values: [adam, rmsprop, sgd]}
lr: {type: float, min: 1e-5, max: 1, log: true}
beta1: {type: float, min: 0.5, max: 0.99, when: {optimizer: adam}}
rho: {type: float, min: 0.5, max: 0.99, when: {optimizer: rmsprop}}
momentum: {type: float, min: 0, max: 0.99, when: {optimizer: sgd}}
schedule: {type: choice, values: [constant, step, cosine], when: {optimizer: sgd}}
drop: {type: float, min: 0.05, max: 0.9, when: {schedule: step}}
warmup: {type: int, min: 0, max: 20, when: {schedule: cosine}}";

/// A tree whose best branch has the most parameters to get right.
fn conditional(params: &Params) -> f64 {
    let miss = |name, best: f64| (number(params, name) - best).powi(2);
    let lr_miss = |best: f64| (number(params, "lr").log10() - best).powi(2);
    match word(params, "optimizer") {
        "adam" => 0.15 + 0.1 * lr_miss(-3.5) + 2.0 * miss("beta1", 0.9),
        "rmsprop" => 0.3 + 0.1 * lr_miss(-3.0) + 2.0 * miss("rho", 0.85),
        _ => {
            let schedule = match word(params, "schedule") {
                "cosine" => 0.001 * miss("warmup", 5.0),
                "step" => 0.1 + miss("drop", 0.2),
                _ => 0.25,
            };
            schedule + 0.2 * lr_miss(-1.3) + 1.5 * miss("momentum", 0.85)
        }
    }
}

const DIVERGING: &str = "
lr: {type: float, min: 1e-4, max: 10, log: true}
momentum: {type: float, min: 0, max: 0.99}
dropout: {type: float, min: 0, max: 0.8}
weight_decay: {type: float, min: 1e-7, max: 1e-2, log: true}";

/// Fails on a third of the space, and is best close to that edge.
fn diverging(params: &Params) -> f64 {
    let [lr, momentum, dropout, decay] = ["lr", "momentum", "dropout", "weight_decay"].map(|name| number(params, name));
    let stride = (lr / (1.0 - momentum)).log10();
    if stride > -0.3 {
        return f64::NAN;
    }
    let regularisation = 3.0 * (dropout - 0.2).powi(2) + 0.1 * (decay.log10() + 3.0).powi(2);
    0.3 * (stride + 0.5).powi(2) + 2.0 * (momentum - 0.8).powi(2) + regularisation
}

const BOOSTING: &str = "
rate: {type: float, min: 1e-3, max: 1, log: true}
trees: {type: int, min: 10, max: 3000, log: true}
depth: {type: int, min: 1, max: 16}
rows: {type: float, min: 0.1, max: 1, step: 0.05}
penalty: {type: float, min: 1e-4, max: 100, log: true}
growth: {type: choice, values: [level, leaf, oblivious]}";

/// An error rate on 5,000 rows, so it comes in steps and levels off. Large models run out of memory.
fn boosting(params: &Params) -> f64 {
    let [rate, trees, depth, rows, penalty] =
        ["rate", "trees", "depth", "rows", "penalty"].map(|name| number(params, name));
    if trees.log2() + depth > 19.0 {
        return f64::NAN;
    }
    let (growth, best_depth) = match word(params, "growth") {
        "leaf" => (0.0, 7.0),
        "level" => (0.02, 5.0),
        _ => (0.04, 9.0),
    };
    let fit = 0.08 * (rate * trees / 40.0).ln().powi(2) + 0.03 * (rate / 0.03).ln().max(0.0);
    let size = 0.3 * (depth / best_depth).ln().powi(2) + 0.004 * (penalty / 3.0).ln().abs();
    (0.4 * (growth + fit + size + 0.3 * (rows - 0.7).powi(2)).tanh() * 5000.0).round() / 5000.0
}

const PIPELINE: &str = "
reducer: {type: choice, values: [none, pca, select]}
components: {type: int, min: 2, max: 200, log: true, when: {reducer: pca}}
whiten: {type: bool, when: {reducer: pca}}
share: {type: float, min: 0.01, max: 1, when: {reducer: select}}
model: {type: choice, values: [knn, forest, svm]}
neighbours: {type: int, min: 1, max: 50, when: {model: knn}}
leaf: {type: int, min: 1, max: 64, log: true, when: {model: forest}}
cost: {type: float, min: 1e-3, max: 1e4, log: true, when: {model: svm}}
gamma: {type: float, min: 1e-6, max: 10, log: true, when: {model: svm}}";

/// Two choices with children of their own. The best model is the worst on average, and its best
/// setting depends on the other choice.
fn pipeline(params: &Params) -> f64 {
    let decades = |name, best: f64| (number(params, name) / best).log10();
    let (reducer, best_gamma) = match word(params, "reducer") {
        "pca" if params["whiten"] == true.into() => (0.02 + 0.1 * decades("components", 25.0).abs(), 0.05),
        "pca" => (0.1 * decades("components", 40.0).abs(), 0.01),
        "select" => (0.03 + 0.2 * (number(params, "share") - 0.4).powi(2), 0.003),
        _ => (0.05, 0.001),
    };
    let model = match word(params, "model") {
        "knn" => 0.1 + 0.05 * decades("neighbours", 5.0).abs(),
        "forest" => 0.06 + 0.03 * decades("leaf", 1.0),
        _ => 0.7 * (0.2 * decades("gamma", best_gamma).powi(2) + 0.04 * decades("cost", 30.0).powi(2)).tanh(),
    };
    reducer + model
}

/// A rippled bowl whose axes run across the parameters, and differ tenfold in steepness.
fn ripples(params: &Params) -> f64 {
    let offsets: Vec<_> = coordinates(params).iter().zip(1..).map(|(x, i)| x - 0.7 * f64::from(i).sin()).collect();
    let term = |index: usize| {
        let z = offsets[index] + 0.5 * offsets[(index + 3) % 10];
        0.1 * (index + 1) as f64 * z * z + 0.02 * (1.0 - (15.0 * z).cos())
    };
    (0..10).map(term).sum()
}
