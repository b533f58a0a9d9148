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

    /// A layer of these tensors, without an activation.
    pub fn linear(weights: Tensor, bias: Tensor) -> Self {
        Self { weights, bias, activation: None }
    }

    pub fn forward(&self, inputs: &Tensor) -> Result<Tensor> {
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
/// of whatever is not trained.
struct Fused {
    relu: bool,
}

impl Fused {
    /// The product of inputs and weights, and its shape.
    fn product<S: BackendStorage>(inputs: (&S, &Layout), weights: (&S, &Layout)) -> Result<(S, Shape)> {
        let ((rows, width), (expected, units)) = (inputs.1.shape().dims2()?, weights.1.shape().dims2()?);
        if width != expected {
            bail!("a dense layer expected {expected} inputs, found {width}");
        }
        Ok((inputs.0.matmul(weights.0, (1, rows, units, width), inputs.1, weights.1)?, (rows, units).into()))
    }

    fn floor(&self) -> f32 {
        if self.relu { 0.0 } else { f32::NEG_INFINITY }
    }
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
        let (mut product, shape) = Self::product((inputs, inputs_layout), (weights, weights_layout))?;
        let CpuStorage::F32(outputs) = &mut product else { bail!("a dense layer needs `f32` inputs") };
        let (bias, floor) = (floats(bias, bias_layout)?, self.floor());
        for row in outputs.chunks_exact_mut(bias.len()) {
            for (output, bias) in row.iter_mut().zip(bias) {
                // Unlike `max`, a comparison lets NaN through.
                let sum = *output + bias;
                *output = if sum < floor { floor } else { sum };
            }
        }
        Ok((product, shape))
    }

    #[cfg(feature = "cuda")]
    fn cuda_fwd(
        &self,
        inputs: &candle_core::CudaStorage,
        inputs_layout: &Layout,
        weights: &candle_core::CudaStorage,
        weights_layout: &Layout,
        bias: &candle_core::CudaStorage,
        bias_layout: &Layout,
    ) -> Result<(candle_core::CudaStorage, Shape)> {
        let (product, shape) = Self::product((inputs, inputs_layout), (weights, weights_layout))?;
        super::cuda::add_bias((&product, &Layout::contiguous(&shape)), (bias, bias_layout), self.floor())?;
        Ok((product, shape))
    }

    fn bwd(
        &self,
        inputs: &Tensor,
        weights: &Tensor,
        bias: &Tensor,
        outputs: &Tensor,
        gradient: &Tensor,
    ) -> Result<(Option<Tensor>, Option<Tensor>, Option<Tensor>)> {
        let gradient = if self.relu { (gradient * outputs.detach().sign()?)? } else { gradient.clone() };
        let of_inputs = inputs.track_op().then(|| gradient.matmul(&weights.detach().t()?));
        let of_weights = weights.track_op().then(|| inputs.detach().t()?.matmul(&gradient));
        // A product with ones sums the rows many times faster than `sum` does.
        let ones = || Tensor::ones((1, gradient.dim(0)?), DType::F32, gradient.device());
        let of_bias = bias.track_op().then(|| ones()?.matmul(&gradient)?.squeeze(0));
        Ok((of_inputs.transpose()?, of_weights.transpose()?, of_bias.transpose()?))
    }
}

#[cfg(test)]
mod tests {
    use candle_core::Var;

    use super::*;
    use crate::nn::gradient_check::{assert_close, assert_gradients, values, variable};

    fn plain(layer: &Dense, inputs: &Tensor) -> Result<Tensor> {
        layer.activate(inputs.matmul(&layer.weights)?.broadcast_add(&layer.bias)?)
    }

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
            for forward in [plain, Dense::forward] {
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
            assert_close(&values(&layer.forward(&inputs).unwrap()), &values(&plain(&layer, &inputs).unwrap()), 1e-6);
        }
    }
}
