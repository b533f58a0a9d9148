//! One request: what it asks for, and what it knows of the oracle.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::Arc;

use axum::extract::{FromRequestParts, Path, Query};
use axum::http::request::Parts;
use axum::http::{HeaderMap, StatusCode, header};
use axum::response::{Html, IntoResponse, Response};
use maud::{Markup, html};
use serde::de::DeserializeOwned;
use tuner_core::activity::WorkerView;
use tuner_core::command_hints::{Hints, option};

use super::page::{self, ErrorPage, Page};
use super::shared::{Host, Shared};
use super::view::View;
use crate::{Error, Reader};

/// The port puts this on a request whose caller may write.
#[derive(Debug, Clone, Copy)]
pub(crate) struct MaySteer;

pub struct Request {
    pub shared: Arc<Shared>,
    pub view: View,
    pub may_steer: bool,
    headers: HeaderMap,
}

impl FromRequestParts<Arc<Shared>> for Request {
    type Rejection = ErrorPage;

    async fn from_request_parts(parts: &mut Parts, shared: &Arc<Shared>) -> Result<Self, ErrorPage> {
        let mut headers = parts.headers.clone();
        // HTTP/2 has the host in the address.
        headers.extend(parts.uri.authority().and_then(|host| Some((header::HOST, host.as_str().parse().ok()?))));
        let Query(view) = Query::try_from_uri(&parts.uri).map_err(|_| ErrorPage::no_page())?;
        let may_steer = parts.extensions.get::<MaySteer>().is_some() && shared.engine.is_some() && !shared.is_closing();
        Ok(Self { shared: shared.clone(), view, may_steer, headers })
    }
}

impl Request {
    pub async fn read<T: Send + 'static>(
        self,
        read: impl AsyncFnOnce(&Self, &Reader) -> Result<T, Error> + Send + 'static,
    ) -> Result<T, Error> {
        self.shared.clone().read(async move |_, reader| read(&self, reader).await).await
    }

    pub async fn show(
        self,
        draw: impl AsyncFnOnce(&Self, &Reader) -> Result<Page, Error> + Send + 'static,
    ) -> Result<Response, ErrorPage> {
        let shown = self.read(async |request, reader| {
            // Before the study is read, so that a page which says that it is the last has the study's end.
            let ending = request.ending();
            let page = draw(request, reader).await?.framed(ending).into_string();
            request.shared.note_shown();
            Ok(request.with_etag(page, Html))
        });
        Ok(shown.await?)
    }

    /// How to open the pages again once their program has ended. A page that misses the end shows this by itself.
    fn ending(&self) -> Markup {
        if self.shared.host != Host::Run {
            return html! {};
        }
        let is_closing = self.shared.is_closing();
        let words = match is_closing {
            true => "The run has ended, and so have this page's updates. To open it again:",
            false => "The run no longer answers, so this page may be out of date. If it has ended, open it again with:",
        };
        let command = html! { pre { "tuner dashboard" (self.hints().place) } };
        html! { div #ending .last[is_closing] hidden[!is_closing] { (page::notice("advice", words, command)) } }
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

    /// The address at which a program reaches the folder's oracle, if one is running, and the options for its token.
    pub fn oracle(&self) -> Option<(String, Hints)> {
        let (address, has_token) = match self.shared.host {
            Host::Daemon { has_tls, has_token } => {
                let host = self.headers.get(header::HOST).and_then(|host| host.to_str().ok()).unwrap_or("HOST:PORT");
                (format!("{}://{host}", if has_tls { "https" } else { "http" }), has_token)
            }
            Host::Run if self.shared.is_closing() => return None,
            Host::Run | Host::Folder => {
                (self.shared.folder.running_oracle()?.to_string(), self.shared.folder.token_file().exists())
            }
        };
        let access = if has_token { option("token-file", "FILE") } else { String::new() };
        Some((address.clone(), Hints::new(option("oracle", &address), access)))
    }

    /// The options for a command of `tuner`. A folder outlasts its oracle, and takes no token.
    pub fn hints(&self) -> Hints {
        let folder = self.shared.folder.path();
        let daemon = if matches!(self.shared.host, Host::Daemon { .. }) { self.oracle() } else { None };
        match daemon {
            Some((_, hints)) => hints,
            None => Hints::in_folder(&std::path::absolute(folder).unwrap_or_else(|_| folder.to_owned())),
        }
    }

    /// Without an oracle, nothing can be heard from any worker.
    pub async fn workers(&self, reader: &Reader, study: Option<&str>) -> Result<Vec<WorkerView>, Error> {
        let mut workers = reader.workers(study).await?;
        if self.oracle().is_none() {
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
