//! What the learning samplers make of earlier work: other studies, and trials from before the space changed.

use std::sync::Arc;

use tuner_core::sampler::{Outcome, Search, Source};
use tuner_core::spec::StudySpec;
use tuner_core::{Params, Value};

use crate::support::{search, spec};

const UNIT: &str = "{type: float, min: 0, max: 1}";

fn study(sampler: &str, space: &str) -> StudySpec {
    spec(&format!("seed: 1\nsampler: {sampler}\nspace: {{{}}}", space.replace("UNIT", UNIT)))
}

fn number(point: &Params, name: &str) -> f64 {
    point[name].as_f64().unwrap()
}

/// The squared distance from 0.3 in `x`, 0.8 in `y` and 0.6 in `z`, as far as the point has them.
fn bowl(point: &Params) -> f64 {
    let miss = |(name, best): (&str, f64)| Some((point.get(name)?.as_f64()? - best).powi(2));
    [("x", 0.3), ("y", 0.8), ("z", 0.6)].into_iter().filter_map(miss).sum()
}

/// Sixty evenly spread trials.
fn source(space: &str, loss: impl Fn(&Params) -> f64) -> Source {
    let mut trials: Vec<_> =
        search(&study("sobol", space)).take(60).map(|point| (point.clone(), loss(&point))).collect();
    trials.sort_by(|a, b| a.1.total_cmp(&b.1));
    Source::new(trials)
}

fn completed(mean: f64) -> Outcome {
    Outcome::Completed { mean, stddev: None, count: 1 }
}

fn started(spec: &StudySpec, sources: &[Source]) -> Search {
    let mut search = Search::new(Arc::new(spec.clone()));
    sources.iter().for_each(|source| search.warm_start(source));
    search
}

/// The next trials on the bowl, all of which have to be inside the space.
fn go_on(spec: &StudySpec, mut search: Search, trials: usize) -> Vec<Params> {
    let next = |_| {
        let point = search.suggest().unwrap();
        assert!(spec.space.holds(&point) && point.len() == spec.space.iter().len(), "{point:?}");
        search.observe(search.trials(), point.clone(), completed(bowl(&point)));
        point
    };
    (0..trials).map(next).collect()
}

fn least(points: &[Params]) -> f64 {
    points.iter().map(bowl).fold(f64::INFINITY, f64::min)
}

const CUBE: &str = "x: UNIT, y: UNIT, z: UNIT";

#[test]
fn a_related_source_on_another_scale_and_range_saves_most_trials() {
    let related = |point: &Params| 500.0 * (bowl(point) + 0.1 * number(point, "x")) - 40.0;
    let sources = [source("x: {type: float, min: -0.5, max: 0.9}, y: UNIT, z: UNIT, extra: {type: bool}", related)];
    for (sampler, gain) in [("auto", 10.0), ("tpe", 1.5)] {
        let spec = study(sampler, CUBE);
        let [warm, cold] = [&sources[..], &[]].map(|sources| least(&go_on(&spec, started(&spec, sources), 10)));
        assert!(warm * gain < cold, "{sampler} came within {warm}, and {cold} without the source");
    }
}

#[test]
fn a_misleading_source_is_soon_ignored() {
    let spec = study("auto", CUBE);
    let least = least(&go_on(&spec, started(&spec, &[source(CUBE, |point| -bowl(point))]), 28));
    assert!(least < 1e-3, "came within {least}");
}

#[test]
fn a_good_source_is_found_among_useless_ones_even_if_it_lacks_a_parameter() {
    let sources = [
        source(CUBE, |point| -bowl(point)),
        source("other: UNIT", |point| number(point, "other")),
        source(CUBE, |_| 1.0),
        source(CUBE, |point| if number(point, "x") > 0.5 { f64::MIN } else { f64::MAX }),
        Source::new(Vec::new()),
        source("x: UNIT, y: UNIT", bowl),
    ];
    let spec = study("auto", CUBE);
    let least = least(&go_on(&spec, started(&spec, &sources), 16));
    assert!(least < 1e-3, "came within {least}");
}

#[test]
fn the_trials_of_a_source_are_not_the_study_s_own() {
    let space = "a: {type: int, min: 1, max: 20}";
    let mut search = started(&study("auto", space), &[source(space, |point| (number(point, "a") - 7.0).abs())]);
    assert_eq!(search.trials(), 0);
    let points: Vec<_> = std::iter::from_fn(|| search.suggest()).collect();
    assert_eq!((&points[0]["a"], points.len()), (&Value::Int(7), 20));
}

#[test]
fn a_rebuilt_search_with_the_same_sources_suggests_the_same() {
    let (spec, sources) = (study("auto", CUBE), [source("x: UNIT, y: UNIT", bowl)]);
    let points = go_on(&spec, started(&spec, &sources), 12);
    for known in [2, 11] {
        let mut rebuilt = started(&spec, &sources);
        for (index, point) in points[..known].iter().enumerate().rev() {
            rebuilt.observe(index as u32 + 1, point.clone(), completed(bowl(point)));
        }
        assert_eq!(rebuilt.suggest().as_ref(), Some(&points[known]));
    }
}

/// A search that has the source's trials as its own, from before its space changed.
fn changed(spec: &StudySpec, earlier: &Source) -> Search {
    let mut search = started(spec, &[]);
    for (number, (point, loss)) in (1..).zip(&earlier.trials) {
        search.observe(number, point.clone(), completed(*loss));
    }
    search
}

#[test]
fn trials_beyond_a_narrowed_range_are_not_taken_for_results_at_its_edge() {
    // Far to the right of the new range, all is better.
    let earlier = source("x: {type: float, min: 0, max: 2}, y: UNIT", |point| match number(point, "x") {
        x if x > 1.2 => bowl(point) - 4.0 * (x - 1.2),
        _ => bowl(point),
    });
    for (sampler, within) in [("auto", 1e-3), ("tpe", 1e-2)] {
        let spec = study(sampler, "x: {type: float, min: 0, max: 0.6}, y: UNIT");
        let least = least(&go_on(&spec, changed(&spec, &earlier), 6));
        assert!(least < within, "{sampler} came within {least}");
    }
}

#[test]
fn trials_with_a_value_that_the_space_has_lost_still_show_where_the_others_are_best() {
    let earlier =
        source("x: UNIT, y: UNIT, k: {type: choice, values: [7, 8]}", |point| bowl(point) - number(point, "k") / 20.0);
    for k in ["{type: choice, values: [1, 2]}", "1", "{type: int, min: 1, max: 2}"] {
        for (sampler, trials, within) in [("auto", 6, 2e-3), ("tpe", 10, 1e-2)] {
            let spec = study(sampler, &format!("x: UNIT, y: UNIT, k: {k}"));
            let least = least(&go_on(&spec, changed(&spec, &earlier), trials));
            assert!(least < within, "with {k}, {sampler} came within {least}");
        }
    }
}

#[test]
fn a_default_outside_its_range_leaves_auto_with_its_gaussian_process() {
    let earlier = source("x: UNIT, y: UNIT", bowl);
    for new in ["{type: choice, values: [a, b], default: c}", "{type: float, min: 0.1, max: 1, log: true, default: 0}"]
    {
        let [auto, gp] = ["auto", "gp"].map(|sampler| {
            let spec = study(sampler, &format!("x: UNIT, y: UNIT, new: {new}"));
            go_on(&spec, changed(&spec, &earlier), 5)
        });
        assert_eq!(auto, gp);
        assert!(least(&auto) < 2e-3, "with {new}, came within {}", least(&auto));
    }
}
