//! Watching a child until it is gone: its output, its time limits, and requests to end it.

use std::io;
use std::time::Duration;

use tokio::io::{AsyncRead, AsyncReadExt};
use tokio::process::Command;
use tokio::time::{Instant, sleep_until, timeout};
use tuner_core::spec::Train;

use crate::process::{Child, Exit};

/// How long a child has between SIGTERM and SIGKILL.
pub const GRACE: Duration = Duration::from_secs(5);
/// The pipes close with the child's last descendant, unless one has escaped a killed keeper.
const LAST_READ: Duration = Duration::from_secs(1);

/// Why the worker ended a child.
#[derive(Debug)]
pub enum Interruption {
    /// The worker is shutting down.
    Shutdown,
    /// The oracle has heard enough.
    Decision,
    /// The attempt no longer owns its execution.
    Disowned(tuner_proto::Error),
    Timeout(Duration),
    Stall(Duration),
}

/// Takes in what a child writes.
pub trait Listener {
    fn stdout(&mut self, bytes: &[u8]);
    fn stderr(&mut self, bytes: &[u8]);
}

/// Runs a child until it and its descendants are gone. It is ended once `interruption` completes.
pub async fn supervise(
    command: Command,
    limits: &Train,
    listener: &mut impl Listener,
    interruption: impl Future<Output = Interruption>,
) -> io::Result<(Exit, Option<Interruption>)> {
    let (mut child, stdout, stderr) = Child::spawn(command)?;
    let (mut stdout, mut stderr) = (Pipe::new(stdout), Pipe::new(stderr));
    let mut interruption = std::pin::pin!(interruption);
    let started = Instant::now();
    let mut last_progress = started;
    let mut cause = None;
    let mut kill_at = None;
    let exit = loop {
        let stall = (last_progress + limits.stall_timeout, Interruption::Stall(limits.stall_timeout));
        let limit = limits.timeout.map(|limit| (started + limit, Interruption::Timeout(limit)));
        let (deadline, overrun) = limit.filter(|(deadline, _)| *deadline < stall.0).unwrap_or(stall);
        let reason = tokio::select! {
            exit = child.wait() => break exit?,
            Some(bytes) = stdout.read() => {
                listener.stdout(bytes);
                last_progress = Instant::now();
                continue;
            }
            Some(bytes) = stderr.read() => {
                listener.stderr(bytes);
                last_progress = Instant::now();
                continue;
            }
            () = sleep_until(kill_at.unwrap_or(started)), if kill_at.is_some() => {
                child.kill().await;
                kill_at = None;
                continue;
            }
            () = sleep_until(deadline), if cause.is_none() => overrun,
            reason = &mut interruption, if cause.is_none() => reason,
        };
        child.terminate().await;
        // A disowned child has nothing worth saving.
        let grace = if matches!(reason, Interruption::Disowned(_)) { Duration::ZERO } else { GRACE };
        (cause, kill_at) = (Some(reason), Some(Instant::now() + grace));
    };
    let rest = async {
        while let Some(bytes) = stdout.read().await {
            listener.stdout(bytes);
        }
        while let Some(bytes) = stderr.read().await {
            listener.stderr(bytes);
        }
    };
    let _ = timeout(LAST_READ, rest).await;
    Ok((exit, cause))
}

struct Pipe<R> {
    reader: R,
    buffer: Vec<u8>,
}

impl<R: AsyncRead + Unpin> Pipe<R> {
    fn new(reader: R) -> Self {
        Self { reader, buffer: vec![0; 64 * 1024] }
    }

    /// The next bytes, or `None` at the end.
    async fn read(&mut self) -> Option<&[u8]> {
        let count = self.reader.read(&mut self.buffer).await.ok()?;
        (count > 0).then(|| &self.buffer[..count])
    }
}
