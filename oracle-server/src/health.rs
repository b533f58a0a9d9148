//! Telling probes whether the oracle is serving, by HTTP and by gRPC.

use std::time::Duration;

use axum::Router;
use axum::extract::State;
use axum::http::StatusCode;
use axum::routing::get;
use tokio::time::{sleep, timeout};
use tonic::service::Routes;
use tonic_health::ServingStatus;
use tonic_health::pb::health_server::HealthServer;
use tonic_health::server::{HealthReporter, HealthService};
use tuner_proto::v1::oracle_server::SERVICE_NAME;

use crate::engine::Engine;

/// How soon the gRPC health service follows a change.
const LOOK_EVERY: Duration = Duration::from_millis(200);
/// A probe takes no token, and holds only the name of a service.
const LARGEST_PROBE: usize = 1024;

/// The gRPC health service.
pub(crate) fn service(reporter: &HealthReporter) -> Routes {
    let probes = HealthServer::new(HealthService::from_health_reporter(reporter.clone()));
    Routes::new(probes.max_decoding_message_size(LARGEST_PROBE))
}

/// `GET /healthz`, which takes no token, and so says nothing of the cause.
pub(crate) fn page(engine: Engine) -> Router {
    Router::new().route("/healthz", get(check)).with_state(engine)
}

async fn check(State(engine): State<Engine>) -> (StatusCode, String) {
    if engine.problem().is_some() {
        return (StatusCode::SERVICE_UNAVAILABLE, "failing\n".to_owned());
    }
    // A blocked slot is no reason to restart the oracle, so only the text shows it.
    match timeout(LOOK_EVERY, engine.reader.blocked_slots()).await {
        Ok(Ok(slots @ 1..)) => (StatusCode::OK, format!("serving\nblocked slots: {slots}\n")),
        _ => (StatusCode::OK, "serving\n".to_owned()),
    }
}

pub(crate) async fn announce(reporter: &HealthReporter, is_serving: bool) {
    let status = if is_serving { ServingStatus::Serving } else { ServingStatus::NotServing };
    for service in ["", SERVICE_NAME] {
        reporter.set_service_status(service, status).await;
    }
}

/// Keeps the gRPC health service up to date, until the oracle has stopped for good.
pub(crate) async fn follow(engine: Engine, reporter: HealthReporter) {
    let follow = async {
        let (mut writer, mut was_serving) = (engine.writer_status(), true);
        loop {
            // An idle oracle is left asleep.
            let _ = writer.wait_for(|status| !was_serving || !status.is_idle_and_sound()).await;
            sleep(LOOK_EVERY).await;
            let problem = engine.problem();
            if std::mem::replace(&mut was_serving, problem.is_none()) != was_serving {
                match problem {
                    Some(problem) => tracing::error!("not serving: {problem}"),
                    None => tracing::info!("the database takes writes again"),
                }
                announce(&reporter, was_serving).await;
            }
        }
    };
    tokio::select! {
        () = engine.shutdown.cancelled() => {}
        () = engine.writer_gone() => {}
        () = engine.probe_after_failures() => {}
        () = follow => {}
    }
    announce(&reporter, false).await;
}
