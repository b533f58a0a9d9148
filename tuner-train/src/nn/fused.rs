//! Operations on the CPU whose gradients are written out, which spares the temporaries of a graph of small ones.

use candle_core::{CpuStorage, CustomOp1, CustomOp3, Layout, Result, Shape, Storage, Tensor, bail};

use super::tensors::floats;

/// An operation on `N` contiguous `f32` tensors, whose output has the shape of the first.
pub trait Fused<const N: usize> {
    fn forward(&self, inputs: [&[f32]; N]) -> Vec<f32>;

    /// The gradient of each input, from that of the output.
    fn backward(&self, inputs: [&[f32]; N], gradient: &[f32]) -> [Vec<f32>; N];
}

/// Makes a [`Fused`] operation a node of candle's graph.
pub struct Node<F>(pub F);

impl<F> Node<F> {
    fn gradients<const N: usize>(&self, inputs: [&Tensor; N], gradient: &Tensor) -> Result<[Option<Tensor>; N]>
    where
        F: Fused<N>,
    {
        let gradient = gradient.contiguous()?;
        let (locked, locked_gradient) = (inputs.map(Tensor::storage_and_layout), gradient.storage_and_layout());
        let (mut values, mut gradients) = ([&[][..]; N], [const { None }; N]);
        for (values, (storage, layout)) in values.iter_mut().zip(&locked) {
            *values = on_cpu(storage, layout)?;
        }
        let found = self.0.backward(values, on_cpu(&locked_gradient.0, locked_gradient.1)?);
        for ((gradient, found), input) in gradients.iter_mut().zip(found).zip(inputs) {
            *gradient = input.track_op().then(|| Tensor::from_vec(found, input.shape(), input.device())).transpose()?;
        }
        Ok(gradients)
    }
}

fn on_cpu<'a>(storage: &'a Storage, layout: &Layout) -> Result<&'a [f32]> {
    let Storage::Cpu(storage) = storage else { bail!("a fused operation needs tensors on the CPU") };
    floats(storage, layout)
}

impl<F: Fused<1>> CustomOp1 for Node<F> {
    fn name(&self) -> &'static str {
        std::any::type_name::<F>()
    }

    fn cpu_fwd(&self, input: &CpuStorage, layout: &Layout) -> Result<(CpuStorage, Shape)> {
        Ok((CpuStorage::F32(self.0.forward([floats(input, layout)?])), layout.shape().clone()))
    }

    fn bwd(&self, input: &Tensor, _output: &Tensor, gradient: &Tensor) -> Result<Option<Tensor>> {
        self.gradients([input], gradient).map(|[gradient]| gradient)
    }
}

impl<F: Fused<3>> CustomOp3 for Node<F> {
    fn name(&self) -> &'static str {
        std::any::type_name::<F>()
    }

    fn cpu_fwd(
        &self,
        a: &CpuStorage,
        a_layout: &Layout,
        b: &CpuStorage,
        b_layout: &Layout,
        c: &CpuStorage,
        c_layout: &Layout,
    ) -> Result<(CpuStorage, Shape)> {
        let inputs = [floats(a, a_layout)?, floats(b, b_layout)?, floats(c, c_layout)?];
        Ok((CpuStorage::F32(self.0.forward(inputs)), a_layout.shape().clone()))
    }

    fn bwd(
        &self,
        a: &Tensor,
        b: &Tensor,
        c: &Tensor,
        _output: &Tensor,
        gradient: &Tensor,
    ) -> Result<(Option<Tensor>, Option<Tensor>, Option<Tensor>)> {
        self.gradients([a, b, c], gradient).map(Into::into)
    }
}
