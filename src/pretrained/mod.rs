//! The files of `train.pretrained` on this machine, from a folder or from Hugging Face.

mod hub;

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use tempfile::TempDir;
use tuner_core::limits;
use tuner_train::PRETRAINED_FILES;

use crate::temporary;

/// The model's folder. `source` is that, relative to `base`, or else the name of a model.
pub fn find(source: &Path, base: &Path) -> Result<PathBuf> {
    let folder = base.join(source);
    if folder.is_dir() {
        return Ok(folder);
    }
    ensure!(!folder.exists(), "{} is a file; name the model's folder", folder.display());
    let missing =
        || format!("there is no folder {}; name one, or a model on Hugging Face as `owner/name`", folder.display());
    hub::Name::parse(source).with_context(missing)?.fetch()
}

/// Links to just the files that training needs. A model's own folder often has its weights in other formats too.
pub fn link_needed(folder: &Path) -> Result<TempDir> {
    let links = temporary::folder()?;
    let mut bytes = 0;
    for (file, _) in PRETRAINED_FILES {
        let Ok(metadata) = folder.join(file).metadata() else { continue };
        bytes += metadata.len();
        std::os::unix::fs::symlink(folder.join(file), links.path().join(file))?;
    }
    ensure!(bytes < limits::PRETRAINED_BYTES, "it has over {} GiB; take a smaller one", limits::PRETRAINED_BYTES >> 30);
    Ok(links)
}
