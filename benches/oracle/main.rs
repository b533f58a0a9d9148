//! How much one oracle carries. It runs as a process of its own, with its default settings, and syncs every write.
//!
//! An argument picks one part: `trials`, `idle`, `studies`, `batch`, `restart`, `churn`, `fitting`, `crowd`, `pruning`,
//! `export` or `million`.

#![allow(clippy::unwrap_used, reason = "a benchmark fails by panicking")]

mod churn;
#[path = "../common/mod.rs"]
mod common;
mod daemon;
mod large;
mod latency;
mod memory;
mod search;
mod throughput;

use std::time::Duration;

use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};

use self::common::wants;

/// One thread, so that the load takes as little as it can from the oracle.
#[tokio::main(flavor = "current_thread")]
async fn main() {
    let files = getrlimit(Resource::Nofile);
    setrlimit(Resource::Nofile, Rlimit { current: files.maximum, ..files }).unwrap();
    if wants("trials") {
        throughput::beside_peers().await;
    }
    if wants("idle") {
        memory::idle().await;
    }
    if wants("studies") {
        memory::after_many_studies().await;
    }
    if wants("batch") {
        search::batch().await;
    }
    if wants("restart") {
        search::restart().await;
    }
    if wants("churn") {
        churn::within(Duration::from_secs(5)).await;
        churn::within(Duration::ZERO).await;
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
