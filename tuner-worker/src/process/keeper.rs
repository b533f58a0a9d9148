//! The process between a worker and its child. Its stdin is a socket to the worker: a byte on it asks
//! for SIGTERM, and its end for SIGKILL. The keeper answers with how the child [`Ended`].

use std::ffi::OsString;
use std::fs::{self, File};
use std::io::{self, Read};
use std::os::fd::AsFd;
use std::os::unix::process::CommandExt;
use std::process::{Command, ExitCode, Stdio};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use rustix::io::Errno;
use rustix::process::{self, Pid, Signal, WaitOptions};
use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM, SIGUSR1, SIGUSR2};

use super::{Ended, Exit, THIS_PROGRAM, everyone, oom};

pub const NAME: &str = "tuner-keeper";
/// The first argument, which makes a program a keeper.
pub const ROLE: &str = "--role=keeper";

/// Runs the program that `arguments` name.
pub fn main(arguments: impl Iterator<Item = OsString>) -> ExitCode {
    let _ = rustix::thread::set_name(c"tuner-keeper");
    let Ok(lifeline) = io::stdin().as_fd().try_clone_to_owned().map(File::from) else { return ExitCode::FAILURE };
    let signalled = Arc::new(AtomicBool::new(false));
    let exit = keep(arguments, &lifeline, &signalled).unwrap_or_else(|error| Exit::Unstarted(error.to_string()));
    kill_descendants();
    // The worker may be gone, and then nobody needs to know.
    let _ = serde_json::to_writer(lifeline, &Ended { exit, was_signalled: signalled.load(Ordering::Relaxed) });
    ExitCode::SUCCESS
}

fn keep(
    mut arguments: impl Iterator<Item = OsString>,
    lifeline: &File,
    signalled: &Arc<AtomicBool>,
) -> io::Result<Exit> {
    process::set_child_subreaper(Some(process::getpid()))?;
    for signal in [SIGHUP, SIGINT, SIGTERM, SIGUSR1, SIGUSR2] {
        // These are meant for the child. Unlike ignoring them, a handler is not inherited.
        signal_hook::flag::register(
            signal,
            if [SIGINT, SIGTERM].contains(&signal) { signalled.clone() } else { Arc::default() },
        )?;
    }
    let lifeline = lifeline.try_clone()?;
    let oom_kills = oom::kills();
    let child = spawn(arguments.next().ok_or(io::ErrorKind::InvalidInput)?, arguments)?;
    std::thread::Builder::new().spawn(move || obey(lifeline, child))?;
    loop {
        match process::wait(WaitOptions::empty()) {
            Ok(Some((pid, status))) if pid == child => {
                let exit =
                    status.terminating_signal().map_or(Exit::Code(status.exit_status().unwrap_or(1)), Exit::Signal);
                // Under a launcher the victim is a descendant, and the child merely fails.
                let is_victim = exit != Exit::Code(0) && !exit.is_by_request() && oom::kills() > oom_kills;
                return Ok(if is_victim { Exit::OutOfMemory } else { exit });
            }
            Ok(_) | Err(Errno::INTR) => {}
            Err(error) => return Err(error.into()),
        }
    }
}

#[expect(unsafe_code, reason = "a parent-death signal can only be set between fork and exec")]
fn spawn(program: OsString, arguments: impl Iterator<Item = OsString>) -> io::Result<Pid> {
    let mut command = Command::new(&program);
    if program == THIS_PROGRAM {
        command.arg0(crate::attempt::trainer::NAME);
    }
    command.args(arguments).stdin(Stdio::null());
    // SAFETY: the closure makes one system call, and neither allocates nor locks.
    unsafe { command.pre_exec(|| Ok(process::set_parent_process_death_signal(Some(Signal::KILL))?)) };
    let child = command.spawn()?;
    oom::volunteer(child.id());
    Ok(Pid::from_child(&child))
}

fn obey(mut lifeline: File, child: Pid) {
    // A signal fails only when its target is already gone.
    while lifeline.read_exact(&mut [0]).is_ok() {
        let _ = process::kill_current_process_group(Signal::TERM);
        if process::getpgid(Some(child)).is_ok_and(|group| group != process::getpgrp()) {
            let _ = process::kill_process(child, Signal::TERM);
        }
    }
    let _ = process::kill_process(child, Signal::KILL);
}

/// The children of each killed process become the keeper's own, so this goes down the tree until none is left.
fn kill_descendants() {
    loop {
        match process::wait(WaitOptions::NOHANG) {
            Ok(Some(_)) | Err(Errno::INTR) => {}
            Ok(None) => {
                for child in children() {
                    let _ = process::kill_process(child, Signal::KILL);
                }
                std::thread::sleep(std::time::Duration::from_millis(2));
            }
            Err(_) => return,
        }
    }
}

fn children() -> impl Iterator<Item = Pid> {
    let keeper = std::process::id().to_string();
    everyone().filter(move |pid| {
        let stat = fs::read(format!("/proc/{}/stat", pid.as_raw_nonzero())).unwrap_or_default();
        // The line reads `pid (name) state parent ...`, and a name may hold anything.
        let stat = String::from_utf8_lossy(&stat);
        stat.rsplit_once(')').and_then(|(_, rest)| rest.split_whitespace().nth(1)) == Some(&keeper)
    })
}
