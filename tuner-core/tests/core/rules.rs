//! `require`: what a rule means, and that every sampler keeps to it.

use std::collections::HashSet;
use std::sync::Arc;

use tuner_core::Params;
use tuner_core::sampler::{Outcome, Search, without_history};
use tuner_core::spec::StudySpec;

use crate::support::{assert_mentions, file, search, shown, spec};

const SAMPLERS: [&str; 6] = ["random", "sobol", "tpe", "gp", "auto", "grid"];

const MIXED: &str = "
sampler: grid
space:
  n: {type: int, min: 1, max: 4}
  opt: [sgd, adam]
  opt.beta-1: {type: choice, values: [0.5, 0.9], when: {opt: adam}}
  depth: [null, 2]
  sizes: [[8], [8, 4]]
  head: {type: fixed, value: {width: 3}}";

fn number(point: &Params, name: &str) -> f64 {
    point[name].as_f64().unwrap()
}

/// Up to `count` points, each scored before the next is chosen.
fn tried(study: StudySpec, count: u32, score: impl Fn(&Params) -> f64) -> Vec<Params> {
    let mut search = Search::new(Arc::new(study));
    let trial = |trial| {
        let point = search.suggest()?;
        search.observe(trial, point.clone(), Outcome::Pruned { step: 1, score: score(&point) });
        Some(point)
    };
    (1..=count).map_while(trial).collect()
}

#[test]
fn a_rule_means_what_it_does_in_python() {
    // Of 4 * 3 * 2 * 2 = 48 points.
    for (rule, count) in [
        ("n % 2 == 0", 24),
        ("n / 2 == .5", 12),
        ("n // 2 == 1.", 24),
        ("1 < n <= 3", 24),
        ("-n % 3 == 2", 24),
        ("2 * n ** 2 * -1 < -1e1", 24),
        ("n * 0.5 * 2 ** -1 == 1", 12),
        ("n in [1, 2.0] and not opt != 'sgd'", 8),
        ("n not in (1, 2)", 24),
        ("4 % (n - 1) == 0", 24),
        ("depth is None or depth >= n", 36),
        ("depth is not null", 24),
        ("len(sizes) == n and sum(sizes) > max(n, 9) and sizes[-1] == min(sizes)", 6),
        ("round(n * 0.1, 9) == 0.3 and int(n / 2) == round(n / 3)", 12),
        ("abs(n - head.width) == 1", 24),
        ("n > 3 if opt == 'sgd' else True", 36),
        ("opt.beta-1 > 0.6", 32),
        ("opt == 'adam' and opt.beta-1 > 0.6 or opt == 'sgd' and n == 1", 20),
    ] {
        let study = spec(&format!("require: [{rule:?}]{MIXED}"));
        assert_eq!((search(&study).count() as u64, study.planned_trials()), (count, Some(count)), "{rule}");
    }
}

#[test]
fn a_rule_that_could_be_misread_is_refused_with_its_mend() {
    for (rule, mend) in [
        ("dept > 1", "did you mean `depth`?"),
        ("opt.beta > 1", "did you mean `opt.beta-1`?"),
        ("opt == sgd", "as in `'sgd'`"),
        ("opt != 'adma' or n > 1", "did you mean `'adam'`?"),
        ("opt not in ('sgd', 'Adam')", "did you mean `'adam'`?"),
        ("'2' == n or n > 3", "`n` is never the text `'2'`"),
        ("n % 2", "expected a condition"),
        ("n = 2", "write `==`"),
        ("n > 1 && n < 3", "write `and`"),
        ("n ^ 2 > 1", "write `**`"),
        ("n >", "no expression"),
        ("-(n + 1) ** 2 < 0", "parentheses"),
        ("2 ** n ** 2 < 9", "parentheses"),
        ("depth < 3", "`depth == null or"),
        ("n / 0 > 1", "divides by zero"),
        ("99999999 * 'sgd' == opt", "no number"),
        ("n in [1] * 99999999", "no number"),
    ] {
        let refused = StudySpec::parse(&file(&format!("require:\n- n > 0\n- {rule:?}{MIXED}"))).unwrap_err();
        assert_mentions(refused, &["line 5: `require.1`", mend]);
    }
}

