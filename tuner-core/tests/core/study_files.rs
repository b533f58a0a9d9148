//! Sound study files, in every way that people and programs write them.

use std::path::Path;
use std::time::Duration;

use tuner_core::Value;
use tuner_core::space::Domain;
use tuner_core::spec::{Document, Goal, OnError, SamplerKind, ScoredStep, StudySpec};

use crate::support::{file, spec};

pub const YAML: &str = "\
name: digits
objective: {metric: val_accuracy, goal: maximize, score: last}
max_trials: 1000
executions_per_trial: 3
seed: 7
space:
  lr: {type: float, min: 1e-4, max: 1e-1, log: true}
  dropout: {type: float, min: 0, max: 0.5, step: 0.1, default: 0.3}
  optimizer: {type: choice, values: [adamw, sgd]}
  nesterov: {type: bool, when: {optimizer: [sgd]}}
  layers: {type: int, min: 1, max: 3}
  batch_size: 64
points:
  - {lr: 0.003, layers: 2}
on_error: abort
train:
  model: mlp
  data: {path: digits.csv, target: label, ignore: [id]}
  max_steps: 30
  timeout: 1h 30m
";

pub const JSON: &str = r#"{
	"name": "digits",
	"objective": {"metric": "val_accuracy", "goal": "maximize", "score": "last"},
	"max_trials": 1000, "executions_per_trial": 3, "seed": 7,
	"space": {
		"lr": {"type": "float", "min": 1e-4, "max": 1e-1, "log": true},
		"dropout": {"type": "float", "min": 0, "max": 0.5, "step": 0.1, "default": 0.3},
		"optimizer": {"type": "choice", "values": ["adamw", "sgd"]},
		"nesterov": {"type": "bool", "when": {"optimizer": ["sgd"]}},
		"layers": {"type": "int", "min": 1, "max": 3},
		"batch_size": 64
	},
	"points": [{"lr": 0.003, "layers": 2}],
	"on_error": "abort",
	"train": {
		"model": "mlp", "max_steps": 30, "timeout": 5400,
		"data": {"path": "digits.csv", "target": "label", "ignore": "id"}
	}
}"#;

pub const TOML: &str = r#"
name = "digits"
objective = { metric = "val_accuracy", goal = "maximize", score = "last" }
max_trials = 1_000
executions_per_trial = 3
seed = 0x7
on_error = "abort"

[space]
lr = { type = "float", min = 0.000_1, max = 1e-1, log = true }
dropout = { type = "float", min = 0, max = 0.5, step = 0.1, default = 0.3 }
optimizer = { type = "choice", values = ["adamw", "sgd"] }
nesterov = { type = "bool", when = { optimizer = ["sgd"] } }
layers = { type = "int", min = 1, max = 3 }
batch_size = 64

[[points]]
lr = 0.003
layers = 2

[train]
model = "mlp"
data = { path = "digits.csv", target = "label", ignore = ["id"] }
max_steps = 30
timeout = "90m"
"#;

/// As text, since the order of the parameters decides the draws and `==` ignores it.
fn read(document: Result<Document, impl std::fmt::Debug>) -> String {
    document.unwrap().spec().unwrap().to_json()
}

fn domain(parameter: &str) -> Domain {
    spec(&format!("space:\n  x: {parameter}")).space.get("x").unwrap().domain.clone()
}

#[test]
fn yaml_json_and_toml_read_the_same() {
    let yaml = read(Document::from_yaml(YAML));
    assert_eq!(read(Document::from_yaml(JSON)), yaml);
    assert_eq!(read(Document::from_toml(TOML)), yaml);
    assert_eq!(StudySpec::parse(JSON).unwrap().to_json(), yaml);
    assert_eq!(StudySpec::parse(YAML).unwrap().train.unwrap().timeout, Some(Duration::from_secs(5400)));
}

#[test]
fn a_byte_order_mark_and_windows_line_ends_change_nothing() {
    let windows = |text: &str| format!("\u{feff}{}", text.replace('\n', "\r\n"));
    let plain = read(Document::from_yaml(YAML));
    assert_eq!(read(Document::from_yaml(&windows(YAML))), plain);
    assert_eq!(read(Document::from_yaml(&windows(JSON))), plain);
    assert_eq!(read(Document::from_toml(&windows(TOML))), plain);
}

