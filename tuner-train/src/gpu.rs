//! Opening the GPU, and telling what its errors mean. candle has no variants for them, only CUDA's own words.

use anyhow::{Result, anyhow};
use candle_core::Device;

use crate::SetupError;

/// Whether this build can train on a GPU.
pub const HAS_CUDA: bool = cfg!(feature = "cuda");

const NO_ROOM: &str = "the GPU has no room for another process";
const OUT_OF_MEMORY: [&str; 4] =
    ["CUDA_ERROR_OUT_OF_MEMORY", "CUBLAS_STATUS_ALLOC_FAILED", "CURAND_STATUS_ALLOCATION_FAILED", NO_ROOM];
/// While a GPU is being opened, these also mean that it is full, or that another process has it exclusively.
const BUSY: [&str; 3] = ["CUBLAS_STATUS_NOT_INITIALIZED", "CURAND_STATUS_INITIALIZATION_FAILED", "DEVICE_UNAVAILABLE"];

const OLD_DRIVER: &str = "this node's NVIDIA driver is older than the CUDA toolkit that this program was built with; \
                          upgrade the driver, or build with a toolkit no newer than the version that `nvidia-smi` shows";
const OTHER_GPU: &str = "this program was not built for this node's GPU; build it with `CUDA_COMPUTE_CAP` set to what \
                         `nvidia-smi --query-gpu=compute_cap --format=csv` shows, without the dot";
const MIXED_DRIVER: &str = "this node's NVIDIA driver and its libraries are of different versions; restart the node";
const FAULTS_OF_THE_NODE: [(&str, &str); 6] = [
    ("CUDA_ERROR_UNSUPPORTED_PTX_VERSION", OLD_DRIVER),
    ("CUDA_ERROR_CALL_REQUIRES_NEWER_DRIVER", OLD_DRIVER),
    ("CUDA_ERROR_INVALID_PTX", OTHER_GPU),
    ("CUDA_ERROR_NO_BINARY_FOR_GPU", OTHER_GPU),
    ("CUDA_ERROR_SYSTEM_DRIVER_MISMATCH", MIXED_DRIVER),
    ("CUDA_ERROR_COMPAT_NOT_SUPPORTED_ON_DEVICE", MIXED_DRIVER),
];

pub fn open(seed: u32) -> Result<Device> {
    let device = Device::new_cuda(0).map_err(|error| explain_opening(&error.to_string()))?;
    // Otherwise a model that uses the device's own generator would start alike in every execution.
    device.set_seed(seed.into())?;
    Ok(device)
}

/// For a built-in model: stops recording two events for each tensor, which only order the work of several streams.
#[cfg_attr(not(feature = "cuda"), expect(unused_variables, reason = "there is no GPU"))]
pub fn use_one_stream(device: &Device) {
    #[cfg(feature = "cuda")]
    if let Device::Cuda(device) = device {
        #[expect(unsafe_code, reason = "candle has no safe way to say so")]
        // SAFETY: the built-in models do all their work on the device's one stream, from one thread.
        unsafe {
            device.disable_event_tracking();
        }
    }
}

/// While the result lives, the shapes that candle uploads for its kernels stay on the GPU. So does any other small
/// upload, for good, which is why only a loop over data that is there already may use this.
pub fn keep_shapes(device: &Device) -> Option<impl Sized + use<>> {
    let device = device.as_cuda_device().ok();
    #[cfg(feature = "cuda")]
    return device.map(candle_core::CudaDevice::enable_cuda_graph_htod_cache);
    #[cfg(not(feature = "cuda"))]
    device.map(drop)
}

fn explain_opening(error: &str) -> anyhow::Error {
    if is_out_of_memory(error) || BUSY.iter().any(|code| error.contains(code)) {
        return anyhow!("{NO_ROOM}: {error}");
    }
    let advice = if HAS_CUDA { "check the driver and `--devices`" } else { "build with `--features cuda`" };
    SetupError::new(format!("cannot open the GPU: {error}; {advice}")).into()
}

pub fn is_out_of_memory(error: &str) -> bool {
    OUT_OF_MEMORY.iter().any(|code| error.contains(code))
}

/// The problem and its mend, if an error means that no trial can be trained on this node.
pub fn unfit(error: &str) -> Option<String> {
    let (code, problem) = FAULTS_OF_THE_NODE.into_iter().find(|(code, _)| error.contains(code))?;
    Some(format!("{problem} ({code})"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_busy_gpu_is_out_of_memory_and_a_missing_one_a_fault_of_the_set_up() {
        for busy in [r#"DriverError(CUDA_ERROR_OUT_OF_MEMORY, "")"#, "CublasError(CUBLAS_STATUS_NOT_INITIALIZED)"] {
            let error = explain_opening(busy);
            assert!(is_out_of_memory(&error.to_string()) && !error.is::<SetupError>(), "{error}");
        }
        assert!(explain_opening(r#"DriverError(CUDA_ERROR_NO_DEVICE, "")"#).is::<SetupError>());
    }
}
