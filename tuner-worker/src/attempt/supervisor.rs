//! Watching a child until it is gone: its output, its time limits, and requests to end it.

use std::io;
use std::os::fd::AsFd;
use std::time::Duration;

use rustix::buffer::spare_capacity;
use tokio::io::{AsyncRead, AsyncReadExt};
use tokio::task::yield_now;
use tokio::time::{Instant, sleep, sleep_until, timeout};
use tuner_core::Metrics;
use tuner_core::spec::{Program, Train};

use super::ending::{Ending, Facts, Interruption};
use super::output::Output;
use super::uploader::Uploader;
use crate::lines::Lines;
use crate::outbox::LocalSnapshot;
use crate::process::{Exit, Piped, oom};
use crate::reading::Origin;
use crate::slot::Slot;

/// How often the files that a child writes are read.
const POLL_EVERY: Duration = Duration::from_millis(25);
/// The pipes close with the child's last descendant, unless one could not be found or killed.
const LAST_READ: Duration = Duration::from_secs(1);
/// More than a pipe holds, so only such a descendant can write it after the child's end.
const LARGEST_PIPE: usize = 16 << 20;
const READ_BYTES: usize = 64 * 1024;
/// Slurm and systemd signal every process of a job, and may reach the child this long before the worker.
const SIGNAL_SKEW: Duration = Duration::from_secs(1);

/// What a child that finishes leaves besides its steps.
#[derive(Default)]
pub struct Finals {
    pub metrics: Metrics,
    pub model: Option<LocalSnapshot>,
    /// The checkpoint to which a paused command has run on.
    pub after_pause: Option<LocalSnapshot>,
    /// See [`Report::warnings`](tuner_core::work::Report::warnings).
    pub warnings: Vec<String>,
    /// See [`Report::unclear`](tuner_core::work::Report::unclear).
    pub unclear: Option<String>,
    /// Where each metric was read.
    pub origins: Vec<Origin>,
    /// How many checkpoints a command named.
    pub named_checkpoints: u64,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Stream {
    Stdout,
    Stderr,
}

/// Takes in what a child reports.
pub trait Listener: Send {
    /// Takes output as it comes, since a progress bar may not end its line for long.
    fn read_output(&mut self, _stream: Stream, _bytes: &[u8]) {}

    /// Takes a line of stdout, and says whether it was a message to the worker, which the log leaves out.
    fn read_message(&mut self, _line: &[u8]) -> bool {
        false
    }

    /// Reads the files that the child writes, and says whether there is more to read.
    fn read_files(&mut self, _has_exited: bool) -> bool {
        false
    }

    /// The ending that the reports call for, once nothing more is expected of the child.
    fn ending(&self, has_exited: bool) -> Option<Ending>;

    /// See [`Facts::trusts_exit_status`].
    fn trusts_exit_status(&self) -> bool {
        false
    }

    /// How many steps of `max_steps` a command has reached, if its objective has a curve.
    fn steps_done(&self) -> Option<u64> {
        None
    }

    /// Whether the latest step of a command's objective was an improvement.
    fn is_improving(&self) -> bool {
        false
    }

