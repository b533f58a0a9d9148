//! Compiles the kernels of the `cuda` feature.

use std::env;
use std::error::Error;
use std::path::PathBuf;
use std::process::Command;

const KERNELS: &str = "src/nn/cuda/kernels.cu";

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed={KERNELS}");
    if env::var_os("CARGO_FEATURE_CUDA").is_none() {
        return Ok(());
    }
    // Without an architecture, the PTX suits every GPU that the toolkit supports.
    let mut nvcc = Command::new(env::var_os("NVCC").unwrap_or("nvcc".into()));
    nvcc.args(["--ptx", KERNELS, "-o"]).arg(PathBuf::from(env::var("OUT_DIR")?).join("kernels.ptx"));
    match nvcc.status() {
        Ok(status) if status.success() => Ok(()),
        Ok(status) => Err(format!("nvcc ended with {status}").into()),
        Err(error) => Err(format!("cannot run nvcc; put the CUDA toolkit on PATH: {error}").into()),
    }
}
