//! Starting a kernel of `kernels.cu`.

use candle_core::backend::BackendStorage;
use candle_core::cuda::cudarc::driver::{DevicePtr, LaunchConfig, PushKernelArg};
use candle_core::cuda::{CudaDType, WrapErr};
use candle_core::{CudaDevice, CudaStorage, DType, Layout, Result, Shape, Storage, Tensor, bail};

const PTX: &str = include_str!(concat!(env!("OUT_DIR"), "/kernels.ptx"));
/// Few enough for any of the kernels' use of registers.
const BLOCK: usize = 256;

/// A tensor as an operation of candle's graph is given it.
pub type View<'a> = (&'a CudaStorage, &'a Layout);

/// A kernel's argument. Pointers, sizes and seeds all have 64 bits.
#[derive(Clone, Copy)]
pub enum Argument {
    Wide(u64),
    Float(f32),
}

impl Argument {
    pub const NULL: Self = Self::Wide(0);

    pub fn size(size: usize) -> Self {
        Self::Wide(size as u64)
    }

    /// A pointer to at least `count` contiguous values of `T`.
    pub fn view<T: CudaDType>((storage, layout): View<'_>, count: usize) -> Result<Self> {
        let Some((start, _)) = layout.contiguous_offsets().filter(|(start, end)| end - start >= count) else {
            bail!("a kernel needs {count} contiguous values, found {layout:?}");
        };
        let (pointer, _) = storage.as_cuda_slice::<T>()?.device_ptr(&storage.device().cuda_stream());
        Ok(Self::Wide(pointer + (start * size_of::<T>()) as u64))
    }

    pub fn tensor<T: CudaDType>(tensor: &Tensor, count: usize) -> Result<Self> {
        let (storage, layout) = tensor.storage_and_layout();
        let Storage::Cuda(storage) = &*storage else { bail!("a kernel needs tensors on the GPU") };
        Self::view::<T>((storage, layout), count)
    }
}

/// Memory for a kernel's output of `f32`.
///
/// # Safety
///
/// The kernel must write every value before any is read.
pub unsafe fn unwritten(device: &CudaDevice, shape: &Shape) -> Result<CudaStorage> {
    // SAFETY: the caller's promise is the one that this asks for.
    unsafe { candle_core::backend::BackendDevice::alloc_uninit(device, shape, DType::F32) }
}

/// Starts a thread for each of `count` values or rows. That is the first argument of every kernel.
///
/// # Safety
///
/// The other arguments must be those of the kernel, and each pointer good for all that the kernel does with it. Its
/// tensor may be dropped afterwards, since a device does its work in order, on one stream.
pub unsafe fn launch(device: &CudaDevice, kernel: &str, count: usize, arguments: &[Argument]) -> Result<()> {
    let function = device.get_or_load_custom_func(kernel, "tuner", PTX)?;
    let (mut builder, first) = (function.builder(), [Argument::size(count)]);
    for argument in first.iter().chain(arguments) {
        match argument {
            Argument::Wide(bits) => builder.arg(bits),
            Argument::Float(number) => builder.arg(number),
        };
    }
    let blocks = count.div_ceil(BLOCK).max(1) as u32;
    let config = LaunchConfig { grid_dim: (blocks, 1, 1), block_dim: (BLOCK as u32, 1, 1), shared_mem_bytes: 0 };
    // SAFETY: the caller answers for the arguments, and every kernel leaves the threads past `count` idle.
    unsafe { builder.launch(config) }.w().map(drop)
}
