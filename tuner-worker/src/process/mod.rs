//! Child processes that die with the worker, and take all their descendants along.
//!
//! A parent-death signal reaches only one level, and a process group misses whatever starts a session of
//! its own, as torchrun's ranks do. So a small [`keeper`] process stands between the worker and each child.
//! It adopts every orphan, and kills them all when the child ends or its socket to the worker closes.
//! If the keeper itself is killed, the worker hunts down the [`strays`].

pub mod keeper;
mod oom;
pub mod strays;

use std::ffi::{OsStr, OsString};
use std::io;
use std::os::fd::OwnedFd;
use std::os::unix::process::ExitStatusExt;
use std::process::Stdio;

use rustix::process::{Pid, Signal, kill_process_group};
use serde::{Deserialize, Serialize};
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::UnixStream;
use tokio::process::{ChildStderr, ChildStdout, Command};

/// This very program, even if its file has been replaced since it started.
pub const THIS_PROGRAM: &str = "/proc/self/exe";

/// How a child ended.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
pub enum Exit {
    Code(i32),
    Signal(i32),
    /// The kernel killed it to free memory.
    OutOfMemory,
    /// It could not be started, for this reason.
    Unstarted(String),
}

/// How a child ended, and whether it may have been told to.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Ended {
    pub exit: Exit,
    /// SIGTERM or SIGINT reached the keeper, so even an exit with status 0 may have come early.
    pub was_signalled: bool,
}

impl Exit {
    /// Whether somebody asked the child to end, as opposed to its crashing.
    pub fn is_by_request(&self) -> bool {
        let requests = [Signal::TERM, Signal::INT].map(Signal::as_raw);
        match self {
            Self::Signal(signal) => requests.contains(signal),
            // A shell passes on a signal as 128 plus its number.
            Self::Code(code) => requests.contains(&(code - 128)),
            Self::OutOfMemory | Self::Unstarted(_) => false,
        }
    }
}

impl std::fmt::Display for Exit {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Code(code) => write!(f, "exited with status {code}"),
            Self::Signal(signal) => match signal_hook::low_level::signal_name(*signal) {
                Some(name) => write!(f, "was killed by signal {signal} ({name})"),
                None => write!(f, "was killed by signal {signal}"),
            },
            Self::OutOfMemory => f.write_str("ran out of memory, and the kernel killed it"),
            Self::Unstarted(cause) => write!(f, "could not be started: {cause}"),
        }
    }
}

/// A command for [`Child::spawn`]. The arguments, environment and folder given to it reach `program`.
pub fn command(program: impl AsRef<OsStr>) -> Command {
    let mut command = Command::new(THIS_PROGRAM);
    command.arg0(keeper::NAME).arg(keeper::ROLE).arg(program);
    // How to reach the oracle is the worker's business alone.
    command.env_remove("TUNER_TOKEN_FILE").env_remove("TUNER_ORACLE");
    command
}

/// Sets a variable for a child, unless the worker was started with one of its own.
pub fn default_env(command: &mut Command, name: &str, value: usize) {
    if std::env::var_os(name).is_none() {
        command.env(name, value.to_string());
    }
}

/// Every process that this one can see.
fn everyone() -> impl Iterator<Item = Pid> {
    let entries = std::fs::read_dir("/proc").into_iter().flatten().flatten();
    entries.filter_map(|entry| Pid::from_raw(entry.file_name().to_str()?.parse().ok()?))
}

/// A running child. Dropping it kills the child and its descendants.
#[derive(Debug)]
pub struct Child {
    keeper: tokio::process::Child,
    slot: OsString,
    lifeline: UnixStream,
    last_words: Vec<u8>,
}

impl Child {
    /// `slot` marks the child and its descendants, and no other live child may have it.
    pub fn spawn(mut command: Command, slot: OsString) -> io::Result<(Self, ChildStdout, ChildStderr)> {
        let (ours, theirs) = std::os::unix::net::UnixStream::pair()?;
        ours.set_nonblocking(true)?;
        // In a group of its own, the keeper outlives a signal to the worker's group, and cleans up.
        command.process_group(0).stdin(OwnedFd::from(theirs)).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut keeper = command.env(strays::MARK, &slot).spawn()?;
        let (stdout, stderr) = keeper.stdout.take().zip(keeper.stderr.take()).ok_or(io::ErrorKind::BrokenPipe)?;
        Ok((Self { keeper, slot, lifeline: UnixStream::from_std(ours)?, last_words: Vec::new() }, stdout, stderr))
    }

    /// Asks the child to end, with SIGTERM.
    pub async fn terminate(&mut self) {
        // Only a keeper that has already ended cannot hear this.
        let _ = self.lifeline.write_all(b"T").await;
        self.signal_group(Signal::CONT);
    }

    pub async fn kill(&mut self) {
        let _ = self.lifeline.shutdown().await;
        // A stopped keeper would never obey. A child that reads the terminal stops its whole group.
        self.signal_group(Signal::CONT);
    }

    fn signal_group(&self, signal: Signal) {
        // The keeper has an id only until it is reaped, and until then that cannot come to mean another group.
        if let Some(group) = self.keeper.id().and_then(|id| Pid::from_raw(id.cast_signed())) {
            let _ = kill_process_group(group, signal);
        }
    }

    /// Waits until the keeper has ended. May be cancelled and called again.
    pub async fn wait(&mut self) {
        // A keeper that ends with a request unread resets the socket, after its last words.
        while self.lifeline.read_buf(&mut self.last_words).await.is_ok_and(|count| count > 0) {}
    }

    /// After [`Self::wait`], makes sure that the child and all its descendants are gone.
    pub async fn bury(mut self) -> io::Result<Ended> {
        let ended = serde_json::from_slice(&self.last_words).ok();
        if ended.is_none() {
            // The keeper was killed.
            self.signal_group(Signal::KILL);
            strays::kill(&self.slot).await;
        }
        let status = self.keeper.wait().await?;
        let exit = status.signal().map_or(Exit::Code(status.code().unwrap_or(1).max(1)), Exit::Signal);
        Ok(ended.unwrap_or(Ended { exit, was_signalled: false }))
    }
}
