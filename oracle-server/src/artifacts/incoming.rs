//! An artifact on its way in.

use std::io;

use sha2::{Digest as _, Sha256};
use tempfile::TempPath;
use tokio::fs::File;
use tokio::io::{AsyncSeekExt, AsyncWriteExt};
use tuner_core::Artifact;

use crate::error::Result;
use crate::files::Files;
use crate::objects::{Upload, Uploaded};

/// An upload in progress. Dropping it removes what has arrived.
#[derive(Debug)]
pub struct Incoming {
    /// All of it or, for an object, the part that has yet to be sent.
    file: File,
    path: TempPath,
    upload: Option<Upload>,
    hasher: Sha256,
    bytes: u64,
}

/// A whole upload, which is durable but has no row yet.
#[derive(Debug)]
pub struct Received {
    pub artifact: Artifact,
    pub(super) content: Content,
}

#[derive(Debug)]
pub(super) enum Content {
    File(TempPath),
    Object(Uploaded),
}

impl Incoming {
    pub fn new(files: &Files, upload: Option<Upload>) -> io::Result<Self> {
        let (file, path) = files.scratch_file()?.into_parts();
        Ok(Self { file: file.into(), path, upload, hasher: Sha256::new(), bytes: 0 })
    }

    pub fn bytes(&self) -> u64 {
        self.bytes
    }

    /// The most that its place takes.
    pub fn limit(&self) -> u64 {
        if self.upload.is_some() { Upload::LARGEST } else { u64::MAX }
    }

    pub async fn write(&mut self, mut chunk: &[u8]) -> Result<()> {
        self.hasher.update(chunk);
        while !chunk.is_empty() {
            // Some servers want all parts but the last of one size.
            let room = Upload::PART_BYTES - self.bytes % Upload::PART_BYTES;
            let piece;
            (piece, chunk) = chunk.split_at(chunk.len().min(room as usize));
            self.file.write_all(piece).await?;
            self.bytes += piece.len() as u64;
            if piece.len() as u64 == room {
                self.send_part(Upload::PART_BYTES, false).await?;
            }
        }
        Ok(())
    }

    async fn send_part(&mut self, bytes: u64, is_last: bool) -> Result<()> {
        // Only the flush reports an error of the last write.
        self.file.flush().await?;
        if let Some(upload) = &mut self.upload {
            upload.send(self.file.try_clone().await?.into_std().await, bytes, is_last).await?;
            self.file.rewind().await?;
        }
        Ok(())
    }

    pub async fn finish(mut self) -> Result<Received> {
        self.send_part(self.bytes % Upload::PART_BYTES, true).await?;
        let content = match self.upload {
            Some(upload) => Content::Object(upload.into_uploaded()),
            None => self.file.sync_all().await.map(|()| Content::File(self.path))?,
        };
        let sha256 = <[u8; 32]>::from(self.hasher.finalize()).into();
        Ok(Received { artifact: Artifact { sha256, bytes: self.bytes }, content })
    }
}
