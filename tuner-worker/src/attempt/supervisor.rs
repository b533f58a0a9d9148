//! Watching a child until it is gone: its output, its time limits, and requests to end it.

use std::ffi::OsString;
use std::io;
use std::time::Duration;

use tokio::io::{AsyncRead, AsyncReadExt};
use tokio::process::Command;
use tokio::time::{Instant, sleep, sleep_until, timeout};
use tuner_core::spec::{Program, Train};

use super::Told;
use crate::lines::Lines;
use crate::process::{Child, Ended};

/// How often the files that a child writes are read.
const LOOK_EVERY: Duration = Duration::from_millis(25);
/// The pipes close with the child's last descendant, unless one has escaped both the keeper and the worker.
const LAST_READ: Duration = Duration::from_secs(1);
/// More than a pipe holds, so only such a descendant can write it after the child's end.
const LARGEST_PIPE: usize = 16 << 20;

/// Why the worker ended a child.
#[derive(Debug)]
pub enum Interruption {
    /// The worker is shutting down.
    Shutdown,
    /// There is no use in further steps.
    Decision,
    /// The attempt no longer owns its execution.
    Disowned,
    Timeout(Duration),
    Stall(Duration),
}

/// What a listener makes of the child so far.
#[derive(Debug, PartialEq)]
pub enum Wish {
    GoOn,
    Stop,
    /// It has said how it ends, and has only to exit.
    Exit,
}

/// Takes in what a child reports.
pub(super) trait Listener: Send {
    /// Stdout as it comes, for a listener that cannot wait for a progress bar to end its line.
    fn raw_stdout(&mut self, _bytes: &[u8]) {}

    fn stdout(&mut self, line: &[u8]);

    fn stderr(&mut self, line: &[u8]);

    /// Reads what the child has written elsewhere, and says whether there is more.
    fn look_around(&mut self, has_exited: bool) -> bool;

    fn wish(&self) -> Wish;

    /// What the child told of its end, and its last output. It `has_finished` if nothing speaks against that.
    fn conclude(&mut self, has_finished: bool) -> (Option<Told>, String);
}

/// Runs a child until it and its descendants are gone. It is ended once `interruption` completes.
/// `steps` counts what it has reported, which is a sign of life as good as output.
pub(super) async fn supervise(
    command: Command,
    slot: OsString,
    limits: &Train,
    listener: &mut dyn Listener,
    steps: impl Fn() -> usize,
    interruption: impl Future<Output = Interruption>,
) -> io::Result<(Ended, Option<Interruption>)> {
    let (mut child, stdout, stderr) = Child::spawn(command, slot)?;
    let (mut stdout, mut stderr) = (Pipe::new(stdout), Pipe::new(stderr));
    let mut interruption = std::pin::pin!(interruption);
    let started = Instant::now();
    let (mut next_look, mut silence) = (started + LOOK_EVERY, Duration::ZERO);
    let (mut cause, mut kill_at) = (None, None);
    loop {
        let (limit, steps_before) = (limits.timeout.filter(|_| cause.is_none()), steps());
        let (mut has_spoken, mut reason) = (false, None);
        tokio::select! {
            () = child.wait() => break,
            Some(()) = stdout.fill() => {
                has_spoken = true;
                listener.raw_stdout(&stdout.buffer);
                stdout.lines(|line| listener.stdout(line));
            }
            Some(()) = stderr.fill() => {
                has_spoken = true;
                stderr.lines(|line| listener.stderr(line));
            }
            () = sleep_until(next_look) => {
                let pause = if listener.look_around(false) { LOOK_EVERY / 10 } else { LOOK_EVERY };
                // Counted in looks, silence leaves out any time for which the worker itself was suspended.
                (next_look, silence) = (Instant::now() + pause, silence + pause);
            }
            () = sleep_until(kill_at.unwrap_or(started)), if kill_at.is_some() => {
                child.kill().await;
                kill_at = None;
            }
            () = sleep_until(started + limit.unwrap_or_default()), if limit.is_some() => {
                reason = limit.map(Interruption::Timeout);
            }
            why = &mut interruption, if cause.is_none() => reason = Some(why),
        }
        if has_spoken || steps() > steps_before {
            silence = Duration::ZERO;
        }
        match listener.wish() {
            Wish::Stop => reason = reason.or(Some(Interruption::Decision)),
            // A child that hangs on its way out must not keep its result from the outbox.
            Wish::Exit => kill_at = kill_at.or(Some(Instant::now() + limits.grace)),
            Wish::GoOn => {}
        }
        if silence > limits.stall_timeout {
            reason = reason.or(Some(Interruption::Stall(limits.stall_timeout)));
        }
        if let Some(reason) = reason.filter(|_| cause.is_none()) {
            let grace = match (&reason, &limits.program) {
                // All that a model would do is save its step, for nothing or to have every timeout forgiven.
                (Interruption::Disowned, _)
                | (Interruption::Decision | Interruption::Timeout(_), Program::Model(_)) => Duration::ZERO,
                _ => limits.grace,
            };
            if !grace.is_zero() {
                child.terminate().await;
            }
            (cause, kill_at) = (Some(reason), Some(Instant::now() + grace));
        }
    }
    let ended = child.bury().await?;
    let _ = timeout(LAST_READ, stdout.fill_to_end()).await;
    let _ = timeout(LAST_READ, stderr.fill_to_end()).await;
    listener.raw_stdout(&stdout.buffer);
    stdout.last_lines(|line| listener.stdout(line));
    stderr.last_lines(|line| listener.stderr(line));
    while listener.look_around(true) {
        // Heartbeats go on while a large file is read.
        sleep(LOOK_EVERY / 10).await;
    }
    Ok((ended, cause))
}

struct Pipe<R> {
    reader: R,
    buffer: Vec<u8>,
    lines: Lines,
}

impl<R: AsyncRead + Unpin> Pipe<R> {
    fn new(reader: R) -> Self {
        Self { reader, buffer: Vec::with_capacity(64 * 1024), lines: Lines::default() }
    }

    /// Reads some bytes, or gives `None` at the end.
    async fn fill(&mut self) -> Option<()> {
        self.reader.read_buf(&mut self.buffer).await.ok().filter(|count| *count > 0).map(drop)
    }

    fn lines(&mut self, line: impl FnMut(&[u8])) {
        self.lines.feed(&self.buffer, line);
        self.buffer.clear();
    }

    async fn fill_to_end(&mut self) {
        while self.buffer.len() < LARGEST_PIPE && self.fill().await.is_some() {}
    }

    fn last_lines(mut self, mut line: impl FnMut(&[u8])) {
        self.lines(&mut line);
        self.lines.take_rest().iter().for_each(|rest| line(rest));
    }
}
