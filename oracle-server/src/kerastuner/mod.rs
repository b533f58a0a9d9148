//! KerasTuner's own protocol, so that its unmodified workers can use the oracle as their chief.
//!
//! A call passes from `service` through `chief` to the engine. The protocol has no study name, so each
//! port serves one study; and no heartbeat, which `vigil` makes up for.

mod chief;
mod connection;
mod declaration;
mod discovery;
mod options;
mod service;
mod vigil;
mod wire;

use std::collections::BTreeMap;
use std::net::SocketAddr;
use std::sync::Arc;

use tokio::net::TcpListener;
use tokio::task::JoinSet;
use tonic::transport::Server;
use tuner_proto::keras_tuner::oracle_server::OracleServer;

use self::chief::Chief;
pub use self::options::{KerasTuner, KerasTunerPort};
use self::service::Service;
use self::vigil::Patience;
use crate::engine::Engine;
use crate::{Access, Config, StartError};

/// The ports that serve KerasTuner workers. Dropping this closes them.
#[derive(Debug, Default)]
pub(crate) struct Ports {
    /// In the order of their options.
    pub addresses: Vec<SocketAddr>,
    tasks: JoinSet<()>,
}

/// Ports that are bound, but not yet served.
pub(crate) struct Listeners {
    /// By study. The ports of one study share a chief, so that its workers may use any of them.
    listeners: BTreeMap<String, Vec<TcpListener>>,
    addresses: Vec<SocketAddr>,
    patience: Patience,
}

impl Listeners {
    pub async fn bind(config: &Config) -> Result<Self, StartError> {
        let options = &config.kerastuner;
        let patience = Patience { silence: options.timeout, lease_ttl: config.lease_ttl };
        let mut bound = Self { listeners: BTreeMap::new(), addresses: Vec::new(), patience };
        for KerasTunerPort { study, listen } in &options.ports {
            let unbound = |source| StartError::Listen { address: listen.clone(), source };
            let wanted: Vec<_> = tokio::net::lookup_host(listen).await.map_err(unbound)?.collect();
            if let Some(risk) = risk(&wanted, &config.access).filter(|_| !options.insecure) {
                return Err(StartError::Unguarded { address: listen.clone(), risk });
            }
            let listener = TcpListener::bind(wanted.as_slice()).await.map_err(unbound)?;
            bound.addresses.push(listener.local_addr().map_err(unbound)?);
            bound.listeners.entry(study.clone()).or_default().push(listener);
        }
        Ok(bound)
    }

    /// Serves until the engine shuts down.
    pub async fn serve(self, engine: &Engine) -> Result<Ports, StartError> {
        let mut tasks = JoinSet::new();
        for (study, listeners) in self.listeners {
            let chief = Arc::new(Chief::start(engine.clone(), study, self.patience).await?);
            for listener in listeners {
                let service = OracleServer::new(Service(chief.clone()));
                let (incoming, shutdown) = (connection::accept(listener), engine.shutdown.clone().cancelled_owned());
                tasks.spawn(async {
                    let served = Server::builder().serve_with_incoming_shutdown(service, incoming, shutdown).await;
                    served.unwrap_or_else(|error| tracing::error!("a KerasTuner port has closed: {error}"));
                });
            }
            tasks.spawn(async move {
                chief.engine.shutdown.run_until_cancelled(chief.vigil.keep()).await;
            });
        }
        Ok(Ports { addresses: self.addresses, tasks })
    }
}

impl Ports {
    /// Completes once the engine has shut down, and the calls in progress are answered.
    pub async fn closed(mut self) {
        while self.tasks.join_next().await.is_some() {}
    }
}

/// Why a port without credentials would let in more than the user may expect.
fn risk(addresses: &[SocketAddr], access: &Access) -> Option<&'static str> {
    if !addresses.iter().all(crate::port::is_loopback) {
        Some("other machines can reach it")
    } else if access.token().is_some() {
        Some("the oracle's token does not guard it")
    } else {
        None
    }
}
