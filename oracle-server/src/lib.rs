//! The oracle: a daemon that owns every study and its trials, and keeps them in SQLite.
//!
//! A request passes from `rpc` through `engine` to `store`. The rules themselves are in `tuner-core`.

mod access;
mod artifacts;
mod cli;
mod engine;
mod error;
mod folder;
mod kerastuner;
mod lease;
mod rpc;
mod server;
mod store;

pub use access::Access;
pub use cli::main;
pub use error::Error;
pub use folder::Folder;
pub use kerastuner::{KerasTuner, KerasTunerPort};
pub use server::{Config, Oracle, StartError};
pub use store::{Changed, Found, Reader};
