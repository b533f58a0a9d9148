//! How long a worker waits for the oracle while it is busy.

use std::sync::{Arc, OnceLock};
use std::time::Duration;

use tokio::task::JoinSet;
use tokio::time::{Instant, sleep_until};
use tuner_proto::v1;

use crate::daemon::{Daemon, claim};
use crate::throughput;

pub const CROWD: u32 = 10_000;
const PERIOD: Duration = Duration::from_secs(10);
/// Twice the lease TTL, so that a lease that is not renewed is lost.
const CROWD_TIME: Duration = Duration::from_secs(60);
const FITTING_TIME: Duration = Duration::from_secs(15);

/// Starts workers that each hold a lease, and send a heartbeat and a step in each `period`. Each gives the waits
/// of its calls, counted from when they were due, for `time` after the last worker has joined.
async fn hold(daemon: &Daemon, workers: u32, period: Duration, time: Duration) -> JoinSet<Vec<Duration>> {
    let (all_joined, mut tasks) = (Arc::new(OnceLock::new()), JoinSet::new());
    for worker in 0..workers {
        let mut grpc = daemon.connect().await;
        let lease = claim(&mut grpc, "bench", &format!("worker-{worker}")).await.lease;
        let (first, all_joined) = (Instant::now() + (period / 2).mul_f64(rand::random()), all_joined.clone());
        tasks.spawn(async move {
            let mut waits = Vec::new();
            for (call, due) in (0..).map(|call| (call, first + period / 2 * call)) {
                // Waiting first keeps every connection open until the end.
                sleep_until(due).await;
                if all_joined.get().is_some_and(|start| due > *start + time) {
                    break;
                }
                let lease = lease.clone();
                if call % 2 == 0 {
                    grpc.heartbeat(v1::HeartbeatRequest { lease }).await.unwrap();
                } else {
                    let metrics = [("loss".to_owned(), rand::random()), ("accuracy".to_owned(), rand::random())].into();
                    grpc.report_step(v1::ReportStepRequest { lease, step: Some(call.into()), metrics }).await.unwrap();
                }
                waits.extend(all_joined.get().filter(|start| due >= **start).map(|_| due.elapsed()));
            }
            waits
        });
    }
    all_joined.get_or_init(Instant::now);
    tasks
}

pub fn percentiles(mut waits: Vec<Duration>) -> String {
    if waits.is_empty() {
        return "no calls".to_owned();
    }
    waits.sort();
    let at = |percent: usize| waits[(waits.len() - 1) * percent / 100];
    format!("{} calls, p50 {:.1?}, p99 {:.1?}, worst {:.1?}", waits.len(), at(50), at(99), at(100))
}

pub async fn in_a_crowd() {
    let daemon = Daemon::with_study("random").await;
    let workers = hold(&daemon, CROWD, PERIOD, CROWD_TIME).await;
    // An expired lease is lost only when somebody asks for work, so somebody does.
    let (mut grpc, start, cpu, mut lost) = (daemon.connect().await, Instant::now(), daemon.cpu(), 0);
    for second in 0..CROWD_TIME.as_secs() {
        sleep_until(start + Duration::from_secs(second)).await;
        let work = claim(&mut grpc, "bench", "newcomer").await;
        lost += work.execution.unwrap().attempts - 1;
        let metrics = [("loss".to_owned(), 1.0)].into();
        let report = v1::ReportExecutionRequest { lease: work.lease, metrics, ..Default::default() };
        grpc.report_execution(report).await.unwrap();
    }
    let cores = (daemon.cpu() - cpu).div_duration_f64(start.elapsed());
    let (waits, memory) = (percentiles(workers.join_all().await.concat()), daemon.mib("VmHWM"));
    println!("{CROWD} workers: {lost} leases lost; {waits}; {memory:.0} MiB at most; {cores:.2} cores");
}

pub async fn while_fitting() {
    let daemon = Daemon::with_study("random").await;
    daemon.create("fitting", "gp").await;
    throughput::run(&daemon, "fitting", 1, |done, _| done < 200).await;
    let workers = hold(&daemon, 50, Duration::from_millis(500), FITTING_TIME).await;
    let fits = throughput::run(&daemon, "fitting", 4, |_, elapsed| elapsed < FITTING_TIME).await;
    let waits = percentiles(workers.join_all().await.concat());
    println!("beside a GP that makes {:.0} suggestions a second: {waits}", fits.per_second);
}
