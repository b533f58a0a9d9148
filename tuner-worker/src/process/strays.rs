//! Processes of a slot that outlive their attempt, because their keeper was killed or cannot kill them.
//!
//! They may have any parent, group and session, but they have inherited a variable that names the slot.

use std::ffi::{OsStr, OsString};
use std::fmt;
use std::os::unix::ffi::OsStrExt;
use std::time::Duration;

use rustix::process::{Pid, Signal, kill_process};
use tokio::sync::watch;
use tokio::task::spawn_blocking;
use tokio::time::{sleep, timeout};

use super::{keeper, procfs};

pub const VARIABLE: &str = "TUNER_SLOT";
/// How long a process gets to die of SIGKILL before the worker goes on without that.
pub const KILL_PATIENCE: Duration = Duration::from_secs(3);

#[derive(Debug)]
pub struct Strays {
    mark: OsString,
    /// Those that the latest search found. `None` when there are known to be none.
    found: watch::Sender<Option<Vec<Pid>>>,
}

impl Strays {
    /// `mark` is the value of [`VARIABLE`], which no other slot on this host may have.
    pub fn new(mark: OsString) -> Self {
        Self { mark, found: watch::Sender::default() }
    }

    pub fn mark(&self) -> &OsStr {
        &self.mark
    }

    /// Notes that a child has ended without its keeper cleaning up.
    pub fn suspect(&self) {
        self.found.send_replace(Some(Vec::new()));
    }

    pub fn may_remain(&self) -> bool {
        self.found.borrow().is_some()
    }

    /// As [`Self::kill`], but gives up after a while.
    pub async fn try_kill(&self) {
        let _ = timeout(KILL_PATIENCE, self.kill()).await;
    }

    /// Kills them, and waits until they are gone.
    pub async fn kill(&self) {
        let (mut was_clear, mut pause) = (false, Duration::from_millis(10));
        while self.may_remain() {
            let variable = [VARIABLE.as_bytes(), b"=", self.mark.as_bytes()].concat();
            let found = spawn_blocking(move || kill_all(&variable)).await.unwrap_or_default();
            // A process shows no variables in the middle of an `exec`, so it takes two empty searches in a row.
            let is_certain = std::mem::replace(&mut was_clear, found.is_empty()) && found.is_empty();
            self.found.send_replace((!is_certain).then_some(found));
            if is_certain {
                return;
            }
            sleep(pause).await;
            pause = (pause * 2).min(Duration::from_millis(500));
        }
    }
}

impl fmt::Display for Strays {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let pids: String = self.found.borrow().iter().flatten().take(8).map(|pid| format!(" (pid {pid})")).collect();
        write!(f, "a process of the last attempt cannot be killed{pids}; this slot waits until it is gone. ")?;
        write!(f, "Look for a GPU driver or a disk that hangs")
    }
}

/// Gives the processes that were still there.
fn kill_all(variable: &[u8]) -> Vec<Pid> {
    let is_marked = |pid: &Pid| procfs::read(*pid, "environ").split(|byte| *byte == 0).any(|each| each == variable);
    let mut found = Vec::new();
    for pid in procfs::processes().filter(is_marked) {
        if procfs::read(pid, "cmdline").starts_with(keeper::NAME.as_bytes()) {
            // A keeper ends by itself after its last child, and also knows those that no longer show the variable.
            let _ = kill_process(pid, Signal::CONT);
            found.extend(procfs::children(pid));
        } else if kill_process(pid, Signal::KILL).is_ok() && !found.contains(&pid) {
            found.push(pid);
        }
    }
    found
}
