//! What the MLP and the CNN learn and report.

use anyhow::Result;
use candle_core::{Device, Tensor};
use tuner_core::Metrics;
use tuner_core::spec::Task;

use super::*;
use crate::Trainable;
use crate::testing::{Stripes, context, example, study};

fn model(train: &str, space: &str, seed: u32) -> Numeric {
    Numeric::setup(&context(&study("loss", space, train), seed)).unwrap()
}

fn mlp(name: &str, target: &str, space: &str, seed: u32) -> Numeric {
    model(&example(name, target), space, seed)
}

fn after(steps: usize, model: &mut Numeric) -> Metrics {
    (0..steps).map(|_| model.step().unwrap()).last().unwrap()
}

#[test]
fn every_optimizer_learns_the_digits() {
    for space in [
        "{lr: 0.01}",
        "{optimizer: adam, lr: 0.01, dropout: 0.1}",
        "{optimizer: sgd, lr: 0.1}",
        "{optimizer: adagrad, lr: 0.05}",
    ] {
        let metrics = after(5, &mut mlp("digits", "label", space, 1));
        assert!(metrics.get("val_accuracy").unwrap() > 0.95, "{space}: {metrics:?}");
    }
}

#[test]
fn the_cnn_learns_images_from_a_table() {
    let train = example("digits", "label, shape: [8, 8]").replace("mlp", "cnn");
    let metrics = after(5, &mut model(&train, "{channels: 8, lr: 0.01}", 1));
    assert!(metrics.get("val_accuracy").unwrap() > 0.95, "{metrics:?}");
}

#[test]
fn the_cnn_learns_images_from_idx_files_even_with_more_convolutions_than_they_can_be_halved() {
    let mut cnn = model(&Stripes::new().train(""), "{convolutions: 4, channels: 8, lr: 0.003, batch_size: 16}", 1);
    after(15, &mut cnn);
    let metrics = cnn.finish().unwrap();
    assert!(metrics.get("test_accuracy").unwrap() > 0.95, "{metrics:?}");
}

#[test]
fn the_metrics_are_those_that_a_check_announces() {
    let test = format!("test: '{}/../examples/penguins/penguins.csv'", env!("CARGO_MANIFEST_DIR"));
    for (target, task) in [("species", Task::Classification), ("body_mass_g", Task::Regression)] {
        for keys in [&test, ""] {
            let mut mlp = mlp("penguins", &format!("{target}, {keys}"), "{}", 1);
            let mut metrics = mlp.step().unwrap();
            metrics.merge(mlp.finish().unwrap());
            let mut announced = metric_names(task, !keys.is_empty());
            announced.sort();
            assert_eq!(Vec::from_iter(metrics.iter().map(|(name, _)| name)), announced);
        }
    }
}

#[test]
fn regression_errors_are_in_the_targets_own_units() {
    // The penguins' masses deviate by 800 g, and about 300 g of that cannot be predicted.
    let metrics = after(20, &mut mlp("penguins", "body_mass_g", "{lr: 0.003}", 1));
    let (mae, rmse) = (metrics.get("val_mae").unwrap(), metrics.get("val_rmse").unwrap());
    assert!(150.0 < mae && mae < rmse && rmse < 400.0, "{metrics:?}");
}

#[test]
fn the_learning_rate_decays_after_each_epoch() {
    let mut mlp = mlp("penguins", "species", "{lr: 0.5, lr_decay: 0.5}", 1);
    after(2, &mut mlp);
    assert_eq!(mlp.state.optimizer.lr(), 0.125);
}

/// A model with the settings in `space` that has loaded the state of one with those in `parent`, two epochs in.
fn inheriting(parent: &str, space: &str) -> Result<Numeric> {
    let (mut saved, folder) = (mlp("penguins", "species", parent, 1), tempfile::tempdir().unwrap());
    after(2, &mut saved);
    saved.save(folder.path()).unwrap();
    let mut model = mlp("penguins", "species", space, 2);
    model.load(folder.path()).map(|()| model)
}

#[test]
fn a_model_that_loads_another_trials_state_trains_with_its_own_settings() {
    let decayed = inheriting("{lr: 0.0625, lr_decay: 0.5}", "{lr: 0.5, lr_decay: 0.5}").unwrap();
    assert_eq!(decayed.state.optimizer.lr(), 0.125);
    let next_step = |space| after(1, &mut inheriting("{}", space).unwrap());
    let unchanged = next_step("{}");
    assert_eq!(unchanged, after(3, &mut mlp("penguins", "species", "{}", 1)));
    for space in [
        "{lr: 0.01}",
        "{weight_decay: 0.1}",
        "{momentum: 0.5}",
        "{dropout: 0.3}",
        "{batch_size: 8}",
        "{optimizer: sgd}",
    ] {
        assert_ne!(next_step(space), unchanged, "{space}");
    }
}

#[test]
fn the_state_of_a_model_of_another_shape_is_refused_with_the_difference() {
    for (space, words) in [
        ("{layers: 2, units: 8}", "expected `hidden1."),
        ("{layers: 3}", "no tensor `hidden3."),
        ("{layers: 1}", "found `hidden2."),
    ] {
        let error = format!("{:#}", inheriting("{layers: 2}", space).err().unwrap());
        assert!(error.contains("another shape") && error.contains(words), "{error}");
    }
}

#[test]
fn the_seed_alone_decides_the_result() {
    let run = |seed| after(2, &mut mlp("penguins", "species", "{dropout: 0.3}", seed));
    assert_eq!(run(1), run(1));
    assert_ne!(run(1), run(2));
}

#[test]
fn executions_share_one_validation_split() {
    let inputs = |seed| mlp("penguins", "species", "{}", seed).validation.inputs.to_vec2::<f32>().unwrap();
    assert_eq!(inputs(1), inputs(2));
}

#[test]
fn a_diverged_model_reports_nothing_finite() {
    let space = "{optimizer: sgd, lr: 1e30}";
    for mut model in [mlp("penguins", "species", space, 1), model(&Stripes::new().train(""), space, 1)] {
        let metrics = after(2, &mut model);
        assert_eq!(metrics.iter().filter(|(_, value)| value.is_nan()).count(), 4, "{metrics:?}");
        assert!(model.finish().unwrap().iter().all(|(_, value)| value.is_nan()));
    }
}

#[test]
fn broken_weights_cannot_hide_behind_a_finite_loss() {
    let mut mlp = mlp("penguins", "species", "{units: 2}", 1);
    let (_, bias) = mlp.state.weights.iter().find(|(name, _)| *name == "hidden1.bias").unwrap();
    bias.set(&Tensor::new(&[f32::NEG_INFINITY, 0.0], &Device::Cpu).unwrap()).unwrap();
    assert!(mlp.validation.measure(&mlp.network, &mlp.schema.outputs, "").unwrap().get("loss").unwrap().is_finite());
    assert!(mlp.step().unwrap().get("val_accuracy").unwrap().is_nan());
}
