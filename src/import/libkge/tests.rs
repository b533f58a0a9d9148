use serde_json::json;
use tuner_core::spec::MetricSource;

use crate::import::tests::{notes, refusal, written};

const AX: &str = include_str!("../fixtures/ax_search.yaml");

#[test]
fn an_ax_search_keeps_its_types_and_the_names_that_the_file_has() {
    let study = written(AX);
    let space = json!({
        "train.optimizer_args.lr": {"type": "float", "min": 0.0001, "max": 1, "log": true},
        "negative_sampling.num_negatives_s": {"type": "int", "min": 1, "max": 50},
        "negative_sampling.num_negatives_o": {"type": "int", "min": 1, "max": 50},
        "lookup_embedder.regularize": {"type": "choice", "values": ["", "l2"]},
        "lookup_embedder.normalize.p": {"type": "choice", "values": [-1.0, 2.0]},
        "lookup_embedder.sparse": false,
    });
    assert_eq!(study["space"], space);
    assert_eq!(study["require"][1], "train.optimizer_args.lr <= 0.9");
    assert_eq!(study["objective"], json!({"metric": "hits_at_10_filtered", "goal": "maximize"}));
    let settings = ["sampler", "max_trials", "max_parallel_trials"].map(|key| &study[key]);
    assert_eq!((json!(settings), &study["train"]["config"]), (json!(["sobol", 12, 2]), &json!("imported.yaml")));
    let notes = notes(AX);
    assert!(notes.lines().count() == 2 && notes.contains("`search.device_pool` is not carried over"), "{notes}");
}

#[test]
fn an_older_name_gives_way_to_the_current_one_in_the_file() {
    for (old, current) in [
        ("train.optimizer", "train.optimizer.default.type"),
        ("negative_sampling.num_samples_o", "negative_sampling.num_samples.o"),
        ("inverse_relations_model.x.regularize_args.weight", "reciprocal_relations_model.x.regularize_weight"),
    ] {
        let space = &written(&format!("{{{current}: 1, grid_search.parameters: {{{old}: [1, 2]}}}}"))["space"];
        assert_eq!(*space, json!({current: {"type": "choice", "values": [1, 2]}}));
    }
}

#[test]
fn a_grid_is_flat_or_nested() {
    let study = written(
        "{search.type: grid, valid: {metric: mean_rank, metric_max: False}, ax_search.num_trials: 3,
          grid_search: {parameters: {a.b: [1, 2], c: {d.e: [x]}}, parameters.f: [[1, 2]]}}",
    );
    assert_eq!(Vec::from_iter(study["space"].as_object().unwrap().keys()), ["a.b", "c.d.e", "f"]);
    assert_eq!([&study["sampler"], &study["objective"]["goal"]], ["grid", "minimize"]);
}

#[test]
fn a_manual_configuration_sets_only_its_own_options() {
    let study = written(
        "{search.type: manual_search,
          manual_search.configurations: [{folder: one, a: {b: 1}, c: 0.5}, {folder: two, a.b: 2}]}",
    );
    assert_eq!(study["points"], json!([{"user.folder": "one", "a.b": 1, "c": 0.5}, {"user.folder": "two", "a.b": 2}]));
    assert_eq!(study["space"]["c"], json!({"type": "choice", "values": [0.5], "when": {"user.folder": ["one"]}}));
    assert!(study["space"]["a.b"].get("when").is_none() && study["sampler"] == "manual");
}

#[test]
fn only_the_metric_of_a_finished_validation_is_read_from_the_trace() {
    let line = "{avg_loss: 0.7, epoch: 15, epoch_time: 2.5, event: eval_completed, hits_at_1: 0.2, hits_at_1_1-N: 0.3}";
    for (metric, value) in [("avg_loss", "0.7"), ("hits_at_1", "0.2"), ("hits_at_1_1-N", "0.3")] {
        let pattern = MetricSource::compile(&super::trace_pattern(metric)).unwrap();
        let found = pattern.captures(line).unwrap();
        assert_eq!([&found["epoch"], &found["name"], &found["value"]], ["15", metric, value]);
        assert!(!pattern.is_match(&line.replace("eval_completed", "epoch_completed")));
    }
}

#[test]
fn a_bad_search_is_refused_with_its_cause() {
    for (from, to, cause) in [
        ("type: ax,", "type: grid,", "`grid_search` has no parameters"),
        ("type: ax,", "type: bohb,", "found `bohb`"),
        ("[1.0e-4, 1.]", "[1.]", "line 13: `ax_search.parameters.0.bounds`"),
    ] {
        let error = refusal(&AX.replace(from, to));
        assert!(error.contains(cause), "{error}");
    }
}
