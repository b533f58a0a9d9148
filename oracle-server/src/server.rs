//! Starting and stopping an oracle.

use std::io;
use std::net::SocketAddr;
use std::path::{Path, PathBuf};
use std::time::Duration;

use tokio::net::TcpListener;
use tokio::task::JoinHandle;
use tokio_util::sync::CancellationToken;
use tonic::service::Routes;
use tonic::transport::Server;
use tonic::transport::server::TcpIncoming;
use tuner_proto::v1::oracle_server::OracleServer;

use crate::engine::Engine;
use crate::folder::Lock;
use crate::kerastuner::{Listeners, Ports};
use crate::rpc::Service;
use crate::store::Store;
use crate::{Access, Error, Folder, KerasTuner, Reader};

/// How long calls in progress get to finish. One that is cut off is as good as never answered.
const SHUTDOWN_GRACE: Duration = Duration::from_secs(3);

/// How to run an oracle.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Config {
    pub folder: Folder,
    /// `host:port`, where port 0 picks a free one.
    pub listen: String,
    /// How long a worker may be silent before another can take its execution.
    pub lease_ttl: Duration,
    pub access: Access,
    pub kerastuner: KerasTuner,
}

impl Config {
    /// An oracle on a free loopback port.
    pub fn new(folder: Folder) -> Self {
        Self {
            folder,
            listen: "127.0.0.1:0".to_owned(),
            lease_ttl: Duration::from_secs(30),
            access: Access::Open,
            kerastuner: KerasTuner::default(),
        }
    }
}

/// Why an oracle, or a reader of its folder, cannot start.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum StartError {
    #[error("cannot use the folder {path}")]
    Folder { path: PathBuf, source: io::Error },
    #[error("an oracle is already running in {path}; use that one, stop it, or choose another `--dir`")]
    Locked { path: PathBuf },
    #[error("there are no studies in {path}; name an oracle's folder with `--dir`, or its address with `--oracle`")]
    Empty { path: PathBuf },
    #[error("cannot open {path}: {cause}")]
    Database { path: PathBuf, cause: sqlx::Error },
    #[error("cannot listen on {address}")]
    Listen { address: String, source: io::Error },
    #[error("the KerasTuner port {address} takes no credentials, and {risk}; `--kerastuner-insecure` allows that")]
    Unguarded { address: String, risk: &'static str },
    #[error("cannot serve reflection")]
    Reflection(#[from] tonic_reflection::server::Error),
    #[error(transparent)]
    Load(#[from] Error),
}

impl StartError {
    pub(crate) fn database(path: &Path, cause: sqlx::Error) -> Self {
        Self::Database { path: path.to_owned(), cause }
    }
}

/// A running oracle.
#[derive(Debug)]
pub struct Oracle {
    address: SocketAddr,
    engine: Engine,
    server: JoinHandle<Result<(), tonic::transport::Error>>,
    kerastuner: Ports,
    writer: JoinHandle<Result<(), Error>>,
    lock: Lock,
}

impl Oracle {
    pub async fn start(config: Config) -> Result<Self, StartError> {
        let mut lock = config.folder.lock().await?;
        let unbound = |source| StartError::Listen { address: config.listen.clone(), source };
        let listener = TcpListener::bind(&config.listen).await.map_err(unbound)?;
        let address = listener.local_addr().map_err(unbound)?;
        let kerastuner = Listeners::bind(&config).await?;

        let store = Store::open(&config.folder.database()).await?;
        let reader = Reader::open(&config.folder).await?;
        let shutdown = CancellationToken::new();
        let (engine, writer) =
            Engine::start(store, reader, config.folder.artifacts(), config.lease_ttl, shutdown.clone()).await?;
        let kerastuner = kerastuner.serve(&engine).await?;
        let server = Server::builder()
            .http2_keepalive_interval(Some(Duration::from_secs(30)))
            .add_routes(routes(Service { engine: engine.clone(), access: config.access.clone() }).await?)
            // The builder's own setting does not reach a listener that is passed in.
            .serve_with_incoming_shutdown(
                TcpIncoming::from(listener).with_nodelay(Some(true)),
                shutdown.cancelled_owned(),
            );
        config
            .folder
            .publish(&mut lock, address, &config.access)
            .map_err(|source| StartError::Folder { path: config.folder.path().to_owned(), source })?;
        Ok(Self { address, engine, server: tokio::spawn(server), kerastuner, writer, lock })
    }

    pub fn address(&self) -> SocketAddr {
        self.address
    }

    /// The addresses of the ports in [`Config::kerastuner`], in their order.
    pub fn kerastuner_addresses(&self) -> &[SocketAddr] {
        &self.kerastuner.addresses
    }

    /// Halts and renames the study of this name, if there is one, and gives its new name.
    pub async fn set_aside(&self, study: &str) -> Result<Option<String>, Error> {
        self.engine.set_aside(study.to_owned()).await
    }

    /// Completes only if the oracle can no longer write, which is a bug in it.
    pub async fn broken(&self) {
        self.engine.writer_gone().await;
    }

    /// Answers the calls in progress, closes the database and frees the folder.
    pub async fn shut_down(self) {
        let Self { engine, mut server, kerastuner, writer, lock, .. } = self;
        engine.shutdown.cancel();
        let _ = tokio::time::timeout(SHUTDOWN_GRACE, async { tokio::join!(&mut server, kerastuner.closed()) }).await;
        server.abort();
        // The last connection to close folds the log into the database, and only the writer may.
        engine.reader.close().await;
        drop(engine);
        if let Ok(Ok(Err(error))) = tokio::time::timeout(SHUTDOWN_GRACE, writer).await {
            tracing::warn!("{error}");
        }
        drop(lock);
    }
}

async fn routes(service: Service) -> Result<Routes, StartError> {
    let (health, health_service) = tonic_health::server::health_reporter();
    health.set_serving::<OracleServer<Service>>().await;
    let reflection = || {
        tonic_reflection::server::Builder::configure()
            .register_encoded_file_descriptor_set(tuner_proto::DESCRIPTORS)
            .register_encoded_file_descriptor_set(tonic_health::pb::FILE_DESCRIPTOR_SET)
    };
    Ok(Routes::new(OracleServer::new(service))
        .add_service(health_service)
        .add_service(reflection().build_v1()?)
        .add_service(reflection().build_v1alpha()?))
}
