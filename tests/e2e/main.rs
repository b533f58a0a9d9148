//! The promises, checked on real processes.

#![allow(clippy::unwrap_used, reason = "a test's helpers fail by panicking")]

mod cli;
mod crashes;
mod failures;
mod support;
mod worker;
