//! Connections that tell when they closed, which is the only sign of death that a worker gives.

use std::io;
use std::pin::Pin;
use std::sync::{Arc, OnceLock};
use std::task::{Context, Poll};
use std::time::Duration;

use tokio::io::{AsyncRead, AsyncWrite, ReadBuf};
use tokio::net::{TcpListener, TcpStream};
use tokio::time::Instant;
use tokio_stream::{Stream, StreamExt};
use tonic::transport::server::{Connected, TcpIncoming};

/// A node that misses this many probes in a row, over about five minutes, has lost its connection.
const PROBES: u32 = 10;
const PROBE_INTERVAL: Duration = Duration::from_secs(30);

/// The connection that a request came by. It is among the request's extensions.
#[derive(Debug, Clone, Default)]
pub(super) struct Connection(Arc<OnceLock<Instant>>);

impl Connection {
    pub fn closed_at(&self) -> Option<Instant> {
        self.0.get().copied()
    }
}

pub(super) struct Socket {
    stream: TcpStream,
    connection: Connection,
}

pub(super) fn accept(listener: TcpListener) -> impl Stream<Item = io::Result<Socket>> {
    // TCP's probes and not HTTP/2's pings, since the kernel answers them however busy the worker is.
    let incoming = TcpIncoming::from(listener)
        .with_nodelay(Some(true))
        .with_keepalive(Some(PROBE_INTERVAL))
        .with_keepalive_interval(Some(PROBE_INTERVAL))
        .with_keepalive_retries(Some(PROBES));
    crate::port::accept(incoming).map(|stream| Ok(Socket { stream, connection: Connection::default() }))
}

impl Drop for Socket {
    fn drop(&mut self) {
        self.connection.0.get_or_init(Instant::now);
    }
}

impl Connected for Socket {
    type ConnectInfo = Connection;

    fn connect_info(&self) -> Connection {
        self.connection.clone()
    }
}

impl AsyncRead for Socket {
    fn poll_read(mut self: Pin<&mut Self>, cx: &mut Context<'_>, buffer: &mut ReadBuf<'_>) -> Poll<io::Result<()>> {
        Pin::new(&mut self.stream).poll_read(cx, buffer)
    }
}

impl AsyncWrite for Socket {
    fn poll_write(mut self: Pin<&mut Self>, cx: &mut Context<'_>, bytes: &[u8]) -> Poll<io::Result<usize>> {
        Pin::new(&mut self.stream).poll_write(cx, bytes)
    }

    fn poll_flush(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<io::Result<()>> {
        Pin::new(&mut self.stream).poll_flush(cx)
    }

    fn poll_shutdown(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<io::Result<()>> {
        Pin::new(&mut self.stream).poll_shutdown(cx)
    }
}
