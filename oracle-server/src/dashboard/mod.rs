//! The read-only dashboard: pages of HTML and SVG, which a small script fetches again to keep them live.
//!
//! Nothing is kept for a watcher. Each page is read and drawn on a blocking thread, with a connection of its own and
//! only a few at a time, so that no number of watchers can delay a worker.

mod chart;
mod files;
mod page;
mod server;
mod studies;
mod study;
mod text;
mod timeline;
mod trial;
mod workers;

use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::Arc;

use axum::Router;
use axum::extract::{FromRequestParts, Path, Query};
use axum::http::request::Parts;
use axum::http::{HeaderMap, HeaderName, StatusCode, header};
use axum::response::{Html, IntoResponse, Response};
use axum::routing::get;
use maud::{Markup, html};
use serde::de::DeserializeOwned;
use tokio::sync::Semaphore;
use tuner_core::activity::WorkerView;
use tuner_core::hint::shell_word;

pub use self::page::study_path;
pub use self::server::Dashboard;
use crate::{Error, Folder, Reader};

type Result<T, E = Error> = std::result::Result<T, E>;

const PAGES_AT_ONCE: usize = 2;

/// Sent with every answer. Should users' text ever become markup, it could still run and load nothing.
const SAFEGUARDS: [(HeaderName, &str); 2] = [
    (
        header::CONTENT_SECURITY_POLICY,
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; \
         form-action 'self'; base-uri 'none'; frame-ancestors 'none'",
    ),
    (header::CACHE_CONTROL, "private, no-cache"),
];

/// Who serves the pages.
#[derive(Debug, Clone, Copy)]
pub(crate) enum Host {
    Oracle { has_tls: bool, has_token: bool },
    Alone,
}

struct Site {
    folder: Folder,
    host: Host,
    turns: Arc<Semaphore>,
    analyses: study::Analyses,
}

/// The dashboard's routes, without any authentication.
pub(crate) fn router(folder: Folder, host: Host) -> Router {
    let site = Site { folder, host, turns: Semaphore::new(PAGES_AT_ONCE).into(), analyses: Default::default() };
    let study = async |visit: Visit, At(name): At<String>, Query(view): Query<study::View>| {
        visit.show(async move |visit, reader| study::page(visit, reader, page::named(&name), &view).await).await
    };
    let trial = async |visit: Visit, At((name, number)): At<(String, u32)>| {
        visit.show(async move |_, reader| trial::page(reader, page::named(&name), number).await).await
    };
    Router::new()
        .route("/", get(async |visit: Visit| visit.show(studies::page).await))
        .route("/workers", get(async |visit: Visit| visit.show(workers::page).await))
        .route("/studies/{name}", get(study))
        .route("/studies/{name}/trials/{trial}", get(trial))
        .route("/studies/{name}/trials/{trial}/executions/{execution}/model", get(files::model))
        .route("/studies/{name}/trials/{trial}/executions/{execution}/attempts/{attempt}/log", get(files::log))
        .route("/assets/{name}", get(files::asset))
        .fallback(async || Problem::no_page())
        .layer(axum::middleware::map_response(async |response: Response| (SAFEGUARDS, response)))
        .with_state(Arc::new(site))
}

/// One request.
struct Visit {
    site: Arc<Site>,
    headers: HeaderMap,
}

impl FromRequestParts<Arc<Site>> for Visit {
    type Rejection = Problem;

    async fn from_request_parts(parts: &mut Parts, site: &Arc<Site>) -> Result<Self, Problem> {
        let mut headers = parts.headers.clone();
        // HTTP/2 has the host in the address.
        headers.extend(parts.uri.authority().and_then(|host| Some((header::HOST, host.as_str().parse().ok()?))));
        Ok(Self { site: site.clone(), headers })
    }
}

impl Visit {
    /// Runs `read` when its turn comes. A visitor who leaves before then costs nothing.
    async fn read<T: Send + 'static>(
        self,
        read: impl AsyncFnOnce(&Self, &Reader) -> Result<T> + Send + 'static,
    ) -> Result<T, Problem> {
        let turn = self.site.turns.clone().acquire_owned().await;
        let work = tokio::task::spawn_blocking(move || {
            let _turn = turn;
            // The oracle's own runtime may be gone before this is done.
            tokio::runtime::Builder::new_current_thread().enable_time().build()?.block_on(async {
                let reader = Reader::glance(&self.site.folder).await?;
                let outcome = read(&self, &reader).await;
                reader.close().await;
                outcome
            })
        });
        Ok(work.await.map_err(|error| Problem(StatusCode::INTERNAL_SERVER_ERROR, error.to_string()))??)
    }

    async fn show(
        self,
        draw: impl AsyncFnOnce(&Self, &Reader) -> Result<Markup> + Send + 'static,
    ) -> Result<Response, Problem> {
        self.read(async |visit, reader| {
            let page = draw(visit, reader).await?.into_string();
            Ok(visit.unless_known(page, Html))
        })
        .await
    }

    /// Sends `content` only to a browser that does not have it yet.
    fn unless_known<T: Hash, R: IntoResponse>(&self, content: T, respond: impl FnOnce(T) -> R) -> Response {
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
    fn oracle_options(&self) -> Option<String> {
        let (address, has_token) = match self.site.host {
            Host::Oracle { has_tls, has_token } => {
                let host = self.headers.get(header::HOST).and_then(|host| host.to_str().ok()).unwrap_or("HOST:PORT");
                (format!("{}://{host}", if has_tls { "https" } else { "http" }), has_token)
            }
            Host::Alone => (self.site.folder.running_oracle()?.to_string(), self.site.folder.token_file().exists()),
        };
        Some(format!("--oracle {}{}", shell_word(&address), if has_token { " --token-file FILE" } else { "" }))
    }

    /// Without an oracle, nothing can be heard from any worker.
    async fn workers(&self, reader: &Reader, study: Option<&str>) -> Result<Vec<WorkerView>> {
        let mut workers = reader.workers(study).await?;
        if self.oracle_options().is_none() {
            workers.iter_mut().for_each(|worker| worker.is_silent = true);
        }
        Ok(workers)
    }
}

/// The variable parts of a path. One that they do not fit leads to no page.
struct At<T>(T);

impl<T: DeserializeOwned + Send, S: Send + Sync> FromRequestParts<S> for At<T> {
    type Rejection = Problem;

    async fn from_request_parts(parts: &mut Parts, state: &S) -> Result<Self, Problem> {
        Path::from_request_parts(parts, state).await.map(|Path(path)| Self(path)).map_err(|_| Problem::no_page())
    }
}

/// Why there is nothing to show, as a page.
struct Problem(StatusCode, String);

impl Problem {
    fn no_page() -> Self {
        Self(StatusCode::NOT_FOUND, "there is no such page".to_owned())
    }
}

impl From<Error> for Problem {
    fn from(error: Error) -> Self {
        let status = tonic::Status::from(error);
        let is_missing = status.code() == tonic::Code::NotFound;
        Self(if is_missing { StatusCode::NOT_FOUND } else { StatusCode::SERVICE_UNAVAILABLE }, status.message().into())
    }
}

impl IntoResponse for Problem {
    fn into_response(self) -> Response {
        let Self(status, message) = self;
        let title = status.canonical_reason().unwrap_or_default();
        let body = html! {
            h1 { (title) }
            p.notice.failed { (text::sentence(&message)) }
            p { a href="/" { "All studies" } }
        };
        (status, Html(page::around(title, "", body).into_string())).into_response()
    }
}
