//! Ending with the program that started this one.

use std::io;

use clap::Args;
use rustix::process::{Signal, getppid, set_parent_process_death_signal};

/// The option by which the Python package starts an oracle or a worker of its own.
#[derive(Debug, Clone, Copy, Args)]
pub struct Owner {
    /// The parent process, with which this one ends
    #[arg(long, hide = true, value_name = "PID")]
    owned_by: Option<i32>,
}

impl Owner {
    pub fn exists(self) -> bool {
        self.owned_by.is_some()
    }

    /// Makes the kernel kill this process when the thread that started it ends. An orderly shutdown would save nothing,
    /// and would keep this process's folder locked against the owner's next run.
    pub fn follow(self) -> io::Result<()> {
        let Some(owner) = self.owned_by else { return Ok(()) };
        set_parent_process_death_signal(Some(Signal::KILL))?;
        match getppid().map(|parent| parent.as_raw_nonzero().get()) == Some(owner) {
            true => Ok(()),
            false => Err(io::Error::other(format!("its owner, process {owner}, has ended"))),
        }
    }
}
