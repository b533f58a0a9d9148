//! Health and metrics.

use std::fs;
use std::time::Duration;

use tonic::Code;
use tonic_health::pb::HealthCheckRequest;
use tonic_health::pb::health_check_response::ServingStatus;
use tonic_health::pb::health_client::HealthClient;
use tuner_proto::v1::{self, FailureKind};

use crate::support::{ENDLESS, Rig, STUDY, assert_mentions, assert_refused, request};

/// The value of one series.
async fn metric(rig: &Rig, series: &str) -> f64 {
    let text = rig.page("GET /metrics", &[]).await.text;
    let value = text.lines().find_map(|line| line.strip_prefix(&format!("tuner_{series} ")));
    value.unwrap_or_else(|| panic!("expected {series} in: {text}")).parse().unwrap()
}

#[tokio::test]
async fn health_follows_the_database_and_returns_without_any_worker() {
    let rig = Rig::new(ENDLESS).await;
    let work = rig.work("w").await;
    let request = HealthCheckRequest { service: "tuner.v1.Oracle".into() };
    let mut changes = HealthClient::new(rig.channel()).watch(request).await.unwrap().into_inner();
    let mut expect = async |status, code, gauge| {
        assert_eq!(changes.message().await.unwrap().unwrap().status(), status);
        assert_eq!((rig.page("GET /healthz", &[]).await.status, metric(&rig, "serving").await), (code, gauge));
    };
    expect(ServingStatus::Serving, 200, 1.0).await;

    // As on a full disk, neither a row nor a file can be written.
    let (mut database, incoming) = (rig.database().await, rig.folder().path().join("artifacts/incoming"));
    database.fail("UPDATE ON attempts").await;
    fs::remove_dir(&incoming).unwrap();
    assert_refused(rig.report(&work, &[("loss", 1.0)]).await, Code::Unavailable, "disk_on_fire");
    expect(ServingStatus::NotServing, 503, 0.0).await;
    assert_eq!(metric(&rig, "commit_failures_total").await, 1.0);

    database.mend().await;
    fs::create_dir(&incoming).unwrap();
    expect(ServingStatus::Serving, 200, 1.0).await;
}

#[tokio::test]
async fn metrics_count_what_has_happened() {
    let rig = Rig::new(ENDLESS).await;
    let first = rig.work("w").await;
    // It has trained for a minute, all of which the crash then loses.
    rig.database().await.execute("UPDATE attempts SET started_at = started_at - 60").await;
    let retry = rig.fail(&first, FailureKind::Crash).await.unwrap();
    rig.finish(&retry, 1.0).await;
    let superseded = rig.work("w").await;
    rig.work("w").await;
    assert_refused(rig.heartbeat(&superseded).await, Code::Aborted, "superseded");
    rig.page("GET /", &["origin: null"]).await;
    rig.upload(vec![7; 1000]).await;

    for (series, value) in [
        (r#"rpc_duration_seconds_count{method="CreateTrial"}"#, 3.0),
        (r#"rpc_errors_total{method="Heartbeat",code="aborted"}"#, 1.0),
        (r#"refused_requests_total{reason="web_page"}"#, 1.0),
        (r#"attempts_total{outcome="completed"}"#, 1.0),
        (r#"attempts_total{outcome="failed"}"#, 1.0),
        (r#"attempts_total{outcome="lost"}"#, 1.0),
        (r#"attempts_total{outcome="pruned"}"#, 0.0),
        (r#"studies{state="running"}"#, 1.0),
        (r#"disk_used_bytes{part="artifacts"}"#, 1000.0),
        ("leases", 1.0),
    ] {
        assert_eq!(metric(&rig, series).await, value, "{series}");
    }
    for (series, least) in [
        ("training_lost_seconds_total", 59.0),
        ("commit_batch_size_sum", 7.0),
        ("commit_duration_seconds_count", 7.0),
        ("connections", 2.0),
        (r#"disk_used_bytes{part="database"}"#, 4096.0),
        ("disk_free_bytes", 4096.0),
    ] {
        assert!(metric(&rig, series).await >= least, "{series}");
    }
}

#[tokio::test]
async fn the_clock_of_a_time_limit_does_not_keep_a_waiting_worker_busy() {
    let rig = Rig::new(&format!("max_trials: 1\nmax_duration: 1h\n{ENDLESS}")).await;
    rig.work("busy").await;
    rig.assert_idle("idle").await;
    let before = metric(&rig, "commit_batch_size_sum").await;
    rig.ask(v1::CreateTrialRequest { wait_seconds: 0.3, ..request("idle") }).await.unwrap();
    let claims = metric(&rig, "commit_batch_size_sum").await - before;
    assert!(claims <= 2.0, "one as it begins to wait and one as it ends would do, but it made {claims}");
}

#[tokio::test]
async fn a_write_that_hangs_shows_in_health_until_it_ends() {
    let rig = Rig::new(ENDLESS).await;
    let (work, mut database) = (rig.work("w").await, rig.database().await);
    let mut changes = HealthClient::new(rig.channel()).watch(HealthCheckRequest::default()).await.unwrap().into_inner();
    assert_eq!(changes.message().await.unwrap().unwrap().status(), ServingStatus::Serving);
    database.block_writes().await;
    let watch = async {
        while rig.client().oracle_problem().await.unwrap().is_none() {
            rig.pass(Duration::from_secs(5));
        }
        assert_mentions(&rig.client().oracle_problem().await.unwrap().unwrap(), &["waiting for the oracle's disk"]);
        assert_eq!(rig.page("GET /healthz", &[]).await.status, 503);
        assert_eq!(changes.message().await.unwrap().unwrap().status(), ServingStatus::NotServing);
        database.execute("ROLLBACK").await;
    };
    let _ = tokio::join!(rig.heartbeat(&work), watch);
    assert_eq!(changes.message().await.unwrap().unwrap().status(), ServingStatus::Serving);
}

#[tokio::test]
async fn a_blocked_slot_frees_its_execution_and_shows_until_it_asks_for_work() {
    let rig = Rig::new("").await;
    rig.work("w").await;
    for worker in ["w", "never seen"] {
        rig.client().report_blocked(worker, "its child cannot be killed").await.unwrap();
    }
    let workers = rig.client().workers(Some(STUDY)).await.unwrap();
    let shown: Vec<_> = workers.iter().map(|it| (it.problem.as_deref(), it.has_left, it.work.is_some())).collect();
    assert_eq!(shown, [(Some("its child cannot be killed"), false, false); 2]);
    let health = rig.page("GET /healthz", &[]).await;
    assert_eq!(health.status, 200);
    assert_mentions(&health.text, &["blocked slots: 2"]);

    rig.work("w").await;
    assert_eq!(metric(&rig, "blocked_slots").await, 1.0);
    rig.release("never seen").await;
    assert_eq!(metric(&rig, "blocked_slots").await, 0.0);
}
