//! Which path leads where.

use std::sync::Arc;

use axum::Router;
use axum::routing::{get, post};

use super::page::{self, ErrorPage};
use super::request::{PathParts, Request};
use super::shared::Shared;
use super::{compare, files, steering, studies, study, trial, workers};

pub fn all() -> Router<Arc<Shared>> {
    let study = async |request: Request, PathParts(name): PathParts<String>| {
        request.show(async move |request, reader| study::page(request, reader, page::named(&name)).await).await
    };
    let compare = async |request: Request, PathParts(name): PathParts<String>| {
        request.show(async move |request, reader| compare::page(request, reader, page::named(&name)).await).await
    };
    let trial = async |request: Request, PathParts((name, number)): PathParts<(String, u32)>| {
        request.show(async move |request, reader| trial::page(request, reader, page::named(&name), number).await).await
    };
    Router::new()
        .route("/", get(async |request: Request| request.show(studies::page).await))
        .route("/workers", get(async |request: Request| request.show(workers::page).await))
        .route("/studies/{name}", get(study))
        .route("/studies/{name}/compare", get(compare))
        .route("/studies/{name}/report", get(files::report))
        .route("/studies/{name}/trials.csv", get(files::table))
        .route("/studies/{name}/steer/{action}", post(steering::submit))
        .route("/studies/{name}/trials/{trial}", get(trial))
        .route("/studies/{name}/trials/{trial}/code", get(files::code))
        .route("/studies/{name}/trials/{trial}/executions/{execution}/model", get(files::model))
        .route("/studies/{name}/trials/{trial}/executions/{execution}/attempts/{attempt}/log", get(files::log))
        .route("/assets/{name}", get(files::asset))
        .fallback(async || ErrorPage::no_page())
}
