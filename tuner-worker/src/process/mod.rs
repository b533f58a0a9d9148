//! Child processes that die with the worker, and take all their descendants along.
//!
//! A parent-death signal reaches only one level, and a process group misses whatever starts a session of
//! its own, as torchrun's ranks do. So a small [`keeper`] process stands between the worker and each child.
//! It adopts every orphan, and kills them all when the child ends or its socket to the worker closes.
//! If the keeper is killed or does not finish, the worker looks for the [`Strays`] itself.

mod exit;
pub mod keeper;
pub mod oom;
mod procfs;
mod strays;

use std::ffi::OsStr;
use std::io;
use std::os::fd::OwnedFd;
use std::os::unix::process::ExitStatusExt;
use std::process::Stdio;

use rustix::process::{Pid, Signal, kill_process_group};
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::UnixStream;
use tokio::process::{ChildStderr, ChildStdout, Command};
use tokio::time::timeout;

pub use self::exit::Exit;
pub use self::strays::Strays;

/// A command for [`Child::spawn`]. The arguments, environment and folder given to it reach `program`.
pub fn command(program: impl AsRef<OsStr>) -> Command {
    let mut command = Command::new(keeper::THIS_PROGRAM);
    command.arg0(keeper::NAME).arg(keeper::ROLE).arg(program);
    // A child has no need to reach the oracle.
    command.env_remove("TUNER_TOKEN_FILE").env_remove("TUNER_ORACLE");
    command
}

/// Sets a variable for a child, unless the worker was started with one of its own.
pub fn default_env(command: &mut Command, name: &str, value: usize) {
    if std::env::var_os(name).is_none() {
        command.env(name, value.to_string());
    }
}

/// A running child. Dropping it kills the child and its descendants.
#[derive(Debug)]
pub struct Child<'a> {
    keeper: tokio::process::Child,
    socket: UnixStream,
    /// What the keeper has written to the socket.
    answer: Vec<u8>,
    strays: &'a Strays,
}

impl<'a> Child<'a> {
    pub fn spawn(mut command: Command, strays: &'a Strays) -> io::Result<(Self, ChildStdout, ChildStderr)> {
        let (ours, theirs) = std::os::unix::net::UnixStream::pair()?;
        ours.set_nonblocking(true)?;
        let socket = UnixStream::from_std(ours)?;
        // In a group of its own, the keeper outlives a signal to the worker's group, and cleans up.
        command.process_group(0).stdin(OwnedFd::from(theirs)).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut keeper = command.env(strays::VARIABLE, strays.mark()).spawn()?;
        let (stdout, stderr) = keeper.stdout.take().zip(keeper.stderr.take()).ok_or(io::ErrorKind::BrokenPipe)?;
        Ok((Self { keeper, socket, answer: Vec::new(), strays }, stdout, stderr))
    }

    /// Asks the child to end, with SIGTERM.
    pub async fn terminate(&mut self) {
        // This fails only if the keeper has already ended.
        let _ = self.socket.write_all(b"T").await;
        // A stopped keeper would never obey. A child that reads the terminal stops its whole group.
        self.signal_group(Signal::CONT);
    }

    /// Waits until the child has ended. May be cancelled and called again.
    pub async fn wait(&mut self) {
        while !self.answer.ends_with(b"\n") && self.socket.read_buf(&mut self.answer).await.is_ok_and(|n| n > 0) {}
    }

    /// Kills whatever is left of the child and its descendants. What does not die in time is left to the [`Strays`].
    /// Gives how the child ended, and whether it was sent SIGTERM or SIGINT.
    pub async fn kill(mut self) -> io::Result<(Exit, bool)> {
        let _ = self.socket.shutdown().await;
        self.signal_group(Signal::CONT);
        let mut status = None;
        // The socket closes when the keeper exits. It is reset instead if a request was still unread.
        if timeout(strays::KILL_PATIENCE, self.socket.read_to_end(&mut self.answer)).await.is_ok() {
            self.signal_group(Signal::KILL);
            status = Some(self.keeper.wait().await?);
        }
        if !status.is_some_and(|status| status.success()) {
            self.strays.suspect();
            self.strays.try_kill().await;
        }
        // A keeper without an answer has died with the child, or is still waiting for SIGKILL to work.
        let exit = match status {
            Some(status) => status.signal().map_or(Exit::Code(status.code().unwrap_or(1).max(1)), Exit::Signal),
            None => Exit::Signal(Signal::KILL.as_raw()),
        };
        Ok(serde_json::from_slice(&self.answer).unwrap_or((exit, false)))
    }

    fn signal_group(&self, signal: Signal) {
        // The keeper has an id only until it is reaped, and until then no other group can get that id.
        if let Some(group) = self.keeper.id().and_then(|id| Pid::from_raw(id.cast_signed())) {
            let _ = kill_process_group(group, signal);
        }
    }
}
