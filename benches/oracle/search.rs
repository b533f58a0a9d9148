//! How soon the default sampler has trials: for many workers at once, and after a restart.

use std::time::Instant;

use tokio::task::JoinSet;

use crate::common::median;
use crate::daemon::{Daemon, claim};
use crate::throughput;

const ROUNDS: usize = 3;
const WORKERS: usize = 256;
const BEFORE_BATCH: u64 = 200;
const BEFORE_RESTART: u64 = 100_000;

pub async fn batch() {
    let (mut at_once, mut in_turn) = (Vec::new(), Vec::new());
    for _ in 0..ROUNDS {
        at_once.push(ask_at_once(&after_first_trials().await).await);
        let daemon = after_first_trials().await;
        in_turn.push(throughput::run(&daemon, "bench", WORKERS, |done, _| done == 0).await.per_second);
    }
    println!("auto, {WORKERS} workers at once after {BEFORE_BATCH} trials: {:.0} new trials a second", median(at_once));
    println!("the same, with each result reported at once: {:.0}", median(in_turn));
}

/// `tpe` makes them, which is quicker, and no easier on the search that follows.
async fn after_first_trials() -> Daemon {
    let daemon = Daemon::with_study("tpe").await;
    throughput::run(&daemon, "bench", 1, |done, _| done < BEFORE_BATCH).await;
    daemon.create("bench", "auto").await;
    daemon
}

/// New trials a second, until the last worker has one.
async fn ask_at_once(daemon: &Daemon) -> f64 {
    let mut claims = Vec::new();
    for worker in 0..WORKERS {
        let mut grpc = daemon.connect().await;
        claims.push(async move { claim(&mut grpc, "bench", &format!("worker-{worker}")).await });
    }
    let start = Instant::now();
    JoinSet::from_iter(claims).join_all().await;
    WORKERS as f64 / start.elapsed().as_secs_f64()
}

pub async fn restart() {
    let mut daemon = Daemon::with_study("random").await;
    throughput::run(&daemon, "bench", 64, |done, _| done < BEFORE_RESTART).await;
    daemon.create("bench", "auto").await;
    let mut seconds = Vec::new();
    for round in 0..5 {
        let start = Instant::now();
        daemon = daemon.restart();
        claim(&mut daemon.connect().await, "bench", &format!("newcomer-{round}")).await;
        seconds.push(start.elapsed().as_secs_f64());
    }
    let (mib, memory) = (daemon.database_bytes() >> 20, daemon.mib("VmHWM"));
    println!(
        "auto, {BEFORE_RESTART} trials in {mib} MiB: {:.2} s from kill -9 to the next new trial; {memory:.0} MiB of memory",
        median(seconds)
    );
}
