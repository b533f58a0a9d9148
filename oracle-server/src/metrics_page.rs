//! `GET /metrics`, with the figures that are measured only when they are asked for.

use std::path::Path;
use std::sync::Arc;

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

/// With `tuner_serving 0`, and nothing that the leader reports.
pub(crate) fn page_of_standby(metrics: Arc<Metrics>) -> Router {
    Router::new().route("/metrics", get(async move || ([(CONTENT_TYPE, OPEN_METRICS)], metrics.encode())))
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
    let database = engine.reader.bytes_on_server().await.unwrap_or_default();
    let objects = if engine.artifacts.are_objects() { engine.reader.object_bytes().await.ok() } else { None };
    let shared = metrics.clone();
    let _ = tokio::task::spawn_blocking(move || measure_disk(&shared, &folder, database, objects)).await;
    ([(CONTENT_TYPE, OPEN_METRICS)], metrics.encode())
}

/// The two sizes are those of the parts that are not in the folder.
fn measure_disk(metrics: &Metrics, folder: &Folder, database: Option<i64>, objects: Option<i64>) {
    let size = |path: &Path| path.metadata().map_or(0, |file| file.len().cast_signed());
    let database = database.unwrap_or_else(|| size(&folder.database()) + size(&folder.database_log()));
    let artifacts = objects.unwrap_or_else(|| folder.files().bytes().cast_signed());
    for (part, bytes) in [("database", database), ("artifacts", artifacts)] {
        metrics.disk.get_or_create(&[("part", part)]).set(bytes);
    }
    if let Ok(disk) = rustix::fs::statvfs(folder.path()) {
        metrics.free_disk.set(disk.f_bavail.saturating_mul(disk.f_frsize).cast_signed());
    }
}
