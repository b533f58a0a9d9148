//! The read-only dashboard: pages of HTML and SVG, which a small script fetches again to keep them live.
//!
//! Nothing is kept for a watcher. Each page is read and drawn on a blocking thread, with a connection of its own and
//! only a few at a time, so that no number of watchers can delay a worker.

mod analysis;
mod chart;
mod files;
mod page;
mod request;
mod studies;
mod study;
mod text;
mod timeline;
mod trial;
mod workers;

use std::sync::Arc;

use axum::Router;
use axum::extract::Query;
use axum::routing::get;
use tokio::sync::Semaphore;

use self::page::ErrorPage;
pub use self::page::study_path;
pub(crate) use self::request::Host;
use self::request::{PathParts, Request, Shared};
use crate::Folder;

const PAGES_AT_ONCE: usize = 2;

/// The dashboard's routes, which rely on the port for authentication and for the headers that restrict a browser.
pub(crate) fn router(folder: Folder, host: Host) -> Router {
    let shared = Shared { folder, host, permits: Semaphore::new(PAGES_AT_ONCE).into(), analyses: Default::default() };
    let study = async |request: Request, PathParts(name): PathParts<String>, Query(view): Query<study::View>| {
        request.show(async move |request, reader| study::page(request, reader, page::named(&name), &view).await).await
    };
    let trial = async |request: Request, PathParts((name, number)): PathParts<(String, u32)>| {
        request.show(async move |_, reader| trial::page(reader, page::named(&name), number).await).await
    };
    Router::new()
        .route("/", get(async |request: Request| request.show(studies::page).await))
        .route("/workers", get(async |request: Request| request.show(workers::page).await))
        .route("/studies/{name}", get(study))
        .route("/studies/{name}/trials/{trial}", get(trial))
        .route("/studies/{name}/trials/{trial}/executions/{execution}/model", get(files::model))
        .route("/studies/{name}/trials/{trial}/executions/{execution}/attempts/{attempt}/log", get(files::log))
        .route("/assets/{name}", get(files::asset))
        .fallback(async || ErrorPage::no_page())
        .with_state(Arc::new(shared))
}
