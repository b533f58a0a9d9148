//! How much one oracle carries. It runs as a process of its own, with its default settings, and syncs every write.
//!
//! An argument picks one part: `trials`, `million`, `crowd`, `idle`, `fitting`, `pruning` or `export`.

#![allow(clippy::unwrap_used, reason = "a benchmark fails by panicking")]

#[path = "../common/mod.rs"]
mod common;
mod daemon;
mod large;
mod latency;
mod throughput;

use std::time::Duration;

use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};

use self::common::wants;
use self::daemon::Daemon;

/// One thread, so that the load takes as little as it can from the oracle.
#[tokio::main(flavor = "current_thread")]
async fn main() {
    let files = getrlimit(Resource::Nofile);
    setrlimit(Resource::Nofile, Rlimit { current: files.maximum, ..files }).unwrap();
    if wants("trials") {
        throughput::beside_peers().await;
    }
    if wants("idle") {
        idle().await;
    }
    if wants("fitting") {
        latency::while_fitting().await;
    }
    if wants("crowd") {
        latency::in_a_crowd().await;
    }
    if wants("pruning") {
        for trials in [500, 4000] {
            large::end_of_hyperband(trials).await;
        }
    }
    if wants("export") {
        large::sorted_export().await;
    }
    if wants("million") {
        throughput::with_a_million().await;
    }
}

async fn idle() {
    let daemon = Daemon::with_study("random").await;
    throughput::run(&daemon, "bench", 1, |done, _| done < 100).await;
    // Threads that were started for blocking work end by themselves after ten seconds.
    tokio::time::sleep(Duration::from_secs(12)).await;
    let before = daemon.wake_ups();
    tokio::time::sleep(Duration::from_secs(30)).await;
    println!("idle: {:.1} MiB, {} wake-ups in 30 s", daemon.mib("VmRSS"), daemon.wake_ups() - before);
}
