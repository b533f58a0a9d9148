//! Watching a child until it is gone: its output, its time limits, and requests to end it.

use std::io;
use std::time::Duration;

use tokio::io::{AsyncRead, AsyncReadExt};
use tokio::process::Command;
use tokio::time::{Instant, sleep, sleep_until, timeout};
use tuner_core::spec::Train;

use crate::process::{Child, Exit};

/// How long a child has between SIGTERM and SIGKILL.
const GRACE: Duration = Duration::from_secs(5);
/// The pipes close with the child's last descendant, unless one has escaped a killed keeper.
const LAST_READ: Duration = Duration::from_secs(1);
const SUSPENSION: Duration = Duration::from_millis(100);

/// Why the worker ended a child.
#[derive(Debug)]
pub enum Interruption {
    /// The worker is shutting down.
    Shutdown,
    /// The oracle has heard enough.
    Decision,
    /// The attempt no longer owns its execution.
    Disowned,
    Timeout(Duration),
    Stall(Duration),
}

/// Takes in what a child writes.
pub trait Listener {
    fn stdout(&mut self, bytes: &[u8]);
    fn stderr(&mut self, bytes: &[u8]);

    /// Whether the child has said how it ends, and has only to exit.
    fn has_heard_all(&self) -> bool;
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
        let limit = limits.timeout.filter(|_| cause.is_none());
        let reason = tokio::select! {
            exit = child.wait() => break exit?,
            Some(bytes) = stdout.read() => {
                listener.stdout(bytes);
                last_progress = Instant::now();
                if listener.has_heard_all() {
                    // A child that hangs on its way out must not keep its result from the outbox.
                    kill_at.get_or_insert(last_progress + GRACE);
                }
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
            () = sleep_until(started + limit.unwrap_or_default()), if limit.is_some() => {
                Interruption::Timeout(limit.unwrap_or_default())
            }
            () = overdue(last_progress + limits.stall_timeout), if cause.is_none() => {
                Interruption::Stall(limits.stall_timeout)
            }
            reason = &mut interruption, if cause.is_none() => reason,
        };
        child.terminate().await;
        // A disowned child has nothing worth saving.
        let grace = if matches!(reason, Interruption::Disowned) { Duration::ZERO } else { GRACE };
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

/// A worker that was itself suspended wakes up past the deadline, with the child's progress still unread.
async fn overdue(deadline: Instant) {
    sleep_until(deadline).await;
    if deadline.elapsed() > SUSPENSION {
        sleep(SUSPENSION).await;
    }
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
