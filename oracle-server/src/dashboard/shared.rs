//! What all requests share, and where their pages are drawn.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

use tokio::sync::Semaphore;
use tuner_core::Digest;
use tuner_core::activity::Records;

use super::analysis::Analysis;
use super::cache::Cache;
use crate::artifacts::Artifacts;
use crate::engine::Engine;
use crate::error::Result;
use crate::files::Chunks;
use crate::{Folder, Reader};

const PAGES_AT_ONCE: usize = 2;
/// Longer than the pause of `live.js` between two fetches of a page that is quick to draw.
const REFRESH: Duration = Duration::from_millis(2500);

/// Who serves the pages.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Host {
    Daemon {
        has_tls: bool,
        has_token: bool,
    },
    /// An oracle that ends with the `tuner run` or the Python that started it.
    Run,
    /// `tuner dashboard`.
    Folder,
}

pub struct Shared {
    pub folder: Folder,
    pub host: Host,
    pub engine: Option<Engine>,
    pub analyses: Cache<Analysis>,
    pub records: Cache<Records>,
    /// One for each page that may be drawn at once.
    permits: Arc<Semaphore>,
    last_shown: Mutex<Option<Instant>>,
    is_closing: AtomicBool,
}

impl Shared {
    pub fn new(folder: Folder, host: Host, engine: Option<Engine>) -> Self {
        let (analyses, records, last_shown, is_closing) = Default::default();
        let permits = Semaphore::new(PAGES_AT_ONCE).into();
        Self { folder, host, engine, analyses, records, permits, last_shown, is_closing }
    }

    /// Runs `read` once there is a permit. A browser that hangs up before then costs nothing.
    pub async fn read<T: Send + 'static>(
        self: Arc<Self>,
        read: impl AsyncFnOnce(&Self, &Reader) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        let permit = self.permits.clone().acquire_owned().await;
        let work = tokio::task::spawn_blocking(move || {
            let _permit = permit;
            // A runtime of its own, since the oracle's may shut down before this is done.
            tokio::runtime::Builder::new_current_thread().enable_all().build()?.block_on(async {
                let reader = self.reader();
                let outcome = read(&self, &reader).await;
                reader.close().await;
                outcome
            })
        });
        work.await.map_err(|error| crate::Error::Unable(format!("the page could not be drawn: {error}")))?
    }

    fn reader(&self) -> Reader {
        let on_server = self.engine.as_ref().and_then(|engine| engine.reader.of_same_server());
        on_server.unwrap_or_else(|| Reader::glance(&self.folder))
    }

    pub async fn artifact(&self, digest: &Digest) -> Result<Chunks> {
        if let Some(engine) = &self.engine {
            return engine.artifacts.read(digest, &engine.reader).await;
        }
        let reader = self.reader();
        let chunks = async { Artifacts::find(&self.folder, &reader).await?.read(digest, &reader).await }.await;
        reader.close().await;
        chunks
    }

    pub fn note_shown(&self) {
        *self.last_shown.lock().unwrap_or_else(PoisonError::into_inner) = Some(Instant::now());
    }

    pub fn is_closing(&self) -> bool {
        self.is_closing.load(Relaxed)
    }

    /// Waits for one more round of refreshes, if a page is open that would otherwise only lose its connection.
    pub async fn close(&self) {
        let last_shown = *self.last_shown.lock().unwrap_or_else(PoisonError::into_inner);
        if self.host == Host::Run && last_shown.is_some_and(|at| at.elapsed() < REFRESH) {
            self.is_closing.store(true, Relaxed);
            tokio::time::sleep(REFRESH).await;
        }
    }
}
