//! The sizes of a convolution's images, kernels and outputs.

use candle_core::{Result, Shape, bail};

/// The side of the pooling window. An image that is one pixel thin cannot be halved again.
fn window(height: usize, width: usize) -> usize {
    height.min(width).clamp(1, 2)
}

/// The height and width of the outputs. A last row or column without a partner is dropped.
pub fn pooled(height: usize, width: usize) -> (usize, usize) {
    (height / window(height, width), width / window(height, width))
}

#[derive(Clone, Copy)]
pub struct Geometry {
    pub images: usize,
    pub height: usize,
    pub width: usize,
    pub channels: usize,
    pub kernels: usize,
    pub size: usize,
    pub window: usize,
    /// The height of the outputs.
    pub rows: usize,
    /// The width of the outputs.
    pub columns: usize,
}

impl Geometry {
    pub fn new(images: &Shape, kernels: &Shape) -> Result<Self> {
        let (images, height, width, channels) = images.dims4()?;
        let (kernels, size, _, expected) = kernels.dims4()?;
        if channels != expected {
            bail!("a convolution expected {expected} channels, found {channels}");
        }
        let (rows, columns) = pooled(height, width);
        Ok(Self { images, height, width, channels, kernels, size, window: window(height, width), rows, columns })
    }

    pub fn image_len(&self) -> usize {
        self.height * self.width * self.channels
    }

    pub fn output_len(&self) -> usize {
        self.rows * self.columns * self.kernels
    }

    /// The length of one line of a patch, whose values are neighbours in the image too.
    pub fn line_len(&self) -> usize {
        self.size * self.channels
    }

    /// The length of one line of a padded image.
    pub fn stride(&self) -> usize {
        (self.width + self.size - 1) * self.channels
    }

    pub fn padded(&self) -> Vec<f32> {
        vec![0.0; (self.height + self.size - 1) * self.stride()]
    }

    /// The lines of a padded image, without their padding.
    pub fn interior<'a>(&self, padded: &'a mut [f32]) -> impl Iterator<Item = &'a mut [f32]> + use<'a> {
        let (margin, length) = (self.size / 2 * self.channels, self.width * self.channels);
        let lines = padded.chunks_exact_mut(self.stride()).skip(self.size / 2).take(self.height);
        lines.map(move |line| &mut line[margin..margin + length])
    }

    pub fn pad(&self, image: &[f32], padded: &mut [f32]) {
        let lines = image.chunks_exact(self.width * self.channels);
        self.interior(padded).zip(lines).for_each(|(to, from)| to.copy_from_slice(from));
    }

    /// Where each patch starts in a padded image. Those of one pooling window follow each other.
    pub fn patch_starts(&self) -> Vec<usize> {
        let grid = |rows: usize, columns: usize| (0..rows).flat_map(move |y| (0..columns).map(move |x| (y, x)));
        let Self { window, channels, .. } = *self;
        let patches = grid(self.rows, self.columns)
            .flat_map(|(y, x)| grid(window, window).map(move |(dy, dx)| (y * window + dy, x * window + dx)));
        patches.map(|(y, x)| y * self.stride() + x * channels).collect()
    }
}
