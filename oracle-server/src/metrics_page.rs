//! `GET /metrics`, with the figures that are measured only when they are asked for.

use std::path::Path;

use axum::Router;
use axum::extract::State;
use axum::http::header::CONTENT_TYPE;
use axum::response::IntoResponse;
use axum::routing::get;

use crate::Folder;
use crate::engine::Engine;
use crate::metrics::Metrics;

const OPEN_METRICS: &str = "application/openmetrics-text; version=1.0.0; charset=utf-8";

pub(crate) fn page(engine: Engine, folder: Folder) -> Router {
    Router::new().route("/metrics", get(scrape)).with_state((engine, folder))
}

async fn scrape(State((engine, folder)): State<(Engine, Folder)>) -> impl IntoResponse {
    let metrics = engine.metrics();
    metrics.serving.set(engine.problem().is_none().into());
    // The other figures matter most when the database is in trouble.
    if let Ok(counts) = engine.reader.counts().await {
        metrics.leases.set(counts.leases);
        for (state, count) in counts.studies {
            metrics.studies.get_or_create(&[("state", state.as_str())]).set(count);
        }
    }
    if let Ok(slots) = engine.reader.blocked_slots().await {
        metrics.blocked_slots.set(slots);
    }
    let shared = metrics.clone();
    let _ = tokio::task::spawn_blocking(move || measure_disk(&shared, &folder)).await;
    ([(CONTENT_TYPE, OPEN_METRICS)], metrics.encode())
}

fn measure_disk(metrics: &Metrics, folder: &Folder) {
    let size = |path: &Path| path.metadata().map_or(0, |file| file.len());
    let database = size(&folder.database()) + size(&folder.database_log());
    for (part, bytes) in [("database", database), ("artifacts", folder.artifacts().bytes())] {
        metrics.disk.get_or_create(&[("part", part)]).set(bytes.cast_signed());
    }
    if let Ok(disk) = rustix::fs::statvfs(folder.path()) {
        metrics.free_disk.set(disk.f_bavail.saturating_mul(disk.f_frsize).cast_signed());
    }
}
