//! The promises of `tuner-core`, checked through its public interface.

#![allow(clippy::unwrap_used)]

mod arguments;
mod bad_files;
mod bench;
mod config_files;
mod curves;
mod edits;
mod goals;
mod importance;
mod lifecycle;
mod limits;
mod properties;
mod reports;
mod rules;
mod samplers;
mod seeds;
mod study_files;
mod support;
mod values;
mod versions;
mod warm_start;
