//! KerasTuner's own protocol, so that its unmodified workers can use the oracle as their chief.
//!
//! A call passes from `service` through `chief` to the engine.

mod chief;
mod declaration;
mod discovery;
mod lease_keeper;
mod options;
mod service;
mod wire;

pub(crate) use self::chief::Chief;
pub(crate) use self::lease_keeper::{ClosedAt, Timeouts};
pub use self::options::{KerasTuner, KerasTunerPort};
