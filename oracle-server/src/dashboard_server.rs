//! The dashboard on a port of its own, for a folder in which no oracle need run.

use std::net::SocketAddr;

use crate::dashboard::{self, Host};
use crate::port::{Port, Site};
use crate::{Config, Reader, StartError};

/// Serves a folder's pages, behind the same guard as an oracle's. It takes no lock, and writes nothing.
pub struct Dashboard {
    port: Port,
    site: Site,
}

impl Dashboard {
    /// Uses the folder of `config`, and what it says about the port.
    pub async fn bind(config: &Config) -> Result<Self, StartError> {
        let endpoint = config.port().endpoint().await?;
        Reader::check(&config.folder).await?;
        let site = Site { pages: dashboard::router(config.folder.clone(), Host::Alone), ..Site::default() };
        Ok(Self { port: Port::bind(&endpoint, &config.port(), None)?, site })
    }

    pub fn address(&self) -> SocketAddr {
        self.port.address
    }

    /// Serves until it is dropped.
    pub async fn serve(self) {
        self.port.serve(self.site, Default::default()).await;
    }
}
