//! What every sampler promises, and then what only some do.

use std::collections::{HashSet, VecDeque};
use std::sync::Arc;

use tuner_core::Params;
use tuner_core::sampler::{Observation, Outcome, Search};
use tuner_core::spec::{Goal, SamplerKind, StudySpec};

use crate::support::{search, shown, spec};

/// Runs the suite over each sampler, and the further groups of checks that it names.
macro_rules! samplers {
    ($($sampler:ident $(: $($group:ident)+)?,)+) => {$(
        mod $sampler {
            samplers!(@checks $sampler:
                stays_on_the_steps_and_within_the_bounds,
                gives_a_parameter_exactly_when_its_conditions_hold,
                uses_up_a_finite_space_without_repeats,
                suggests_the_same_after_a_rebuild,
                tries_the_listed_points_first_and_only_once,
                starts_at_once_in_a_vast_space,
                tries_an_empty_space_once,
                takes_earlier_trials_to_have_used_a_new_default,
                tries_a_point_again_whose_trial_was_replaced,
                tries_a_point_again_while_all_its_trials_are_ignored
            );
            $($(samplers!(@$group $sampler);)+)?
        }
    )+};
    (@continuous $sampler:ident) => {
        samplers!(@checks $sampler: covers_continuous_ranges, ends_in_a_range_of_two_floats, survives_any_scores);
    };
    (@learning $sampler:ident) => {
        samplers!(@checks $sampler:
            closes_in_on_the_optimum_at_any_scale_and_in_either_direction,
            samples_a_failing_region_less_and_less,
            learns_from_pruned_trials_alone,
            learns_nothing_from_an_ignored_trial,
            finds_the_best_branch,
            sends_idle_workers_to_different_points,
            still_learns_from_a_long_history
        );
    };
    (@checks $sampler:ident: $($check:ident),+) => {$(
        #[test]
        fn $check() {
            super::$check(super::Sampler(stringify!($sampler)));
        }
    )+};
}

samplers! {
    auto: continuous learning,
    gp: continuous learning,
    tpe: continuous learning,
    sobol: continuous,
    random: continuous,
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

const SQUARE: &str = "space: {x: {type: float, min: 0, max: 1}, y: {type: float, min: 0, max: 1}}";

fn completed(mean: f64) -> Outcome {
    Outcome::Completed { mean, stddev: None, count: 1 }
}

/// Every sort of outcome, in no pattern that a model could learn.
fn motley(number: u32, _: &Params) -> Outcome {
    let score = f64::from(number * 37 % 23);
    match number % 7 {
        0 => Outcome::Failed,
        1 | 2 => Outcome::Pruned { step: (number % 3 + 1).into(), score },
        3 => Outcome::Completed { mean: score, stddev: Some(2.0), count: 3 },
        _ => completed(score),
    }
}

fn number(point: &Params, name: &str) -> f64 {
    point[name].as_f64().unwrap()
}

/// How far a point of the square is from (0.3, 0.8).
fn miss(point: &Params) -> f64 {
    (number(point, "x") - 0.3).hypot(number(point, "y") - 0.8)
}

fn closest(points: impl IntoIterator<Item = Params>) -> f64 {
    points.into_iter().map(|point| miss(&point)).fold(f64::INFINITY, f64::min)
}

/// The points of a search by one worker, which reports each trial before it asks for the next.
fn scored<F: Fn(u32, &Params) -> Outcome>(spec: &StudySpec, outcome: F) -> impl Iterator<Item = Params> + use<F> {
    let mut search = Search::new(Arc::new(spec.clone()));
    std::iter::from_fn(move || {
        let point = search.suggest()?;
        search.observe(search.trials(), point.clone(), outcome(search.trials(), &point));
        Some(point)
    })
}

/// A search that knows of `trials` evenly spread trials.
fn primed(spec: StudySpec, trials: u32, outcome: impl Fn(&Params) -> Outcome) -> Search {
    let mut spread = spec.clone();
    spread.sampler = SamplerKind::Sobol;
    let mut primed = Search::new(Arc::new(spec));
    for (number, point) in (1..=trials).zip(search(&spread)) {
        primed.observe(number, point.clone(), outcome(&point));
    }
    primed
}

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
    let points: Vec<_> = scored(
        &sampler.spec(
            "space:
  dropout: {type: float, min: 0, max: 0.5, step: 0.1}
  shift: {type: int, min: -4, max: 4, step: 3}
  rate: {type: float, min: 0.001, max: 0.008, step: 0.003, log: true}
  batch: 64",
        ),
        motley,
    )
    .collect();
    assert_eq!(values(&points, "dropout"), set("0.0 0.1 0.2 0.3 0.4 0.5"));
    assert_eq!(values(&points, "shift"), set("-4 -1 2"));
    assert_eq!(values(&points, "rate"), set("0.001 0.004 0.007"));
    assert_eq!(values(&points, "batch"), set("64"));
}

