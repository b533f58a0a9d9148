//! What is served besides pages: models, code, whole logs, tables, reports and assets.

use axum::body::Body;
use axum::http::{HeaderName, StatusCode, header};
use axum::response::{IntoResponse, Response};
use tokio::sync::mpsc;
use tokio_stream::wrappers::ReceiverStream;
use tuner_core::Artifact;
use tuner_core::cell::to_csv;
use tuner_core::execution_table::ExecutionTable;
use tuner_core::query::TrialQuery;

use super::page::{self, ErrorPage};
use super::request::{PathParts, Request};
use super::shared::Shared;
use super::{assets, report};
use crate::{Error, Reader};

/// The trials of a table that are read at once. Other pages get their turn in between.
const TRIALS_AT_ONCE: usize = 2_000;

pub async fn asset(request: Request, PathParts(name): PathParts<String>) -> Result<Response, ErrorPage> {
    let (kind, content) = assets::named(&name).ok_or_else(ErrorPage::no_page)?;
    Ok(request.with_etag(content, |content| ([(header::CONTENT_TYPE, format!("{kind}; charset=utf-8"))], content)))
}

/// The headers of a file to save, whose name is the study's and then `ending`.
fn attachment(kind: &str, study: &str, ending: &str) -> [(HeaderName, String); 2] {
    let stem = study.replace(|it: char| !it.is_ascii_alphanumeric() && it != '-', "_");
    [
        (header::CONTENT_TYPE, kind.to_owned()),
        (header::CONTENT_DISPOSITION, format!("attachment; filename=\"{stem}{ending}\"")),
    ]
}

/// An artifact is a plain tar archive, so it is streamed as it is.
async fn archive(shared: &Shared, artifact: Artifact, study: &str, ending: &str) -> Result<Response, ErrorPage> {
    let (length, body) = (artifact.bytes.to_string(), Body::from_stream(shared.artifact(&artifact.sha256).await?));
    Ok((attachment("application/x-tar", study, ending), [(header::CONTENT_LENGTH, length)], body).into_response())
}

pub async fn model(
    request: Request,
    PathParts((name, trial, execution)): PathParts<(String, u32, u32)>,
) -> Result<Response, ErrorPage> {
    let (shared, study) = (request.shared.clone(), page::named(&name).to_owned());
    let model = request.read(async move |_, reader| reader.model(&study, Some(trial), Some(execution)).await).await?;
    archive(&shared, model.snapshot.artifact, page::named(&name), &format!("-trial-{trial}-{execution}.tar")).await
}

pub async fn code(request: Request, PathParts((name, trial)): PathParts<(String, u32)>) -> Result<Response, ErrorPage> {
    let (shared, study) = (request.shared.clone(), page::named(&name).to_owned());
    let code = request.read(async move |_, reader| reader.trial(&study, trial).await).await?.code;
    let artifact = code.ok_or_else(ErrorPage::no_page)?.artifact;
    archive(&shared, artifact, page::named(&name), &format!("-trial-{trial}-code.tar")).await
}

pub async fn log(
    request: Request,
    PathParts((name, trial, execution, attempt)): PathParts<(String, u32, u32, u32)>,
) -> Result<String, ErrorPage> {
    let logs =
        request.read(async move |_, reader| reader.logs(page::named(&name), trial, Some(execution)).await).await?;
    logs.into_iter().find(|log| log.attempt == attempt).map(|log| log.output).ok_or_else(ErrorPage::no_page)
}

pub async fn report(request: Request, PathParts(name): PathParts<String>) -> Result<Response, ErrorPage> {
    let headers = attachment("text/html; charset=utf-8", page::named(&name), ".html");
    let file = request.shared.read(async move |shared, reader| report::draw(shared, reader, page::named(&name)).await);
    Ok((headers, file.await?).into_response())
}

/// The trials that meet the address's filter, in its order, as `tuner trials --full --csv` prints them.
pub async fn table(request: Request, PathParts(name): PathParts<String>) -> Result<Response, ErrorPage> {
    let (shared, name) = (request.shared.clone(), page::named(&name).to_owned());
    let headers = attachment("text/csv; charset=utf-8", &name, ".csv");
    let study = name.clone();
    let plan = request.read(async move |request, reader| {
        let study = reader.stored_study(&study).await?;
        let query = match TrialQuery::parse(&study.spec, request.view.get("filter"), request.view.get("sort")) {
            Ok(query) => query,
            Err(mistake) => return Ok(Err(mistake)),
        };
        let table = ExecutionTable::new(&study.spec, reader.result_names(&study.spec.name).await?);
        Ok(Ok((table, reader.find_numbers(&study, &query).await?)))
    });
    let (table, numbers) = plan.await?.map_err(|mistake| ErrorPage(StatusCode::BAD_REQUEST, mistake.to_string()))?;

    let (parts, body) = mpsc::channel(1);
    tokio::spawn(async move {
        let _ = parts.send(to_csv([table.header()]).map_err(Error::from)).await;
        for numbers in numbers.chunks(TRIALS_AT_ONCE) {
            let (name, table, numbers) = (name.clone(), table.clone(), numbers.to_vec());
            let part = shared.clone().read(async move |_, reader| rows(reader, &name, &table, &numbers).await).await;
            // An error breaks the download off, and the next part then finds the channel closed.
            if parts.send(part).await.is_err() {
                break;
            }
        }
    });
    Ok((headers, Body::from_stream(ReceiverStream::new(body))).into_response())
}

async fn rows(reader: &Reader, name: &str, table: &ExecutionTable, numbers: &[u32]) -> Result<String, Error> {
    let trials = reader.numbered_trials(&reader.stored_study(name).await?, numbers).await?;
    Ok(to_csv(table.rows(&trials, &reader.durations(name, numbers).await?))?)
}
