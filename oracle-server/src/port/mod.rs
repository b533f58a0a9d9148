//! The oracle's one port, which speaks gRPC and HTTP, with or without TLS, behind one guard.

mod connection;
mod lobby;
mod tls;

use std::io;
use std::net::SocketAddr;
use std::sync::Arc;
use std::time::Duration;

use axum::Router;
use tokio::net::{TcpListener, TcpSocket, TcpStream};
use tokio::task::JoinSet;
use tokio_stream::{Stream, StreamExt};
use tokio_util::sync::CancellationToken;
use tonic::service::Routes;
use tonic::transport::server::TcpIncoming;
use tuner_proto::Token;

use self::connection::Door;
use self::lobby::Lobby;
pub use self::tls::Tls;
use crate::access::{Guard, Right};
use crate::metrics::Metrics;
use crate::{Config, StartError};

/// After a restart, a whole cluster knocks at once.
const BACKLOG: u32 = 4096;
const SHORTAGE_PAUSE: Duration = Duration::from_millis(100);
/// HTTP/1 has no pings of its own.
const TCP_PROBE_INTERVAL: Duration = Duration::from_secs(30);
const TCP_PROBES: u32 = 3;

/// The addresses that [`Config::listen`] stands for, which are safe to serve or were consented to.
pub(crate) struct Cleared(Vec<SocketAddr>);

/// A port that is bound, but not yet served.
pub(crate) struct Port {
    pub address: SocketAddr,
    /// May write, and is made up for the user who owns the oracle's folder.
    pub owner: Token,
    listener: TcpListener,
    guard: Guard,
    lobby: Arc<Lobby>,
    tls: Option<Tls>,
}

/// What a port serves.
#[derive(Default)]
pub(crate) struct Site {
    pub calls: Routes,
    pub pages: Router,
    pub metrics: Arc<Metrics>,
}

impl Port {
    pub async fn clear(config: &Config) -> Result<Cleared, StartError> {
        let address = &config.listen;
        let unbound = |source| StartError::Listen { address: address.clone(), source };
        let wanted: Vec<_> = tokio::net::lookup_host(address).await.map_err(unbound)?.collect();
        if !wanted.iter().all(is_loopback) {
            match config.access.anonymous() {
                Right::Probe if config.tls.is_some() => {}
                Right::Probe => tracing::warn!("the token crosses the network unencrypted; `--tls-cert` protects it"),
                _ if config.insecure => tracing::warn!("whoever can reach {address} is served without a token"),
                _ => return Err(StartError::Exposed { address: address.clone() }),
            }
        }
        Ok(Cleared(wanted))
    }

    pub fn bind(Cleared(wanted): Cleared, config: &Config) -> Result<Self, StartError> {
        let unbound = |source| StartError::Listen { address: config.listen.clone(), source };
        let nowhere = Err(io::ErrorKind::AddrNotAvailable.into());
        let listener = wanted.into_iter().fold(nowhere, |bound, next| bound.or_else(|_| listen(next)));
        let listener = listener.map_err(unbound)?;
        let address = listener.local_addr().map_err(unbound)?;
        let name = config.listen.rsplit_once(':').filter(|_| is_loopback(&address)).map(|(host, _)| host.to_owned());
        let owner = Token::from_bits(rand::random());
        let (guard, lobby) = (Guard::new(&config.access, &owner, name), Lobby::new(config.max_connections));
        Ok(Self { address, owner, listener, guard, lobby, tls: config.tls.clone() })
    }

    /// Serves until `shutdown`, and then until the requests in progress are answered. Dropping it cuts them off.
    pub async fn serve(self, site: Site, shutdown: CancellationToken) {
        let door = Arc::new(Door::new(self.guard, self.tls, site, shutdown.clone()));
        let incoming = TcpIncoming::from(self.listener)
            .with_nodelay(Some(true))
            .with_keepalive(Some(TCP_PROBE_INTERVAL))
            .with_keepalive_interval(Some(TCP_PROBE_INTERVAL))
            .with_keepalive_retries(Some(TCP_PROBES));
        let (mut incoming, mut connections) = (Box::pin(accept(incoming)), JoinSet::new());
        loop {
            tokio::select! {
                () = shutdown.cancelled() => break,
                Some(_) = connections.join_next() => {}
                Some(stream) = incoming.next() => {
                    connections.spawn(door.clone().serve(stream, self.lobby.enter(shutdown.child_token())));
                }
            }
        }
        drop(incoming);
        while connections.join_next().await.is_some() {}
    }
}

/// The connections of a listener. When there is no file for the next one, this waits instead of spinning.
pub(crate) fn accept(incoming: TcpIncoming) -> impl Stream<Item = TcpStream> {
    let mut was_short = false;
    let patient = incoming.then(move |accepted| {
        let shortage = accepted.as_ref().err().filter(|error| error.kind() != io::ErrorKind::ConnectionAborted);
        if let Some(error) = shortage.filter(|_| !was_short) {
            tracing::warn!("cannot accept connections for now: {error}");
        }
        was_short = shortage.is_some();
        async move {
            if was_short {
                tokio::time::sleep(SHORTAGE_PAUSE).await;
            }
            accepted
        }
    });
    patient.filter_map(Result::ok)
}

pub(crate) fn is_loopback(address: &SocketAddr) -> bool {
    address.ip().to_canonical().is_loopback()
}

fn listen(address: SocketAddr) -> io::Result<TcpListener> {
    let socket = if address.is_ipv4() { TcpSocket::new_v4() } else { TcpSocket::new_v6() }?;
    socket.set_reuseaddr(true)?;
    socket.bind(address)?;
    socket.listen(BACKLOG)
}
