//! Several objectives, a confirmed winner and a population, from the command line.

use serde_json::{Value as Json, json};

use crate::support::{Rig, column};

/// A rig whose study runs a shell `script`, with the value of `x` as `$1`.
pub fn with_script(keys: &str, script: &str) -> Rig {
    let rig = Rig::new();
    rig.write("study.yaml", &format!("name: demo\n{keys}\ntrain: {{command: [sh, fit.sh, '{{x}}']}}\n"));
    rig.write("fit.sh", script);
    rig
}

pub fn listed(rig: &Rig, line: &str, field: &str) -> Vec<Json> {
    column(rig.run(line).json().as_array().unwrap(), field)
}

#[test]
fn best_shows_the_feasible_front_with_every_objective() {
    let keys = "objectives: [{metric: loss, goal: minimize}, {metric: size, goal: minimize}]
constraints: {latency_ms: {max: 20}}
sampler: grid
space: {x: {type: int, min: 1, max: 5}}";
    let rig = with_script(keys, "echo size=$1 latency_ms=$(($1 * 5))\necho loss=$(($1 == 3 ? 9 : 10 - $1))");
    rig.run("tuner run study.yaml")
        .expect(0, &["Pareto front", "infeasible: `latency_ms` is 25.0, and must be at most 20"]);
    assert_eq!(listed(&rig, "tuner best demo --json", "values"), [json!([6., 4.]), json!([8., 2.]), json!([9., 1.])]);
    rig.run("tuner best demo --csv").prints(&["message,x,size,latency_ms\n4,completed,6.0,,1,,4,4.0,20.0\n"]);
    rig.run("tuner status demo").prints(&["minimize loss and minimize size, with latency_ms at most 20"]);
    rig.edit("study.yaml", "max: 20", "max: 1");
    rig.run("tuner run study.yaml").expect(1, &["every completed trial of `demo` is infeasible"]);
}

#[test]
fn a_run_ends_by_confirming_its_leaders() {
    let keys = "objective: {metric: loss, goal: minimize}\nspace: {x: [1, 2, 3]}\nsampler: grid\nconfirm: {top: 2}";
    let rig = with_script(keys, "echo loss=$((TUNER_TRIAL == 3 ? 0 : $1 * 100 + TUNER_SEED % 10))");
    rig.run("tuner run study.yaml --workers 2").prints(&["Trial 5 is really ahead of trial 4"]);
    rig.run("tuner status demo").prints(&["5 of 5 ended", "in trial 5, which confirms trial 1: x=1"]);
}

#[test]
fn a_population_of_built_in_models_has_a_lineage() {
    let rig = Rig::example("digits");
    let study = "name: demo
objective: {metric: val_loss, goal: minimize}
space: {lr: {type: float, min: 1e-6, max: 0.02, log: true}, units: 16}
points: [{lr: 0.01}, {lr: 1e-6}, {lr: 2e-6}, {lr: 3e-6}]
scheduler: {type: pbt, population: 4, min_steps: 2}
train: {model: mlp, max_steps: 6, data: {path: digits.csv, target: label}}";
    rig.write("study.yaml", study);
    // With a second worker, the other members could end before the first reaches a rung.
    rig.run("tuner run study.yaml --workers 1").expect(0, &["the population of 4 has been trained", "a copy of trial"]);
    assert_eq!(listed(&rig, "tuner lineage demo --trial 5 --json", "trial"), [1, 5]);
    rig.run("tuner reproduce demo --trial 5").expect(2, &["went on from a checkpoint of trial 1", "tuner lineage"]);
    rig.run("tuner model demo --out model").expect(0, &[]);
}
