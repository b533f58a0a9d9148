//! An imported study trains, with a stand-in that takes its parameters and reports as the real program would.

use serde_json::json;

use crate::support::{Rig, column};

/// Imports `config`, puts `sh stand-in.sh` in the place of `program`, and runs the study.
fn scores(config: &str, program: &str, script: &str) -> serde_json::Value {
    let rig = Rig::new();
    rig.write("demo.yaml", config);
    rig.write("stand-in.sh", script);
    let study = rig.run("tuner import demo.yaml").expect(0, &[]).stdout;
    rig.write("study.yaml", &study.replace(&format!("command: [{program},"), "command: [sh, stand-in.sh,"));
    rig.run("tuner run study.yaml --workers 1").expect(0, &["2 completed"]);
    let mut scores = column(&rig.trials(), "score");
    scores.sort_by_key(ToString::to_string);
    json!(scores)
}

#[test]
fn a_sweep_scores_the_last_value_that_its_script_prints() {
    let sweep = "{program: fit.py, method: grid, metric: {name: loss}, parameters: {n: {values: [3, 4]}}}";
    let script = r#"echo "epoch=1 loss=0.1"; echo "epoch=2 loss=0.${2#--n=}""#;
    assert_eq!(scores(sweep, "python", script), json!([0.3, 0.4]));
}

#[test]
fn an_experiment_scores_the_file_of_its_collector() {
    let experiment = r#"
kind: Experiment
spec:
  objective: {type: maximize, objectiveMetricName: dice}
  algorithm: {algorithmName: grid}
  earlyStopping: {algorithmName: medianstop}
  parameters: [{name: n, parameterType: int, feasibleSpace: {min: "3", max: "4"}}]
  metricsCollectorSpec:
    collector: {kind: File}
    source: {fileSystemPath: {path: /out/m.log}, filter: {metricsFormat: ['{(\w+) is ((\d+)(\.\d+)?)}']}}
  trialTemplate:
    trialParameters: [{name: size, reference: n}]
    trialSpec: {containers: [{command: [fit, "${trialParameters.size}", /out/m.log]}]}
"#;
    let script = r#"for value in 0.1 0.$1 0.2; do echo "{dice is $value}" >> "$2"; done"#;
    assert_eq!(scores(experiment, "fit", script), json!([0.3, 0.4]));
}

#[test]
fn a_search_of_libkge_scores_the_validations_in_its_trace() {
    let search = "search.type: grid\nvalid.metric: hits_at_1\ntrain: {optimizer_args.lr: 0.9}\n\
                  grid_search.parameters: {train.optimizer.default.args.lr: [0.3, 0.4]}\n";
    let script = r#"
        test "$1 $3 $4 $5" = "start --job.type train --folder" && mkdir "$6" || exit 1
        lr=$(grep -o 'optimizer_args.lr[^0-9]*[0-9.]*' "$2" | grep -o '0\.[0-9]*')
        {
            echo "{epoch: 5, event: epoch_completed, hits_at_1: 0.99}"
            echo "{epoch: 5, epoch_time: 2.5, event: eval_completed, hits_at_1: $lr, hits_at_10: 0.8}"
            echo "{epoch: 10, epoch_time: 2.5, event: eval_completed, hits_at_1: 0.2, hits_at_10: 0.9}"
        } > "$6/trace.yaml""#;
    assert_eq!(scores(search, "kge", script), json!([0.3, 0.4]));
}
