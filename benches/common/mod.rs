//! What the benchmarks share.

#![allow(dead_code, reason = "each benchmark uses a part")]

#[allow(unused_imports, reason = "the tests use the rest")]
#[path = "../../tests/e2e/support/mod.rs"]
pub mod support;

use std::ffi::OsStr;
use std::path::Path;
use std::process::Command;

use serde_json::Value as Json;

/// Where Debian's `dataset-fashion-mnist` puts its files.
pub const FASHION: &str = "/usr/share/datasets/fashion-mnist";

/// Whether the command line names this part of a benchmark, or none.
pub fn wants(part: &str) -> bool {
    let mut named = std::env::args().skip(1).filter(|argument| !argument.starts_with('-')).peekable();
    named.peek().is_none() || named.any(|name| name == part)
}

/// So it is under `tests/servers`.
pub fn is_on_postgres() -> bool {
    std::env::var_os("TEST_POSTGRES").is_some()
}

/// Gives the rig's oracles a new database and a place in the bucket, if there are servers.
pub fn use_servers(rig: &support::Rig) {
    if is_on_postgres() {
        support::Servers::new(rig).serve(rig);
    }
}

pub fn median(values: impl IntoIterator<Item = f64>) -> f64 {
    let mut values = Vec::from_iter(values);
    values.sort_by(f64::total_cmp);
    values[values.len() / 2]
}

/// The most memory that a process has held.
pub fn peak_mib(process: &support::Process) -> f64 {
    let status = std::fs::read_to_string(format!("/proc/{}/status", process.id())).unwrap();
    let line = status.lines().find_map(|line| line.strip_prefix("VmHWM:")).unwrap();
    line.trim().trim_end_matches(" kB").parse::<f64>().unwrap() / 1024.0
}

/// What a script of `peers/` prints. Peers run only if `PEERS_PYTHON` names a Python that has them.
pub fn peer(script: &str, arguments: impl IntoIterator<Item: AsRef<OsStr>>) -> Option<Json> {
    let script = Path::new(env!("CARGO_MANIFEST_DIR")).join("../benches/peers").join(script);
    let output = Command::new(std::env::var_os("PEERS_PYTHON")?).arg(script).args(arguments).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    Some(serde_json::from_str(str::from_utf8(&output.stdout).unwrap().lines().last().unwrap()).unwrap())
}
