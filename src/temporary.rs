//! A folder that is removed when it is dropped.

use anyhow::{Context, Result};
use tempfile::TempDir;

pub fn folder() -> Result<TempDir> {
    TempDir::with_prefix("tuner-").context("cannot make a temporary folder; set TMPDIR")
}
