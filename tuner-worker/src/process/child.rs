//! The worker's end of a keeper.

use std::io;
use std::os::fd::OwnedFd;
use std::os::unix::process::ExitStatusExt;
use std::process::Stdio;
use std::time::Duration;

use rustix::process::{Pid, Signal, kill_process, kill_process_group};
use serde::Deserialize;
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::UnixStream;
use tokio::process::{ChildStderr, ChildStdout, Command};
use tokio::time::{sleep, timeout};

use super::exit::Exit;
use super::procfs;
use super::strays::{self, Strays};

/// A child with its output.
#[derive(Debug)]
pub struct Piped {
    pub child: Child,
    pub stdout: ChildStdout,
    pub stderr: ChildStderr,
}

/// How a child or a fork ended, whether it was sent SIGTERM or SIGINT, and the process id of a fork server.
#[derive(Deserialize)]
struct Answer(Exit, bool, #[serde(default)] Option<i32>);

/// A running child. Dropping it kills the child and its descendants.
#[derive(Debug)]
pub struct Child {
    keeper: tokio::process::Child,
    socket: UnixStream,
    /// What the keeper has written to the socket.
    answer: Vec<u8>,
    /// The command, if it is that of a fork server.
    pub(super) server: Option<String>,
}

impl Child {
    pub fn spawn(mut command: Command, strays: &Strays) -> io::Result<Piped> {
        let (ours, theirs) = std::os::unix::net::UnixStream::pair()?;
        ours.set_nonblocking(true)?;
        let socket = UnixStream::from_std(ours)?;
        // In a group of its own, the keeper outlives a signal to the worker's group, and cleans up.
        command.process_group(0).stdin(OwnedFd::from(theirs)).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut keeper = command.env(strays::VARIABLE, strays.mark()).spawn()?;
        let (stdout, stderr) = keeper.stdout.take().zip(keeper.stderr.take()).ok_or(io::ErrorKind::BrokenPipe)?;
        Ok(Piped { child: Self { keeper, socket, answer: Vec::new(), server: None }, stdout, stderr })
    }

    /// Asks the child to end, with SIGTERM.
    pub async fn terminate(&mut self) {
        match self.server {
            Some(_) => self.signal_group(Signal::TERM),
            None => self.send(b"T").await,
        }
        // A stopped keeper would never obey. A child that reads the terminal stops its whole group.
        self.signal_group(Signal::CONT);
    }

    pub(super) async fn send(&mut self, request: &[u8]) {
        // This fails only if the keeper has already ended, which its answer will say.
        let _ = self.socket.write_all(request).await;
    }

    pub(super) fn is_alive(&mut self) -> bool {
        matches!(self.keeper.try_wait(), Ok(None))
    }

    /// Waits until the child has ended. May be cancelled and called again.
    pub async fn wait(&mut self) {
        while !self.answer.ends_with(b"\n") && self.socket.read_buf(&mut self.answer).await.is_ok_and(|n| n > 0) {}
    }

    /// A fork server's answer may be followed by that of its keeper.
    fn first_answer(&self) -> Option<Answer> {
        serde_json::Deserializer::from_slice(&self.answer).into_iter().next()?.ok()
    }

    /// If a fork server has said how its fork ended, kills what that left behind, and gives the same as [`Self::kill`].
    pub async fn end_fork(&mut self) -> Option<(Exit, bool)> {
        let Answer(exit, was_signalled, server) = self.first_answer()?;
        let (keeper, server) = (self.keeper_id()?, Pid::from_raw(server?)?);
        let orphans = || Vec::from_iter(procfs::children(keeper).into_iter().filter(|pid| *pid != server));
        // The children of each killed process become the keeper's own.
        let kill_orphans = async {
            while let orphans @ [_, ..] = orphans().as_slice() {
                orphans.iter().for_each(|pid| _ = kill_process(*pid, Signal::KILL));
                sleep(Duration::from_millis(1)).await;
            }
        };
        timeout(strays::KILL_PATIENCE, kill_orphans).await.ok()?;
        self.answer.clear();
        Some((exit, was_signalled))
    }

    /// Kills whatever is left of the child and its descendants. What does not die in time is left to the [`Strays`].
    /// Gives how the child ended, and whether it was sent SIGTERM or SIGINT.
    pub async fn kill(mut self, strays: &Strays) -> io::Result<(Exit, bool)> {
        let _ = self.socket.shutdown().await;
        self.signal_group(Signal::CONT);
        let mut status = None;
        // The socket closes when the keeper exits. It is reset instead if a request was still unread.
        if timeout(strays::KILL_PATIENCE, self.socket.read_to_end(&mut self.answer)).await.is_ok() {
            self.signal_group(Signal::KILL);
            status = Some(self.keeper.wait().await?);
        }
        if !status.is_some_and(|status| status.success()) {
            strays.suspect();
            strays.try_kill().await;
        }
        // A keeper without an answer has died with the child, or is still waiting for SIGKILL to work.
        let exit = match status {
            Some(status) => status.signal().map_or(Exit::Code(status.code().unwrap_or(1).max(1)), Exit::Signal),
            None => Exit::Signal(Signal::KILL.as_raw()),
        };
        Ok(self.first_answer().map_or((exit, false), |Answer(exit, was_signalled, _)| (exit, was_signalled)))
    }

    /// The keeper has an id only until it is reaped, and until then no other process or group can get that id.
    fn keeper_id(&self) -> Option<Pid> {
        Pid::from_raw(self.keeper.id()?.cast_signed())
    }

    fn signal_group(&self, signal: Signal) {
        if let Some(group) = self.keeper_id() {
            let _ = kill_process_group(group, signal);
        }
    }
}
