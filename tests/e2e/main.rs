//! The promises, checked on real processes.

#![allow(clippy::unwrap_used, reason = "a test's helpers fail by panicking")]

mod checkpoints;
mod cli;
mod commands;
mod crashes;
mod data;
mod failures;
mod models;
mod reports;
mod schedulers;
mod support;
mod worker;
