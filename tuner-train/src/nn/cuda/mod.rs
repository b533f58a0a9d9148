//! Operations that take one kernel each on a GPU. A small model is bound by its launches, and not by arithmetic.

#![expect(unsafe_code, reason = "a kernel takes raw pointers")]

mod launch;

use candle_core::backend::BackendStorage;
use candle_core::{CpuStorage, CudaStorage, CustomOp1, DType, Layout, Result, Shape, Tensor, bail};

use self::launch::Argument::{self, Float, Wide};
use self::launch::{View, launch, unwritten};

/// Adds `bias` to each row of `outputs` in place, and raises what is below `floor` to it.
pub fn add_bias(outputs: View<'_>, bias: View<'_>, floor: f32) -> Result<()> {
    let (count, units) = (outputs.1.shape().elem_count(), outputs.1.shape().dims2()?.1);
    let arguments = [
        Argument::view::<f32>(outputs, count)?,
        Argument::view::<f32>(bias, units)?,
        Argument::size(units),
        Float(floor),
    ];
    // SAFETY: the kernel uses `count` outputs and `units` biases, as checked.
    unsafe { launch(outputs.0.device(), "add_bias", count, &arguments) }
}

/// Updates the weights and their moments in place, from the weights, the gradient and the first moment.
pub fn update(tensors: [&Tensor; 3], second: Option<&Tensor>, coefficients: [f32; 9]) -> Result<()> {
    let (count, device) = (tensors[0].elem_count(), tensors[0].device().as_cuda_device()?);
    let pointer = |tensor: Option<&Tensor>| tensor.map_or(Ok(Argument::NULL), |it| Argument::tensor::<f32>(it, count));
    let mut arguments = tensors.map(Some).into_iter().chain([second]).map(pointer).collect::<Result<Vec<_>>>()?;
    arguments.extend(coefficients.map(Float));
    // SAFETY: the kernel uses `count` values of each tensor, as checked, and allows for a second moment that is null.
    unsafe { launch(device, "update", count, &arguments) }
}

pub fn dropout(values: &Tensor, rate: f32, seed: u64) -> Result<Tensor> {
    values.to_dtype(DType::F32)?.contiguous()?.apply_op1(OnGpu(Dropout { rate, seed }))?.to_dtype(values.dtype())
}

/// Each row's share of the mean loss: the cross-entropy for `u32` targets, or else the squared error. It also adds
/// the row's loss and score to its place in `sums`.
pub fn loss(outputs: &Tensor, targets: &Tensor, sums: [&Tensor; 2]) -> Result<Tensor> {
    // SAFETY: the kernel of `Loss` writes them all, and only its gradient reads them.
    let slopes = unsafe { Tensor::empty(outputs.shape(), DType::F32, outputs.device()) }?;
    outputs.apply_op1(OnGpu(Loss { targets: targets.clone(), sums: sums.map(Tensor::clone), slopes }))
}

/// An operation on one tensor that has no version for the CPU.
trait Operation {
    fn forward(&self, input: View<'_>) -> Result<(CudaStorage, Shape)>;

    fn backward(&self, gradient: &Tensor) -> Result<Tensor>;
}

struct OnGpu<O>(O);

impl<O: Operation> CustomOp1 for OnGpu<O> {
    fn name(&self) -> &'static str {
        std::any::type_name::<O>()
    }

    fn cpu_fwd(&self, _: &CpuStorage, _: &Layout) -> Result<(CpuStorage, Shape)> {
        bail!("{} needs a GPU", self.name())
    }

    fn cuda_fwd(&self, input: &CudaStorage, layout: &Layout) -> Result<(CudaStorage, Shape)> {
        self.0.forward((input, layout))
    }

    fn bwd(&self, _input: &Tensor, _output: &Tensor, gradient: &Tensor) -> Result<Option<Tensor>> {
        self.0.backward(&gradient.contiguous()?).map(Some)
    }
}

struct Dropout {
    rate: f32,
    seed: u64,
}

impl Operation for Dropout {
    fn forward(&self, input: View<'_>) -> Result<(CudaStorage, Shape)> {
        let (device, shape) = (input.0.device(), input.1.shape());
        let pointer = |view| Argument::view::<f32>(view, shape.elem_count());
        // SAFETY: the kernel reads as many inputs as were checked, and writes every output.
        unsafe {
            let outputs = unwritten(device, shape)?;
            let pointers = [pointer((&outputs, &Layout::contiguous(shape)))?, pointer(input)?];
            launch(device, "dropout", shape.elem_count(), &[pointers, [Float(self.rate), Wide(self.seed)]].concat())?;
            Ok((outputs, shape.clone()))
        }
    }

    fn backward(&self, gradient: &Tensor) -> Result<Tensor> {
        dropout(gradient, self.rate, self.seed)
    }
}

struct Loss {
    targets: Tensor,
    sums: [Tensor; 2],
    /// The gradient of each row's share.
    slopes: Tensor,
}

impl Operation for Loss {
    fn forward(&self, outputs: View<'_>) -> Result<(CudaStorage, Shape)> {
        let (device, (rows, width)) = (outputs.0.device(), outputs.1.shape().dims2()?);
        let (kernel, last) = match self.targets.dtype() {
            DType::U32 => ("cross_entropy", vec![Argument::tensor::<u32>(&self.targets, rows)?, Argument::size(width)]),
            _ if width == 1 => ("squared_error", vec![Argument::tensor::<f32>(&self.targets, rows)?]),
            _ => bail!("a squared error needs one output, found {width}"),
        };
        // SAFETY: both kernels use as many values of each tensor as were checked, and write every share and slope. A
        // target is only compared, never an index.
        unsafe {
            let shares = unwritten(device, &rows.into())?;
            let first = [
                Argument::view::<f32>((&shares, &Layout::contiguous(rows)), rows)?,
                Argument::tensor::<f32>(&self.slopes, rows * width)?,
                Argument::tensor::<f64>(&self.sums[0], rows)?,
                Argument::tensor::<f64>(&self.sums[1], rows)?,
                Argument::view::<f32>(outputs, rows * width)?,
            ];
            launch(device, kernel, rows, &[&first[..], &last].concat())?;
            Ok((shares, rows.into()))
        }
    }

    fn backward(&self, gradient: &Tensor) -> Result<Tensor> {
        self.slopes.broadcast_mul(&gradient.unsqueeze(1)?)
    }
}