#[test]
fn a_space_or_a_listed_point_that_cannot_be_valid_is_refused() {
    let refused = |rest: &str| StudySpec::parse(&file(rest)).unwrap_err();
    assert_mentions(refused("require: [a > 1, a < 2]\nspace: {a: [1, 2]}"), &["line 3: `require`", "no point"]);
    assert_mentions(
        refused("require: a > 1\nspace: {a: {type: float, min: 0, max: 1}}"),
        &["no valid point", "`a > 1`"],
    );
    for point in ["{a: 2, b: 1}", "{a: 2}"] {
        let study = format!("points: [{point}]\nrequire: a < b\nspace: {{a: [1, 2], b: [1, 2]}}");
        assert_mentions(refused(&study), &["line 3: `points.0`", "`a < b`"]);
    }
}

#[test]
fn every_sampler_uses_up_the_valid_points_and_no_others() {
    for sampler in SAMPLERS {
        let study = spec(&format!(
            "sampler: {sampler}\nrequire: [width % heads == 0]\npoints: [{{heads: 7}}]
space: {{width: {{type: int, min: 10, max: 20}}, heads: {{type: int, min: 2, max: 8}}}}"
        ));
        let valid = (10..=20).flat_map(|width| (2..=8).filter(move |heads| width % heads == 0)).count();
        assert_eq!(study.planned_trials(), Some(valid as u64));
        let points = tried(study, 99, |point| number(point, "width") - number(point, "heads"));
        assert_eq!(shown(points[0].clone()), "width=14 heads=7");
        assert!(points.iter().all(|point| number(point, "width") % number(point, "heads") == 0.0), "{sampler}");
        assert_eq!((points.len(), HashSet::<String>::from_iter(points.into_iter().map(shown)).len()), (valid, valid));
    }
}

#[test]
fn the_learning_samplers_approach_a_best_point_on_the_edge_of_a_rule() {
    let space = "space: {a: &unit {type: float, min: 0, max: 1}, b: *unit}\nrequire: a + b <= 1";
    let loss = |point: &Params| (number(point, "a") - 0.9).powi(2) + (number(point, "b") - 0.9).powi(2);
    for sampler in ["gp", "tpe"] {
        let points = tried(spec(&format!("sampler: {sampler}\n{space}")), 50, loss);
        assert!(points.len() == 50 && points.iter().all(|point| number(point, "a") + number(point, "b") <= 1.0));
        let best = points.iter().map(loss).fold(f64::MAX, f64::min);
        assert!(best < 0.35, "{sampler} reached {best}, and the least is 0.32");
    }
    assert_eq!(without_history(&spec(&format!("sampler: random\n{space}")), 1), None);
}

#[test]
fn tight_rules_do_not_end_a_search() {
    let space = "space: {a: &unit {type: float, min: 0, max: 1}, b: *unit}\nrequire: [a < 1e-4, b > 0.9999]";
    let points = tried(spec(space), 12, |point| number(point, "a"));
    assert!(points.len() == 12 && points.iter().all(|point| number(point, "a") < 1e-4 && number(point, "b") > 0.9999));

    let sparse = "space: {a: &n {type: int, min: 1, max: 100}, b: *n, c: *n, d: *n}
require: [a * b == 10000, c * d <= 2]";
    for sampler in ["grid", "random"] {
        let study = spec(&format!("sampler: {sampler}\n{sparse}"));
        assert_eq!((study.planned_trials(), search(&study).count()), (Some(3), 3));
    }
}

#[test]
fn rules_are_stored_and_are_kept_from_workers() {
    let study = spec("require: a < 2\nspace: {a: [1, 2]}");
    assert_eq!(StudySpec::from_json(&study.to_json()).unwrap().planned_trials(), Some(1));
    assert_eq!(StudySpec::parse(&study.to_json()).unwrap(), study);
    assert_eq!(study.for_workers(), spec("space: {a: [1, 2]}"));
}
