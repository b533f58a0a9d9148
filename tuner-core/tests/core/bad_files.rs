//! A bad study file names its line, its key and the mend.

use tuner_core::limits;
use tuner_core::spec::{Document, StudySpec};

use crate::support::{assert_mentions, file};

#[track_caller]
fn assert_refused(rest: &str, parts: &[&str]) {
    assert_mentions(StudySpec::parse(&file(rest)).unwrap_err(), parts);
}

/// Puts the parameter `x` on line 6, below two that it can depend on.
#[track_caller]
fn assert_bad_parameter(parameter: &str, key: &str, mend: &str) {
    let space = "space:\n  kind: {type: choice, values: [a, b]}\n  rate: {type: float, min: 0, max: 1}";
    assert_refused(&format!("{space}\n  x: {parameter}"), &[&format!("line 6: `space.{key}`: "), mend]);
}

#[test]
fn an_unknown_key_names_the_nearest_known_one() {
    assert_refused("max_trails: 3", &["line 3: `max_trails`: unknown key", "did you mean `max_trials`?"]);
    assert_refused("train:\n  model: mlp\n  max_step: 3", &["line 5: `train.max_step`", "did you mean `max_steps`?"]);
    assert_bad_parameter("{typ: int, min: 1, max: 2}", "x.typ", "did you mean `type`?");
    assert_bad_parameter("{type: bool, min: 1}", "x.min", "unknown key");
}

#[test]
fn an_unknown_word_lists_the_known_ones() {
    assert_refused("sampler: randon", &["line 3: `sampler`", "did you mean `random`?", "`grid`"]);
    assert_bad_parameter("{type: flaot}", "x.type", "did you mean `float`?");
}

#[test]
fn a_missing_key_comes_with_an_example() {
    assert_mentions(StudySpec::parse("name: a").unwrap_err(), &["`objective` is missing", "goal: minimize"]);
    assert_refused("train:\n  model: mlp", &["line 3: `train`", "`max_steps: 30`"]);
    assert_bad_parameter("{type: int, min: 1}", "x", "`max: 10`");
}

#[test]
fn a_wrong_value_says_what_was_expected_and_found() {
    assert_refused("max_trials: 0", &["line 3: `max_trials`", "1 or more", "found `0`"]);
    assert_refused("max_trials: 2.5", &["line 3: `max_trials`", "whole number", "found `2.5`"]);
    assert_refused("seed: -1", &["line 3: `seed`", "0 or more"]);
    assert_refused("executions_per_trial: 5000", &["line 3: `executions_per_trial`", "from 1 to 1000"]);
    assert_refused("train: {model: m, max_steps: 1, timeout: soon}", &["line 3: `train.timeout`", "`90s`"]);
}

#[test]
fn a_bad_range_names_its_mend() {
    assert_bad_parameter("{type: float, min: 2, max: 1}", "x.min", "swap them");
    assert_bad_parameter("{type: float, min: 0, max: 1, log: true}", "x.min", "leave `log` out");
    assert_bad_parameter("{type: int, min: 0, max: 9, step: 0}", "x.step", "above 0");
    assert_bad_parameter("{type: int, min: 0.5, max: 9}", "x.min", "a whole number");
    assert_bad_parameter("{type: float, min: 0, max: .inf}", "x.max", "a finite number");
    assert_bad_parameter("{type: float, min: -1e308, max: 1e308}", "x.max", "finite");
    assert_bad_parameter("{type: int, min: 1, max: 3, default: many}", "x.default", "an int from 1 to 3");
}

#[test]
fn steps_that_floats_cannot_tell_apart_are_refused() {
    assert_bad_parameter("{type: float, min: 0, max: 1, step: 1e-30}", "x.step", "too fine");
    // Few steps, but all of them round to the same float, so that a grid would never get past the first.
    assert_bad_parameter("{type: float, min: 1e16, max: 1.00000000000001e16, step: 0.5}", "x.step", "too fine");
}

#[test]
fn a_bad_choice_names_its_mend() {
    assert_bad_parameter("{type: choice, values: []}", "x.values", "found 0");
    assert_bad_parameter("{type: choice, values: [1, a, 1.0]}", "x.values", "listed twice");
}

