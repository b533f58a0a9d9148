//! One update of one variable.

use candle_core::{CpuStorage, DType, InplaceOp3, Layout, Result, Tensor, Var, bail};

use super::tensors::floats;
use super::vector::in_chunks;

/// A variable and the running moments of its gradient.
#[derive(Debug)]
pub struct Slot {
    pub weights: Var,
    pub first: Tensor,
    /// SGD has none.
    pub second: Option<Tensor>,
}

/// The coefficients of one update, which put all rules in one form:
///
/// ```text
/// gradient  = scale * gradient + penalty * weights
/// first     = momentum * first + intake * gradient
/// second    = memory * second + square_intake * gradient²
/// weights   = shrink * weights - rate * first / (√second + epsilon)
/// ```
#[derive(Clone, Copy)]
pub struct Update {
    pub scale: f64,
    pub penalty: f64,
    pub momentum: f64,
    pub intake: f64,
    pub memory: f64,
    pub square_intake: f64,
    pub shrink: f64,
    pub rate: f64,
    pub epsilon: f64,
}

impl Update {
    pub fn apply(&self, slot: &mut Slot, gradient: &Tensor) -> Result<()> {
        if gradient.dtype() == DType::F32 { self.fused(slot, gradient) } else { self.plain(slot, gradient) }
    }

    pub fn plain(&self, slot: &mut Slot, gradient: &Tensor) -> Result<()> {
        let weights = slot.weights.as_detached_tensor();
        let gradient = ((gradient * self.scale)? + (&weights * self.penalty)?)?;
        slot.first = ((&slot.first * self.momentum)? + (&gradient * self.intake)?)?;
        let direction = match &mut slot.second {
            Some(second) => {
                *second = ((&*second * self.memory)? + (gradient.sqr()? * self.square_intake)?)?;
                (&slot.first / (second.sqrt()? + self.epsilon)?)?
            }
            None => slot.first.clone(),
        };
        slot.weights.set(&((weights * self.shrink)? - (direction * self.rate)?)?)
    }

    pub fn fused(&self, Slot { weights, first, second }: &mut Slot, gradient: &Tensor) -> Result<()> {
        let Self { scale, penalty, momentum, intake, memory, square_intake, shrink, rate, epsilon } = *self;
        let coefficients =
            [scale, penalty, momentum, intake, memory, square_intake, shrink, rate, epsilon].map(|x| x as f32);
        let gradient = &gradient.contiguous()?;
        #[cfg(feature = "cuda")]
        if gradient.device().is_cuda() {
            return super::cuda::update([weights, gradient, first], second.as_ref(), coefficients);
        }
        let [scale, penalty, momentum, intake, memory, square_intake, shrink, rate, epsilon] = coefficients;
        rewrite(first, gradient, weights, move |m, g, w| flush(momentum * m + intake * (scale * g + penalty * w)))?;
        let Some(second) = second else {
            return rewrite(weights, first, gradient, move |w, m, _| shrink * w - rate * m);
        };
        rewrite(second, gradient, weights, move |v, g, w| {
            let g = scale * g + penalty * w;
            flush(memory * v + square_intake * g * g)
        })?;
        rewrite(weights, first, second, move |w, m, v| shrink * w - rate * m / (v.sqrt() + epsilon))
    }
}

/// The moments of a dead unit decay into subnormal numbers, which many processors are slow at.
fn flush(moment: f32) -> f32 {
    if moment.abs() < 1e-30 { 0.0 } else { moment }
}

/// Replaces each value of `target` with a function of it and its counterparts in `a` and `b`.
fn rewrite(
    target: &Tensor,
    a: &Tensor,
    b: &Tensor,
    function: impl Fn(f32, f32, f32) -> f32 + Copy + Sync,
) -> Result<()> {
    target.inplace_op3(a, b, &Rewrite(function))
}

struct Rewrite<F>(F);

impl<F: Fn(f32, f32, f32) -> f32 + Copy + Sync> InplaceOp3 for Rewrite<F> {
    fn name(&self) -> &'static str {
        "rewrite"
    }

    fn cpu_fwd(
        &self,
        target: &mut CpuStorage,
        layout: &Layout,
        a: &CpuStorage,
        a_layout: &Layout,
        b: &CpuStorage,
        b_layout: &Layout,
    ) -> Result<()> {
        let (CpuStorage::F32(target), Some((start, end))) = (target, layout.contiguous_offsets()) else {
            bail!("an optimizer needs contiguous `f32` variables");
        };
        let (a, b) = (floats(a, a_layout)?, floats(b, b_layout)?);
        in_chunks(&mut target[start..end], |start, chunk| {
            let function = self.0;
            for ((value, a), b) in chunk.iter_mut().zip(&a[start..]).zip(&b[start..]) {
                *value = function(*value, *a, *b);
            }
        });
        Ok(())
    }
}
