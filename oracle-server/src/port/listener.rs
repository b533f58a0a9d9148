//! Binding a port, and accepting its connections.

use std::io;
use std::net::SocketAddr;
use std::sync::Arc;
use std::time::Duration;

use tokio::net::{TcpListener, TcpSocket};
use tokio::sync::Mutex;
use tokio::task::JoinSet;
use tokio_stream::StreamExt;
use tokio_util::sync::CancellationToken;
use tonic::transport::server::TcpIncoming;
use tuner_proto::Token;

use super::connection::{Clients, Handler, Site};
use super::limiter::ConnectionLimiter;
use super::tls::Tls;
use crate::StartError;
use crate::access::{Access, Guard, Right};

/// After a restart, a whole cluster connects at once.
const BACKLOG: u32 = 4096;
/// Between tries to accept a connection, while there is no file descriptor for one.
const ACCEPT_PAUSE: Duration = Duration::from_millis(100);
/// TCP's probes find a vanished peer that is not pinged: one on HTTP/1, or a KerasTuner worker.
const TCP_PROBE_INTERVAL: Duration = Duration::from_secs(30);

/// Where a port listens, and whom it serves.
pub(crate) struct Settings<'a> {
    pub listen: &'a str,
    pub access: &'a Access,
    /// Consent to serve other machines without a token.
    pub insecure: bool,
    pub tls: Option<&'a Tls>,
    pub max_connections: usize,
}

/// A `host:port`, with the addresses that it stands for.
pub(crate) struct Endpoint {
    name: String,
    addresses: Vec<SocketAddr>,
}

/// A port that is bound. Connections wait while it is not served.
pub(crate) struct Port {
    pub address: SocketAddr,
    /// An oracle serves another site whenever its role changes.
    incoming: Mutex<TcpIncoming>,
    guard: Guard,
    limiter: Arc<ConnectionLimiter>,
    clients: Clients,
}

impl Settings<'_> {
    /// Resolves `listen`, and refuses it if other machines could use it without a token.
    pub async fn endpoint(&self) -> Result<Endpoint, StartError> {
        let (endpoint, address) = (Endpoint::resolve(self.listen).await?, self.listen.to_owned());
        if !endpoint.is_loopback() {
            match self.access.anonymous() {
                Right::Probe if self.tls.is_some() => {}
                Right::Probe => tracing::warn!("the token crosses the network unencrypted; `--tls-cert` protects it"),
                _ if self.insecure => tracing::warn!("whoever can reach {address} is served without a token"),
                _ => return Err(StartError::Exposed { address }),
            }
        }
        Ok(endpoint)
    }
}

impl Endpoint {
    pub(super) async fn resolve(name: &str) -> Result<Self, StartError> {
        match tokio::net::lookup_host(name).await {
            Ok(addresses) => Ok(Self { name: name.to_owned(), addresses: addresses.collect() }),
            Err(source) => Err(StartError::Listen { address: name.to_owned(), source }),
        }
    }

    pub(super) fn is_loopback(&self) -> bool {
        self.addresses.iter().all(is_loopback)
    }

    /// Listens on the first of the addresses that is free.
    fn bind(&self) -> Result<(TcpListener, SocketAddr), StartError> {
        let none = Err(io::ErrorKind::AddrNotAvailable.into());
        let bound = self.addresses.iter().fold(none, |bound, next| bound.or_else(|_| listen(*next)));
        bound.map_err(|source| StartError::Listen { address: self.name.clone(), source })
    }
}

impl Port {
    /// `owner` is one more token that may write.
    pub fn bind(endpoint: &Endpoint, settings: &Settings, owner: Option<&Token>) -> Result<Self, StartError> {
        let (listener, address) = endpoint.bind()?;
        let host = endpoint.name.rsplit_once(':').filter(|_| is_loopback(&address)).map(|(host, _)| host.to_owned());
        let guard = Guard::new(settings.access, owner, host);
        let limiter = ConnectionLimiter::new(settings.max_connections);
        Ok(Self::new(listener, address, guard, limiter, Clients::Native { tls: settings.tls.cloned() }))
    }

    /// A port for KerasTuner workers, whose connections count towards the limit of this one.
    pub(super) fn bind_kerastuner(&self, endpoint: &Endpoint) -> Result<Self, StartError> {
        let ((listener, address), guard) = (endpoint.bind()?, Guard::new(&Access::Open, None, None));
        Ok(Self::new(listener, address, guard, self.limiter.clone(), Clients::KerasTuner))
    }

    fn new(
        listener: TcpListener,
        address: SocketAddr,
        guard: Guard,
        limiter: Arc<ConnectionLimiter>,
        clients: Clients,
    ) -> Self {
        let incoming = TcpIncoming::from(listener)
            .with_nodelay(Some(true))
            .with_keepalive(Some(TCP_PROBE_INTERVAL))
            .with_keepalive_interval(Some(TCP_PROBE_INTERVAL))
            .with_keepalive_retries(Some(clients.tcp_probes()));
        Self { address, incoming: incoming.into(), guard, limiter, clients }
    }

    /// Serves until `shutdown`, and then until the requests in progress are answered. Dropping it cuts them off.
    pub async fn serve(self: Arc<Self>, site: Site, shutdown: CancellationToken) {
        let mut incoming = self.incoming.lock().await;
        let handler = Arc::new(Handler::new(self.guard.clone(), self.clients.clone(), site, shutdown.clone()));
        let (mut connections, mut is_failing) = (JoinSet::new(), false);
        loop {
            tokio::select! {
                biased;
                () = shutdown.cancelled() => break,
                Some(_) = connections.join_next() => {}
                Some(accepted) = incoming.next() => match accepted {
                    Ok(stream) => {
                        is_failing = false;
                        connections.spawn(handler.clone().serve(stream, self.limiter.accept(shutdown.child_token())));
                    }
                    Err(error) if error.kind() == io::ErrorKind::ConnectionAborted => {}
                    Err(error) => {
                        if !std::mem::replace(&mut is_failing, true) {
                            tracing::warn!("cannot accept connections for now: {error}");
                        }
                        tokio::time::sleep(ACCEPT_PAUSE).await;
                    }
                }
            }
        }
        drop(incoming);
        // That closes the port, unless another site is to be served on it.
        drop(self);
        while connections.join_next().await.is_some() {}
    }
}

fn is_loopback(address: &SocketAddr) -> bool {
    address.ip().to_canonical().is_loopback()
}

fn listen(address: SocketAddr) -> io::Result<(TcpListener, SocketAddr)> {
    let socket = if address.is_ipv4() { TcpSocket::new_v4() } else { TcpSocket::new_v6() }?;
    socket.set_reuseaddr(true)?;
    socket.bind(address)?;
    let bound = socket.local_addr()?;
    Ok((socket.listen(BACKLOG)?, bound))
}
