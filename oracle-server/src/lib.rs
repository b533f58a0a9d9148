//! The oracle: a daemon that owns every study and its trials, and keeps them in SQLite or PostgreSQL.
//!
//! A request passes from `port` through `rpc` and `engine` to `store`. The rules themselves are in `tuner-core`.

mod access;
mod artifacts;
mod backup;
mod cli;
mod clock;
mod config;
mod copy;
mod dashboard;
mod dashboard_server;
mod engine;
mod error;
mod files;
mod flags;
mod folder;
mod gang;
mod health;
mod json;
mod kerastuner;
mod lease;
mod metrics;
mod metrics_page;
mod objects;
mod on_end;
mod port;
mod rpc;
mod schema;
mod server;
mod sql;
mod standby;
mod start_error;
mod store;
mod term;

pub use access::Access;
#[doc(hidden)]
pub use artifacts::open_artifact;
#[doc(hidden)]
pub use backup::{Backup, BackupError, BackupSummary};
pub use cli::main;
#[doc(hidden)]
pub use clock::Clock;
pub use config::Config;
#[doc(hidden)]
pub use copy::{CopySummary, Database};
#[doc(hidden)]
pub use dashboard_server::Dashboard;
pub use error::Error;
#[doc(hidden)]
pub use flags::{duration, listen};
pub use folder::Folder;
pub use kerastuner::{KerasTuner, KerasTunerPort};
pub use objects::ArtifactPlace;
pub use on_end::OnEnd;
pub use port::Tls;
pub use server::Oracle;
pub use start_error::{StartError, Unusable};
pub use store::Postgres;
#[doc(hidden)]
pub use store::{Changed, Found, Reader};
