//! Telling probes whether the oracle is serving, by HTTP and by gRPC.

use axum::Router;
use axum::extract::State;
use axum::http::StatusCode;
use axum::routing::get;
use tonic_health::ServingStatus;
use tonic_health::server::HealthReporter;
use tuner_proto::v1::oracle_server::SERVICE_NAME;

use crate::engine::Engine;

/// `GET /healthz`, which takes no token, and so says nothing of the cause.
pub(crate) fn page(engine: Engine) -> Router {
    let check = async |State(engine): State<Engine>| {
        if engine.is_serving() { (StatusCode::OK, "serving\n") } else { (StatusCode::SERVICE_UNAVAILABLE, "failing\n") }
    };
    Router::new().route("/healthz", get(check)).with_state(engine)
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
        loop {
            engine.failure().await;
            announce(&reporter, false).await;
            engine.recovery().await;
            tracing::info!("the database takes writes again");
            announce(&reporter, true).await;
        }
    };
    tokio::select! {
        () = engine.shutdown.cancelled() => {}
        () = engine.writer_gone() => {}
        () = follow => {}
    }
    announce(&reporter, false).await;
}
