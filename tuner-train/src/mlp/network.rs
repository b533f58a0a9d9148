//! The MLP's layers, and what their outputs are measured by.

use candle_core::{DType, Device, Result, Tensor, Var};
use tuner_core::spec::Task;

use super::settings::Settings;
use crate::nn::{self, Dense};
use crate::random::Generator;

pub struct Network {
    hidden: Vec<Dense>,
    output: Dense,
    dropout: f32,
}

impl Network {
    pub fn new(
        (mut width, outputs): (usize, usize),
        settings: &Settings,
        generator: &mut Generator,
        device: &Device,
    ) -> Result<Self> {
        let mut hidden = Vec::new();
        for _ in 0..settings.layers {
            hidden.push(Dense::new((width, settings.units), Some(settings.activation), generator, device)?);
            width = settings.units;
        }
        let output = Dense::new((width, outputs), None, generator, device)?;
        Ok(Self { hidden, output, dropout: settings.dropout })
    }

    pub fn variables(&self) -> impl Iterator<Item = &Var> {
        self.hidden.iter().chain([&self.output]).flat_map(Dense::variables)
    }

    /// The outputs while training, with dropout.
    pub fn forward(&self, inputs: &Tensor, generator: &mut Generator) -> Result<Tensor> {
        let through = |values, layer: &Dense| nn::dropout(&layer.forward(&values)?, self.dropout, generator);
        self.output.forward(&self.hidden.iter().try_fold(inputs.clone(), through)?)
    }

    pub fn predict(&self, inputs: &Tensor) -> Result<Tensor> {
        self.hidden.iter().chain([&self.output]).try_fold(inputs.clone(), |values, layer| layer.forward(&values))
    }

    pub fn is_finite(&self) -> Result<bool> {
        let sums = self.variables().map(|variable| variable.as_detached_tensor().sum_all());
        let total = Tensor::stack(&sums.collect::<Result<Vec<_>>>()?, 0)?.sum_all()?;
        Ok(total.to_scalar::<f32>()?.is_finite())
    }
}

/// The mean cross-entropy of classes, or the mean squared error of numbers.
pub fn loss(task: Task, outputs: &Tensor, targets: &Tensor) -> Result<Tensor> {
    match task {
        Task::Classification => candle_nn::loss::cross_entropy(outputs, targets),
        Task::Regression => candle_nn::loss::mse(&outputs.squeeze(1)?, targets),
    }
}

/// How many classes are right, or the sum of the numbers' absolute errors.
pub fn score(task: Task, outputs: &Tensor, targets: &Tensor) -> Result<Tensor> {
    let outputs = outputs.detach();
    match task {
        Task::Classification => outputs.argmax(1)?.eq(targets)?.to_dtype(DType::F32)?.sum_all(),
        Task::Regression => (outputs.squeeze(1)? - targets)?.abs()?.sum_all(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::nn::Activation;
    use crate::nn::gradient_check::{assert_gradients, variable};

    #[test]
    fn each_loss_has_the_gradient_of_finite_differences_through_every_layer() {
        let settings =
            Settings { layers: 2, units: 5, activation: Activation::Tanh, dropout: 0.2, ..Settings::default() };
        let inputs = variable((4, 3), 1).as_detached_tensor();
        for (task, outputs, targets) in [
            (Task::Classification, 3, Tensor::new(&[0_u32, 2, 1, 2], &Device::Cpu).unwrap()),
            (Task::Regression, 1, Tensor::new(&[0.5_f32, -1.0, 0.0, 2.0], &Device::Cpu).unwrap()),
        ] {
            let network = Network::new((3, outputs), &settings, &mut Generator::new(2), &Device::Cpu).unwrap();
            let variables: Vec<_> = network.variables().collect();
            assert_gradients(&variables, || loss(task, &network.forward(&inputs, &mut Generator::new(3))?, &targets));
        }
    }
}
