//! One connection, from its handshake to each request's way through the guard.

use std::convert::Infallible;
use std::pin::pin;
use std::sync::Arc;
use std::time::{Duration, Instant};

use axum::body::Body;
use axum::http::Request;
use axum::response::Response;
use axum::{BoxError, Router};
use hyper::body::Incoming;
use hyper::service::service_fn;
use hyper_util::rt::{TokioExecutor, TokioIo, TokioTimer};
use hyper_util::server::conn::auto::Builder;
use tokio::io::{AsyncRead, AsyncWrite};
use tokio::net::TcpStream;
use tokio_rustls::TlsAcceptor;
use tokio_util::sync::CancellationToken;
use tonic::codegen::Service as _;
use tonic::service::Routes;
use tonic::{Code, Status};

use super::limiter::Permit;
use super::tls::Tls;
use crate::access::{self, Guard, Peer, Protocol, Refusal, Right};
use crate::dashboard::MaySteer;
use crate::json;
use crate::kerastuner::ClosedAt;
use crate::metrics::{self, Metrics};

const PING_INTERVAL: Duration = Duration::from_secs(30);
const PING_TIMEOUT: Duration = Duration::from_secs(20);
/// All of a worker's slots wait for work on one connection.
const MOST_STREAMS: u32 = 16_384;
/// The first byte that a client of TLS sends.
const TLS_HANDSHAKE: u8 = 0x16;

/// What a port serves.
#[derive(Default)]
pub(crate) struct Site {
    pub calls: Routes,
    pub pages: Router,
    pub metrics: Arc<Metrics>,
}

/// Whom a port is for.
#[derive(Clone)]
pub(super) enum Clients {
    Native { tls: Option<Tls> },
    KerasTuner,
}

impl Clients {
    /// How many of TCP's probes in a row a peer may miss. A KerasTuner worker cannot resume, so it gets longer.
    pub fn tcp_probes(&self) -> u32 {
        if matches!(self, Self::KerasTuner) { 10 } else { 3 }
    }

    /// Whether a call serves work that is under way. It may come on a new connection, and is let in past the limit.
    fn has_priority(&self, path: &str) -> bool {
        match self {
            Self::Native { .. } => path.ends_with("Artifact"),
            Self::KerasTuner => !path.ends_with("/CreateTrial"),
        }
    }
}

/// What a port's connections share.
pub(super) struct Handler {
    guard: Guard,
    clients: Clients,
    calls: Router,
    pages: Router,
    metrics: Arc<Metrics>,
    http: Builder<TokioExecutor>,
    shutdown: CancellationToken,
}

/// What a connection's requests share.
struct Connection {
    handler: Arc<Handler>,
    peer: Peer,
    permit: Permit,
    closed_at: ClosedAt,
    /// The port takes TLS and the client does not speak it, so every request is refused with that advice.
    lacks_tls: bool,
}

impl Handler {
    pub fn new(guard: Guard, clients: Clients, site: Site, shutdown: CancellationToken) -> Self {
        // A busy KerasTuner worker may answer no ping, whereas its kernel still answers TCP's probes.
        let pings = matches!(clients, Clients::Native { .. }).then_some(PING_INTERVAL);
        let mut http = Builder::new(TokioExecutor::new());
        http.http1().timer(TokioTimer::new());
        http.http2()
            .timer(TokioTimer::new())
            .max_concurrent_streams(MOST_STREAMS)
            .keep_alive_interval(pings)
            .keep_alive_timeout(PING_TIMEOUT);
        // Giving the routers their state now spares each request that work.
        let (calls, pages) = (site.calls.prepare().into_axum_router(), site.pages.with_state(()));
        Self { guard, clients, calls, pages, metrics: site.metrics, http, shutdown }
    }

