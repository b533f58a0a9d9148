//! The convolution on the CPU.

use std::sync::OnceLock;

use candle_core::backend::BackendStorage;
use candle_core::{CpuStorage, CustomOp3, Layout, Result, Shape, Tensor, bail};

use super::geometry::Geometry;
use crate::nn::tensors::floats;

/// How many values of patches are multiplied at once. They should stay in the processor's cache.
const CHUNK: usize = 1 << 16;

/// Runs a loop over the lines of patches. Those of a grey image are so short that a loop of unknown
/// length would cost more than their arithmetic, so the usual length gets code of its own.
macro_rules! with_line_len {
    ($geometry:expr, |$length:ident| $body:expr) => {
        match $geometry.line_len() {
            3 => {
                let $length = 3;
                $body
            }
            $length => $body,
        }
    };
}

/// The whole layer as one node of the graph.
pub struct Fused {
    geometry: Geometry,
    /// For each output, the patch of its window that gave it.
    winners: OnceLock<Vec<u8>>,
}

impl Fused {
    pub(super) fn new(geometry: Geometry) -> Self {
        Self { geometry, winners: OnceLock::new() }
    }
}

impl CustomOp3 for Fused {
    fn name(&self) -> &'static str {
        "convolution"
    }

    fn cpu_fwd(
        &self,
        images: &CpuStorage,
        images_layout: &Layout,
        kernels: &CpuStorage,
        kernels_layout: &Layout,
        bias: &CpuStorage,
        bias_layout: &Layout,
    ) -> Result<(CpuStorage, Shape)> {
        let g = &self.geometry;
        let (images, bias) = (floats(images, images_layout)?, floats(bias, bias_layout)?);
        let (starts, patch_len) = (g.patch_starts(), g.size * g.line_len());
        let by_column = Layout::new((patch_len, g.kernels).into(), vec![1, patch_len], kernels_layout.start_offset());
        let mut outputs = vec![0.0; g.images * g.output_len()];
        let mut winners = vec![0; outputs.len()];

        let at_once = (CHUNK / (starts.len() * patch_len)).max(1);
        let results = outputs.chunks_mut(at_once * g.output_len()).zip(winners.chunks_mut(at_once * g.output_len()));
        let mut padded = g.padded();
        for (images, (outputs, winners)) in images.chunks(at_once * g.image_len()).zip(results) {
            let count = images.len() / g.image_len() * starts.len();
            let mut patches = Vec::with_capacity(count * patch_len);
            for image in images.chunks_exact(g.image_len()) {
                g.pad(image, &mut padded);
                with_line_len!(g, |length| gather(&padded, &starts, (g.size, length, g.stride()), &mut patches));
            }
            let by_row = Layout::contiguous((count, patch_len));
            let sums =
                CpuStorage::F32(patches).matmul(kernels, (1, count, g.kernels, patch_len), &by_row, &by_column)?;
            pool(sums.as_slice()?, g.window, bias, outputs, winners);
        }
        self.winners.get_or_init(|| winners);
        Ok((CpuStorage::F32(outputs), (g.images, g.rows, g.columns, g.kernels).into()))
    }

    /// Pooling and ReLU leave a gradient to about one sum in eight. Visiting only those is quicker
    /// than two more products, and needs no patches.
    fn bwd(
        &self,
        images: &Tensor,
        kernels: &Tensor,
        _bias: &Tensor,
        outputs: &Tensor,
        gradient: &Tensor,
    ) -> Result<(Option<Tensor>, Option<Tensor>, Option<Tensor>)> {
        let g = &self.geometry;
        let Some(winners) = self.winners.get() else { bail!("a convolution went backward before it went forward") };
        let values = |tensor: &Tensor| tensor.flatten_all()?.to_vec1::<f32>();
        let (pixels, weights, outputs, gradient) =
            (values(images)?, values(kernels)?, values(outputs)?, values(gradient)?);
        let (mut of_images, mut of_kernels, mut of_bias) = (Vec::new(), vec![0.0; weights.len()], vec![0.0; g.kernels]);

        let (starts, mut padded, mut hits) = (g.patch_starts(), g.padded(), Vec::new());
        for (index, image) in pixels.chunks_exact(g.image_len()).enumerate() {
            let own = index * g.output_len()..(index + 1) * g.output_len();
            find_hits(g, &starts, (&outputs[own.clone()], &winners[own.clone()], &gradient[own]), &mut hits);
            hits.iter().for_each(|hit| of_bias[hit.kernel] += hit.slope);
            g.pad(image, &mut padded);
            with_line_len!(g, |length| for_each_line(g, length, &hits, |slope, in_kernels, in_image| {
                add_scaled(&mut of_kernels[in_kernels..][..length], slope, &padded[in_image..][..length]);
            }));
            if images.track_op() {
                let mut of_padded = g.padded();
                for_each_line(g, g.line_len(), &hits, |slope, in_kernels, in_image| {
                    add_scaled(&mut of_padded[in_image..][..g.line_len()], slope, &weights[in_kernels..]);
                });
                g.interior(&mut of_padded).for_each(|line| of_images.extend_from_slice(line));
            }
        }
        let tensor = |values, shape: &Shape| Tensor::from_vec(values, shape, images.device());
        let of_images = images.track_op().then(|| tensor(of_images, images.shape())).transpose()?;
        Ok((of_images, Some(tensor(of_kernels, kernels.shape())?), Some(tensor(of_bias, &g.kernels.into())?)))
    }
}

