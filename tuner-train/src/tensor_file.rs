//! Reading and writing safetensors files.

use std::collections::HashMap;
use std::path::Path;

use anyhow::{Context as _, Result, anyhow, ensure};
use candle_core::{DType, Device, Tensor, WithDType, safetensors};

/// The tensors of a file.
pub struct TensorFile(HashMap<String, Tensor>);

impl TensorFile {
    /// The tensor that is to replace `current`, on its device.
    pub fn take(&mut self, name: &str, current: &Tensor) -> Result<Tensor> {
        Ok(self.take_as(name, current.dtype(), current.dims())?.to_device(current.device())?)
    }

    pub fn take_as(&mut self, name: &str, dtype: DType, dims: &[usize]) -> Result<Tensor> {
        let saved = self.0.remove(name).ok_or_else(|| anyhow!("it has no tensor `{name}`"))?;
        let [found, expected] =
            [(saved.dtype(), saved.dims()), (dtype, dims)].map(|(dtype, dims)| format!("{} {dims:?}", dtype.as_str()));
        ensure!(found == expected, "expected `{name}` as {expected}, found {found}");
        Ok(saved)
    }

    pub fn take_number<T: WithDType>(&mut self, name: &str) -> Result<T> {
        Ok(self.take_as(name, T::DTYPE, &[])?.to_scalar()?)
    }

    /// For a number that older files lack.
    pub fn take_number_or<T: WithDType>(&mut self, name: &str, default: T) -> Result<T> {
        if self.0.contains_key(name) { self.take_number(name) } else { Ok(default) }
    }

    /// A tensor of any type of float under the first of `names` that the file has, as `f32`.
    pub fn take_floats(&mut self, names: &[String], dims: &[usize]) -> Result<Option<Tensor>> {
        let Some((name, saved)) = names.iter().find_map(|name| Some((name, self.0.get(name)?))) else {
            return Ok(None);
        };
        let dtype = Some(saved.dtype()).filter(DType::is_float).unwrap_or(DType::F32);
        Ok(Some(self.take_as(name, dtype, dims)?.to_dtype(DType::F32)?))
    }

    /// Those of the tensors that have not been taken.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.0.keys().map(String::as_str)
    }
}

pub fn write(tensors: impl Iterator<Item = (String, Tensor)>, file: &Path) -> Result<()> {
    safetensors::save(&tensors.collect(), file).with_context(|| format!("cannot write {}", file.display()))
}

pub fn read<T>(file: &Path, restore: impl FnOnce(&mut TensorFile) -> Result<T>) -> Result<T> {
    let load = || restore(&mut TensorFile(safetensors::load(file, &Device::Cpu)?));
    load().with_context(|| format!("cannot load {}", file.display()))
}
