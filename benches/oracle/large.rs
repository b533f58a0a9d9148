//! Work that grows with a study: the end of a `hyperband` search, and a sorted export.

use std::time::{Duration, Instant};

use tuner_core::StudyState;
use tuner_core::spec::StudySpec;
use tuner_core::work::{Decision, Report, SnapshotKind, Step};
use tuner_proto::Client;

use crate::daemon::{Daemon, claim};
use crate::throughput;

const TOP: u64 = 2;

/// How long another study's heartbeat waits while the paused trials are pruned, each with a checkpoint.
pub async fn end_of_hyperband(trials: u32) {
    let daemon = Daemon::with_study("random").await;
    let (client, mut grpc) = (Client::new(&daemon.address.parse().unwrap()), daemon.connect().await);
    let study = format!(
        "{{name: rungs, objective: {{metric: loss, goal: minimize}}, sampler: random, max_trials: {trials},
          scheduler: {{type: hyperband, factor: 100, max_steps: {TOP}}}, space: {{x: {{type: float, min: 0, max: 1}}}}}}"
    );
    client.put_study(&StudySpec::parse(&study).unwrap()).await.unwrap();
    let (mut longest, mut took, other) = (Duration::ZERO, Duration::ZERO, claim(&mut grpc, "bench", "other").await);
    while client.study("rungs").await.unwrap().status.state == StudyState::Running {
        let work = claim(&mut grpc, "rungs", "worker").await;
        let (step, trial) = (if work.pause_at.is_some() { 1 } else { TOP }, work.trial.unwrap().number);
        let steps = [Step { step: Some(step), metrics: [("loss", trial.into())].into(), erase: Vec::new() }];
        let decision = client.report_steps(&work.lease, &steps, None).await.unwrap();
        daemon.rig.write("checkpoint", &work.lease);
        let file = daemon.rig.path("checkpoint");
        client.upload_snapshot(&work.lease, SnapshotKind::Checkpoint, step, &file).await.unwrap();
        let end = async {
            let start = Instant::now();
            client.report_execution(&work.lease, Report::default(), true).await.unwrap();
            while client.study("rungs").await.is_ok_and(|it| it.status.tally.pruned > 0 && it.status.tally.paused > 0) {
            }
            took = start.elapsed();
        };
        let heartbeats = async {
            loop {
                let start = Instant::now();
                client.heartbeat(&other.lease).await.unwrap();
                longest = longest.max(start.elapsed());
            }
        };
        tokio::select! {
            () = end => {}
            () = heartbeats, if decision == Decision::Continue => {}
        }
    }
    println!("end of hyperband, {trials} trials: {took:.2?}; another study's longest wait {longest:.2?}");
}

pub async fn sorted_export() {
    let daemon = Daemon::with_study("random").await;
    for more in [|done, _| done < 25_000, |done, _| done < 75_000] {
        throughput::run(&daemon, "bench", 64, more).await;
        for place in ["--oracle ORACLE", "--dir tuner-data"] {
            let start = Instant::now();
            let rows = daemon.rig.run(&format!("tuner trials bench --sort x3 --csv {place}")).expect(0, &[]).stdout;
            println!("sorted export of {} trials, {place}: {:.2?}", rows.lines().count() - 1, start.elapsed());
        }
    }
}
