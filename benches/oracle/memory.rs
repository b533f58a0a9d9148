//! What an oracle holds when it has nothing to do.

use std::time::Duration;

use tuner_proto::v1;

use crate::daemon::{Daemon, claim};
use crate::throughput;

const STUDIES: usize = 1_000;
const TRIALS: usize = 16;
const STEPS: i64 = 5;
/// Threads that were started for blocking work end by themselves after ten seconds.
const SETTLING: Duration = Duration::from_secs(12);

pub async fn idle() {
    let daemon = Daemon::with_study("random").await;
    throughput::run(&daemon, "bench", 1, |done, _| done < 100).await;
    tokio::time::sleep(SETTLING).await;
    let before = daemon.wake_ups();
    tokio::time::sleep(Duration::from_secs(30)).await;
    println!("idle: {:.1} MiB, {} wake-ups in 30 s", daemon.mib("VmRSS"), daemon.wake_ups() - before);
}

pub async fn after_many_studies() {
    let daemon = Daemon::with_study("random").await;
    let (fresh, mut grpc) = (daemon.mib("VmRSS"), daemon.connect().await);
    let goals = format!("objective: {{metric: loss, goal: minimize}}, max_trials: {TRIALS}");
    for study in (0..STUDIES).map(|number| format!("study-{number}")) {
        daemon.create_with(&study, "auto", &goals).await;
        for _ in 0..TRIALS {
            let lease = claim(&mut grpc, &study, "worker").await.lease;
            let step =
                |step| v1::Step { step: Some(step), metrics: [("loss".into(), rand::random())].into(), erase: vec![] };
            let steps = (1..=STEPS).map(step).collect();
            grpc.report_steps(v1::ReportStepsRequest { lease: lease.clone(), steps, ..Default::default() })
                .await
                .unwrap();
            grpc.report_execution(v1::ReportExecutionRequest { lease, ..Default::default() }).await.unwrap();
        }
        let found = grpc.get_study(v1::GetStudyRequest { study }).await.unwrap().into_inner().study.unwrap();
        assert_eq!(found.state(), v1::StudyState::Finished);
    }
    let used = daemon.mib("VmRSS");
    let restarted = daemon.restart().mib("VmRSS");
    println!("fresh: {fresh:.1} MiB; after {STUDIES} finished studies: {used:.1}; and after a restart: {restarted:.1}");
}
