//! How layers get at their tensors.

use candle_core::{CpuStorage, Layout, Result, Tensor, bail};

/// Gives a layer the tensor of a name and a shape. A new one is uniform within the bound, or zero without one.
pub type Source<'a> = &'a mut dyn FnMut(String, &[usize], Option<f32>) -> anyhow::Result<Tensor>;

/// The values of a contiguous `f32` tensor.
pub fn floats<'a>(storage: &'a CpuStorage, layout: &Layout) -> Result<&'a [f32]> {
    let Some((start, end)) = layout.contiguous_offsets() else { bail!("a fused operation needs contiguous tensors") };
    Ok(&storage.as_slice()?[start..end])
}
