//! Studies and data files for tests.

use candle_core::Device;
use tuner_core::Params;
use tuner_core::spec::{SpecError, StudySpec};

use crate::Context;
use crate::context::data_of;
use crate::data::Dataset;

/// A study of three steps, from the YAML of its space and of the other keys of `train`.
pub fn study(metric: &str, space: &str, train: &str) -> StudySpec {
    let objective = format!("{{metric: {metric}, goal: minimize}}");
    StudySpec::parse(&format!("name: test\nobjective: {objective}\nspace: {space}\ntrain: {{max_steps: 3, {train}}}"))
        .unwrap()
}

/// The keys of `train` for an MLP on an example's data.
pub fn example(name: &str, target: &str) -> String {
    let path = format!("{}/../examples/{name}/{name}.csv", env!("CARGO_MANIFEST_DIR"));
    format!("model: mlp, data: {{path: {path:?}, target: {target}}}")
}

/// The only point of a space of fixed values.
pub fn fixed_params(study: &StudySpec) -> Params {
    study.space.iter().map(|(name, parameter)| (name.to_owned(), parameter.domain.extremes().remove(0))).collect()
}

pub fn context(study: &StudySpec, seed: u32) -> Context {
    let train = study.train.clone().unwrap();
    Context { study: study.clone(), train, params: fixed_params(study), seed, device: Device::Cpu }
}

/// Reads `content` as a data file, with `keys` as the rest of `train.data`.
pub fn dataset(content: impl AsRef<[u8]>, keys: &str) -> Result<Dataset, SpecError> {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, content).unwrap();
    let study = study("loss", "{}", &format!("model: mlp, data: {{path: {:?}, {keys}}}", file.path()));
    Dataset::load(data_of(&study)?, study.seed)
}
