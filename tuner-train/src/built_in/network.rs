//! The layers of a built-in model.

use anyhow::Context as _;
use candle_core::{DType, Device, Result, Tensor};

use super::settings::Settings;
use crate::data::{Schema, Shape};
use crate::nn::{self, Convolution, Dense, Source};
use crate::{Generator, Weights};

pub struct Network {
    /// The images' shape and their layers. The MLP has none.
    front: Option<(Shape, Vec<Convolution>)>,
    hidden: Vec<Dense>,
    output: Dense,
    dropout: f32,
}

impl Network {
    /// An untrained network, and its weights.
    pub fn fresh(
        settings: &Settings,
        schema: &Schema,
        generator: &mut Generator,
        device: &Device,
    ) -> anyhow::Result<(Self, Weights)> {
        let mut weights = Weights::new();
        let network = Self::new(settings, schema, &mut |name, dims, bound| {
            let zeros = || Tensor::zeros(dims, DType::F32, device);
            Ok(weights.add(name, bound.map_or_else(zeros, |bound| generator.uniform(bound, dims, device))?)?)
        })?;
        Ok((network, weights))
    }

    pub fn new(settings: &Settings, schema: &Schema, source: Source<'_>) -> anyhow::Result<Self> {
        let (mut front, mut width) = (None, schema.inputs.width());
        if settings.convolutions > 0 {
            let image = schema.inputs.shape().context("a CNN needs images, found columns")?;
            let (mut shape, mut layers) = (image, Vec::new());
            for layer in 0..settings.convolutions {
                let (name, channels) = (format!("convolution{}", layer + 1), settings.channels << layer);
                layers.push(Convolution::new(&name, (shape.channels, channels), settings.kernel_size, source)?);
                let (height, width) = nn::pooled(shape.height, shape.width);
                shape = Shape { height, width, channels };
            }
            (front, width) = (Some((image, layers)), shape.values());
        }
        let mut hidden = Vec::new();
        for layer in 1..=settings.layers {
            hidden.push(Dense::new(
                &format!("hidden{layer}"),
                (width, settings.units),
                Some(settings.activation),
                source,
            )?);
            width = settings.units;
        }
        let output = Dense::new("output", (width, schema.outputs.width()), None, source)?;
        Ok(Self { front, hidden, output, dropout: settings.dropout as f32 })
    }

    /// The outputs while training, with dropout.
    pub fn forward(&self, inputs: &Tensor, generator: &mut Generator) -> Result<Tensor> {
        self.outputs(inputs, |values| nn::dropout(&values, self.dropout, generator))
    }

    pub fn predict(&self, inputs: &Tensor) -> Result<Tensor> {
        self.outputs(inputs, Ok)
    }

    fn outputs(&self, inputs: &Tensor, mut dropout: impl FnMut(Tensor) -> Result<Tensor>) -> Result<Tensor> {
        let mut values = inputs.clone();
        if let Some((Shape { height, width, channels }, layers)) = &self.front {
            let images = values.reshape(((), *height, *width, *channels))?;
            values = dropout(layers.iter().try_fold(images, |images, layer| layer.forward(&images))?.flatten_from(1)?)?;
        }
        for layer in &self.hidden {
            values = dropout(layer.forward(&values)?)?;
        }
        self.output.forward(&values)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::built_in::{Kind, measure};
    use crate::nn::Activation;
    use crate::nn::gradient_check::{assert_gradients, variable};
    use crate::testing::dataset;

    #[test]
    fn each_loss_has_the_gradient_of_finite_differences_through_every_layer() {
        let rows: String = (0..9).map(|row| format!("{}{}\n", "0,".repeat(16), row % 3)).collect();
        let table = format!("{}y\n{rows}", String::from_iter((0..16).map(|pixel| format!("p{pixel},"))));
        let inputs = variable((4, 16), 1).as_detached_tensor();
        for (task, targets) in [
            ("classification", Tensor::new(&[0_u32, 2, 1, 2], &Device::Cpu).unwrap()),
            ("regression", Tensor::new(&[0.5_f32, -1.0, 0.0, 2.0], &Device::Cpu).unwrap()),
        ] {
            let schema = dataset(&table, &format!("target: y, shape: [4, 4], task: {task}")).unwrap().schema;
            for base in Kind::ALL.map(Settings::default_of) {
                let settings =
                    Settings { channels: 2, layers: 2, units: 5, activation: Activation::Tanh, dropout: 0.2, ..base };
                let (network, weights) =
                    Network::fresh(&settings, &schema, &mut Generator::new(2), &Device::Cpu).unwrap();
                let outputs = || network.forward(&inputs, &mut Generator::new(3));
                let variables: Vec<_> = weights.iter().map(|(_, variable)| variable).collect();
                assert_gradients(&variables, || measure::loss(schema.outputs.task(), &outputs()?, &targets));
            }
        }
    }
}