#[test]
fn a_bad_condition_names_its_mend() {
    assert_bad_parameter("{type: bool, when: {kin: a}}", "x.when.kin", "did you mean `kind`?");
    assert_bad_parameter("{type: bool, when: {kind: c}}", "x.when.kind", "one of `a`, `b`");
    assert_bad_parameter("{type: bool, when: {kind: []}}", "x.when.kind", "list the values");
    assert_bad_parameter("{type: bool, when: {rate: 0.5}}", "x.when.rate", "give it a `step`");
    assert_bad_parameter("{type: bool, when: {x: true}}", "x.when", "form a circle");
}

#[test]
fn a_bad_point_names_its_own_line() {
    let points = "space: {deep: {type: bool}, layers: {type: int, min: 1, max: 3, when: {deep: true}}}
points:
  - {deep: true}
  - ";
    assert_refused(&format!("{points}{{layer: 2}}"), &["line 6: `points.1.layer`", "did you mean `layers`?"]);
    assert_refused(&format!("{points}{{deep: true, layers: 4}}"), &["line 6: `points.1.layers`", "from 1 to 3"]);
    assert_refused(&format!("{points}{{layers: 2}}"), &["line 6: `points.1.layers`", "only when deep is true"]);
}

#[test]
fn a_sampler_that_cannot_work_is_refused() {
    assert_refused("sampler: grid\nspace:\n  x: {type: float, min: 0, max: 1}", &["line 5: `space.x`", "`step`"]);
    assert_refused("sampler: manual", &["line 3: `sampler`", "add `points`"]);
}

#[test]
fn a_key_written_twice_is_refused_in_every_format() {
    assert_refused("seed: 1\nseed: 2", &["line 4", "duplicate", "seed"]);
    let json = "{\"name\": \"a\", \"objective\": {\"metric\": \"m\", \"goal\": \"min\"},\n\"seed\": 1,\n\"seed\": 2}";
    assert_mentions(StudySpec::parse(json).unwrap_err(), &["line 3", "duplicate", "seed"]);
    // Neither a character that only JSON allows nor more values than YAML may have hides it.
    for before in ["\"\u{7f}\u{9f}\"".to_owned(), format!("[{}0]", "0,".repeat(limits::SPEC_VALUES))] {
        let json = format!("{{\"a\": {before},\n\"b\": [{{\"seed\": 1,\n\"seed\": 2}}]}}");
        assert_mentions(Document::from_yaml(&json).unwrap_err(), &["line 3", "duplicate", "seed"]);
    }
    assert_mentions(Document::from_toml("seed = 1\nseed = 2").unwrap_err(), &["line 2", "duplicate"]);
}

#[test]
fn lines_are_right_in_every_format() {
    let parts = ["line 3: `objective.goal`", "did you mean `minimize`?"];
    let yaml = "\u{feff}name: a\r\nobjective:\r\n  goal: minimze\r\n  metric: m\r\n";
    let json = "{\"name\": \"a\",\n\"objective\": {\"metric\": \"m\",\n\"goal\": \"minimze\"}}";
    let toml = "name = 'a'\r\n[objective]\r\ngoal = 'minimze'\r\nmetric = 'm'";
    assert_mentions(StudySpec::parse(yaml).unwrap_err(), &parts);
    assert_mentions(StudySpec::parse(json).unwrap_err(), &parts);
    assert_mentions(Document::from_toml(toml).unwrap().spec().unwrap_err(), &parts);
}

#[test]
fn a_line_in_toml_is_that_of_the_item_or_of_the_nearest_table() {
    let start = "name = 'a'\nobjective = {metric = 'm', goal = 'min'}\n";
    for (rest, place) in [
        ("[space]\nx = 1\n[[points]]\nx = 1\n[[points]]\ny = 1", "line 8: `points.1.y`"),
        ("[train]\ncommand = [\n't',\n[2]]", "line 6: `train.command.1`"),
        ("seed = 1\n[train]\nmodel = 'mlp'", "line 4: `train`"),
        ("seed = 1\ntarget_score = inf", "line 4: `target_score`: expected a finite number, found `inf`"),
    ] {
        assert_mentions(Document::from_toml(&format!("{start}{rest}")).unwrap().spec().unwrap_err(), &[place]);
    }
}

#[test]
fn an_unknown_encoding_is_refused_at_its_key() {
    let train = "train:\n  model: mlp\n  max_steps: 1\n  data: {path: a.csv, encoding: russian}";
    assert_refused(train, &["line 6: `train.data.encoding`", "`windows-1252`", "found `russian`"]);
}

