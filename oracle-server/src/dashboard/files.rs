//! What is served besides pages: models, whole logs, and the embedded styles and scripts.

use axum::body::Body;
use axum::http::header;
use axum::response::{IntoResponse, Response};
use tokio_util::io::ReaderStream;

use super::page::{self, ErrorPage};
use super::request::{PathParts, Request};
use crate::Error;

const CHUNK_BYTES: usize = 64 * 1024;

pub async fn asset(request: Request, PathParts(name): PathParts<String>) -> Result<Response, ErrorPage> {
    let (kind, content) = match name.as_str() {
        "page.css" => ("text/css", include_str!("assets/page.css")),
        "charts.css" => ("text/css", include_str!("assets/charts.css")),
        "live.js" => ("text/javascript", include_str!("assets/live.js")),
        "charts.js" => ("text/javascript", include_str!("assets/charts.js")),
        "icon.svg" => ("image/svg+xml", include_str!("assets/icon.svg")),
        _ => return Err(ErrorPage::no_page()),
    };
    Ok(request.with_etag(content, |content| ([(header::CONTENT_TYPE, format!("{kind}; charset=utf-8"))], content)))
}

/// An artifact is a plain tar archive, so it is streamed as it is.
pub async fn model(
    request: Request,
    PathParts((name, trial, execution)): PathParts<(String, u32, u32)>,
) -> Result<Response, ErrorPage> {
    let (folder, name) = (request.shared.folder.clone(), page::named(&name).to_owned());
    let stem = name.replace(|it: char| !it.is_ascii_alphanumeric() && it != '-', "_");
    let model = request.read(async move |_, reader| reader.model(&name, Some(trial), Some(execution)).await).await?;
    let artifact = model.snapshot.artifact;
    let file = tokio::fs::File::open(folder.artifact(&artifact.sha256)).await.map_err(|error| match error.kind() {
        std::io::ErrorKind::NotFound => Error::NoArtifact(artifact.sha256),
        _ => error.into(),
    })?;
    let headers = [
        (header::CONTENT_TYPE, "application/x-tar".to_owned()),
        (header::CONTENT_LENGTH, artifact.bytes.to_string()),
        (header::CONTENT_DISPOSITION, format!("attachment; filename=\"{stem}-trial-{trial}-{execution}.tar\"")),
    ];
    Ok((headers, Body::from_stream(ReaderStream::with_capacity(file, CHUNK_BYTES))).into_response())
}

pub async fn log(
    request: Request,
    PathParts((name, trial, execution, attempt)): PathParts<(String, u32, u32, u32)>,
) -> Result<String, ErrorPage> {
    let logs =
        request.read(async move |_, reader| reader.logs(page::named(&name), trial, Some(execution)).await).await?;
    logs.into_iter().find(|log| log.attempt == attempt).map(|log| log.output).ok_or_else(ErrorPage::no_page)
}
