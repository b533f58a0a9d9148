//! Starting and stopping an oracle.

use std::net::SocketAddr;
use std::sync::Arc;
use std::time::Duration;

use tokio::task::{JoinHandle, JoinSet};
use tokio_util::sync::CancellationToken;
use tonic::service::Routes;
use tonic_health::pb::health_server::HealthServer;
use tonic_health::server::{HealthReporter, HealthService};
use tuner_proto::Token;
use tuner_proto::v1::oracle_server::OracleServer;

use crate::dashboard::{Host, Pages};
use crate::engine::{Engine, OnEndRunner};
use crate::folder::Lock;
use crate::port::{KerasTunerPorts, Port, Site};
use crate::rpc::Service;
use crate::store::Store;
use crate::{Access, Config, Error, OnEnd, Reader, StartError, dashboard, health, metrics_page};

/// How long calls in progress get to finish. One that is cut off is as good as never answered.
const SHUTDOWN_GRACE: Duration = Duration::from_secs(3);
/// A health probe takes no token, and holds only the name of a service.
const LARGEST_PROBE: usize = 1024;

/// A running oracle.
#[derive(Debug)]
pub struct Oracle {
    address: SocketAddr,
    engine: Engine,
    pages: Pages,
    server: JoinHandle<()>,
    kerastuner_addresses: Vec<SocketAddr>,
    kerastuner: JoinSet<()>,
    on_end: Arc<OnEndRunner>,
    writer: JoinHandle<Result<(), Error>>,
    lock: Lock,
}

impl Oracle {
    pub async fn start(config: Config) -> Result<Self, StartError> {
        let endpoint = config.port().endpoint().await?;
        let mut lock = config.folder.lock().await?;
        // Lets the user who owns the folder write, without knowing the oracle's token.
        let owner = config.access.token().map(|_| Token::from_bits(rand::random()));
        let port = Port::bind(&endpoint, &config.port(), owner.as_ref())?;
        let kerastuner = KerasTunerPorts::bind(&config.kerastuner, &port, &config.access).await?;

        let store = Store::open(&config.folder.database()).await?;
        let reader = Reader::open(&config.folder).await?;
        let shutdown = CancellationToken::new();
        let (mut engine, writer) = Engine::start(
            store,
            reader,
            config.folder.artifacts(),
            config.lease_ttl,
            config.clock.clone(),
            shutdown.clone(),
        )
        .await?;
        engine.takes_on_end = config.on_end != OnEnd::Refuse;
        let kerastuner_addresses = kerastuner.addresses.clone();
        let kerastuner = kerastuner.serve(&engine, config.lease_ttl).await?;
        let reporter = HealthReporter::new();
        health::announce(&reporter, true).await;
        let pages = pages(&engine, &config);
        let site = site(&engine, &pages, &config, &reporter)?;
        let certificate = config.tls.as_ref().map(|tls| &*tls.certificate);
        config
            .folder
            .publish(&mut lock, port.address, owner.as_ref(), certificate)
            .map_err(|source| StartError::Folder { path: config.folder.path().to_owned(), source })?;
        tokio::spawn(health::follow(engine.clone(), reporter));
        let on_end = OnEndRunner::start(engine.clone(), config.on_end, config.folder.path(), config.on_end_timeout);
        let (address, server) = (port.address, tokio::spawn(port.serve(site, shutdown)));
        Ok(Self { address, engine, pages, server, kerastuner_addresses, kerastuner, on_end, writer, lock })
    }

    pub fn address(&self) -> SocketAddr {
        self.address
    }

    /// The path of a study's page in the dashboard, which is served at [`Self::address`].
    pub fn page_of(study: &str) -> String {
        dashboard::study_path(study)
    }

    /// The addresses of the ports in [`Config::kerastuner`], in their order.
    pub fn kerastuner_addresses(&self) -> &[SocketAddr] {
        &self.kerastuner_addresses
    }

    /// Halts and renames the study of this name, if there is one, and gives its new name.
    pub async fn set_aside(&self, study: &str) -> Result<Option<String>, Error> {
        self.engine.set_aside(study.to_owned()).await
    }

    /// Completes when no `on_end` that this oracle runs is due. [`Self::shut_down`] kills one, and leaves it due.
    pub async fn wait_for_on_end(&self) {
        self.on_end.run_all().await;
    }

    /// Completes only if the oracle can no longer write, which is a bug in it.
    pub async fn broken(&self) {
        self.engine.writer_gone().await;
    }

    /// Answers the calls in progress, closes the database and frees the folder.
    pub async fn shut_down(self) {
        let Self { engine, pages, mut server, kerastuner, on_end, writer, lock, .. } = self;
        pages.close().await;
        engine.shutdown.cancel();
        let _ = tokio::time::timeout(SHUTDOWN_GRACE, async { tokio::join!(&mut server, kerastuner.join_all()) }).await;
        server.abort();
        // The last connection to close folds the log into the database, and only the writer may.
        engine.reader.close().await;
        drop((engine, on_end));
        if let Ok(Ok(Err(error))) = tokio::time::timeout(SHUTDOWN_GRACE, writer).await {
            tracing::warn!("{error}");
        }
        drop(lock);
    }
}

fn pages(engine: &Engine, config: &Config) -> Pages {
    let host = match &config.access {
        Access::ReadOnlyWithout(_) => Host::Run,
        access => Host::Daemon { has_tls: config.tls.is_some(), has_token: access.token().is_some() },
    };
    Pages::new(config.folder.clone(), host, Some(engine.clone()))
}

/// All that the port serves. Its guard stands before every route, so none needs a check of its own.
fn site(engine: &Engine, pages: &Pages, config: &Config, reporter: &HealthReporter) -> Result<Site, StartError> {
    let reflection = || {
        tonic_reflection::server::Builder::configure()
            .register_encoded_file_descriptor_set(tuner_proto::DESCRIPTORS)
            .register_encoded_file_descriptor_set(tonic_health::pb::FILE_DESCRIPTOR_SET)
    };
    let probes = HealthServer::new(HealthService::from_health_reporter(reporter.clone()));
    let calls = Routes::new(OracleServer::new(Service { engine: engine.clone(), pages: pages.clone() }))
        .add_service(probes.max_decoding_message_size(LARGEST_PROBE))
        .add_service(reflection().build_v1()?)
        .add_service(reflection().build_v1alpha()?);
    let probes = health::page(engine.clone()).merge(metrics_page::page(engine.clone(), config.folder.clone()));
    let pages = probes.merge(pages.router());
    Ok(Site { calls, pages, metrics: engine.metrics().clone() })
}