fn gives_a_parameter_exactly_when_its_conditions_hold(sampler: Sampler) {
    let spec = sampler.spec(NESTED);
    let points: Vec<_> = scored(&spec, motley).collect();
    for point in &points {
        let is = |name: &str, value: &str| point.get(name).is_some_and(|found| found.to_string() == value);
        assert_eq!(point.contains_key("momentum"), is("optimizer", "sgd"), "{point:?}");
        assert_eq!(point.contains_key("nesterov"), is("momentum", "0.5") || is("momentum", "0.9"), "{point:?}");
        assert_eq!(point.contains_key("damping"), is("nesterov", "false"), "{point:?}");
    }
    assert_eq!(spec.space.size(), Some(10));
    assert_distinct(points, 10);

    // Large enough for a model to take over, and with a condition that passes through a fixed value.
    let wider = "  size: {type: int, min: 1, max: 4}
  wide: {type: fixed, value: 1, when: {size: [3, 4]}}
  tied: {type: bool, when: {wide: 1}}";
    let points: Vec<_> = scored(&sampler.spec(&format!("{NESTED}\n{wider}")), motley).collect();
    assert!(points.iter().all(|point| point.contains_key("tied") == (number(point, "size") > 2.0)));
    assert_distinct(points, 60);
}

fn uses_up_a_finite_space_without_repeats(sampler: Sampler) {
    for seed in 0..5 {
        assert_distinct(search(&sampler.spec(&format!("seed: {seed}\n{HUNDRED}"))).take(200), 100);
    }
    assert_distinct(scored(&sampler.spec(HUNDRED), |_, point| completed(number(point, "a"))).take(200), 100);
}

fn suggests_the_same_after_a_rebuild(sampler: Sampler) {
    let listed = format!("{HUNDRED}\npoints: [{{a: 3}}, {{a: 1, b: 2}}, {{b: 9}}]");
    for rest in [NESTED, &listed, &format!("{NESTED}\n  x: {{type: float, min: 0, max: 1, step: 1e-9}}")] {
        let spec = Arc::new(sampler.spec(rest));
        let mut unbroken = Search::new(spec.clone());
        let (mut trials, mut running) = (Vec::<(u32, Params, Outcome)>::new(), VecDeque::new());
        for number in 1..=30 {
            // Backwards, and by way of an outcome that no longer holds.
            let mut rebuilt = Search::new(spec.clone());
            for (number, point, outcome) in trials.iter().rev() {
                rebuilt.observe(*number, point.clone(), completed(-1.0));
                rebuilt.observe(*number, point.clone(), *outcome);
            }
            let point = unbroken.suggest();
            assert_eq!(rebuilt.suggest(), point, "at trial {number}");
            let Some(point) = point else { break };
            running.push_back(trials.len());
            trials.push((number, point, Outcome::Running));
            if running.len() > 2 {
                let (number, point, outcome) = &mut trials[running.pop_front().unwrap()];
                *outcome = motley(*number, point);
                unbroken.observe(*number, point.clone(), *outcome);
            }
        }
    }
}

fn tries_a_point_again_whose_trial_was_replaced(sampler: Sampler) {
    let mut search = Search::new(Arc::new(sampler.spec("space: {a: {type: bool}}")));
    let [first, second] = [(); 2].map(|()| search.suggest().unwrap());
    search.observe(1, second, Outcome::Running);
    assert_eq!([(); 2].map(|()| search.suggest()), [Some(first), None]);
}

fn ignored(number: u32, point: Params, outcome: Outcome) -> Observation {
    let mut observation = Observation::new(number, point, outcome);
    observation.is_ignored = true;
    observation
}

fn tries_a_point_again_while_all_its_trials_are_ignored(sampler: Sampler) {
    for listed in ["", "points: [{a: true}]"] {
        let mut search = Search::new(Arc::new(sampler.spec(&format!("space: {{a: {{type: bool}}}}\n{listed}"))));
        let [first, _] = [(); 2].map(|()| search.suggest().unwrap());
        search.learn(ignored(1, first.clone(), completed(1.0)));
        assert_eq!([(); 2].map(|()| search.suggest()), [Some(first.clone()), None]);
        search.observe(1, first.clone(), completed(1.0));
        search.learn(ignored(3, first, completed(2.0)));
        assert_eq!((search.trials(), search.suggest()), (3, None));
    }
}

