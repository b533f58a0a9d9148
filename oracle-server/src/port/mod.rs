//! The oracle's main port, which speaks gRPC and HTTP behind one guard, and its ports for KerasTuner workers.

mod connection;
mod kerastuner;
mod limiter;
mod listener;
mod tls;

pub(crate) use self::connection::Site;
pub(crate) use self::kerastuner::KerasTunerPorts;
pub(crate) use self::listener::{Port, Settings};
pub use self::tls::Tls;
