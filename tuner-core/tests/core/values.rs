//! Null, lists and maps as the values of parameters.

use serde_json::json;
use tuner_core::Value;
use tuner_core::spec::StudySpec;

use crate::support::{assert_mentions, file, search, shown, spec};

const STUDY: &str = "
sampler: grid
space:
  depth: {type: choice, values: [2, null], default: null}
  sizes: [[8], [8, 4]]
  loss: {type: fixed, value: {name: huber, delta: 1.0}, when: {depth: null, sizes: [[8.0, 4]]}}
points: [{sizes: [8, 4]}]";

#[test]
fn they_serve_as_choices_defaults_conditions_and_points() {
    let study = spec(STUDY);
    let points: Vec<_> = search(&study).map(shown).collect();
    let listed = r#"depth=null sizes=[8,4] loss={"name":"huber","delta":1.0}"#;
    assert_eq!(points, [listed, "depth=2 sizes=[8]", "depth=2 sizes=[8,4]", "depth=null sizes=[8]"]);
    assert_eq!(serde_json::from_str::<StudySpec>(&study.to_json()).unwrap(), study);
    assert_eq!(StudySpec::parse(&study.to_json()).unwrap(), study);
}

#[test]
fn text_that_spells_one_is_admitted() {
    let study = spec(STUDY);
    let admit = |name, text: &str| json!(study.space.get(name).unwrap().domain.admit(&text.into()).unwrap());
    assert_eq!([admit("depth", "None"), admit("sizes", "[8, 4]")], [json!(null), json!([8, 4])]);
}

#[test]
fn an_older_program_is_shown_their_text() {
    let mut study = spec(STUDY);
    assert_eq!(study.features().count(), 1);
    study.remove_new_keys();
    let study = StudySpec::parse(&study.to_json()).unwrap();
    assert_eq!((study.features().count(), study.planned_trials()), (0, Some(4)));
    assert_eq!(study.points[0]["sizes"], Value::from("[8,4]"));
}

#[test]
fn mistakes_are_named_with_their_mend() {
    let deep = format!("{{x: {}1{}}}", "[".repeat(18), "]".repeat(18));
    for (space, mend) in [
        ("{x: [{a: 1, b: 2}, {b: 2.0, a: 1}]}", "listed twice"),
        ("{x: [null, 'null']}", "listed twice"),
        ("{x: []}", "found 0"),
        (&deep, "nested 16 deep"),
        ("{model: {depth: {type: int, min: 1, max: 2}}}", "dotted name, such as `model.depth`"),
        ("{model: {type: vit, steps: {type: int, min: 1, max: 2}}}", "dotted name, such as `model.steps`"),
        ("{optim: {lr: [0.1, 0.2]}}", "dotted name, such as `optim.lr`"),
        ("\n  x:\n  type: int\n  min: 1", "indent its `type`"),
    ] {
        assert_mentions(StudySpec::parse(&file(&format!("space: {space}"))).unwrap_err(), &[mend]);
    }
}