    pub async fn serve(self: Arc<Self>, stream: TcpStream, permit: Permit) {
        // A connection without addresses has been reset.
        let (Ok(own), Ok(other)) = (stream.local_addr(), stream.peer_addr()) else { return };
        let (peer, open, closed_at) = (Peer::new(own, other), self.metrics.connections.clone(), ClosedAt::default());
        let connection = Connection { handler: self, peer, permit, closed_at: closed_at.clone(), lacks_tls: false };
        open.inc();
        if let Err(error) = connection.handshake_and_serve(stream).await {
            tracing::debug!(peer = %other, "a connection broke off: {error}");
        }
        closed_at.get_or_init(Instant::now);
        open.dec();
    }
}

impl Connection {
    async fn handshake_and_serve(self, stream: TcpStream) -> Result<(), BoxError> {
        let Clients::Native { tls: Some(tls) } = &self.handler.clients else { return self.serve(stream).await };
        let mut first = [0];
        tokio::select! {
            peeked = stream.peek(&mut first) => drop(peeked?),
            () = self.permit.revoked() => return Ok(()),
        }
        if first != [TLS_HANDSHAKE] {
            return Self { lacks_tls: true, ..self }.serve(stream).await;
        }
        // Boxed, since the state of TLS is large, and would otherwise enlarge the future of every connection.
        let stream = tokio::select! {
            stream = Box::pin(TlsAcceptor::from(tls.config()).accept(stream)) => Box::new(stream?),
            () = self.permit.revoked() => return Ok(()),
        };
        self.serve(stream).await
    }

    async fn serve(self, stream: impl AsyncRead + AsyncWrite + Send + Unpin + 'static) -> Result<(), BoxError> {
        let connection = Arc::new(self);
        let service = service_fn(|request| connection.clone().answer(request));
        let mut serving = pin!(connection.handler.http.serve_connection(TokioIo::new(stream), service));
        tokio::select! {
            ended = &mut serving => ended,
            () = connection.permit.revoked() => {
                if !connection.handler.shutdown.is_cancelled() {
                    return Ok(());
                }
                serving.as_mut().graceful_shutdown();
                serving.await
            }
        }
    }

    async fn answer(self: Arc<Self>, mut request: Request<Incoming>) -> Result<Response, Infallible> {
        let (handler, protocol) = (&self.handler, Protocol::of(&request));
        if matches!(handler.clients, Clients::KerasTuner) {
            request.extensions_mut().insert(self.closed_at.clone());
        }
        let right =
            if self.lacks_tls { Err(Refusal::Plaintext) } else { handler.guard.admit(&request, protocol, &self.peer) };
        if protocol == Protocol::Http
            && right.is_ok_and(|it| it > Right::Probe)
            && handler.guard.may_steer(&request, &self.peer)
        {
            request.extensions_mut().insert(MaySteer);
        }
        let has_priority = protocol != Protocol::Http && handler.clients.has_priority(request.uri().path());
        let (method, start) = (metrics::method(request.uri().path()), Instant::now());
        let mut response = match (right.and_then(|right| self.permit.admit(right, has_priority)), protocol) {
            (Ok(()), Protocol::Grpc) => {
                let response = handler.calls.clone().call(request).await?;
                let code = response.headers().get(Status::GRPC_STATUS).map(|code| Code::from_bytes(code.as_bytes()));
                handler.metrics.answered(method, code, start.elapsed());
                response
            }
            (Ok(()), Protocol::Json) => {
                let answer = json::call(handler.calls.clone(), request.map(Body::new)).await;
                handler.metrics.answered(method, answer.as_ref().err().map(Status::code), start.elapsed());
                answer.unwrap_or_else(|status| json::failure(&status))
            }
            (Ok(()), Protocol::Http) => handler.pages.clone().call(request).await?,
            (Err(refusal), _) => {
                handler.metrics.refused(refusal.word());
                refusal.into_response(protocol)
            }
        };
        if protocol != Protocol::Grpc {
            access::add_safeguards(response.headers_mut());
        }
        Ok(response)
    }
}
