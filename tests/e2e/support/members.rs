//! All the processes that stem from one rig, however distantly. They are known by their working folder.

use std::fs;
use std::os::fd::OwnedFd;
use std::path::Path;

use rustix::process::{Pid, PidfdFlags, Signal, pidfd_open, pidfd_send_signal};

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Role {
    Child,
    Keeper,
    Worker,
    Oracle,
    Other,
}

/// A handle that keeps meaning the same process, even after its id has gone to another.
pub struct Member {
    pub pid: u32,
    pub role: Role,
    handle: OwnedFd,
}

impl Member {
    fn open(pid: u32, folder: &Path) -> Option<Self> {
        let is_ours = || fs::read_link(format!("/proc/{pid}/cwd")).is_ok_and(|found| found.starts_with(folder));
        let handle = pidfd_open(Pid::from_raw(pid.cast_signed()).filter(|_| is_ours())?, PidfdFlags::empty()).ok()?;
        let line = fs::read(format!("/proc/{pid}/cmdline")).ok()?;
        let role = match line.split(|byte| *byte == 0).next()? {
            b"tuner-train" | b"sh" => Role::Child,
            b"tuner-keeper" => Role::Keeper,
            b"tuner-worker" => Role::Worker,
            b"oracle-server" => Role::Oracle,
            _ => Role::Other,
        };
        // The id may have changed hands before the handle was opened.
        is_ours().then_some(Self { pid, role, handle })
    }

    /// Says whether the process was still there.
    pub fn signal(&self, signal: Signal) -> bool {
        pidfd_send_signal(&self.handle, signal).is_ok()
    }
}

pub fn in_folder(folder: &Path) -> Vec<Member> {
    let folder = fs::canonicalize(folder).unwrap();
    let pids = fs::read_dir("/proc").unwrap().flatten().filter_map(|entry| entry.file_name().to_str()?.parse().ok());
    pids.filter_map(|pid| Member::open(pid, &folder)).collect()
}
