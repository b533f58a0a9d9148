//! The process between a worker and its child. Its stdin is a socket to the worker: a byte on it asks for SIGTERM,
//! and its end for SIGKILL. When the child ends, the keeper answers with a line of JSON: the [`Exit`], and whether
//! SIGTERM or SIGINT was sent. It exits with status 0 once every descendant is gone.
//!
//! A [fork server](super::ForkServer) reads and answers on that socket itself, and its keeper only waits for the end.

use std::ffi::OsString;
use std::fs::File;
use std::io::{self, Read, Write};
use std::os::fd::AsFd;
use std::os::unix::process::CommandExt;
use std::process::{Command, ExitCode, Stdio};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use rustix::event::{PollFd, PollFlags, poll};
use rustix::io::Errno;
use rustix::process::{self, Pid, Signal, WaitId, WaitIdOptions, WaitOptions};
use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM, SIGUSR1, SIGUSR2};

use super::exit::Exit;
use super::{oom, procfs};

pub const NAME: &str = "tuner-keeper";
/// The first argument, which makes a program a keeper.
pub const ROLE: &str = "--role=keeper";
/// The same, for the keeper of a fork server.
pub const SERVER_ROLE: &str = "--role=server-keeper";
/// This very program, even if its file has been replaced since it started.
pub const THIS_PROGRAM: &str = "/proc/self/exe";

/// Runs the program that `arguments` name.
pub fn main(arguments: impl Iterator<Item = OsString>, is_server: bool) -> ExitCode {
    let _ = rustix::thread::set_name(c"tuner-keeper");
    let Ok(mut socket) = io::stdin().as_fd().try_clone_to_owned().map(File::from) else { return ExitCode::FAILURE };
    let signalled = Arc::new(AtomicBool::new(false));
    let exit =
        keep(arguments, is_server, &socket, &signalled).unwrap_or_else(|error| Exit::Unstarted(error.to_string()));
    // The answer goes first, so that a descendant that cannot be killed does not hold a result back.
    // Writing fails only if the worker is gone.
    let _ = writeln!(socket, "{}", serde_json::json!((exit, signalled.load(Ordering::Relaxed))));
    kill_descendants();
    ExitCode::SUCCESS
}

fn keep(
    mut arguments: impl Iterator<Item = OsString>,
    is_server: bool,
    socket: &File,
    signalled: &Arc<AtomicBool>,
) -> io::Result<Exit> {
    process::set_child_subreaper(Some(process::getpid()))?;
    for signal in [SIGHUP, SIGINT, SIGTERM, SIGUSR1, SIGUSR2] {
        // These are meant for the child, and must not end the keeper. The child would inherit ignoring them, so the
        // keeper handles them instead.
        let flag = if [SIGINT, SIGTERM].contains(&signal) { signalled.clone() } else { Arc::default() };
        signal_hook::flag::register(signal, flag)?;
    }
    let socket = socket.try_clone()?;
    let stdin = if is_server { Stdio::inherit() } else { Stdio::null() };
    let child = spawn(arguments.next().ok_or(io::ErrorKind::InvalidInput)?, arguments, stdin)?;
    oom::volunteer(child);
    std::thread::Builder::new().spawn(move || obey(socket, child, is_server))?;
    loop {
        match process::wait(WaitOptions::empty()) {
            Ok(Some((pid, status))) if pid == child => {
                let code = Exit::Code(status.exit_status().unwrap_or(1));
                return Ok(status.terminating_signal().map_or(code, Exit::Signal));
            }
            Ok(_) | Err(Errno::INTR) => {}
            Err(error) => return Err(error.into()),
        }
    }
}

#[expect(unsafe_code, reason = "a parent-death signal can only be set between fork and exec")]
fn spawn(program: OsString, arguments: impl Iterator<Item = OsString>, stdin: Stdio) -> io::Result<Pid> {
    let mut command = Command::new(&program);
    if program == THIS_PROGRAM {
        command.arg0("tuner-train");
    }
    command.args(arguments).stdin(stdin);
    // SAFETY: the closure makes one system call, and neither allocates nor locks.
    unsafe { command.pre_exec(|| Ok(process::set_parent_process_death_signal(Some(Signal::KILL))?)) };
    Ok(Pid::from_child(&command.spawn()?))
}

/// A child that has already ended is sent nothing, so its exit does not look like the answer to a request.
fn obey(mut socket: File, child: Pid, is_server: bool) {
    let peek = WaitIdOptions::EXITED | WaitIdOptions::NOHANG | WaitIdOptions::NOWAIT;
    let is_running = || matches!(process::waitid(WaitId::Pid(child), peek), Ok(None));
    while is_server && poll(&mut [PollFd::new(&socket, PollFlags::RDHUP)], None) == Err(Errno::INTR) {}
    while !is_server && socket.read_exact(&mut [0]).is_ok() && is_running() {
        let _ = process::kill_current_process_group(Signal::TERM);
        if process::getpgid(Some(child)).is_ok_and(|group| group != process::getpgrp()) {
            let _ = process::kill_process(child, Signal::TERM);
        }
    }
    if is_running() {
        let _ = process::kill_process(child, Signal::KILL);
    }
}

/// The children of each killed process become the keeper's own, so this goes down the tree until none is left.
fn kill_descendants() {
    loop {
        match process::wait(WaitOptions::NOHANG) {
            Ok(Some(_)) | Err(Errno::INTR) => {}
            Ok(None) => {
                for child in procfs::children(process::getpid()) {
                    let _ = process::kill_process(child, Signal::KILL);
                }
                let _ = process::wait(WaitOptions::empty());
            }
            Err(_) => return,
        }
    }
}
