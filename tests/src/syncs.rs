//! Takes the place of the C library's syncs, for Rust and SQLite alike, so that a test can record them.

#![expect(unsafe_code, reason = "these replace functions of the C library")]

use std::ffi::{c_int, c_long};
use std::fs::File;
use std::mem::ManuallyDrop;
use std::os::fd::FromRawFd;
use std::sync::Mutex;

use crate::synced;

#[unsafe(no_mangle)]
extern "C" fn fsync(descriptor: c_int) -> c_int {
    sync(libc::SYS_fsync, descriptor)
}

#[unsafe(no_mangle)]
extern "C" fn fdatasync(descriptor: c_int) -> c_int {
    sync(libc::SYS_fdatasync, descriptor)
}

fn sync(call: c_long, descriptor: c_int) -> c_int {
    /// Or an earlier state could be recorded over a later one.
    static ONE_AT_A_TIME: Mutex<()> = Mutex::new(());
    if let Some(record) = std::env::var_os(synced::VARIABLE) {
        // SAFETY: the caller keeps the descriptor open during the call, and it is never closed here.
        let file = ManuallyDrop::new(unsafe { File::from_raw_fd(descriptor) });
        let _turn = ONE_AT_A_TIME.lock();
        // This fails for a folder that has been removed meanwhile.
        let _ = synced::add(record.as_ref(), &file);
    }
    // SAFETY: both calls take only a descriptor.
    unsafe { libc::syscall(call, descriptor) as c_int }
}
