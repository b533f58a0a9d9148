use serde_json::json;

use crate::import::tests::{notes, refusal, written};

const EXPERIMENT: &str = include_str!("../fixtures/experiment.yaml");

fn experiment(rest: &str) -> String {
    format!(
        "kind: Experiment\nspec:\n  objective: {{type: minimize, objectiveMetricName: loss}}\n  parameters:
    - {{name: --lr, parameterType: double, feasibleSpace: {{min: 0, max: 1}}}}
    - {{name: n, parameterType: int, feasibleSpace: {{min: 1, max: 2}}}}\n  {rest}\n"
    )
}

fn with_job(job: &str, rest: &str) -> String {
    experiment(&format!(
        "trialTemplate: {{trialParameters: [{{name: a, reference: --lr}}], trialSpec: {job}}}\n  {rest}"
    ))
}

#[test]
fn an_experiment_among_other_documents_becomes_its_study() {
    let expected = json!({
        "name": "scans",
        "objective": {"metric": "dice", "goal": "maximize", "score": "last"},
        "max_trials": 8, "target_score": 0.9, "sampler": "gp", "seed": 7, "max_parallel_trials": 2,
        "scheduler": {"type": "median", "min_steps": 2, "min_trials": 3},
        "space": {
            "rate": {"type": "float", "min": 0.0001, "max": 0.1, "log": true},
            "num-blocks": {"type": "int", "min": 2, "max": 8, "step": 2},
            "norm": {"type": "choice", "values": ["batch", "no", "1.10"]},
            "crop": {"type": "choice", "values": [96, 0.5]},
        },
        "train": {
            "command": [
                "python3", "fit.py", "--rate={rate}", "--blocks", "{num-blocks}", "--norm={norm}/{crop}",
                "--scores={log_dir}/scores.log", "--cache=/out/cache",
            ],
            "env": {"NORM": "{norm}", "JOB": "trial-{trial}"},
            "metrics": {
                "file": "{log_dir}/scores.log",
                "pattern": [r"\{name: ([\w|-]+), value: ((-?\d{1,9})(\.\d+)?)}"],
                "step": "report",
            },
        },
    });
    assert_eq!(written(EXPERIMENT), expected);
    assert_eq!(written(&EXPERIMENT.replace('\n', "\r\n")), expected);
    let notes = notes(EXPERIMENT);
    for words in ["`acq_func`", "set `KEY` where", "in no container", "other YAML documents", "`metadata.namespace`"] {
        assert!(notes.contains(words), "{notes}");
    }
    assert_eq!(notes.lines().count(), 5, "{notes}");
}

#[test]
fn the_command_is_found_in_any_kind_of_job() {
    let main = "{image: i, command: [t, '${trialParameters.a}']}";
    for job in [
        format!("{{spec: {{replicas: {{Ps: {{containers: [{{image: i}}]}}, Worker: {{containers: [{main}]}}}}}}}}"),
        format!("{{kind: TrainJob, spec: {{trainer: {main}}}}}"),
    ] {
        assert_eq!(
            written(&with_job(&job, ""))["train"],
            json!({"command": ["t", "{lr}"], "metrics": {"step": "report"}})
        );
    }
    let by_env = with_job("{command: [t], env: [{name: LR, value: '${trialParameters.a}'}]}", "");
    assert_eq!(
        written(&by_env)["train"],
        json!({"command": ["t"], "env": {"LR": "{lr}"}, "append_params": false, "metrics": {"step": "report"}})
    );
    let by_image = with_job("{image: i, args: ['${trialParameters.a}']}", "");
    assert_eq!(written(&by_image)["train"]["command"], json!(["python", "YOUR_SCRIPT.py", "{lr}"]));
}

#[test]
fn a_template_in_text_is_read_too() {
    let stored = experiment(
        "trialTemplate: {trialParameters: [{name: a, reference: n}], configMap: {configMapName: m, templatePath: p}}",
    );
    assert!(notes(&stored).contains("fill in `train.command`"));
    let map = "kind: ConfigMap\nmetadata: {name: m}\ndata:\n  p: |\n    command: [t, '${trialParameters.a}']\n";
    assert_eq!(written(&format!("{map}---\n{stored}"))["train"]["command"], json!(["t", "{n}"]));

    let older = experiment(
        "trialTemplate:\n    goTemplate:\n      rawTemplate: |-
        name: {{.Trial}}
        command:
        - t
        {{- with .HyperParameters}}
        {{- range .}}
        - \"{{.Name}}={{.Value}}\"
        {{- end}}
        {{- end}}",
    );
    assert_eq!(written(&older)["train"]["command"], json!(["t", "--lr={lr}", "n={n}"]));
    let in_word = "- t {{- with .HyperParameters}} {{- range .}} {{.Name}}={{.Value}} {{- end}} {{- end}} last\n";
    assert_eq!(written(&older.replace("- t\n", in_word))["train"]["command"][0], "t --lr={lr} n={n} last");
    assert!(notes(&with_job("{command: [t, '{{inputs.parameters.a}}']}", "")).contains("that the cluster would give"));
}

#[test]
fn a_collector_reads_from_the_folder_of_the_attempt() {
    let with = |kind: &str, path: &str| {
        let source = format!("{{collector: {{kind: {kind}}}, source: {{fileSystemPath: {{path: {path}}}}}}}");
        with_job("{command: [sh, -c, 't --out /runs/ --in /runs/data']}", &format!("metricsCollectorSpec: {source}"))
    };
    let events = written(&with("TensorFlowEvent", "/runs/test"));
    assert_eq!(events["train"]["command"][2], "t --out {log_dir} --in /runs/data");
    assert_eq!(events["objective"]["metric"], "test/loss");
    assert_eq!(written(&with("File", "/runs/a/m.json"))["train"]["metrics"]["file"], "{log_dir}/a/m.json");
    assert!(notes(&with("File", "/runs/a/m.json")).contains("reads within `/runs`"));
    assert!(notes(&with("File", "/tmp/m.log")).contains("would share that file"));
    assert!(notes(&with("Custom", "/m")).contains("no collector like `Custom`"));
}

#[test]
fn hyperband_gives_every_trial_the_whole_resource() {
    let settings = "[{name: resource_name, value: n}, {name: eta, value: '2'}, {name: r_l, value: '8'}]";
    let study =
        written(&experiment(&format!("algorithm: {{algorithmName: hyperband, algorithmSettings: {settings}}}")));
    assert_eq!(study["scheduler"], json!({"type": "hyperband", "factor": 2}));
    assert_eq!([&study["space"]["n"], &study["train"]["max_steps"]], [8, 8]);
    assert!(notes(&experiment("algorithm: {algorithmName: cmaes}")).contains("`sampler: auto` takes its place"));
}

#[test]
fn a_bad_experiment_is_refused_with_its_line() {
    for (from, to, cause) in [
        ("reference: num-blocks", "reference: num_blocks", "line 40: `spec.trialTemplate.trialParameters.1.reference`"),
        ("trialParameters.crop", "trialParameters.corp", "`trialParameters` has no `corp`"),
        ("parameterType: int", "parameterType: long", "found `long`"),
        ("maxTrialCount: 8", "nasConfig: {}", "architecture"),
    ] {
        let error = refusal(&EXPERIMENT.replace(from, to));
        assert!(error.contains(cause), "{error}");
    }
}
