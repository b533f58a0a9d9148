//! How the learning samplers treat several objectives and constraints.

use std::collections::{HashSet, VecDeque};
use std::sync::Arc;

use tuner_core::Params;
use tuner_core::sampler::{Observation, Outcome, Search};
use tuner_core::spec::StudySpec;

const SAMPLERS: [&str; 2] = ["auto", "tpe"];
const ONE: &str = "objective: {metric: loss, goal: minimize}";
const TWO: &str = "objectives: [{metric: loss, goal: minimize}, {metric: speed, goal: maximize}]";

fn study(sampler: &str, goals: &str) -> Arc<StudySpec> {
    let space = "space: {x: {type: float, min: 0, max: 1}, y: {type: float, min: 0, max: 1}}";
    Arc::new(StudySpec::parse(&format!("name: s\nseed: 1\nsampler: {sampler}\n{space}\n{goals}")).unwrap())
}

/// What a trial reports.
type Report = (Outcome, Vec<(&'static str, f64)>);

fn completed(mean: f64, metrics: &[(&'static str, f64)]) -> Report {
    (Outcome::Completed { mean, stddev: None, count: 1 }, metrics.to_vec())
}

fn position(params: &Params) -> [f64; 2] {
    ["x", "y"].map(|name| params[name].as_f64().unwrap())
}

/// The trials of a search in which each suggestion is made while all other workers are busy.
fn run(
    spec: &Arc<StudySpec>,
    trials: u32,
    workers: usize,
    report: impl Fn(u32, [f64; 2]) -> Report,
) -> Vec<Observation> {
    let (mut search, mut running) = (Search::new(spec.clone()), VecDeque::new());
    let finish = |number| {
        while running.len() < workers && search.trials() < trials {
            running.push_back(search.suggest().unwrap());
        }
        let params = running.pop_front().unwrap();
        let (outcome, metrics) = report(number, position(&params));
        let mut trial = Observation::new(number, params, outcome);
        trial.metrics = metrics.into_iter().collect();
        search.learn(trial.clone());
        trial
    };
    (1..=trials).map(finish).collect()
}

fn positions(trials: &[Observation]) -> impl Iterator<Item = [f64; 2]> {
    trials.iter().map(|trial| position(&trial.params))
}

/// The front is the line on which `y` is 0.3, and the speed spans two decades along it.
fn trade_off(_: u32, [x, y]: [f64; 2]) -> Report {
    completed(x.powi(4) + 2.0 * (y - 0.3).powi(2), &[("speed", 100_f64.powf(x))])
}

#[test]
fn trials_spread_along_the_front_with_one_worker_or_several() {
    for (sampler, workers) in [("auto", 1), ("auto", 4), ("tpe", 1)] {
        let trials = run(&study(sampler, TWO), 40, workers, trade_off);
        let near: Vec<_> = positions(&trials[15..]).filter(|[_, y]| (y - 0.3).abs() < 0.1).collect();
        let stretches: HashSet<_> = near.iter().map(|[x, _]| (x * 10.0) as u32).collect();
        // Random search has 5 of these 25 there.
        assert!(near.len() >= 12 && stretches.len() >= 5, "{sampler} with {workers} workers: {near:?}");
    }
}

#[test]
fn four_objectives_draw_trials_between_their_optima() {
    let goals = ["loss", "b", "c", "d"].map(|metric| format!("{{metric: {metric}, goal: minimize}}"));
    let report = |_, [x, y]: [f64; 2]| {
        let from = |a: f64, b: f64| (x - a).powi(2) + (y - b).powi(2);
        completed(from(0.5, 0.1), &[("b", from(0.9, 0.1)), ("c", from(0.5, 0.5)), ("d", from(0.9, 0.5))])
    };
    for sampler in SAMPLERS {
        let trials = run(&study(sampler, &format!("objectives: [{}]", goals.join(", "))), 45, 1, report);
        let between =
            positions(&trials[15..]).filter(|[x, y]| (x - 0.7).abs() < 0.25 && (y - 0.3).abs() < 0.25).count();
        assert!(between >= 13, "{sampler} has {between} of 30 in that quarter of the space");
    }
}

#[test]
fn the_front_is_sought_where_it_is_feasible() {
    let report = |number, point: [f64; 2]| {
        let (outcome, mut metrics) = trade_off(number, point);
        metrics.push(("recall", point[1]));
        (outcome, metrics)
    };
    for sampler in SAMPLERS {
        let trials = run(&study(sampler, &format!("{TWO}\nconstraints: {{recall: {{min: 0.7}}}}")), 35, 1, report);
        let near = positions(&trials[15..]).filter(|[_, y]| (0.7..0.85).contains(y)).count();
        assert!(near >= 7, "{sampler} has {near} of 20 just inside the bound");
    }
}

#[test]
fn a_constrained_optimum_is_approached_from_the_feasible_side() {
    let report = |_, [x, y]: [f64; 2]| completed((y - 0.3).powi(2) - x, &[("size", 1e6_f64.powf(x))]);
    for (sampler, within) in [("auto", 0.001), ("tpe", 0.03)] {
        let trials = run(&study(sampler, &format!("{ONE}\nconstraints: {{size: {{max: 1000}}}}")), 40, 1, report);
        let regrets = positions(&trials).filter(|[x, _]| *x <= 0.5).map(|[x, y]| (y - 0.3).powi(2) + 0.5 - x);
        let regret = regrets.fold(f64::INFINITY, f64::min);
        assert!(regret < within, "{sampler} came within {regret}");
    }
}

#[test]
fn a_small_feasible_region_is_found_while_no_trial_is_feasible() {
    let distance = |[x, y]: [f64; 2]| (x - 0.8).hypot(y - 0.7);
    for (sampler, trials) in [("auto", 22), ("tpe", 60)] {
        let spec = study(sampler, &format!("{ONE}\nconstraints: {{distance: {{max: 0.03}}}}"));
        let trials = run(&spec, trials, 2, |_, [x, y]| completed(x + y, &[("distance", distance([x, y]))]));
        let first = positions(&trials).position(|point| distance(point) <= 0.03);
        assert!(first.is_some_and(|index| index >= 10), "{sampler}: {first:?}");
    }
}

#[test]
fn a_missing_metric_makes_a_completed_trial_infeasible_but_not_a_pruned_one() {
    for sampler in SAMPLERS {
        let lacking = |outcome: fn(f64) -> Outcome| {
            let report = |_, [x, y]: [f64; 2]| {
                let loss = (x - 0.9).powi(2) + (y - 0.5).powi(2);
                (outcome(loss), if x > 0.6 { Vec::new() } else { vec![("size", y)] })
            };
            let trials = run(&study(sampler, &format!("{ONE}\nconstraints: {{size: {{max: 2}}}}")), 35, 1, report);
            positions(&trials[15..]).filter(|[x, _]| *x > 0.6).count()
        };
        let counts = [lacking(|loss| completed(loss, &[]).0), lacking(|score| Outcome::Pruned { step: 1, score })];
        assert!(counts[0] <= 8 && counts[1] >= 13, "{sampler}: {counts:?} of 20");
    }
}

/// Every sort of outcome and value, in no pattern that a model could learn.
fn motley(values: &'static [f64]) -> impl Fn(u32, [f64; 2]) -> Report {
    move |number, [x, _]| {
        let value = |shift: u32| values[(number + shift) as usize % values.len()];
        let metrics = [("speed", value(0)), ("size", value(number / 3))];
        match number % 6 {
            0 => (Outcome::Failed, Vec::new()),
            1 => (Outcome::Pruned { step: 1, score: x }, metrics[..1].to_vec()),
            _ => completed(x, &metrics),
        }
    }
}

#[test]
fn any_metrics_are_survived() {
    let histories: [&[f64]; 5] =
        [&[1.0], &[f64::NAN], &[f64::MAX, f64::MIN, 1e-300], &[0.0, 5e-324], &[f64::INFINITY, 0.5, -1e9, 2.0]];
    for sampler in SAMPLERS {
        for values in histories {
            let spec =
                study(sampler, &format!("{TWO}\nconstraints: {{size: {{min: -1, max: 1}}, loss: {{max: 0.9}}}}"));
            let trials = run(&spec, 18, 2, motley(values));
            assert!(positions(&trials).flatten().all(|x| (0.0..=1.0).contains(&x)), "{sampler} with {values:?}");
            assert_eq!(positions(&trials).map(|point| point.map(f64::to_bits)).collect::<HashSet<_>>().len(), 18);
        }
    }
}

#[test]
fn a_rebuilt_search_suggests_the_same() {
    for sampler in SAMPLERS {
        let spec = study(sampler, &format!("{TWO}\nconstraints: {{size: {{max: 3}}}}"));
        let trials = run(&spec, 21, 1, motley(&[1.0, 4.0, 2.0, 1.0, 2.5]));
        let mut rebuilt = Search::new(spec);
        trials[..20].iter().rev().for_each(|trial| rebuilt.learn(trial.clone()));
        assert_eq!(rebuilt.suggest().as_ref(), Some(&trials[20].params));
    }
}
