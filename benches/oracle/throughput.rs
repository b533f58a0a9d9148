//! Durable trials a second. A trial is CreateTrial and ReportExecution, as a worker calls them.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::{Duration, Instant};

use tokio::task::JoinSet;
use tuner_proto::v1;

use crate::common::support::{Rig, Servers};
use crate::common::{self, is_on_postgres};
use crate::daemon::{Daemon, claim};

const CLIENTS: usize = 64;
const ROUNDS: usize = 3;
const WINDOW: Duration = Duration::from_secs(5);
const MILLION: u64 = 1_000_000;

#[derive(Clone, Copy)]
pub struct Rate {
    pub per_second: f64,
    cpu_ms: f64,
}

impl std::fmt::Display for Rate {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{:.0} trials a second, {:.3} ms of CPU each", self.per_second, self.cpu_ms)
    }
}

fn median(rates: &[Rate]) -> Rate {
    let middle = |of: fn(&Rate) -> f64| common::median(rates.iter().map(of));
    Rate { per_second: middle(|rate| rate.per_second), cpu_ms: middle(|rate| rate.cpu_ms) }
}

/// Makes trials for as long as `goes_on` says, given how many are done and how long they took.
pub async fn run(daemon: &Daemon, study: &'static str, clients: usize, goes_on: fn(u64, Duration) -> bool) -> Rate {
    run_calling(false, daemon, study, clients, goes_on).await
}

/// With `end_trial`, each trial has that optional call too.
async fn run_calling(
    end_trial: bool,
    daemon: &Daemon,
    study: &'static str,
    clients: usize,
    goes_on: fn(u64, Duration) -> bool,
) -> Rate {
    let completed_before = daemon.completed(study).await;
    let mut connections = Vec::new();
    for _ in 0..clients {
        connections.push(daemon.connect().await);
    }
    let (done, start, cpu) = (Arc::new(AtomicU64::new(0)), Instant::now(), daemon.cpu());
    let mut tasks = JoinSet::new();
    for (client, mut grpc) in connections.into_iter().enumerate() {
        let (worker, done) = (format!("client-{client}"), done.clone());
        tasks.spawn(async move {
            while goes_on(done.load(Ordering::Relaxed), start.elapsed()) {
                let v1::Assignment { lease, trial, .. } = claim(&mut grpc, study, &worker).await;
                let metrics = [("loss".to_owned(), loss(trial.unwrap()))].into();
                let report = v1::ReportExecutionRequest { lease: lease.clone(), metrics, ..Default::default() };
                grpc.report_execution(report).await.unwrap();
                if end_trial {
                    grpc.end_trial(v1::EndTrialRequest { lease }).await.unwrap();
                }
                done.fetch_add(1, Ordering::Relaxed);
            }
        });
    }
    tasks.join_all().await;
    let (done, elapsed, cpu) = (done.load(Ordering::Relaxed) as f64, start.elapsed(), daemon.cpu() - cpu);
    assert_eq!(f64::from(daemon.completed(study).await - completed_before), done);
    Rate { per_second: done / elapsed.as_secs_f64(), cpu_ms: cpu.as_secs_f64() * 1e3 / done }
}

fn loss(trial: v1::Trial) -> f64 {
    let values = trial.params.into_values().map(|value| tuner_core::Value::try_from(value).unwrap());
    values.map(|value| (value.as_f64().unwrap() - 0.3).powi(2)).sum()
}

async fn window(daemon: &Daemon, clients: usize) -> Rate {
    run(daemon, "bench", clients, |_, elapsed| elapsed < WINDOW).await
}

fn peer(name: &str, processes: usize) -> Option<Rate> {
    let folder = tempfile::tempdir().unwrap();
    let place = match is_on_postgres() {
        true => Servers::new(&Rig::new()).database,
        false => folder.path().join("study").to_str()?.to_owned(),
    };
    let rates = common::peer("storage.py", [name, &place, &processes.to_string()])?;
    Some(Rate { per_second: rates["per_second"].as_f64().unwrap(), cpu_ms: rates["cpu_ms"].as_f64().unwrap() })
}

/// Each round runs every contender, so that a busy disk slows them alike.
pub async fn beside_peers() {
    let peers = match is_on_postgres() {
        true => [("optuna-postgres", 1), ("optuna-postgres", 2), ("optuna-postgres", 8)],
        false => [("rustuna-journal", 1), ("rustuna-journal", 8), ("optuna-sqlite", 1)],
    };
    let loads = [(CLIENTS, false), (1, false), (CLIENTS, true), (1, true)];
    let (mut ours, mut theirs) = (loads.map(|_| Vec::new()), peers.map(|_| Vec::new()));
    for _ in 0..ROUNDS {
        for ((clients, end_trial), rates) in loads.into_iter().zip(&mut ours) {
            let daemon = Daemon::with_study("random").await;
            rates.push(run_calling(end_trial, &daemon, "bench", clients, |_, elapsed| elapsed < WINDOW).await);
        }
        for ((name, processes), rates) in peers.iter().zip(&mut theirs) {
            rates.extend(peer(name, *processes));
        }
    }
    let mut fastest = f64::NAN;
    for ((name, processes), rates) in peers.iter().zip(&theirs).filter(|(_, rates)| !rates.is_empty()) {
        println!("{name}, {processes} at once: {}", median(rates));
        fastest = fastest.max(median(rates).per_second);
    }
    for ((clients, end_trial), rates) in loads.iter().zip(&ours) {
        let (rate, calls) = (median(rates), if *end_trial { ", with EndTrial" } else { "" });
        println!("oracle, {clients} at once{calls}: {rate}; {:.1}× the fastest peer", rate.per_second / fastest);
    }
    println!("oracle, {CLIENTS} at once, tpe: {}", window(&Daemon::with_study("tpe").await, CLIENTS).await);
}

pub async fn with_a_million() {
    let full = Daemon::with_study("random").await;
    let filling = run(&full, "bench", CLIENTS, |done, _| done < MILLION).await;
    println!("to a million: {filling}, {} bytes each, {:.0} MiB", full.database_bytes() / MILLION, full.mib("VmHWM"));

    let start = Instant::now();
    let full = full.restart();
    claim(&mut full.connect().await, "bench", "client-0").await;
    println!("from kill -9 to the next new trial: {:.2?}", start.elapsed());

    let (mut empty_rates, mut full_rates) = (Vec::new(), Vec::new());
    for _ in 0..ROUNDS {
        empty_rates.push(window(&Daemon::with_study("random").await, CLIENTS).await);
        full_rates.push(window(&full, CLIENTS).await);
    }
    let (empty, full) = (median(&empty_rates), median(&full_rates));
    println!("empty: {empty}\nwith a million: {full}; {:.2} of empty", full.per_second / empty.per_second);
}
