//! Adding, reading and removing artifacts. One is durable before a row names it, and goes only after its last row.

use std::io;

use tuner_core::Digest;

use super::incoming::{Content, Incoming, Received};
use crate::error::Result;
use crate::files::{Chunks, Files, chunks_of};
use crate::objects::{Objects, Upload};
use crate::store::Store;
use crate::{ArtifactPlace, Error, Reader};

/// An oracle's artifacts. Clones share them.
#[derive(Debug, Clone)]
pub struct Artifacts {
    /// With objects, these serve only for uploads in progress, and for the hold of a backup.
    pub files: Files,
    pub(super) objects: Option<Objects>,
}

impl From<Files> for Artifacts {
    fn from(files: Files) -> Self {
        Self { files, objects: None }
    }
}

impl Artifacts {
    pub fn are_objects(&self) -> bool {
        self.objects.is_some()
    }

    pub fn are_in_bucket(&self) -> bool {
        self.objects.as_ref().is_some_and(|objects| matches!(objects.place, ArtifactPlace::Bucket { .. }))
    }

    pub fn receive(&self) -> io::Result<Incoming> {
        Incoming::new(&self.files, self.objects.as_ref().map(Upload::new))
    }

    /// Puts an upload in place, over any copy that is there, which may be damaged. Safe to repeat.
    pub async fn install(&self, received: &Received, store: &mut Store) -> Result<()> {
        match &received.content {
            Content::File(path) => Ok(self.files.install(path, &received.artifact.sha256).await?),
            Content::Object(object) => Ok(store.put_object(&received.artifact, object.keep()).await?),
        }
    }

    pub async fn has(&self, digest: &Digest, store: &mut Store) -> Result<bool> {
        match self.objects {
            None => Ok(self.files.path(digest).exists()),
            Some(_) => Ok(store.object_name(digest).await?.is_some()),
        }
    }

    pub async fn read(&self, digest: &Digest, reader: &Reader) -> Result<Chunks> {
        let missing = || Error::NoArtifact(digest.clone());
        let Some(objects) = &self.objects else {
            return match tokio::fs::File::open(self.files.path(digest)).await {
                Err(error) if error.kind() == io::ErrorKind::NotFound => Err(missing()),
                file => Ok(chunks_of(file?)),
            };
        };
        // Another upload of the same content may replace the object between the query and the download.
        let mut tried = None;
        while let Some(name) = reader.object_name(digest).await?.filter(|name| Some(name) != tried.as_ref()) {
            match objects.get(&name).await? {
                Some(chunks) => return Ok(chunks),
                None => tried = Some(name),
            }
        }
        // A worker gives up a checkpoint that is missing, which it must not for a whole disk that is.
        objects.check().await?;
        Err(missing())
    }

    /// Removes what a crash has left. For the start of a writer.
    pub async fn sweep(&self, store: &mut Store) -> Result<()> {
        let Some(objects) = &self.objects else { return Ok(self.files.sweep(&store.artifacts_in_use().await?).await?) };
        self.files.clear_incoming().await?;
        if !self.files.is_held() {
            tokio::spawn(objects.clone().sweep(store.keep_used_objects().await?));
        }
        Ok(())
    }

    /// Removes those that committed writes have left without any use. One that stays is left for the next sweep.
    pub async fn remove_unused(&self, store: &mut Store) {
        if !store.has_released() || self.files.is_held() {
            return;
        }
        let unused = store.take_unused().await.unwrap_or_default();
        let Some(objects) = &self.objects else { return unused.iter().for_each(|digest| self.files.remove(digest)) };
        match store.forget_objects(unused).await {
            Ok(names) => objects.delete(names),
            Err(_) => store.roll_back().await,
        }
    }
}
