//! One request: when and where its page is drawn, and what it knows of the oracle.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::Arc;

use axum::extract::{FromRequestParts, Path};
use axum::http::request::Parts;
use axum::http::{HeaderMap, StatusCode, header};
use axum::response::{Html, IntoResponse, Response};
use maud::Markup;
use serde::de::DeserializeOwned;
use tokio::sync::Semaphore;
use tuner_core::activity::WorkerView;
use tuner_core::hint::shell_word;

use super::analysis::Analyses;
use super::page::ErrorPage;
use crate::{Error, Folder, Reader};

/// Who serves the pages.
#[derive(Debug, Clone, Copy)]
pub(crate) enum Host {
    Oracle { has_tls: bool, has_token: bool },
    Alone,
}

/// What all requests share.
pub struct Shared {
    pub folder: Folder,
    pub host: Host,
    /// One for each page that may be drawn at once.
    pub permits: Arc<Semaphore>,
    pub analyses: Analyses,
}

pub struct Request {
    pub shared: Arc<Shared>,
    headers: HeaderMap,
}

impl FromRequestParts<Arc<Shared>> for Request {
    type Rejection = ErrorPage;

    async fn from_request_parts(parts: &mut Parts, shared: &Arc<Shared>) -> Result<Self, ErrorPage> {
        let mut headers = parts.headers.clone();
        // HTTP/2 has the host in the address.
        headers.extend(parts.uri.authority().and_then(|host| Some((header::HOST, host.as_str().parse().ok()?))));
        Ok(Self { shared: shared.clone(), headers })
    }
}

impl Request {
    /// Runs `read` once there is a permit. A browser that hangs up before then costs nothing.
    pub async fn read<T: Send + 'static>(
        self,
        read: impl AsyncFnOnce(&Self, &Reader) -> Result<T, Error> + Send + 'static,
    ) -> Result<T, ErrorPage> {
        let permit = self.shared.permits.clone().acquire_owned().await;
        let work = tokio::task::spawn_blocking(move || {
            let _permit = permit;
            // A runtime of its own, since the oracle's may shut down before this is done.
            tokio::runtime::Builder::new_current_thread().enable_time().build()?.block_on(async {
                let reader = Reader::glance(&self.shared.folder).await?;
                let outcome = read(&self, &reader).await;
                reader.close().await;
                outcome
            })
        });
        Ok(work.await.map_err(|error| ErrorPage(StatusCode::INTERNAL_SERVER_ERROR, error.to_string()))??)
    }

    pub async fn show(
        self,
        draw: impl AsyncFnOnce(&Self, &Reader) -> Result<Markup, Error> + Send + 'static,
    ) -> Result<Response, ErrorPage> {
        self.read(async |request, reader| {
            let page = draw(request, reader).await?.into_string();
            Ok(request.with_etag(page, Html))
        })
        .await
    }

    /// Sends `content` only to a browser that does not have it yet.
    pub fn with_etag<T: Hash, R: IntoResponse>(&self, content: T, respond: impl FnOnce(T) -> R) -> Response {
        let mut hasher = DefaultHasher::new();
        content.hash(&mut hasher);
        let tag = format!("\"{:x}\"", hasher.finish());
        if self.headers.get(header::IF_NONE_MATCH).is_some_and(|known| *known == tag) {
            ([(header::ETAG, tag)], StatusCode::NOT_MODIFIED).into_response()
        } else {
            ([(header::ETAG, tag)], respond(content)).into_response()
        }
    }

    /// The options with which a program reaches the folder's oracle, if one is running.
    pub fn oracle_options(&self) -> Option<String> {
        let (address, has_token) = match self.shared.host {
            Host::Oracle { has_tls, has_token } => {
                let host = self.headers.get(header::HOST).and_then(|host| host.to_str().ok()).unwrap_or("HOST:PORT");
                (format!("{}://{host}", if has_tls { "https" } else { "http" }), has_token)
            }
            Host::Alone => (self.shared.folder.running_oracle()?.to_string(), self.shared.folder.token_file().exists()),
        };
        Some(format!("--oracle {}{}", shell_word(&address), if has_token { " --token-file FILE" } else { "" }))
    }

    /// Without an oracle, nothing can be heard from any worker.
    pub async fn workers(&self, reader: &Reader, study: Option<&str>) -> Result<Vec<WorkerView>, Error> {
        let mut workers = reader.workers(study).await?;
        if self.oracle_options().is_none() {
            workers.iter_mut().for_each(|worker| worker.is_silent = true);
        }
        Ok(workers)
    }
}

/// The variable parts of a path. If they cannot be read, there is no such page.
pub struct PathParts<T>(pub T);

impl<T: DeserializeOwned + Send, S: Send + Sync> FromRequestParts<S> for PathParts<T> {
    type Rejection = ErrorPage;

    async fn from_request_parts(parts: &mut Parts, state: &S) -> Result<Self, ErrorPage> {
        Path::from_request_parts(parts, state).await.map(|Path(path)| Self(path)).map_err(|_| ErrorPage::no_page())
    }
}
