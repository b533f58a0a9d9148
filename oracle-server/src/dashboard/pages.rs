//! The dashboard as the rest of the oracle sees it.

use std::sync::Arc;

use axum::Router;

use super::shared::{Host, Shared};
use super::{report, routes};
use crate::Folder;
use crate::engine::Engine;
use crate::error::Result;

/// The pages of a folder. Clones share their caches and their limit.
#[derive(Clone)]
pub(crate) struct Pages(Arc<Shared>);

impl Pages {
    /// Without an engine, nothing can be steered.
    pub fn new(folder: Folder, host: Host, engine: Option<Engine>) -> Self {
        Self(Arc::new(Shared::new(folder, host, engine)))
    }

    /// The routes, which rely on the port for authentication and for the headers that restrict a browser.
    pub fn router(&self) -> Router {
        routes::all().with_state(self.0.clone())
    }

    /// A study as one HTML file.
    pub async fn report(&self, study: String) -> Result<String> {
        self.0.clone().read(async move |shared, reader| report::draw(shared, reader, &study).await).await
    }

    /// Lets the open pages of a program that ends with its study see that end.
    pub async fn close(self) {
        self.0.close().await;
    }
}

impl std::fmt::Debug for Pages {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_tuple("Pages").field(&self.0.folder).finish()
    }
}
