//! Finding what a slot's children left behind when their keeper was killed.
//!
//! Such processes may have any parent, group and session, but they have inherited a variable that names the slot.

use std::ffi::OsStr;
use std::fs;
use std::os::unix::ffi::OsStrExt;
use std::time::Duration;

use rustix::process::{Pid, Signal, kill_process};
use tokio::task::spawn_blocking;

use super::{everyone, keeper};

pub const MARK: &str = "TUNER_SLOT";

const PAUSE: Duration = Duration::from_millis(10);

/// Kills every process whose [`MARK`] is `slot`, and waits until they are gone.
pub async fn kill(slot: &OsStr) {
    let mark = [MARK.as_bytes(), b"=", slot.as_bytes()].concat();
    let sweep = move || {
        let kill_all = || {
            let strays = everyone().filter(|pid| is_stray(*pid, &mark));
            strays.filter(|pid| kill_process(*pid, Signal::KILL).is_ok()).count()
        };
        // A process shows no variables in the middle of an `exec`, so one clean look proves too little.
        let mut clean_looks = 0;
        while clean_looks < 2 {
            clean_looks = if kill_all() == 0 { clean_looks + 1 } else { 0 };
            std::thread::sleep(PAUSE);
        }
    };
    let _ = spawn_blocking(sweep).await;
}

fn is_stray(pid: Pid, mark: &[u8]) -> bool {
    let read = |file| fs::read(format!("/proc/{}/{file}", pid.as_raw_nonzero())).unwrap_or_default();
    // A keeper that still lives is about to end by itself, and also finds those that have dropped the mark.
    read("environ").split(|byte| *byte == 0).any(|variable| variable == mark)
        && !read("cmdline").starts_with(keeper::NAME.as_bytes())
}