#[test]
fn broken_syntax_names_its_line() {
    assert_refused("space:\n  a: 1\n b: 2", &["line 5", "not valid YAML"]);
    assert_mentions(Document::from_toml("name = 'a'\nseed = ").unwrap_err(), &["line 2", "not valid TOML"]);
}

#[test]
fn text_that_is_no_study_says_what_one_looks_like() {
    for text in ["", "# nothing yet\n", "hello", "[1, 2]"] {
        assert_mentions(StudySpec::parse(text).unwrap_err(), &["expected a study"]);
    }
}

#[test]
fn what_only_looks_right_is_named() {
    for rest in ["space:\n\tx: 1", "space:\n\tx:\n\t\ttype: bool", "points:\n\t- {}"] {
        assert_refused(rest, &["line 4", "indented with a tab", "use spaces"]);
    }
    assert_refused("seed:\u{a0}1\nracing: true", &["line 3", "has a no-break space"]);
    assert_mentions(Document::from_toml("seed = 1\nname =\u{a0}'a'").unwrap_err(), &["line 2", "has a no-break space"]);
    for json in ["{\n// note\n\"name\": \"a\"}", "{\"train\": {\"command\":\n[\"é\", /* note */\n\"b\"]}}"] {
        assert_mentions(StudySpec::parse(json).unwrap_err(), &["line 2", "not `//`"]);
    }
    assert_mentions(StudySpec::parse("```yaml\nname: a\n```").unwrap_err(), &["line 1", "a fence from Markdown"]);
    assert_refused("space:\n\u{a0}\u{a0}x: 1", &["line 4", "no-break spaces"]);
}

#[test]
fn a_duration_that_could_mean_two_things_is_refused() {
    for duration in ["1:30", "1h30", "'1,5h'", "1-00:00:00"] {
        assert_refused(&format!("max_duration: {duration}"), &["line 3: `max_duration`", "`90s`"]);
    }
}

#[test]
fn keys_with_no_sound_meaning_together_are_refused() {
    let two = "objectives: [{metric: loss, goal: minimize}, {metric: size, goal: minimize}]";
    let pbt = "space: {x: {type: float, min: 0, max: 1}, on: {type: bool}}\nscheduler: {type: pbt, max_steps: 9}";
    for (base, more, parts) in [
        (two, "scheduler: asha", ["line 4: `scheduler`", "make the others `constraints`"]),
        (two, "racing: true", ["`racing`", "one score"]),
        (two, "confirm: {top: 2}", ["`confirm`", "no single winner"]),
        (pbt, "executions_per_trial: 2", ["`executions_per_trial`", "no seeds to repeat"]),
        (pbt, "confirm: {top: 2}", ["`confirm`", "ancestors"]),
        (pbt, "constraints: {size: {max: 1}}", ["`constraints`", "`pbt` copies"]),
        (pbt, "mutate: [onn]", ["`mutate`", "did you mean `on`"]),
        ("scheduler: {type: pbt, max_steps: 9}", "space: {n: [1, 2]}", ["`scheduler`", "list others under `mutate`"]),
        ("scheduler: {type: pbt, population: 4}", "max_trials: 9", ["`scheduler.population`", "leave one out"]),
        ("scheduler: auto", "", ["`scheduler`", "add `max_steps`"]),
        ("warm_start: other", "sampler: random", ["`warm_start`", "learn from trials"]),
        ("warm_start: demo", "", ["`warm_start`", "itself"]),
    ] {
        assert_refused(&format!("{base}\n{more}"), &parts);
    }
}

#[test]
fn a_bad_goal_names_its_mend() {
    let first = "{metric: loss, goal: minimize}";
    for (rest, parts) in [
        (format!("objectives: [{first}]"), ["`objectives`", "2 to 4"]),
        (format!("objectives: [{first}, {first}]"), ["`objectives.1`", "listed twice"]),
        (format!("objectives: [{{metric: a, goal: max}}, {first}]"), ["line 2: `objective`", "not both"]),
        (format!("objectives: [{first}, {{metric: a, goal: max, score: last}}]"), ["`objectives.1.score`", "first"]),
        ("constraints: {latency: 20}".to_owned(), ["`constraints.latency`", "`{max: 20}`"]),
        ("constraints: [latency < 20]".to_owned(), ["`constraints`", "`{latency_ms: {max: 20}}`"]),
        ("constraints: {latency: {min: 2, max: 1}}".to_owned(), ["`constraints.latency`", "swap"]),
    ] {
        assert_refused(&rest, &parts);
    }
}
