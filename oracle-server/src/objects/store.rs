//! One database's objects.

use std::collections::HashSet;
use std::io;
use std::sync::Arc;
use std::time::Duration;

use object_store::path::Path;
use object_store::{GetResult, GetResultPayload, ObjectStore, ObjectStoreExt};
use tokio::sync::Semaphore;
use tokio_stream::StreamExt;

use super::ArtifactPlace;
use crate::error::Result;
use crate::files::{Chunks, chunks_of};

/// An object that is always there. Without it the place is the wrong one, or a disk is not mounted.
const MARK: &str = "README";
const MARK_TEXT: &str = "These are the artifacts of a tuner oracle. Its database has their names.\n";
/// A new leader waits for the mark, and would lose the lead after 10 s.
const MARK_TIMEOUT: Duration = Duration::from_secs(8);
/// What all uploads together may hold in memory.
const UPLOAD_BYTES: usize = 64 << 20;

/// Clones share their connections and their limit.
#[derive(Debug, Clone)]
pub struct Objects {
    pub place: ArtifactPlace,
    pub id: String,
    /// That of the oracle that writes them.
    pub term: i64,
    pub(super) store: Arc<dyn ObjectStore>,
    /// A permit for each byte.
    pub(super) memory: Arc<Semaphore>,
}

impl Objects {
    pub fn new(place: ArtifactPlace, id: String) -> Result<Self> {
        let store = place.open(&id).map_err(|error| place.failure(error))?;
        Ok(Self { place, id, term: 0, store, memory: Semaphore::new(UPLOAD_BYTES).into() })
    }

    /// Begins a folder with a new id, so that no other database's sweep can reach it.
    pub async fn create(place: ArtifactPlace) -> Result<Self> {
        let objects = Self::new(place, format!("{:016x}", rand::random::<u64>()))?;
        let put = objects.promptly(objects.store.put(&MARK.into(), MARK_TEXT.into())).await?;
        put.map_err(|error| objects.place.failure(error))?;
        Ok(objects)
    }

    /// Checks that the place can be reached, and is the one where the objects were put.
    pub async fn check(&self) -> Result<()> {
        match self.promptly(self.get(MARK)).await?? {
            Some(_) => Ok(()),
            None => Err(self.place.trouble(format_args!(
                "expected `{}/{MARK}` there, as this database has left it; it must be the same place on every node, and \
                 mounted",
                self.id
            ))),
        }
    }

    async fn promptly<T>(&self, request: impl Future<Output = T>) -> Result<T> {
        let late = |_| self.place.trouble(format_args!("no answer in {MARK_TIMEOUT:?}"));
        tokio::time::timeout(MARK_TIMEOUT, request).await.map_err(late)
    }

    pub async fn get(&self, name: &str) -> Result<Option<Chunks>> {
        let place = self.place.clone();
        match self.store.get(&name.into()).await {
            // The store would read it in far smaller chunks.
            Ok(GetResult { payload: GetResultPayload::File(file, _), .. }) => Ok(Some(chunks_of(file.into()))),
            Ok(found) => {
                let broken_off = move |error| io::Error::other(place.failure(error));
                Ok(Some(Box::pin(found.into_stream().map(move |chunk| chunk.map_err(&broken_off)))))
            }
            Err(object_store::Error::NotFound { .. }) => Ok(None),
            Err(error) => Err(place.failure(error)),
        }
    }

    pub(super) fn new_name(&self) -> String {
        format!("{}-{:032x}", self.term, rand::random::<u128>())
    }

    /// Deletes in the background. Whatever fails is left for the next term's sweep.
    pub fn delete(&self, names: Vec<String>) {
        let store = self.store.clone();
        if let (false, Ok(runtime)) = (names.is_empty(), tokio::runtime::Handle::try_current()) {
            runtime.spawn(async move {
                for name in names {
                    let _ = store.delete(&name.into()).await;
                }
            });
        }
    }

    /// Deletes the objects of earlier terms that are not `named`.
    pub async fn sweep(self, named: HashSet<String>) {
        let is_left = |name: &str| {
            let term = name.split_once('-').and_then(|(term, _)| term.parse::<i64>().ok());
            term.is_some_and(|term| term < self.term) && !named.contains(name)
        };
        if let ArtifactPlace::Folder(path) = &self.place {
            // Not through the store, which does not list unfinished uploads.
            let Ok(mut files) = tokio::fs::read_dir(path.join(&self.id)).await else { return };
            while let Ok(Some(file)) = files.next_entry().await {
                if is_left(&file.file_name().to_string_lossy()) {
                    let _ = tokio::fs::remove_file(file.path()).await;
                }
            }
        } else {
            let listed = self.store.list(None).map_while(|object| object.ok().map(|object| object.location));
            let left: Vec<Path> = listed.filter(|name| is_left(name.as_ref())).collect().await;
            self.delete(left.into_iter().map(String::from).collect());
        }
    }
}
