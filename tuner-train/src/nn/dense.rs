//! The fully connected layer.

use candle_core::backend::BackendStorage;
use candle_core::{CpuStorage, CustomOp3, DType, Layout, Result, Shape, Tensor, bail};

use super::tensors::{Source, floats};

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Activation {
    Relu,
    Gelu,
    Silu,
    Tanh,
    Sigmoid,
}

impl Activation {
    pub const NAMED: &[(&str, Self)] = &[
        ("relu", Self::Relu),
        ("gelu", Self::Gelu),
        ("silu", Self::Silu),
        ("tanh", Self::Tanh),
        ("sigmoid", Self::Sigmoid),
    ];

    fn apply(self, values: &Tensor) -> Result<Tensor> {
        match self {
            Self::Relu => values.relu(),
            Self::Gelu => values.gelu_erf(),
            Self::Silu => values.silu(),
            Self::Tanh => values.tanh(),
            Self::Sigmoid => candle_nn::ops::sigmoid(values),
        }
    }
}

/// `activation(inputs × weights + bias)`, on one row per example.
pub struct Dense {
    weights: Tensor,
    bias: Tensor,
    activation: Option<Activation>,
}

impl Dense {
    /// Starts from Glorot's uniform weights and no bias.
    pub fn new(
        name: &str,
        (inputs, outputs): (usize, usize),
        activation: Option<Activation>,
        source: Source<'_>,
    ) -> anyhow::Result<Self> {
        let bound = (6.0 / (inputs + outputs) as f32).sqrt();
        Ok(Self {
            weights: source(format!("{name}.weight"), &[inputs, outputs], Some(bound))?,
            bias: source(format!("{name}.bias"), &[outputs], None)?,
            activation,
        })
    }

    pub fn forward(&self, inputs: &Tensor) -> Result<Tensor> {
        if inputs.device().is_cpu() { self.fused(inputs) } else { self.plain(inputs) }
    }

    fn plain(&self, inputs: &Tensor) -> Result<Tensor> {
        self.activate(inputs.matmul(&self.weights)?.broadcast_add(&self.bias)?)
    }

    fn fused(&self, inputs: &Tensor) -> Result<Tensor> {
        let relu = self.activation == Some(Activation::Relu);
        let outputs = inputs.apply_op3(&self.weights, &self.bias, Fused { relu })?;
        if relu { Ok(outputs) } else { self.activate(outputs) }
    }

    fn activate(&self, values: Tensor) -> Result<Tensor> {
        match self.activation {
            Some(activation) => activation.apply(&values),
            None => Ok(values),
        }
    }
}

/// Product, bias and ReLU as one node of the graph, which spares their temporaries and the gradient
/// of the first layer's inputs.
struct Fused {
    relu: bool,
}

impl CustomOp3 for Fused {
    fn name(&self) -> &'static str {
        "dense"
    }

    fn cpu_fwd(
        &self,
        inputs: &CpuStorage,
        inputs_layout: &Layout,
        weights: &CpuStorage,
        weights_layout: &Layout,
        bias: &CpuStorage,
        bias_layout: &Layout,
    ) -> Result<(CpuStorage, Shape)> {
        let (rows, width) = inputs_layout.shape().dims2()?;
        let (expected, units) = weights_layout.shape().dims2()?;
        if width != expected {
            bail!("a dense layer expected {expected} inputs, found {width}");
        }
        let mut product = inputs.matmul(weights, (1, rows, units, width), inputs_layout, weights_layout)?;
        let CpuStorage::F32(outputs) = &mut product else { bail!("a dense layer needs `f32` inputs") };
        let bias = floats(bias, bias_layout)?;
        let floor = if self.relu { 0.0 } else { f32::NEG_INFINITY };
        for row in outputs.chunks_exact_mut(units) {
            for (output, bias) in row.iter_mut().zip(bias) {
                // Unlike `max`, a comparison lets NaN through.
                let sum = *output + bias;
                *output = if sum < floor { floor } else { sum };
            }
        }
        Ok((product, (rows, units).into()))
    }

    fn bwd(
        &self,
        inputs: &Tensor,
        weights: &Tensor,
        _bias: &Tensor,
        outputs: &Tensor,
        gradient: &Tensor,
    ) -> Result<(Option<Tensor>, Option<Tensor>, Option<Tensor>)> {
        let gradient = if self.relu { (gradient * outputs.detach().sign()?)? } else { gradient.clone() };
        let of_inputs = inputs.track_op().then(|| gradient.matmul(&weights.t()?)).transpose()?;
        let of_weights = inputs.t()?.matmul(&gradient)?;
        // A product with ones sums the rows many times faster than `sum` does.
        let of_bias = Tensor::ones((1, gradient.dim(0)?), DType::F32, gradient.device())?.matmul(&gradient)?;
        Ok((of_inputs, Some(of_weights), Some(of_bias.squeeze(0)?)))
    }
}

#[cfg(test)]
mod tests {
    use candle_core::Var;

    use super::*;
    use crate::nn::gradient_check::{assert_close, assert_gradients, values, variable};

    fn layers() -> impl Iterator<Item = Dense> {
        let activations = Activation::NAMED.iter().map(|(_, activation)| Some(*activation)).chain([None]);
        activations.map(|activation| Dense {
            weights: variable((3, 4), 1).into_inner(),
            bias: variable(4, 2).into_inner(),
            activation,
        })
    }

    #[test]
    fn both_versions_have_the_gradient_of_finite_differences() {
        let (inputs, blend) = (variable((5, 3), 3), variable((5, 4), 4));
        for layer in layers() {
            for forward in [Dense::plain, Dense::fused] {
                let loss = || (forward(&layer, &inputs)? * blend.as_tensor())?.sum_all();
                let [weights, bias] = [&layer.weights, &layer.bias].map(|tensor| Var::from_tensor(tensor).unwrap());
                assert_gradients(&[&inputs, &weights, &bias], loss);
            }
        }
    }

    #[test]
    fn the_fused_layer_gives_the_values_of_the_plain_one() {
        let inputs = variable((7, 3), 3).narrow(0, 2, 5).unwrap();
        for layer in layers() {
            assert_close(&values(&layer.fused(&inputs).unwrap()), &values(&layer.plain(&inputs).unwrap()), 1e-6);
        }
    }
}
