//! The settings of an oracle.

use std::time::Duration;

use crate::{Access, ArtifactPlace, Clock, Folder, KerasTuner, OnEnd, Postgres, Tls, port};

/// How to run an oracle.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Config {
    pub folder: Folder,
    /// Holds the studies instead of the folder. Of several oracles on it, one leads and the others stand by.
    pub database: Option<Postgres>,
    /// Holds the artifacts instead of the folder. The database remembers it.
    pub artifacts: Option<ArtifactPlace>,
    /// `host:port`, where port 0 picks a free one.
    pub listen: String,
    /// How long a worker may be silent before another can take its execution.
    pub lease_ttl: Duration,
    pub access: Access,
    /// Consent to serve other machines without a token.
    pub insecure: bool,
    pub tls: Option<Tls>,
    /// The limit on open files may allow fewer.
    pub max_connections: usize,
    pub kerastuner: KerasTuner,
    pub on_end: OnEnd,
    /// How long the command of a study's `on_end` may run.
    pub on_end_timeout: Duration,
    #[doc(hidden)]
    pub clock: Clock,
}

impl Config {
    pub(crate) const MAX_CONNECTIONS: usize = 65_536;

    /// An oracle on a free loopback port.
    pub fn new(folder: Folder) -> Self {
        Self {
            folder,
            database: None,
            artifacts: None,
            listen: "127.0.0.1:0".to_owned(),
            lease_ttl: Duration::from_secs(30),
            access: Access::Open,
            insecure: false,
            tls: None,
            max_connections: Self::MAX_CONNECTIONS,
            kerastuner: KerasTuner::default(),
            on_end: OnEnd::default(),
            on_end_timeout: Duration::from_secs(300),
            clock: Clock::default(),
        }
    }

    pub(crate) fn port(&self) -> port::Settings<'_> {
        let Self { listen, access, insecure, tls, max_connections, .. } = self;
        port::Settings { listen, access, insecure: *insecure, tls: tls.as_ref(), max_connections: *max_connections }
    }
}
