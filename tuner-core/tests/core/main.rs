//! The promises of `tuner-core`, checked through its public interface.

#![allow(clippy::unwrap_used)]

mod bad_files;
mod bench;
mod edits;
mod importance;
mod lifecycle;
mod limits;
mod properties;
mod reports;
mod samplers;
mod seeds;
mod study_files;
mod support;
