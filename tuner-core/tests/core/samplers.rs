//! What every sampler promises, and then what only some do.

use std::collections::HashSet;
use std::sync::Arc;

use tuner_core::Params;
use tuner_core::sampler::{Outcome, Search};
use tuner_core::spec::StudySpec;

use crate::support::{search, shown, spec};

/// Runs the suite over each sampler. One that takes continuous ranges says so, and gets those checks too.
macro_rules! samplers {
    ($($sampler:ident $(: $continuous:ident)?,)+) => {$(
        mod $sampler {
            samplers!(@checks $sampler:
                stays_on_the_steps_and_within_the_bounds,
                gives_a_parameter_exactly_when_its_conditions_hold,
                uses_up_a_finite_space_without_repeats,
                suggests_the_same_after_a_rebuild,
                tries_the_listed_points_first_and_only_once,
                starts_at_once_in_a_vast_space,
                tries_an_empty_space_once,
                takes_earlier_trials_to_have_used_a_new_default
            );
            $(samplers!(@checks $sampler: $continuous);)?
        }
    )+};
    (@checks $sampler:ident: $($check:ident),+) => {$(
        #[test]
        fn $check() {
            super::$check(super::Sampler(stringify!($sampler)));
        }
    )+};
}

samplers! {
    auto: covers_continuous_ranges,
    random: covers_continuous_ranges,
    grid,
}

