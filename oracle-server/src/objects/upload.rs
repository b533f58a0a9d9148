//! Sending one object, part by part.

use std::fs::File;
use std::os::unix::fs::FileExt;
use std::sync::atomic::{AtomicBool, Ordering};

use object_store::path::Path;
use object_store::{MultipartUpload, ObjectStoreExt, PutPayload};

use super::{ArtifactPlace, Objects};
use crate::error::Result;

/// glibc would keep a smaller buffer for each thread that has had one. Only the pages in use take memory.
const BUFFER_BYTES: usize = 33 << 20;

/// An object that is being sent. Each part waits in a file until it is whole, so that a slow sender takes no memory.
#[derive(Debug)]
pub struct Upload {
    objects: Objects,
    name: String,
    parts: Option<Box<dyn MultipartUpload>>,
}

/// A whole object. Dropping it deletes it, unless a row may name it.
#[derive(Debug)]
pub struct Uploaded {
    objects: Objects,
    name: String,
    may_be_named: AtomicBool,
}

impl Upload {
    pub const PART_BYTES: u64 = 16 << 20;
    /// S3 takes 10,000 parts.
    pub const LARGEST: u64 = 10_000 * Self::PART_BYTES - 1;

    pub fn new(objects: &Objects) -> Self {
        Self { name: objects.new_name(), objects: objects.clone(), parts: None }
    }

    /// Sends the first `bytes` of a file as the next part. If it is the last, that makes the object.
    pub async fn send(&mut self, file: File, bytes: u64, is_last: bool) -> Result<()> {
        let (Objects { place, store, memory, .. }, name) = (&self.objects, Path::from(self.name.as_str()));
        if self.parts.is_none() && matches!(place, ArtifactPlace::Folder(_)) {
            // A write would make the folder anew, on the disk below one that is not mounted.
            self.objects.check().await?;
        }
        let _permit = memory.acquire_many(bytes as u32).await;
        let read = tokio::task::spawn_blocking(move || {
            let mut part = Vec::with_capacity(BUFFER_BYTES);
            part.resize(bytes as usize, 0);
            file.read_exact_at(&mut part, 0).map(|()| PutPayload::from(part))
        });
        let part = read.await.map_err(std::io::Error::from)??;
        let send = async {
            let parts = match &mut self.parts {
                Some(parts) => parts,
                None if is_last => return store.put(&name, part).await.map(drop),
                none => none.insert(store.put_multipart(&name).await?),
            };
            if bytes > 0 {
                parts.put_part(part).await?;
            }
            if is_last {
                parts.complete().await?;
                self.parts = None;
            }
            Ok(())
        };
        send.await.map_err(|error| place.failure(error))
    }

    pub fn into_uploaded(self) -> Uploaded {
        Uploaded { objects: self.objects.clone(), name: self.name.clone(), may_be_named: AtomicBool::new(false) }
    }
}

impl Drop for Upload {
    fn drop(&mut self) {
        if let (Some(mut parts), Ok(runtime)) = (self.parts.take(), tokio::runtime::Handle::try_current()) {
            runtime.spawn(async move { parts.abort().await });
        }
    }
}

impl Uploaded {
    /// Its name, for a row. If that is never committed, the next term's sweep deletes the object.
    pub fn keep(&self) -> &str {
        self.may_be_named.store(true, Ordering::Relaxed);
        &self.name
    }
}

impl Drop for Uploaded {
    fn drop(&mut self) {
        if !*self.may_be_named.get_mut() {
            self.objects.delete(vec![std::mem::take(&mut self.name)]);
        }
    }
}
