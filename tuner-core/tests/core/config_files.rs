//! Setting parameters in a script's own configuration file.

use std::path::Path;

use serde_json::{Value as Json, json};
use tuner_core::config::Config;

use crate::support::{assert_mentions, search, spec};

/// The copy for the first trial, and the warnings.
fn copy(name: &str, text: &str, space: &str) -> Result<(String, String), String> {
    let study = spec(&format!("space: {{{space}}}\ntrain: {{command: [t, '{{config}}'], config: {name}}}"));
    let (command, parse) = (study.command().unwrap(), || Config::parse(Path::new(name), text.as_bytes()));
    let warnings = parse()?.check(command, &study.space).map_err(|error| error.to_string())?;
    let copy = parse()?.with(command, &search(&study).next().unwrap())?;
    Ok((copy, warnings.iter().map(ToString::to_string).collect()))
}

fn read_back(text: &str, space: &str) -> Json {
    serde_saphyr::from_str(&copy("c.yaml", text, space).unwrap().0).unwrap()
}

#[test]
fn other_values_keep_their_spelling_and_new_ones_suit_every_reader() {
    let text =
        "\u{feff}eps: 1e-8\r\nuse: no\r\nout: ${dir}/x\r\nsize: !!python/tuple [1]\r\nlr: !!int 1\r\nname: a\r\n";
    let (copy, warnings) = copy("c.YML", text, "lr: 2e-5, name: 'on', size: [[3]]").unwrap();
    let expected = "---\neps: 1e-8\nuse: no\nout: ${dir}/x\nsize: !!python/tuple\n  - 3\nlr: 2.0e-5\nname: \"on\"\n";
    assert_eq!((copy.as_str(), warnings.as_str()), (expected, ""));
}

#[test]
fn aliases_follow_their_anchor_and_an_anchor_follows_no_alias() {
    let text = "base: &b {a: 1, deep: {c: 2}}\nsame: *b\nmore: {<<: *b, d: 3}";
    let expected = json!({
        "base": {"a": 7, "deep": {"c": 2}}, "same": {"a": 7, "deep": {"c": 8}}, "more": {"a": 9, "deep": {"c": 2}, "d": 3}
    });
    assert_eq!(read_back(text, "same.deep.c: 8, more.a: 9, base.a: 7"), expected);
    assert_eq!(read_back("a: {b: &x [1]}\nc: *x", "a: null"), json!({"a": null, "c": [1]}));
}

#[test]
fn a_name_reaches_list_items_keys_with_dots_and_chosen_maps() {
    let text = "layers: [{units: 1}, {units: 2}]\na.b: 1\nopt: {name: sgd, lr: 1}\nempty:";
    let space = "layers.1.units: 5, a.b: 6, opt.lr: 7, opt: [{name: adam}], empty.x: 8";
    let expected =
        json!({"layers": [{"units": 1}, {"units": 5}], "a.b": 6, "opt": {"name": "adam", "lr": 7}, "empty": {"x": 8}});
    assert_eq!(read_back(text, space), expected);
}

#[test]
fn json_keeps_what_only_python_reads() {
    let text = "{\n\t\"big\": 123456789012345678901234567890, \"max\": -Infinity, \"s\": \"\\ud83d\\ude00\", \"a\": {\"b\": []}}";
    let copy: String = copy("c.json", text, "a.b: [[1, null]]").unwrap().0.split_whitespace().collect();
    assert_eq!(copy, r#"{"big":123456789012345678901234567890,"max":-Infinity,"s":"😀","a":{"b":[1,null]}}"#);
}

#[test]
fn toml_keeps_its_dates_and_leaves_null_out() {
    let text = "day = 2024-05-01\n[model]\ndepth = 3\nlr = 1\n[[layers]]\nunits = 1\n";
    let (copy, _) = copy("c.toml", text, "model.depth: null, model.lr: 0.5, layers.0.units: 9").unwrap();
    assert_eq!(copy, "day = 2024-05-01\n[model]\nlr = 0.5\n[[layers]]\nunits = 9\n");
}

#[test]
fn a_key_that_the_file_lacks_is_named_with_the_nearest() {
    let text = "optim: {lr: 1, momentum: 0}";
    assert_mentions(copy("c.yaml", text, "lr: 1").unwrap().1, &["`space.lr`: c.yaml has no", "`optim.lr`?"]);
    assert_mentions(copy("c.yaml", text, "optim.momentom: 1").unwrap().1, &["`optim.momentum`?"]);
    assert_mentions(copy("c.yaml", "train.optim.lr: 1", "optim.lr: 1").unwrap().1, &["`train.optim.lr`?"]);
}

#[test]
fn a_file_of_libkge_need_not_have_the_keys() {
    let study = spec("space: {model: [a, b]}\ntrain: {command: [.venv/bin/kge, start, '{config}'], config: c.yaml}");
    let config = Config::parse(Path::new("c.yaml"), b"dataset.name: toy").unwrap();
    assert!(config.check(study.command().unwrap(), &study.space).unwrap().is_empty());
}

#[test]
fn what_cannot_be_read_or_set_is_refused() {
    for (name, text, space, problem) in [
        ("c.ini", "", "", "ends in `.yaml`"),
        ("c.yaml", "a: 1\n b: [", "", "line 2"),
        ("c.yaml", "a: 1\n---\na: 2", "", "several documents"),
        ("c.yaml", "a: &a [*a]", "", "its own anchor"),
        ("c.json", "{\"a\": 1 // one\n}", "", "not valid JSON"),
        ("c.toml", "a = ", "", "not valid TOML"),
        ("c.yaml", "a: 1", "a.b: 1", "`a` is one value"),
        ("c.yaml", "a: [1]", "a.1: 1", "a list of 1 item"),
        ("c.toml", "a = [1]", "a: [[1], [null]]", "no null"),
    ] {
        assert_mentions(copy(name, text, space).unwrap_err(), &[problem]);
    }
}