#[test]
fn a_study_reads_back_from_its_json() {
    let awkward = file(
        r#"seed: 9223372036854775807
space:
  mixed: {type: choice, values: [1, 2.0, "1", "true", true, "", "a\u007f\u0085\0b", 😀]}
  fine: {type: float, min: 5e-324, max: 0.30000000000000004}
  huge: 1e300
train: {model: m, max_steps: 1, timeout: 0.0015, stall_timeout: 400d}"#,
    );
    for text in [YAML, &awkward] {
        let spec = StudySpec::parse(text).unwrap();
        let json = spec.to_json();
        assert_eq!(StudySpec::from_json(&json).unwrap(), spec);
        assert_eq!(StudySpec::parse(&json).unwrap(), spec);
        assert_eq!(read(Document::from_yaml(&json)), json);
    }
}

#[test]
fn json_may_escape_a_character_as_a_surrogate_pair() {
    let json = r#"{"name": "\ud83d\ude00", "objective": {"metric": "loss", "goal": "min"}}"#;
    assert_eq!(Document::from_yaml(json).unwrap().spec().unwrap().name, "😀");
}

#[test]
fn what_is_left_out_has_its_documented_default() {
    let spec = spec("");
    assert_eq!((spec.max_trials, spec.executions_per_trial, spec.seed), (None, 1, 0));
    assert_eq!((spec.max_retries, spec.max_consecutive_failures), (2, 5));
    assert_eq!((spec.sampler, spec.on_error), (SamplerKind::Auto, OnError::Continue));
    assert_eq!(spec.objective.score, ScoredStep::Best);
}

#[test]
fn an_exponent_without_a_point_is_a_number() {
    let expected = Domain::Float { min: 1e-5, max: 100.0, step: None, log: false };
    assert_eq!(domain("{type: float, min: 1e-5, max: 1E2}"), expected);
    assert_eq!(domain("1e-5"), Domain::Fixed { value: Value::Float(1e-5) });
}

#[test]
fn words_in_a_choice_stay_as_written() {
    let words = ["no", "yes", "on", "off", "y", "n", "none", "None", "inf", "Infinity", "nan", "1.2.3", "12:30"];
    let values = words.map(Value::from).into();
    assert_eq!(domain(&format!("{{type: choice, values: [{}]}}", words.join(", "))), Domain::Choice { values });
}

#[test]
fn a_choice_keeps_the_types_of_its_values() {
    let choice = |values: &str| domain(&format!("{{type: choice, values: {values}}}"));
    assert_eq!(choice("['1', 2, true]"), Domain::Choice { values: vec!["1".into(), 2.into(), true.into()] });
    assert_eq!(choice("[0, 0.1]"), Domain::Choice { values: vec![0.0.into(), 0.1.into()] });
}

#[test]
fn quotes_around_a_number_change_nothing() {
    let quoted = r#"max_trials: "5"
space:
  lr: {type: float, min: "1e-5", max: '1', log: "true", default: "0.5"}
  layers: {type: int, min: "1", max: "3"}
  skip: {type: bool, when: {layers: ["2", "3"]}}
points: [{lr: "0.003", layers: "2", skip: "true"}]"#;
    assert_eq!(spec(quoted), spec(&quoted.replace(['"', '\''], "")));
}

#[test]
fn a_point_finds_a_text_choice_that_looks_like_a_number() {
    let spec = spec("space: {x: {type: choice, values: ['32', '64-32']}}\npoints: [{x: 32}]");
    assert_eq!(spec.points[0]["x"], Value::from("32"));
}

#[test]
fn words_are_read_in_any_case() {
    let spec = StudySpec::parse("name: a\nobjective: {metric: m, goal: Maximize}\nsampler: GRID").unwrap();
    assert_eq!((spec.objective.goal, spec.sampler), (Goal::Maximize, SamplerKind::Grid));
    for goal in ["max", "MAX", "maximise"] {
        assert_eq!(read(Document::from_yaml(&YAML.replace("maximize", goal))), read(Document::from_yaml(YAML)));
    }
}

