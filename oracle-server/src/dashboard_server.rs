//! The dashboard on a port of its own, for a folder in which no oracle need run.

use std::net::SocketAddr;
use std::sync::Arc;

use crate::dashboard::{Host, Pages};
use crate::port::{Port, Site};
use crate::{Config, Error, Folder, Reader, StartError};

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
        let site = Site { pages: Pages::new(config.folder.clone(), Host::Folder, None).router(), ..Site::default() };
        Ok(Self { port: Port::bind(&endpoint, &config.port(), None)?, site })
    }

    /// A study of a folder as one HTML file.
    pub async fn report(folder: &Folder, study: &str) -> Result<String, Error> {
        Pages::new(folder.clone(), Host::Folder, None).report(study.to_owned()).await
    }

    pub fn address(&self) -> SocketAddr {
        self.port.address
    }

    /// Serves until it is dropped.
    pub async fn serve(self) {
        Arc::new(self.port).serve(self.site, Default::default()).await;
    }
}
