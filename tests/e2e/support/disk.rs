//! A disk that a test can fill.
//!
//! With `TEST_SMALL_DISK` it is that folder's real file system, which `tests/full-disk` provides. Otherwise it is
//! a limit on the size of a process's files, which needs no privilege.

use std::fs::{self, File};
use std::io::{self, Read};
use std::os::unix::fs::symlink;

use rustix::process::{Pid, Resource, Rlimit, getrlimit, prlimit};
use tempfile::TempDir;

use super::{Rig, is_alive};

pub struct Disk(Option<TempDir>);

impl Disk {
    /// A disk that holds the rig's `folder`.
    pub fn under(rig: &Rig, folder: &str) -> Self {
        let real = std::env::var_os("TEST_SMALL_DISK").map(|root| tempfile::tempdir_in(root).unwrap());
        if let Some(real) = &real {
            fs::create_dir(real.path().join(folder)).unwrap();
            symlink(real.path().join(folder), rig.path(folder)).unwrap();
        }
        rig.relays_logs.set(true);
        Self(real)
    }

    /// Leaves only `room` bytes to the process `pid`, and to those that it starts from now on.
    pub fn fill(&self, pid: u32, room: u64) {
        let Some(real) = &self.0 else { return limit(pid, Some(room)) };
        let mut filler = File::create(real.path().join("filler")).unwrap();
        let error = io::copy(&mut io::repeat(1).take(1 << 28), &mut filler).expect_err("the disk must be small");
        assert_eq!(error.kind(), io::ErrorKind::StorageFull);
        filler.set_len(filler.metadata().unwrap().len() - room).unwrap();
    }

    /// Lets a process that was already running feel the full disk too.
    pub fn extend_to(&self, pid: u32) {
        if self.0.is_none() {
            limit(pid, Some(0));
        }
    }

    /// Gives the room back, also to the process `pid` if that still runs.
    pub fn free(&self, pid: u32) {
        match &self.0 {
            Some(real) => fs::remove_file(real.path().join("filler")).unwrap(),
            None if is_alive(pid) => limit(pid, getrlimit(Resource::Fsize).current),
            None => {}
        }
    }
}

fn limit(pid: u32, bytes: Option<u64>) {
    let limit = Rlimit { current: bytes, ..getrlimit(Resource::Fsize) };
    prlimit(Pid::from_raw(pid.cast_signed()), Resource::Fsize, limit).unwrap();
    // SIGXFSZ would make a child dump its core.
    prlimit(Pid::from_raw(pid.cast_signed()), Resource::Core, Rlimit { current: Some(0), maximum: Some(0) }).unwrap();
}
