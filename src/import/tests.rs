use serde_json::json;
use tuner_core::spec::Program;
use tuner_core::{Params, Value};

use super::*;
use crate::damage::damaged;

pub fn notes(config: &str) -> String {
    import(config, Path::new("imported.yaml")).unwrap().notes.join("\n")
}

pub fn refusal(config: &str) -> String {
    import(config, Path::new("imported.yaml")).unwrap_err().to_string()
}

/// The study file's own tree.
pub fn written(config: &str) -> serde_json::Value {
    Document::from_yaml(&import(config, Path::new("imported.yaml")).unwrap().study_file).unwrap().values().clone()
}

pub fn study(config: &str) -> StudySpec {
    StudySpec::parse(&import(config, Path::new("imported.yaml")).unwrap().study_file).unwrap()
}

pub fn arguments(study: &StudySpec, params: &[(&str, Value)]) -> Vec<String> {
    let Program::Command(command) = &study.train.as_ref().unwrap().program else { panic!("no command") };
    let params: Params = params.iter().map(|(name, value)| (name.to_string(), value.clone())).collect();
    command.arguments(&study.space, &params, |_| Some("filled".to_owned()))
}

#[test]
fn an_ai_platform_config_becomes_its_study_file() {
    let imported = import(include_str!("fixtures/hptuning_config.yaml"), Path::new("imported.yaml")).unwrap();
    assert_eq!(imported.study_file, include_str!("fixtures/hptuning_config.study.yaml"));
}

#[test]
fn a_vertex_job_becomes_its_study_file() {
    let imported = import(include_str!("fixtures/vertex_job.json"), Path::new("imported.yaml")).unwrap();
    assert_eq!(imported.study_file, include_str!("fixtures/vertex_job.study.yaml"));
}

#[test]
fn snake_case_and_numbered_words_read_the_same() {
    let camel = "{maxFailedTrialCount: 1, studySpec: {metrics: [{metricId: m, goal: MINIMIZE}], algorithm: GRID_SEARCH,
        parameters: [{parameterId: a_b, scaleType: UNIT_LOG_SCALE, integerValueSpec: {minValue: 1, maxValue: 8}}]}}";
    let snake = "{max_failed_trial_count: 1, study_spec: {metrics: [{metric_id: m, goal: 2}], algorithm: 2,
        parameters: [{parameter_id: a_b, scale_type: 2, integer_value_spec: {min_value: 1, max_value: 8}}]}}";
    assert_eq!(study(camel), study(snake));
    assert_eq!(study(camel).on_error.to_string(), "abort");
}

#[test]
fn a_bare_config_gets_the_service_defaults_and_names_its_gaps_and_typos() {
    let Imported { study_file, notes } = import("hyperparameters: {params: [], maxTrails: 9}", Path::new("s")).unwrap();
    assert!(study_file.contains("{metric: training/hptuning/metric, goal: maximize, score: last}\nmax_trials: 1\n"));
    assert!(study_file.contains("command: [python, YOUR_SCRIPT.py]"));
    assert!(notes[0].contains("has no `goal`") && notes[1].contains("fill in `train.command`"));
    assert_eq!(notes[2..], ["`hyperparameters.maxTrails` is not carried over"]);
}

#[test]
fn an_argument_without_quotes_keeps_its_spelling() {
    let config = "{pythonModule: t, args: [True, 3.10, 1e-3, 007], hyperparameters: {goal: MINIMIZE, params: []}}";
    assert_eq!(arguments(&study(config), &[])[3..], ["True", "3.10", "1e-3", "007"]);
}

#[test]
fn a_name_that_returns_under_another_condition_still_reaches_the_script() {
    let study = study(
        "studySpec: {metrics: [{metricId: m}], parameters: [{parameterId: size, discreteValueSpec: {values: [1, 2]},
           conditionalParameterSpecs: [
             {parentDiscreteValues: {values: [1]}, parameterSpec: {parameterId: lr, doubleValueSpec: {maxValue: 1}}},
             {parentDiscreteValues: {values: [2]}, parameterSpec: {parameterId: lr, doubleValueSpec: {maxValue: 9}}}]}]}",
    );
    assert_eq!(arguments(&study, &[("size", 1.into()), ("lr", 0.5.into())])[2..], ["--size=1", "--lr=0.5"]);
    assert_eq!(arguments(&study, &[("size", 2.into()), ("lr_2", 7.5.into())])[2..], ["--size=2", "--lr=7.5"]);
}

