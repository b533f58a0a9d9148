//! Gradients and losses against those of PyTorch, which `reference/write.py` has worked out.

use std::path::{Path, PathBuf};

use candle_core::{Device, Tensor};
use serde::Deserialize;
use tuner_core::Params;
use tuner_core::spec::Task;

use super::fine_tuning::FineTuning;
use super::pretrained::Pretrained;
use super::settings::{Bounds, Settings};
use crate::built_in::measure;
use crate::nn::gradient_check::values;

#[derive(Deserialize)]
struct Case {
    name: String,
    task: Task,
    settings: Params,
    texts: Vec<String>,
    targets: Vec<f32>,
    /// The rows of each update, and its loss.
    batches: Vec<Vec<u32>>,
    losses: Vec<f32>,
}

pub fn folder(family: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("reference").join(family)
}

fn check(folder: &Path) {
    let pretrained = Pretrained::open(folder).unwrap();
    let cases: Vec<Case> = serde_json::from_slice(&std::fs::read(folder.join("cases.json")).unwrap()).unwrap();
    cases.iter().for_each(|case| check_case(&pretrained, case));
}

fn check_case(pretrained: &Pretrained, Case { name, task, settings, texts, targets, batches, losses }: &Case) {
    let settings = Settings::read(Bounds::of(&pretrained.architecture), settings).unwrap();
    let texts = pretrained.tokenizer(settings.max_length).unwrap().encode(texts).unwrap();
    let outputs = if *task == Task::Regression { 1 } else { 3 };
    let mut model = FineTuning::new(pretrained, settings, texts, outputs, 1, &Device::Cpu).unwrap();
    let weights = model.state.weights.clone();
    let saved =
        candle_core::safetensors::load(pretrained.folder.join(format!("{name}.safetensors")), &Device::Cpu).unwrap();
    for (name, variable) in weights.iter() {
        saved.get(&format!("start/{name}")).into_iter().for_each(|start| variable.set(start).unwrap());
    }
    let mut worst = [0_f32; 2];
    for (done, (batch, expected)) in batches.iter().zip(losses).enumerate() {
        let targets = Tensor::from_iter(batch.iter().map(|row| targets[*row as usize]), &Device::Cpu).unwrap();
        let targets =
            if *task == Task::Regression { targets } else { targets.to_dtype(candle_core::DType::U32).unwrap() };
        let loss = measure::loss(*task, &model.outputs(batch).unwrap(), &targets).unwrap();
        if done == 0 {
            let gradients = loss.backward().unwrap();
            assert_eq!(weights.iter().count(), saved.keys().filter(|key| key.starts_with("gradient/")).count());
            for (name, variable) in weights.iter() {
                let difference = difference(gradients.get(variable).unwrap(), &saved[&format!("gradient/{name}")]);
                assert!(difference < 1e-3, "the gradient of {name} is off by {difference}");
                worst[0] = worst[0].max(difference);
            }
        }
        let difference = (loss.to_scalar::<f32>().unwrap() - expected).abs();
        assert!(difference < 1e-3, "{name}: the loss of update {done} is {loss}, and not {expected}");
        worst[1] = worst[1].max(difference);
        model.update(&loss, done, batches.len()).unwrap();
    }
    println!(
        "{name}: gradients differ by up to {:.1e} of their largest value, and losses by {:.1e}",
        worst[0], worst[1]
    );
}

/// The largest difference, as a share of the largest value. A key's bias has no gradient but rounding, hence the floor.
fn difference(found: &Tensor, expected: &Tensor) -> f32 {
    assert_eq!(found.dims(), expected.dims());
    let largest = |tensor: &Tensor| values(tensor).into_iter().map(f32::abs).max_by(f32::total_cmp).unwrap();
    largest(&(found - expected).unwrap()) / largest(expected).max(1e-3)
}

#[test]
fn every_gradient_and_twenty_losses_are_those_of_pytorch() {
    ["bert", "distilbert", "roberta"].into_iter().for_each(|family| check(&folder(family)));
}

#[test]
#[ignore = "needs a folder from `reference/write.py`, which `python/test` makes of MiniLM"]
fn so_they_are_for_a_real_model() {
    check(std::env::var("TUNER_TEST_REFERENCE").unwrap().as_ref());
}
