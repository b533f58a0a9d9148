//! One connection, from its handshake to each request's way through the guard.

use std::convert::Infallible;
use std::pin::pin;
use std::sync::Arc;
use std::time::{Duration, Instant};

use axum::http::Request;
use axum::response::Response;
use axum::{BoxError, Router};
use hyper::body::Incoming;
use hyper::service::service_fn;
use hyper_util::rt::{TokioExecutor, TokioIo, TokioTimer};
use hyper_util::server::conn::auto::Builder;
use tokio::io::{AsyncRead, AsyncWrite};
use tokio::net::TcpStream;
use tokio_util::sync::CancellationToken;
use tonic::codegen::Service as _;

use super::lobby::Ticket;
use super::{Site, Tls};
use crate::access::{self, Guard, Kind, Refusal};
use crate::metrics::{self, Metrics};

const PING_INTERVAL: Duration = Duration::from_secs(30);
const PING_TIMEOUT: Duration = Duration::from_secs(20);
/// All of a worker's slots wait for work on one connection.
const MOST_STREAMS: u32 = 16_384;
/// The first byte that a client of TLS sends.
const TLS_HANDSHAKE: u8 = 0x16;

/// What a port's connections share.
pub(super) struct Door {
    guard: Guard,
    tls: Option<Tls>,
    calls: Router,
    pages: Router,
    metrics: Arc<Metrics>,
    http: Builder<TokioExecutor>,
    shutdown: CancellationToken,
}

/// What a connection's requests share.
struct Visit {
    door: Arc<Door>,
    ticket: Ticket,
    /// Such a client is answered only with what it should do instead.
    lacks_tls: bool,
}

impl Door {
    pub fn new(guard: Guard, tls: Option<Tls>, site: Site, shutdown: CancellationToken) -> Self {
        let mut http = Builder::new(TokioExecutor::new());
        http.http1().timer(TokioTimer::new());
        http.http2()
            .timer(TokioTimer::new())
            .max_concurrent_streams(MOST_STREAMS)
            .keep_alive_interval(PING_INTERVAL)
            .keep_alive_timeout(PING_TIMEOUT);
        // Giving them their state now spares each request that work.
        let (calls, pages) = (site.calls.prepare().into_axum_router(), site.pages.with_state(()));
        Self { guard, tls, calls, pages, metrics: site.metrics, http, shutdown }
    }

    pub async fn serve(self: Arc<Self>, stream: TcpStream, ticket: Ticket) {
        let (peer, open) = (stream.peer_addr().ok(), self.metrics.connections.clone());
        open.inc();
        if let Err(error) = self.greet(stream, ticket).await {
            tracing::debug!(peer = peer.map(tracing::field::display), "a connection broke off: {error}");
        }
        open.dec();
    }

    async fn greet(self: Arc<Self>, stream: TcpStream, ticket: Ticket) -> Result<(), BoxError> {
        let Some(tls) = &self.tls else {
            return Visit { door: self, ticket, lacks_tls: false }.talk(stream).await;
        };
        let mut first = [0];
        tokio::select! {
            peeked = stream.peek(&mut first) => drop(peeked?),
            () = ticket.expired() => return Ok(()),
        }
        if first != [TLS_HANDSHAKE] {
            return Visit { door: self, ticket, lacks_tls: true }.talk(stream).await;
        }
        // Boxed, since the state of TLS is large, and every connection would otherwise have room for it.
        let stream = tokio::select! {
            stream = Box::pin(tls.acceptor.accept(stream)) => Box::new(stream?),
            () = ticket.expired() => return Ok(()),
        };
        Visit { door: self, ticket, lacks_tls: false }.talk(stream).await
    }
}

impl Visit {
    async fn talk(self, stream: impl AsyncRead + AsyncWrite + Send + Unpin + 'static) -> Result<(), BoxError> {
        let visit = Arc::new(self);
        let shared = visit.clone();
        let service = service_fn(move |request| shared.clone().answer(request));
        let mut connection = pin!(visit.door.http.serve_connection(TokioIo::new(stream), service));
        tokio::select! {
            ended = &mut connection => ended,
            () = visit.ticket.expired() => {
                if !visit.door.shutdown.is_cancelled() {
                    return Ok(());
                }
                connection.as_mut().graceful_shutdown();
                connection.await
            }
        }
    }

    async fn answer(self: Arc<Self>, request: Request<Incoming>) -> Result<Response, Infallible> {
        let (door, kind) = (&self.door, Kind::of(&request));
        let admitted = if self.lacks_tls { Err(Refusal::Plaintext) } else { door.guard.admit(&request, kind) };
        let is_transfer = kind == Kind::Call && request.uri().path().ends_with("Artifact");
        let mut response = match (admitted.and_then(|right| self.ticket.pass(right, is_transfer)), kind) {
            (Ok(()), Kind::Call) => {
                let (method, start) = (metrics::method(request.uri().path()), Instant::now());
                let response = door.calls.clone().call(request).await?;
                door.metrics.answered(method, response.headers(), start.elapsed());
                response
            }
            (Ok(()), Kind::Page) => door.pages.clone().call(request).await?,
            (Err(refusal), _) => {
                door.metrics.refused(refusal.word());
                refusal.into_response(kind)
            }
        };
        if kind == Kind::Page {
            access::shield(response.headers_mut());
        }
        Ok(response)
    }
}
