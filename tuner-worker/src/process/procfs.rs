//! What `/proc` tells of other processes.

use std::fs;

use rustix::process::Pid;

/// Every process that this one can see.
pub fn processes() -> impl Iterator<Item = Pid> {
    let entries = fs::read_dir("/proc").into_iter().flatten().flatten();
    entries.filter_map(|entry| Pid::from_raw(entry.file_name().to_str()?.parse().ok()?))
}

/// One of a process's files, which is empty if the process is gone or is another user's.
pub fn read(pid: Pid, file: &str) -> Vec<u8> {
    fs::read(format!("/proc/{pid}/{file}")).unwrap_or_default()
}

/// The children of a keeper, whose main thread is the parent of them all.
pub fn children(parent: Pid) -> Vec<Pid> {
    // Not every kernel has this file, which spares a look at every process.
    if let Ok(listed) = fs::read_to_string(format!("/proc/{parent}/task/{parent}/children")) {
        return listed.split_whitespace().filter_map(|pid| Pid::from_raw(pid.parse().ok()?)).collect();
    }
    let line = format!("\nPPid:\t{parent}\n");
    processes().filter(move |pid| String::from_utf8_lossy(&read(*pid, "status")).contains(&line)).collect()
}
