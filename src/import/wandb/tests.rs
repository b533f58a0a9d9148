use serde_json::{Value as Json, json};

use crate::import::tests::{arguments, notes, refusal, study, written};

const SWEEP: &str = include_str!("../fixtures/sweep.yaml");

fn sweep(parameters: &str, rest: &str) -> String {
    format!("{{program: t.py, method: grid, metric: {{name: m}}, parameters: {{{parameters}}}, {rest}}}")
}

#[test]
fn a_sweep_becomes_its_study() {
    let expected = json!({
        "name": "tagger",
        "objective": {"metric": "dev/f1", "goal": "maximize", "score": "last"},
        "max_trials": 25, "sampler": "auto", "target_score": 0.97,
        "scheduler": {"type": "asha", "min_steps": 3, "factor": 3},
        "space": {
            "rate": {"type": "float", "min": 1e-5, "max": 0.01, "log": true},
            "width": {"type": "int", "min": 32, "max": 504, "step": 8, "log": true},
            "depth": {"type": "int", "min": 1, "max": 4},
            "keep": {"type": "float", "min": 0.5, "max": 1},
            "shape": {"type": "choice", "values": [[64], [64, 64], null]},
            "tied": {"type": "choice", "values": ["True", "False"]},
            "decoder.beam": 4,
        },
        "train": {"command": ["python", "fit.py", "--quiet"], "null_as": "None", "code": "."},
    });
    assert_eq!(written(SWEEP), expected);
    for words in ["`project` is not carried over", "`wandb.log` is not read", "`decoder.NAME`"] {
        assert!(notes(SWEEP).contains(words), "{}", notes(SWEEP));
    }
}

#[test]
fn each_distribution_becomes_a_range_and_any_loss_is_named() {
    let e = |power: f64| format!("{:.11e}", power.exp());
    let powers = |min, max| format!("{{type: float, min: {}, max: {}, log: true}}", e(min), e(max));
    for (given, expected, note) in [
        ("uniform, min: 1, max: 3", "{type: float, min: 1, max: 3}".to_owned(), ""),
        ("int_uniform, min: '1', max: 3.0", "{type: int, min: 1, max: 3}".to_owned(), ""),
        ("q_uniform, min: 0.12, max: 0.7, q: 0.1", "{type: float, min: 0.1, max: 0.7, step: 0.1}".to_owned(), ""),
        ("q_uniform, min: 0, max: 0.5", "{type: float, min: 0, max: 0.5}".to_owned(), "narrower"),
        ("q_uniform, min: -3, max: 9", "{type: int, min: -3, max: 9}".to_owned(), ""),
        ("inv_log_uniform_values, min: .1, max: 2", "{type: float, min: 0.1, max: 2, log: true}".to_owned(), ""),
        ("log_uniform, min: -9, max: -2", powers(-9.0, -2.0), "exponents"),
        ("inv_log_uniform, min: 2, max: 9", powers(-9.0, -2.0), "exponents"),
        (
            "q_log_uniform, min: 0, max: 5, q: 4",
            "{type: int, min: 4, max: 148, step: 4, log: true}".to_owned(),
            "exponents",
        ),
        ("normal, mu: 1, sigma: 0.25", "{type: float, min: 0.5, max: 1.5}".to_owned(), "deviations"),
        ("q_normal, mu: 10, sigma: 2, q: 2", "{type: int, min: 6, max: 14, step: 2}".to_owned(), "deviations"),
        ("log_normal", powers(-2.0, 2.0), "deviations"),
        ("q_log_normal", "{type: int, min: 1, max: 7, log: true}".to_owned(), "deviations"),
        ("beta, a: 2, b: 5", "{type: float, min: 0, max: 1}".to_owned(), "evenly"),
        ("q_beta, q: 0.25", "{type: float, min: 0, max: 1, step: 0.25}".to_owned(), ""),
        (
            "categorical, values: [1, '1', 1.0], probabilities: [0.5, 0.4, 0.1]",
            "{type: choice, values: [1, '1']}".to_owned(),
            "as likely",
        ),
        ("uniform, values: 3", "{type: choice, values: [3]}".to_owned(), ""),
        ("constant, value: [1, {a: 2}]", "{type: fixed, value: [1, {a: 2}]}".to_owned(), ""),
        ("constant, value: null", "{type: fixed, value: null}".to_owned(), ""),
    ] {
        let config = sweep(&format!("x: {{distribution: {given}}}"), "").replace("grid", "random");
        assert_eq!(written(&config)["space"]["x"], serde_saphyr::from_str::<Json>(&expected).unwrap(), "{given}");
        let about_x = notes(&config).lines().filter(|line| line.contains("parameters.x")).collect::<String>();
        assert!(about_x.contains(note) && about_x.is_empty() == note.is_empty(), "{given}: {about_x}");
    }
}

#[test]
fn each_macro_passes_the_parameters_as_the_agent_does() {
    for (words, expected) in [
        ("'${args}'", "--n=2 --on=True --s=a"),
        ("'${args}', last", "--n=2 --on=True --s=a last"),
        ("'${args_no_equals}'", "--n 2 --on True --s a"),
        ("'${args_no_equals}', last", "--n 2 --on True --s a last"),
        ("'${args_no_hyphens}'", "n=2 on=True s=a"),
        ("'${args_no_boolean_flags}'", "--n=2 --on --s=a"),
        ("'${args_append_hydra}'", "+n=2 +on=true +s=a hydra.run.dir=filled"),
        ("'${args_override_hydra}', last", "++n=2 ++on=true ++s=a last hydra.run.dir=filled"),
        ("'${args_json}'", r#"{"n": 2, "on": true, "s": "a"}"#),
        ("-c, '${args_json_file}'", "-c filled"),
        ("'${unknown}', '{n}', 3.10", "{n} 3.10 --n=2 --on=True --s=a"),
    ] {
        let command = format!("command: ['${{program}}', {words}]");
        let config = sweep("n: {value: 2}, 'on': {value: true}, s: {values: [a, b]}", &command);
        let on = serde_json::from_value(written(&config)["space"]["on"].clone()).unwrap();
        let line = arguments(&study(&config), &[("n", 2.into()), ("on", on), ("s", "a".into())]).join(" ");
        assert_eq!(line, format!("t.py {expected}"));
    }
}

#[test]
fn what_a_sweep_leaves_open_is_named() {
    let bare = "{method: random, parameters: {x: {value: 1}}, early_terminate: {type: hyperband, min_iter: 5, eta: 2}}";
    assert_eq!(written(bare)["scheduler"], json!({"type": "asha", "min_steps": 5, "factor": 2}));
    for words in ["fill in `objective`", "fill in `train.command`", "add `max_trials`"] {
        assert!(notes(bare).contains(words), "{}", notes(bare));
    }
    let notes = notes(&sweep("x: {value: 1}", "command: [run, '--in=${envvar:DATA}']"));
    assert!(notes.contains("`--in=${envvar:DATA}` is left") && notes.contains("`wandb.config` is not set"), "{notes}");
}

#[test]
fn a_bad_parameter_is_refused_with_its_cause() {
    for (parameter, cause) in [
        ("3", "`parameters.x`: expected `value`, `values`"),
        ("{distribution: gamma}", "found `gamma`"),
        ("{distribution: log_uniform, min: 1, max: 1000}", "`log_uniform_values`?"),
        ("{distribution: q_uniform, min: 1, max: 2, q: 0}", "above 0"),
        ("{min: 1}", "`max` is missing"),
    ] {
        let error = refusal(&sweep(&format!("x: {parameter}"), ""));
        assert!(error.contains(cause), "{error}");
    }
}