/// Appends the patches of one padded image.
#[inline(always)]
fn gather(padded: &[f32], starts: &[usize], (lines, length, stride): (usize, usize, usize), patches: &mut Vec<f32>) {
    for start in starts {
        for line in 0..lines {
            patches.extend_from_slice(&padded[start + line * stride..][..length]);
        }
    }
}

/// Takes each window's largest sum through the bias and ReLU, and notes which it was.
fn pool(sums: &[f32], window: usize, bias: &[f32], outputs: &mut [f32], winners: &mut [u8]) {
    let kernels = bias.len();
    let results = outputs.chunks_exact_mut(kernels).zip(winners.chunks_exact_mut(kernels));
    for (sums, (outputs, winners)) in sums.chunks_exact(window * window * kernels).zip(results) {
        outputs.copy_from_slice(&sums[..kernels]);
        for (patch, sums) in (1..).zip(sums[kernels..].chunks_exact(kernels)) {
            for ((best, winner), &sum) in outputs.iter_mut().zip(&mut *winners).zip(sums) {
                // Patches come in rising order, so this picks without a branch.
                *winner = (*winner).max(u8::from(sum > *best) * patch);
                *best = if sum > *best { sum } else { *best };
            }
        }
        for (output, bias) in outputs.iter_mut().zip(bias) {
            // Unlike `max`, a comparison lets NaN through.
            let sum = *output + bias;
            *output = if sum < 0.0 { 0.0 } else { sum };
        }
    }
}

/// A kernel and a patch whose sum came through pooling and ReLU.
#[derive(Clone, Copy, Default)]
struct Hit {
    kernel: usize,
    start: usize,
    slope: f32,
}

fn find_hits(g: &Geometry, starts: &[usize], (outputs, winners, slopes): (&[f32], &[u8], &[f32]), hits: &mut Vec<Hit>) {
    hits.resize(outputs.len(), Hit::default());
    let mut count = 0;
    for (place, starts) in starts.chunks_exact(g.window * g.window).enumerate() {
        for kernel in 0..g.kernels {
            // Writing each and keeping some spares a branch that could not be predicted.
            let index = place * g.kernels + kernel;
            hits[count] = Hit { kernel, start: starts[usize::from(winners[index])], slope: slopes[index] };
            count += usize::from(outputs[index] > 0.0);
        }
    }
    hits.truncate(count);
}

/// Visits each line of each hit, with its slope and its starts in the kernels and in the padded image.
#[inline(always)]
fn for_each_line(g: &Geometry, length: usize, hits: &[Hit], mut visit: impl FnMut(f32, usize, usize)) {
    let (lines, stride) = (g.size, g.stride());
    for &Hit { kernel, start, slope } in hits {
        for line in 0..lines {
            visit(slope, (kernel * lines + line) * length, start + line * stride);
        }
    }
}

#[inline(always)]
fn add_scaled(sums: &mut [f32], factor: f32, values: &[f32]) {
    sums.iter_mut().zip(values).for_each(|(sum, value)| *sum += factor * value);
}
