//! The error that makes `tuner` exit with status 2.

/// The arguments or a file are wrong, and nothing was done.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct BadInput(pub String);
