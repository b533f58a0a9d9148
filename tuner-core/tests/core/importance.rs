//! Parameter importance, on problems whose answer is known.

use std::f64::consts::PI;
use std::sync::Arc;

use tuner_core::Params;
use tuner_core::importance::{Importance, Model};
use tuner_core::sampler::{Outcome, Search};
use tuner_core::slice::Slice;

use crate::support::spec;

/// Runs a search, and judges its trials.
fn judged(study: &str, trials: u32, loss: impl Fn(&Params) -> f64) -> Option<Importance> {
    Some(modelled(study, trials, loss)?.importance)
}

fn modelled(study: &str, trials: u32, loss: impl Fn(&Params) -> f64) -> Option<Model> {
    let spec = Arc::new(spec(study));
    let mut search = Search::new(spec.clone());
    let run = |number| {
        let params = search.suggest().unwrap();
        let mean = loss(&params);
        search.observe(number, params.clone(), Outcome::Completed { mean, stddev: None, count: 1 });
        (params, mean)
    };
    let trials: Vec<_> = (1..=trials).map(run).collect();
    Model::of(&spec, &trials.iter().map(|(params, score)| (params, *score)).collect::<Vec<_>>())
}

fn number(params: &Params, name: &str) -> f64 {
    params[name].as_f64().unwrap()
}

fn share(importance: &Importance, name: &str) -> f64 {
    importance.shares.iter().find(|(other, _)| other == name).unwrap().1
}

fn cube(size: usize) -> String {
    let parameters: Vec<_> = (0..size).map(|index| format!("x{index}: {{type: float, min: 0, max: 1}}")).collect();
    format!("space: {{{}}}", parameters.join(", "))
}

fn sparse20(params: &Params) -> f64 {
    let [a, b, c] = [("x3", 0.82), ("x11", 0.17), ("x16", 0.71)].map(|(name, best)| number(params, name) - best);
    10.0 * (a + 0.6 * b).powi(2) + 6.0 * b * b + 4.0 * c * c + 0.3 * (3.0 * PI * c).sin().powi(2)
}

#[test]
fn the_three_parameters_that_matter_in_sparse20_rank_first() {
    for (sampler, seeds) in [("random", 3), ("tpe", 3), ("auto", 1)] {
        for seed in 0..seeds {
            let importance = judged(&format!("{}\nsampler: {sampler}\nseed: {seed}", cube(20)), 100, sparse20).unwrap();
            let mut first: Vec<_> = importance.shares[..3].iter().map(|(name, _)| name.as_str()).collect();
            first.sort_unstable();
            assert_eq!(first, ["x11", "x16", "x3"], "{sampler}, seed {seed}: {importance:?}");
        }
    }
}

#[test]
fn shares_are_those_of_the_variance() {
    let loss = |params: &Params| 2.0 * number(params, "x0") + number(params, "x1");
    let importance = judged(&format!("{}\nsampler: random", cube(3)), 5_000, loss).unwrap();
    for (name, expected) in [("x0", 0.8), ("x1", 0.2), ("x2", 0.0)] {
        assert!((share(&importance, name) - expected).abs() < 0.03, "{importance:?}");
    }
    assert!(importance.explained > 0.95, "{importance:?}");
}

#[test]
fn categories_log_scales_and_conditions_get_their_own_credit() {
    let study = "sampler: random\nspace:
  optimizer: {type: choice, values: [adam, sgd, lion]}
  lr: {type: float, min: 1e-8, max: 1, log: true}
  momentum: {type: float, min: 0, max: 1, when: {optimizer: [sgd]}}
  beta: {type: float, min: 0, max: 1, when: {optimizer: [adam]}}
  batch: 64";
    let loss = |params: &Params| {
        let own = match params["optimizer"].as_str() {
            Some("sgd") => 4.0 * number(params, "momentum") - 2.0,
            Some("adam") => 3.0,
            _ => 0.0,
        };
        own + (number(params, "lr").log10() + 6.0).abs().min(3.0)
    };
    let importance = judged(study, 400, loss).unwrap();
    let names: Vec<_> = importance.shares.iter().map(|(name, _)| name.as_str()).collect();
    assert_eq!(names, ["optimizer", "lr", "momentum", "beta"]);
    assert!(share(&importance, "beta") < 0.01, "{importance:?}");
}

#[test]
fn one_blow_up_does_not_decide() {
    let loss = |params: &Params| if number(params, "x1") > 0.99 { f64::MAX } else { number(params, "x0") };
    let importance = judged(&format!("{}\nsampler: sobol", cube(2)), 128, loss).unwrap();
    assert!(share(&importance, "x0") > 0.9, "{importance:?}");
}

#[test]
fn noise_and_too_little_to_go_on_are_admitted() {
    let study = format!("{}\nsampler: random", cube(4));
    assert!(judged(&study, 200, |params| (number(params, "x0") * 1e9).sin()).unwrap().explained < 0.1);
    assert_eq!(judged(&study, 9, |params| number(params, "x0")), None);
    assert_eq!(judged(&study, 50, |_| 1.0), None);
}

#[test]
fn a_slice_has_the_scores_own_units_and_widens_only_the_range_that_cuts_them_off() {
    let study = "sampler: sobol\nspace: {x: {type: float, min: 0, max: 4}, y: {type: float, min: 0, max: 4}}";
    let loss = |x: f64, y: f64| 100.0 + (x - 2.0).powi(2) + (y - 6.0).powi(2);
    let model = modelled(study, 60, |params| loss(number(params, "x"), number(params, "y"))).unwrap();
    let Slice { axes: [xs, ys], scores, wider, .. } =
        Slice::of(&spec(study), &model, ["x", "y"], &Params::new()).unwrap();
    for (x, y) in [(12, 12), (3, 20), (20, 5)] {
        let expected = loss(xs[x].as_f64().unwrap(), ys[y].as_f64().unwrap());
        assert!((scores[x][y].unwrap() - expected).abs() < 0.5, "{:?} for {expected}", scores[x][y]);
    }
    assert_eq!(
        Vec::from_iter(wider.iter().map(|(name, range)| format!("{name}: {range}"))),
        ["y: a float from 0.0 to 6.0"]
    );
}
