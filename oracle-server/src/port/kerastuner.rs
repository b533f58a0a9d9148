//! The ports for KerasTuner workers. Their protocol has no study name, so each port serves one study.

use std::collections::BTreeMap;
use std::net::SocketAddr;
use std::sync::Arc;
use std::time::Duration;

use tokio::task::JoinSet;

use super::connection::Site;
use super::listener::{Endpoint, Port};
use crate::StartError;
use crate::access::Access;
use crate::engine::Engine;
use crate::kerastuner::{Chief, KerasTuner, KerasTunerPort, Timeouts};

/// Ports that are bound, but not yet served.
#[derive(Default)]
pub(crate) struct KerasTunerPorts {
    /// In the order of their options.
    pub addresses: Vec<SocketAddr>,
    by_study: BTreeMap<String, Vec<Arc<Port>>>,
    silence: Duration,
}

impl KerasTunerPorts {
    /// `access` is that of the `main` port.
    pub async fn bind(options: &KerasTuner, main: &Port, access: &Access) -> Result<Self, StartError> {
        let mut bound = Self { silence: options.timeout, ..Self::default() };
        for KerasTunerPort { study, listen } in &options.ports {
            let endpoint = Endpoint::resolve(listen).await?;
            if let Some(risk) = risk(&endpoint, access).filter(|_| !options.insecure) {
                return Err(StartError::Unguarded { address: listen.clone(), risk });
            }
            let port = main.bind_kerastuner(&endpoint)?;
            bound.addresses.push(port.address);
            bound.by_study.entry(study.clone()).or_default().push(port.into());
        }
        Ok(bound)
    }

    /// Serves until the engine shuts down, or the tasks are dropped.
    pub async fn serve(&self, engine: &Engine, lease_ttl: Duration) -> Result<JoinSet<()>, StartError> {
        let (mut tasks, timeouts) = (JoinSet::new(), Timeouts { silence: self.silence, lease_ttl });
        for (study, ports) in &self.by_study {
            // The ports of one study share a chief, so that a worker may use any of them.
            let chief = Arc::new(Chief::start(engine.clone(), study.clone(), timeouts).await?);
            for port in ports {
                let site = Site { calls: chief.clone().routes(), metrics: engine.metrics().clone(), ..Site::default() };
                tasks.spawn(port.clone().serve(site, engine.shutdown.clone()));
            }
            tasks.spawn(async move { chief.leases.run().await });
        }
        Ok(tasks)
    }
}

/// Why a port without credentials would let in more than the user may expect.
fn risk(endpoint: &Endpoint, access: &Access) -> Option<&'static str> {
    if endpoint.is_loopback() {
        access.token().map(|_| "the oracle's token does not guard it")
    } else {
        Some("other machines can reach it")
    }
}