#[test]
fn tabs_between_words_change_nothing() {
    let tabbed = YAML.replace(": ", ":\t").replace('\n', "\t# note\n");
    assert_eq!(read(Document::from_yaml(&tabbed)), read(Document::from_yaml(YAML)));
}

#[test]
fn a_duration_may_be_written_in_many_ways() {
    for duration in
        ["5400", "'5400'", "5400s", "90m", "90M", "90 min", "1.5h", "1h30m", "1 Hour 30 Minutes", "01:30:00"]
    {
        assert_eq!(spec(&format!("max_duration: {duration}")).max_duration, Some(Duration::from_secs(5400)));
    }
}

#[test]
fn text_that_looks_like_a_number_keeps_its_spelling() {
    let study = spec("train:\n  command: [t, &v 3.10, 1e-3, 0x1F, 007, 1_000, True, +1] # é\n  env:\n    V: *v");
    let command = study.command().unwrap();
    assert_eq!(command.words, ["t", "3.10", "1e-3", "0x1F", "007", "1_000", "True", "+1"]);
    assert_eq!(command.env["V"], "3.10");
    let marked = format!("\u{feff}{}", file("train: {command: [t, 3.10]}"));
    assert_eq!(StudySpec::parse(&marked).unwrap().command().unwrap().words, ["t", "3.10"]);
    let id = "9".repeat(30);
    assert_eq!(spec(&format!("train: {{command: [t, {id}]}}")).command().unwrap().words[1], id);
    assert_eq!(domain("{type: choice, values: [007, 7]}"), Domain::Choice { values: vec!["007".into(), 7.into()] });
}

#[test]
fn an_encoding_may_have_its_name_from_the_web_or_from_python() {
    for (label, name) in [
        ("utf-8-sig", "UTF-8"),
        ("UTF8", "UTF-8"),
        ("utf-16", "UTF-16LE"),
        ("utf_16_be", "UTF-16BE"),
        ("latin-1", "windows-1252"),
        ("cp1251", "windows-1251"),
        ("cp932", "Shift_JIS"),
        ("Shift_JIS", "Shift_JIS"),
        ("euc_kr", "EUC-KR"),
    ] {
        let study = spec(&format!("train: {{model: mlp, max_steps: 1, data: {{path: a, encoding: {label}}}}}"));
        assert_eq!(study.train.unwrap().data.unwrap().encoding.unwrap(), name);
    }
}

#[test]
fn anchors_and_merges_are_followed() {
    let space = spec("space:\n  a: &size {type: int, min: 1, max: 3}\n  b: *size\n  c: {<<: *size, max: 5}").space;
    assert_eq!(space.size(), Some(3 * 3 * 5));
}

#[test]
fn a_child_may_be_written_before_its_parent() {
    let space = spec("space:\n  child: {type: bool, when: {parent: true}}\n  parent: {type: bool}").space;
    assert_eq!(space.names().collect::<Vec<_>>(), ["parent", "child"]);
}

#[test]
fn paths_are_relative_to_the_file() {
    let resolved = |path: &str| {
        let mut spec = spec(&format!("train: {{model: mlp, max_steps: 1, data: {{path: {path}}}}}"));
        spec.resolve_paths(Path::new("/studies"));
        spec.train.unwrap().data.unwrap().path
    };
    assert_eq!(resolved("a.csv"), Path::new("/studies/a.csv"));
    assert_eq!(resolved("/data/a.csv"), Path::new("/data/a.csv"));
}

#[cfg(unix)]
#[test]
fn a_folder_whose_name_is_not_utf8_causes_no_panic() {
    use std::os::unix::ffi::OsStrExt;

    let mut spec = StudySpec::parse(YAML).unwrap();
    spec.resolve_paths(Path::new(std::ffi::OsStr::from_bytes(b"/caf\xe9")));
    assert!(spec.to_json().contains("/caf\u{fffd}/digits.csv"));
}
