//! Gradients against finite differences. Several of candle's are wrong, so none is taken on trust.

use candle_core::{Device, Result, Shape, Tensor, Var};

use crate::random::Generator;

/// A variable with values between -1 and 1.
pub fn variable(shape: impl Into<Shape>, seed: u64) -> Var {
    Var::from_tensor(&Generator::new(seed).uniform(1.0, shape, &Device::Cpu).unwrap()).unwrap()
}

pub fn values(tensor: &Tensor) -> Vec<f32> {
    tensor.flatten_all().unwrap().to_vec1().unwrap()
}

#[track_caller]
pub fn assert_close(found: &[f32], expected: &[f32], tolerance: f32) {
    assert_eq!(found.len(), expected.len());
    assert!(found.iter().zip(expected).all(|(a, b)| (a - b).abs() <= tolerance), "{found:?} is not {expected:?}");
}

#[track_caller]
pub fn assert_gradients(variables: &[&Var], loss: impl Fn() -> Result<Tensor>) {
    const NUDGE: f32 = 2e-3;
    let gradients = loss().unwrap().backward().unwrap();
    for variable in variables {
        let start = values(variable);
        let loss_at = |index: usize, nudge: f32| {
            let mut nudged = start.clone();
            nudged[index] += nudge;
            variable.set(&Tensor::from_vec(nudged, variable.shape(), &Device::Cpu).unwrap()).unwrap();
            loss().unwrap().to_scalar::<f32>().unwrap()
        };
        let slope = |index| (loss_at(index, NUDGE) - loss_at(index, -NUDGE)) / (2.0 * NUDGE);
        let slopes: Vec<f32> = (0..start.len()).map(slope).collect();
        loss_at(0, 0.0);
        let steepest = slopes.iter().fold(0.0, |steepest, slope| slope.abs().max(steepest));
        assert!(steepest > 0.0, "the loss does not depend on the variable");
        assert_close(&values(gradients.get(variable).unwrap()), &slopes, steepest / 100.0);
    }
}

/// Checks that two ways to compute a tensor give the same values, and the same gradients of a blend of those.
#[track_caller]
pub fn assert_alike(variables: &[&Var], one: impl Fn() -> Result<Tensor>, other: impl Fn() -> Result<Tensor>) {
    let [one, other] = [one(), other()].map(|outputs| {
        let outputs = outputs.unwrap();
        let blend = (&outputs * variable(outputs.shape(), 9).as_detached_tensor()).unwrap();
        let gradients = blend.sum_all().unwrap().backward().unwrap();
        let gradients = variables.iter().map(|variable| gradients.get(variable).unwrap());
        gradients.chain([&outputs]).flat_map(values).collect::<Vec<_>>()
    });
    assert_close(&one, &other, 1e-4);
}
