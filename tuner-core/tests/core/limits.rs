//! A study at a limit is read, and one past it is refused by name.

use tuner_core::limits;
use tuner_core::spec::{Document, StudySpec};

use crate::support::{assert_mentions, file, search, shown, spec};

fn listed(count: usize, item: impl Fn(usize) -> String) -> String {
    Vec::from_iter((0..count).map(item)).join(", ")
}

#[track_caller]
fn assert_limit(most: usize, rest: impl Fn(usize) -> String, parts: &[&str]) {
    spec(&rest(most));
    assert_mentions(StudySpec::parse(&file(&rest(most + 1))).unwrap_err(), parts);
}

#[test]
fn each_limit_is_exact() {
    let parameters = |count| format!("space: {{{}}}", listed(count, |number| format!("p{number}: 1")));
    assert_limit(limits::PARAMETERS, parameters, &["line 3: `space`", "1000 parameters, found 1001"]);
    let choice = |count| format!("space: {{x: {{type: choice, values: [{}]}}}}", listed(count, |it| it.to_string()));
    assert_limit(limits::CHOICES, choice, &["`space.x.values`", "10000 values, found 10001"]);
    let points = |count| format!("points: [{}]", listed(count, |_| "{}".to_owned()));
    assert_limit(limits::POINTS, points, &["line 3: `points`", "10000 points, found 10001"]);
    assert_limit(limits::NAME_BYTES, |bytes| format!("space: {{{}: 1}}", "x".repeat(bytes)), &["256 bytes", "has 257"]);
}

#[test]
fn a_huge_or_deeply_nested_file_is_refused() {
    let refusal = |rest: &str| StudySpec::parse(&file(rest)).unwrap_err();
    let nested = |depth| format!("{}{}", "[".repeat(depth), "]".repeat(depth));
    assert_mentions(refusal(&"#".repeat(limits::SPEC_BYTES)), &["may have 1048576 bytes"]);
    assert_mentions(refusal(&format!("space: {}", nested(limits::NESTING))), &["line 3", "nested 64 deep"]);
    assert!(StudySpec::parse(&nested(50_000)).is_err());
    assert!(Document::from_toml(&format!("space = {}", nested(50_000))).is_err());
}

#[test]
fn aliases_may_be_many_but_cannot_make_a_file_larger_than_it_could_be_without() {
    let sharing = |first: &str| format!("space: {{first: &it {first}, {}}}", listed(999, |it| format!("p{it}: *it")));
    assert_eq!(spec(&sharing("{type: bool}")).space.iter().len(), 1_000);

    let level = |level: usize| format!("&a{} [{}]", level + 1, listed(10, |_| format!("*a{level}")));
    for rest in [format!("points: [&a0 lol, {}]", listed(9, level)), sharing(&"x".repeat(2_000))] {
        assert_mentions(StudySpec::parse(&file(&rest)).unwrap_err(), &["line 3", "with its aliases written out"]);
    }
}

#[test]
fn a_file_that_the_oracle_would_refuse_as_json_is_refused_at_once() {
    let quotes = file(&format!("space:\n  x: a{}", "\"".repeat(limits::SPEC_BYTES / 2)));
    assert_mentions(StudySpec::parse(&quotes).unwrap_err(), &["as JSON with its defaults", "1048576 bytes"]);
}

#[test]
fn a_grid_of_a_quintillion_points_is_counted_and_begun_without_listing_it() {
    let study = spec(&format!(
        "sampler: grid\nspace: {{{}}}",
        listed(6, |number| format!("p{number}: {{type: int, min: 1, max: 1000}}"))
    ));
    assert_eq!(study.space.size(), Some(10_u64.pow(18)));
    assert_eq!(search(&study).map(shown).nth(1).unwrap(), "p0=1 p1=1 p2=1 p3=1 p4=1 p5=2");
}