fn learns_nothing_from_an_ignored_trial(sampler: Sampler) {
    let after = |x: f64, outcome| {
        let mut search = primed(sampler.spec(SQUARE), 15, |point| completed(miss(point)));
        let point = Params::from([("x".to_owned(), x.into())]);
        search.observe(16, point.clone(), outcome);
        search.learn(ignored(16, point, outcome));
        search.suggest()
    };
    assert_eq!(after(0.9, completed(-5.0)), after(0.3, Outcome::Failed));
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
    assert_distinct(scored(&spec, motley).take(20), 20);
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

fn ends_in_a_range_of_two_floats(sampler: Sampler) {
    assert_distinct(search(&sampler.spec("space: {x: {type: float, min: 1, max: 1.0000000000000002}}")).take(3), 2);
}

fn survives_any_scores(sampler: Sampler) {
    let histories: [fn(u32, &Params) -> Outcome; 9] = [
        |_, _| completed(0.5),
        |_, _| Outcome::Failed,
        |number, _| if number == 3 { completed(0.0) } else { Outcome::Failed },
        |number, _| completed(1.0 + f64::from(number % 2) * f64::EPSILON),
        |number, _| completed(f64::from_bits((number % 3).into())),
        |number, _| completed([f64::MAX, f64::MIN, 1e-300][number as usize % 3]),
        |number, _| Outcome::Pruned {
            step: u64::MAX - u64::from(number % 3),
            score: [f64::MAX, f64::MIN][number as usize % 2],
        },
        |number, point| Outcome::Completed {
            mean: miss(point),
            stddev: Some([0.0, f64::MAX][number as usize % 2]),
            count: number % 4,
        },
        |number, point| completed([f64::NAN, f64::INFINITY, miss(point)][number as usize % 3]),
    ];
    for outcome in histories {
        let points: Vec<_> = scored(&sampler.spec(SQUARE), outcome).take(25).collect();
        assert!(points.iter().all(|point| ["x", "y"].iter().all(|name| (0.0..=1.0).contains(&number(point, name)))));
        assert_distinct(points, 25);
    }
}

/// Eighty random points come within 0.02 of the optimum in one search of ten.
fn closes_in_on_the_optimum_at_any_scale_and_in_either_direction(sampler: Sampler) {
    type Score = fn(f64) -> f64;
    let scores: [(Goal, Score); 4] = [
        (Goal::Minimize, |miss| 1e300 * miss * miss),
        (Goal::Minimize, |miss| 1.0 + 1e-10 * miss * miss),
        (Goal::Minimize, |miss| if miss > 0.6 { 1e30 } else { miss * miss }),
        (Goal::Maximize, |miss| 1.0 - miss * miss),
    ];
    for (case, (goal, score)) in scores.into_iter().enumerate() {
        let mut spec = sampler.spec(&format!("seed: {case}\n{SQUARE}"));
        spec.objective.goal = goal;
        let closest = closest(scored(&spec, |_, point| completed(score(miss(point)))).take(80));
        assert!(closest < 0.02, "case {case} came within {closest}");
    }
}

fn samples_a_failing_region_less_and_less(sampler: Sampler) {
    let space = "space: {lr: {type: float, min: 1e-3, max: 10, log: true}, x: {type: float, min: 0, max: 1}}";
    let fails = |point: &Params| number(point, "lr") > 0.1;
    let loss = |point: &Params| (number(point, "lr") / 0.05).log10().powi(2) + (number(point, "x") - 0.3).powi(2);
    let mut failures = [0; 2];
    for seed in 0..3 {
        let spec = sampler.spec(&format!("seed: {seed}\n{space}"));
        let points = scored(&spec, |_, point| if fails(point) { Outcome::Failed } else { completed(loss(point)) });
        points.take(50).enumerate().for_each(|(index, point)| failures[index / 25] += u32::from(fails(&point)));
    }
    // Random search fails 37 times in each half.
    assert!(failures[1] < failures[0] && failures[1] <= 12, "{failures:?}");
}

fn learns_from_pruned_trials_alone(sampler: Sampler) {
    let pruned = |_, point: &Params| match miss(point) {
        miss if miss < 0.25 => Outcome::Pruned { step: 3, score: miss * miss },
        miss => Outcome::Pruned { step: 1, score: miss * miss + 0.2 },
    };
    let near = scored(&sampler.spec(SQUARE), pruned).skip(20).take(20).filter(|point| miss(point) < 0.25).count();
    assert!(near >= 10, "{near} of 20 points are in the best fifth of the space");
}

fn finds_the_best_branch(sampler: Sampler) {
    let spec = sampler.spec(
        "space:
  model: {type: choice, values: [line, tree, net]}
  depth: {type: int, min: 1, max: 9, when: {model: tree}}
  x: {type: float, min: 0, max: 1, when: {model: net}}
  y: {type: float, min: 0, max: 1, when: {model: net}}",
    );
    let loss = |_, point: &Params| match point["model"].as_str() {
        Some("line") => completed(1.0),
        Some("tree") => completed(0.5 + number(point, "depth") / 10.0),
        _ => completed(miss(point).powi(2)),
    };
    let closest = closest(scored(&spec, loss).take(60).filter(|point| point.contains_key("x")));
    assert!(closest < 0.04, "came within {closest}");
}

fn sends_idle_workers_to_different_points(sampler: Sampler) {
    let mut search = primed(sampler.spec(SQUARE), 12, |point| completed(miss(point)));
    let batch: Vec<_> = (0..16).map(|_| search.suggest().unwrap()).collect();
    let cell = |point: &Params| ["x", "y"].map(|name| (number(point, name) * 50.0) as u32);
    let cells: HashSet<_> = batch.iter().map(cell).collect();
    assert!(cells.len() >= 10, "16 workers share {} small cells", cells.len());
}

fn still_learns_from_a_long_history(sampler: Sampler) {
    let mut search = primed(sampler.spec(SQUARE), 20_000, |point| completed(miss(point)));
    let closest = closest((0..4).map(|_| search.suggest().unwrap()));
    assert!(closest < 0.03, "came within {closest}");
}

#[test]
fn a_gaussian_process_discounts_a_score_whose_executions_disagree() {
    let near_fluke = |stddev| {
        let steady = |mean| Outcome::Completed { mean, stddev: Some(0.001), count: 5 };
        let mut search = primed(Sampler("gp").spec(SQUARE), 20, |point| steady(miss(point).powi(2)));
        let fluke = Params::from([("x".to_owned(), 0.8.into()), ("y".to_owned(), 0.2.into())]);
        search.observe(21, fluke, Outcome::Completed { mean: -0.3, stddev: Some(stddev), count: 5 });
        miss(&search.suggest().unwrap()) > 0.4
    };
    assert!(near_fluke(0.001));
    assert!(!near_fluke(3.0));
}

#[test]
fn a_gaussian_process_leaves_a_spent_valley_for_a_narrower_and_deeper_one() {
    let wide = |point: &Params| 0.1 + (number(point, "x") - 0.75).powi(2) + (number(point, "y") - 0.25).powi(2);
    let loss = |_, point: &Params| completed(wide(point).min(6.0 * miss(point).powi(2)));
    for seed in 0..3 {
        let closest = closest(scored(&Sampler("gp").spec(&format!("seed: {seed}\n{SQUARE}")), loss).take(50));
        assert!(closest < 0.02, "seed {seed} came within {closest}");
    }
}

#[test]
fn sobol_puts_one_point_in_every_cell_and_differs_by_seed() {
    let points = |seed| search(&spec(&format!("sampler: sobol\nseed: {seed}\n{SQUARE}"))).take(64).collect::<Vec<_>>();
    let cell = |point: &Params| ["x", "y"].map(|name| (number(point, name) * 8.0) as u32);
    assert_eq!(points(1).iter().map(cell).collect::<HashSet<_>>().len(), 64);
    assert_distinct(points(1).into_iter().chain(points(2)), 128);
}

#[test]
fn sobol_goes_on_beyond_its_tables() {
    let axes: Vec<_> = (0..300).map(|index| format!("x{index}: {{type: float, min: 0, max: 1}}")).collect();
    let point = search(&spec(&format!("sampler: sobol\nspace: {{{}}}", axes.join(", ")))).next().unwrap();
    assert!((number(&point, "x0") - number(&point, "x256")).abs() > 1e-4);

    let line = spec("sampler: sobol\nspace: {x: {type: float, min: 0, max: 1}}");
    let draws: Vec<_> = search(&line).step_by(1 << 16).take(2).map(|point| number(&point, "x")).collect();
    assert!((draws[0] - draws[1]).abs() > 1e-4);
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
fn an_optimum_on_the_edge_of_failure_does_not_halt_the_default_search() {
    let unit = "{type: float, min: 0, max: 1}";
    for seed in 0..4 {
        let file = format!(
            "{{name: s, objective: {{metric: m, goal: min}}, seed: {seed}, space: {{x: {unit}, y: {unit}, z: {unit}}}}}"
        );
        let mut search = Search::new(StudySpec::parse(&file).unwrap().into());
        let mut streak = 0;
        for trial in 1..=40 {
            let point = search.suggest().unwrap();
            let size = number(&point, "x") + number(&point, "y");
            let outcome =
                if size > 1.3 { Outcome::Failed } else { completed((number(&point, "z") - 0.5).powi(2) - size) };
            streak = if outcome == Outcome::Failed { streak + 1 } else { 0 };
            assert!(streak < 5, "seed {seed}, trial {trial}");
            search.observe(trial, point, outcome);
        }
    }
}
