//! All that runs while an oracle leads: its engine, and what its ports serve. On SQLite that is its whole life.

use std::sync::Arc;
use std::time::Duration;

use tokio::runtime::Handle;
use tokio::sync::oneshot;
use tokio::task::{JoinHandle, JoinSet};
use tokio_util::sync::CancellationToken;
use tonic_health::server::HealthReporter;
use tuner_proto::v1::oracle_server::OracleServer;

use crate::artifacts::Artifacts;
use crate::dashboard::{Host, Pages};
use crate::engine::{Engine, OnEndRunner};
use crate::port::{KerasTunerPorts, Port, Site};
use crate::rpc::Service;
use crate::store::Store;
use crate::{Access, Config, Error, OnEnd, Reader, StartError, health, metrics_page};

/// How long calls in progress get to finish. One that is cut off is as good as never answered.
pub const SHUTDOWN_GRACE: Duration = Duration::from_secs(3);

/// What an oracle has whether or not it leads.
pub struct Node {
    pub config: Config,
    pub port: Arc<Port>,
    pub kerastuner: KerasTunerPorts,
}

#[derive(Debug)]
pub struct Term {
    pub engine: Engine,
    pub on_end: Arc<OnEndRunner>,
    pages: Pages,
    servers: JoinSet<()>,
    writer: JoinHandle<Result<(), Error>>,
}

impl Term {
    pub async fn begin(node: &Node, store: Store, reader: Reader, artifacts: Artifacts) -> Result<Self, StartError> {
        let (config, shutdown) = (&node.config, CancellationToken::new());
        let mut withheld = Vec::from_iter(config.database.as_ref().map(|_| "PG"));
        withheld.extend(artifacts.are_in_bucket().then_some("AWS_"));
        let (mut engine, writer) =
            Engine::start(store, reader, artifacts, config.lease_ttl, config.clock.clone(), shutdown.clone()).await?;
        let writer = async { Ok(writer.await.close().await?) };
        let writer = if config.database.is_some() { tokio::spawn(writer) } else { spawn_with_own_thread(writer) };
        engine.takes_on_end = config.on_end != OnEnd::Refuse;
        let mut servers = node.kerastuner.serve(&engine, config.lease_ttl).await?;
        let (reporter, pages) = (HealthReporter::new(), pages(&engine, config));
        health::announce(&reporter, true).await;
        servers.spawn(node.port.clone().serve(site(&engine, &pages, config, &reporter)?, shutdown));
        tokio::spawn(health::follow(engine.clone(), reporter));
        let (policy, folder) = (config.on_end.clone(), config.folder.path());
        let on_end = OnEndRunner::new(engine.clone(), policy, folder, config.on_end_timeout, withheld).into();
        Ok(Self { engine, on_end, pages, servers, writer })
    }

    /// Answers the calls in progress, and closes the database.
    pub async fn end(self) {
        let Self { engine, on_end, pages, mut servers, mut writer } = self;
        pages.close().await;
        engine.shutdown.cancel();
        let _ = tokio::time::timeout(SHUTDOWN_GRACE, async { while servers.join_next().await.is_some() {} }).await;
        drop(servers);
        // The last connection to close folds SQLite's log into the database, and only the writer may.
        let _ = tokio::time::timeout(SHUTDOWN_GRACE, engine.reader.close()).await;
        drop((engine, on_end));
        match tokio::time::timeout(SHUTDOWN_GRACE, &mut writer).await {
            Ok(Ok(Err(error))) => tracing::warn!("{error}"),
            Ok(_) => {}
            Err(_) => writer.abort(),
        }
    }

    /// Ends a term whose database may never answer again. The calls that wait for the writer fail at once.
    pub async fn abandon(mut self) {
        self.writer.abort();
        self.engine.shutdown.cancel();
        let served = async { while self.servers.join_next().await.is_some() {} };
        let _ = tokio::time::timeout(SHUTDOWN_GRACE / 10, served).await;
    }
}

/// Like `tokio::spawn`, for a writer that blocks. The task stands in for the thread, which stops if it is aborted.
fn spawn_with_own_thread(
    writer: impl Future<Output = Result<(), Error>> + Send + 'static,
) -> JoinHandle<Result<(), Error>> {
    let (runtime, (mut sender, ended)) = (Handle::current(), oneshot::channel());
    let run = async move {
        tokio::select! {
            biased;
            () = sender.closed() => {}
            result = writer => drop(sender.send(result)),
        }
    };
    std::thread::spawn(move || runtime.block_on(run));
    tokio::spawn(async { ended.await.unwrap_or(Err(Error::ShuttingDown)) })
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
    let calls = health::service(reporter)
        .add_service(OracleServer::new(Service { engine: engine.clone(), pages: pages.clone() }))
        .add_service(reflection().build_v1()?)
        .add_service(reflection().build_v1alpha()?);
    let probes = health::page(engine.clone()).merge(metrics_page::page(engine.clone(), config.folder.clone()));
    let pages = probes.merge(pages.router());
    Ok(Site { calls, pages, metrics: engine.metrics().clone() })
}