#[test]
fn any_text_arrives_as_it_was_written() {
    let words = [
        "",
        "-",
        "--",
        "no",
        "NaN",
        "-inf",
        "1e3",
        "0x1f",
        "null",
        "~",
        "<<",
        "*a",
        "a: b #c",
        "[\"'\\",
        "é😀",
        "a\nb: c",
        "\u{1b}\u{7f}\u{85}\u{2028}\u{feff}",
        "{x}",
        "${x}",
        "{{x}}",
        "{{seed}",
        "{log_dir}/{checkpoint_dir}/{data}",
    ];
    let config = json!({"odd\nname: key": 1, "trainingInput": {"pythonModule": "t", "args": words, "hyperparameters": {
        "params": [{"parameterName": "x", "type": "CATEGORICAL", "categoricalValues": words}]}}});
    let study = study(&config.to_string());
    assert_eq!(json!(study)["space"]["x"]["values"], json!(words));
    assert_eq!(arguments(&study, &[("x", "no".into())])[3..], [words.as_slice(), &["--x=no"]].concat());
}

#[test]
fn vertex_expands_variables_as_a_container_does() {
    let job =
        "{studySpec: {metrics: [{metricId: m}], parameters: []}, trialJobSpec: {workerPoolSpecs: [{containerSpec: {
        command: [$(RUN)], args: ['--in=$(DATA)/a', '$$(DATA)', '$(pwd)', '$(UNSET)', '$(AIP_MODEL_DIR)/m'],
        env: [{name: RUN, value: sh}, {name: ROOT, value: /d}, {name: DATA, value: '$(ROOT)/$(LATER)'},
              {name: LATER, value: x}]}}]}}";
    assert_eq!(arguments(&study(job), &[]), ["sh", "--in=/d/$(LATER)/a", "$(DATA)", "$(pwd)", "$(UNSET)", "filled/m"]);
    assert_eq!(written(job)["train"]["env"]["DATA"], "/d/$(LATER)");
    assert!(notes(job).contains("`$(UNSET)`") && !notes(job).contains("pwd"));
}

#[test]
fn a_bad_config_is_refused_with_its_cause() {
    let with = |parameters: &str| format!("hyperparameters:\n  params: [{parameters}]");
    let x = "{parameterName: x, type: INTEGER, maxValue: 2}";
    for (config, cause) in [
        (String::new(), "expected `trainingInput`"),
        ("a: [".to_owned(), "not valid YAML"),
        ("trainingInput: {scaleTier: BASIC}".to_owned(), "`hyperparameters` is missing"),
        ("studySpec: {metrics: []}".to_owned(), "expected a metric"),
        (with("{parameterName: x, type: FLOAT}"), "line 2: `hyperparameters.params.0.type`: expected one of `DOUBLE`"),
        (with("{parameterName: x, type: DOUBLE, minValue: 1}"), "`maxValue` is missing"),
        (with("{parameterName: x, type: DOUBLE, maxValue: high}"), "found `high`"),
        (with("{parameterName: x, type: DOUBLE, maxValue: 1, scaleType: UNIT_LOG_SCALE}"), "no study: `space.x"),
        (with(&format!("{x}, {x}")), "two parameters named `x`"),
    ] {
        let error = refusal(&config);
        assert!(error.contains(cause), "{error}");
    }
}

proptest::proptest! {
    #[test]
    fn a_damaged_config_is_refused_or_makes_a_study(
        config in damaged(
            &[
                include_bytes!("fixtures/hptuning_config.yaml"),
                include_bytes!("fixtures/vertex_job.json"),
                include_bytes!("fixtures/sweep.yaml"),
                include_bytes!("fixtures/experiment.yaml"),
                include_bytes!("fixtures/ax_search.yaml"),
            ],
            "DOUBLE INTEGER DISCRETE CATEGORICAL UNIT_LOG_SCALE GRID_SEARCH minValue values parameterId seed {seed} \
             --- $( ${args} ${trialParameters. {{ q_normal 0 -1 1e308 null",
        ),
    ) {
        if let Ok(imported) = import(&String::from_utf8_lossy(&config), Path::new("imported.yaml")) {
            assert!(StudySpec::parse(&imported.study_file).unwrap().command().is_some());
        }
    }
}