struct Sampler(&'static str);

impl Sampler {
    fn spec(&self, rest: &str) -> StudySpec {
        spec(&format!("sampler: {}\n{rest}", self.0))
    }
}

/// Ten points: `adam`, no momentum, and four for each of the other two momenta.
const NESTED: &str = "space:
  optimizer: {type: choice, values: [adam, sgd]}
  momentum: {type: choice, values: [0, 0.5, 0.9], when: {optimizer: sgd}}
  nesterov: {type: bool, when: {momentum: [0.5, 0.9]}}
  damping: {type: int, min: 1, max: 3, when: {nesterov: false}}";

const HUNDRED: &str = "space: {a: {type: int, min: 1, max: 10}, b: {type: int, min: 1, max: 10, log: true}}";

fn values(points: &[Params], name: &str) -> HashSet<String> {
    points.iter().map(|point| point[name].to_string()).collect()
}

fn set(words: &str) -> HashSet<String> {
    words.split(' ').map(str::to_owned).collect()
}

#[track_caller]
fn assert_distinct(points: impl IntoIterator<Item = Params>, count: usize) {
    let points: Vec<_> = points.into_iter().map(shown).collect();
    assert_eq!((points.len(), points.iter().collect::<HashSet<_>>().len()), (count, count), "{points:?}");
}

fn stays_on_the_steps_and_within_the_bounds(sampler: Sampler) {
    let points: Vec<_> = search(&sampler.spec(
        "space:
  dropout: {type: float, min: 0, max: 0.5, step: 0.1}
  shift: {type: int, min: -4, max: 4, step: 3}
  rate: {type: float, min: 0.001, max: 0.008, step: 0.003, log: true}
  batch: 64",
    ))
    .collect();
    assert_eq!(values(&points, "dropout"), set("0.0 0.1 0.2 0.3 0.4 0.5"));
    assert_eq!(values(&points, "shift"), set("-4 -1 2"));
    assert_eq!(values(&points, "rate"), set("0.001 0.004 0.007"));
    assert_eq!(values(&points, "batch"), set("64"));
}

fn gives_a_parameter_exactly_when_its_conditions_hold(sampler: Sampler) {
    let spec = sampler.spec(NESTED);
    let points: Vec<_> = search(&spec).collect();
    for point in &points {
        let is = |name: &str, value: &str| point.get(name).is_some_and(|found| found.to_string() == value);
        assert_eq!(point.contains_key("momentum"), is("optimizer", "sgd"), "{point:?}");
        assert_eq!(point.contains_key("nesterov"), is("momentum", "0.5") || is("momentum", "0.9"), "{point:?}");
        assert_eq!(point.contains_key("damping"), is("nesterov", "false"), "{point:?}");
    }
    assert_eq!(spec.space.size(), Some(10));
    assert_distinct(points, 10);
}

fn uses_up_a_finite_space_without_repeats(sampler: Sampler) {
    for seed in 0..5 {
        assert_distinct(search(&sampler.spec(&format!("seed: {seed}\n{HUNDRED}"))).take(200), 100);
    }
}

fn suggests_the_same_after_a_rebuild(sampler: Sampler) {
    for rest in [NESTED, &format!("{HUNDRED}\npoints: [{{a: 3}}, {{a: 1, b: 2}}, {{b: 9}}]")] {
        let spec = Arc::new(sampler.spec(rest));
        let unbroken: Vec<_> = search(&spec).collect();
        for known in 0..=unbroken.len() {
            let mut rebuilt = Search::new(spec.clone());
            unbroken[..known]
                .iter()
                .for_each(|point| rebuilt.observe(rebuilt.trials() + 1, point.clone(), Outcome::Running));
            assert_eq!(rebuilt.suggest().as_ref(), unbroken.get(known), "after {known} trials");
        }
    }
}

fn tries_the_listed_points_first_and_only_once(sampler: Sampler) {
    let listed = "points: [{a: 7, b: 7}, {a: 4}, {b: 7, a: 7}, {a: 1, b: 1}]";
    let points: Vec<_> = search(&sampler.spec(&format!("{HUNDRED}\n{listed}"))).collect();
    assert_eq!(shown(points[0].clone()), "a=7 b=7");
    assert_eq!(points[1]["a"], 4.into());
    assert_eq!(shown(points[2].clone()), "a=1 b=1");
    assert_distinct(points, 100);
}

fn starts_at_once_in_a_vast_space(sampler: Sampler) {
    let axis = "{type: int, min: 1, max: 1000000}";
    let spec = sampler.spec(&format!("space: {{a: {axis}, b: {axis}, c: {axis}}}"));
    assert_eq!(spec.space.size(), Some(10_u64.pow(18)));
    assert_distinct(search(&spec).take(20), 20);
}

fn tries_an_empty_space_once(sampler: Sampler) {
    assert_eq!(search(&sampler.spec("")).take(2).collect::<Vec<_>>(), [Params::new()]);
}

fn takes_earlier_trials_to_have_used_a_new_default(sampler: Sampler) {
    let wider = sampler.spec("space: {a: {type: bool}, b: {type: int, min: 1, max: 2, default: 1}}");
    let mut wider = Search::new(Arc::new(wider));
    search(&sampler.spec("space: {a: {type: bool}}"))
        .for_each(|point| wider.observe(wider.trials() + 1, point, Outcome::Running));
    let rest: Vec<_> = std::iter::from_fn(|| wider.suggest()).collect();
    assert_eq!(values(&rest, "b"), set("2"));
    assert_distinct(rest, 2);
}

fn covers_continuous_ranges(sampler: Sampler) {
    let space = "space: {x: {type: float, min: -1, max: 3}, lr: {type: float, min: 1e-6, max: 1e-2, log: true}}";
    let points: Vec<_> = search(&sampler.spec(space)).take(400).collect();
    for (name, min, middle, max) in [("x", -1.0, 1.0, 3.0), ("lr", 1e-6, 1e-4, 1e-2)] {
        let draws = || points.iter().map(|point| point[name].as_f64().unwrap());
        assert!(draws().all(|draw| (min..=max).contains(&draw)));
        let below = draws().filter(|draw| *draw < middle).count();
        assert!((160..=240).contains(&below), "{below} of 400 draws of {name} are in the lower half");
    }
    assert_distinct(points, 400);
}

#[test]
fn a_grid_turns_its_last_parameter_fastest() {
    let spec = spec("sampler: grid\nspace: {a: {type: int, min: 1, max: 2}, b: {type: choice, values: [y, x]}}");
    assert_eq!(search(&spec).map(shown).collect::<Vec<_>>(), ["a=1 b=y", "a=1 b=x", "a=2 b=y", "a=2 b=x"]);
}

#[test]
fn manual_tries_only_the_listed_points_with_their_defaults() {
    let spec = spec(
        "sampler: manual
space: {a: {type: int, min: 1, max: 9}, b: {type: int, min: 1, max: 9, default: 5}}
points: [{a: 2}, {a: 1, b: 1}, {a: 2, b: 5}]",
    );
    assert_eq!(search(&spec).map(shown).collect::<Vec<_>>(), ["a=2 b=5", "a=1 b=1"]);
}

#[test]
fn a_continuous_range_of_two_floats_ends() {
    assert_distinct(search(&spec("space: {x: {type: float, min: 1, max: 1.0000000000000002}}")).take(3), 2);
}