    fn take_finals(&mut self) -> Finals;
}

/// Starts a child, runs it to its end, and kills its descendants. It is asked to end once `request` completes.
pub async fn supervise(
    start: impl Future<Output = io::Result<Piped>>,
    slot: &Slot,
    limits: &Train,
    listener: &mut dyn Listener,
    uploader: &Uploader<'_>,
    request: impl Future<Output = Interruption>,
) -> io::Result<Facts> {
    let oom_kills = oom::kills();
    let Piped { mut child, stdout, stderr } = start.await?;
    let mut stdout = Pipe::new(Stream::Stdout, stdout, uploader);
    let mut stderr = Pipe::new(Stream::Stderr, stderr, uploader);
    let (mut request, is_model) = (std::pin::pin!(request), matches!(limits.program, Program::Model(_)));
    let started = Instant::now();
    let (mut next_poll, mut silence, mut last_step_at) = (started + POLL_EVERY, Duration::ZERO, started);
    let (mut interruption, mut kill_at) = (None, None);
    loop {
        let (limit, steps_before) = (limits.timeout.filter(|_| interruption.is_none()), uploader.steps_so_far());
        let mut reason = None;
        tokio::select! {
            () = child.wait() => break,
            () = sleep_until(kill_at.unwrap_or(started)), if kill_at.is_some() => break,
            Some(()) = stdout.fill() => {
                silence = Duration::ZERO;
                stdout.pass_on(listener, false);
            }
            Some(()) = stderr.fill() => {
                silence = Duration::ZERO;
                stderr.pass_on(listener, false);
            }
            () = sleep_until(next_poll) => {
                let pause = if listener.read_files(false) { POLL_EVERY / 10 } else { POLL_EVERY };
                // Adding up the pauses leaves out any time for which the worker itself was frozen.
                (next_poll, silence) = (Instant::now() + pause, silence + pause);
            }
            () = sleep_until(started + limit.unwrap_or_default()), if limit.is_some() => {
                reason = limit.map(Interruption::Timeout);
            }
            why = &mut request, if interruption.is_none() => reason = Some(why),
        }
        if uploader.steps_so_far() > steps_before {
            (silence, last_step_at) = (Duration::ZERO, Instant::now());
        }
        if silence > limits.stall_timeout {
            reason = reason.or(Some(Interruption::Stall(limits.stall_timeout)));
        }
        match listener.ending(false) {
            // A model exits by itself. If it hangs on its way out, that must not keep its result from the outbox.
            Some(_) if is_model => kill_at = kill_at.or(Some(Instant::now() + limits.grace)),
            Some(_) => reason = reason.or(Some(Interruption::NotNeeded)),
            None => {}
        }
        if let Some(reason) = reason.filter(|_| interruption.is_none()) {
            interruption = Some(reason);
            match reason {
                Interruption::LeaseLost => break,
                // A model would use the grace to save its step. That is useless if the step is not needed, and after
                // a timeout the new checkpoint would reset the count of retries every time.
                Interruption::NotNeeded | Interruption::Timeout(_) if is_model => break,
                _ if limits.grace.is_zero() => break,
                _ => child.terminate().await,
            }
            kill_at = Some(Instant::now() + limits.grace);
        }
        // A flood keeps the pipes ready, and heartbeats and other slots share this thread.
        yield_now().await;
    }
    let ((exit, was_signalled), server) = match child.end_fork().await {
        Some(ending) => {
            stdout.fill_until_empty();
            stderr.fill_until_empty();
            (ending, Some(child))
        }
        None => {
            let ending = child.kill(slot.folder.strays()).await?;
            let _ = timeout(LAST_READ, async { tokio::join!(stdout.fill_to_end(), stderr.fill_to_end()) }).await;
            (ending, None)
        }
    };
    stdout.pass_on(listener, true);
    stderr.pass_on(listener, true);
    if let Some(child) = server {
        slot.fork_server.keep(Piped { child, stdout: stdout.reader, stderr: stderr.reader }).await;
    }
    while listener.read_files(true) {
        // Heartbeats go on while a large file is read.
        sleep(POLL_EVERY / 10).await;
    }
    let (reported, trusts_exit_status) = (listener.ending(true), listener.trusts_exit_status());
    let tails = [stdout.output, stderr.output].map(|output| output.into_tail(last_step_at));
    let mut facts = Facts { reported, interruption, exit, was_signalled, trusts_exit_status, tails };
    if interruption.is_none() {
        if was_signalled || facts.exit.is_by_request() {
            let shutdown = timeout(SIGNAL_SKEW, slot.shutdown.cancelled()).await;
            facts.interruption = shutdown.ok().map(|()| Interruption::Shutdown);
        } else if oom::is_victim(&facts.exit, facts.last_output(), oom_kills) {
            facts.exit = Exit::OutOfMemory;
        }
    }
    Ok(facts)
}

/// One of a child's streams, on its way to the listener and the log.
struct Pipe<'a, R> {
    stream: Stream,
    reader: R,
    buffer: Vec<u8>,
    lines: Lines,
    output: Output<'a>,
}

impl<'a, R: AsyncRead + AsFd + Unpin> Pipe<'a, R> {
    fn new(stream: Stream, reader: R, uploader: &'a Uploader<'a>) -> Self {
        let (buffer, output) = (Vec::with_capacity(READ_BYTES), Output::new(uploader));
        Self { stream, reader, buffer, lines: Lines::default(), output }
    }

    /// Reads some bytes, or gives `None` at the end.
    async fn fill(&mut self) -> Option<()> {
        self.reader.read_buf(&mut self.buffer).await.ok().filter(|count| *count > 0).map(drop)
    }

    async fn fill_to_end(&mut self) {
        while self.buffer.len() < LARGEST_PIPE && self.fill().await.is_some() {}
    }

    /// For a pipe that stays open. This asks the kernel, since the runtime may not have heard of the last bytes yet.
    fn fill_until_empty(&mut self) {
        while self.buffer.len() < LARGEST_PIPE {
            self.buffer.reserve(READ_BYTES);
            if !rustix::io::read(&self.reader, spare_capacity(&mut self.buffer)).is_ok_and(|count| count > 0) {
                break;
            }
        }
    }

    /// Empties the buffer. The last call also passes on a line that has no line break.
    fn pass_on(&mut self, listener: &mut dyn Listener, is_last: bool) {
        listener.read_output(self.stream, &self.buffer);
        let mut line = |line: &[u8]| {
            if self.stream == Stream::Stderr || !listener.read_message(line) {
                self.output.push(line);
            }
        };
        self.lines.feed(&self.buffer, &mut line);
        if is_last && let Some(rest) = self.lines.take_rest() {
            line(&rest);
        }
        self.buffer.clear();
        self.output.flush();
    }
}
