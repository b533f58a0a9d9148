//! Errors about data, which name the key of the study file that leads to it.

use std::fmt::Display;
use std::path::Path;

use tuner_core::spec::{Data, SpecError};

pub(super) fn target_name(data: &Data) -> Result<&str, SpecError> {
    let problem = "`target` is missing; name the column to predict, as in `target: label`, \
                   or for images in an IDX file the file of their `labels`";
    data.target.as_deref().ok_or_else(|| SpecError::new(["train", "data"], problem))
}

/// A problem with the training file.
pub(super) fn fault(data: &Data, key: &str, problem: impl Display) -> SpecError {
    fault_in(&data.path, key, problem)
}

pub(super) fn fault_in(file: &Path, key: &str, problem: impl Display) -> SpecError {
    SpecError::new(["train", "data", key], format!("{}: {problem}", file.display()))
}
