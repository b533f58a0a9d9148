//! Receiving a copy of an oracle's folder.

use std::time::Duration;

use prost::bytes::Bytes;
use tonic::Streaming;
use tuner_core::Digest;

use super::{Client, Result};
use crate::convert::{self, Invalid};
use crate::v1::backup_response::Piece;
use crate::v1::{BackupRequest, BackupResponse};

/// The oracle copies its whole database before the first piece.
const LONGEST_PAUSE: Duration = Duration::from_secs(3600);

/// A piece of a backup, which begins with the chunks of the database.
#[derive(Debug, Clone, PartialEq)]
pub enum BackupPiece {
    Chunk(Bytes),
    /// The chunks from here on are this artifact's.
    Artifact(Digest),
    End,
}

/// A backup as it arrives.
#[derive(Debug)]
pub struct BackupPieces {
    client: Client,
    stream: Streaming<BackupResponse>,
}

impl Client {
    pub async fn backup(&self) -> Result<BackupPieces> {
        let client = self.apart();
        let stream = client.call(client.grpc().backup(BackupRequest {})).await?;
        Ok(BackupPieces { client, stream })
    }
}

impl BackupPieces {
    pub async fn next(&mut self) -> Result<Option<BackupPiece>> {
        let message = self.client.within(LONGEST_PAUSE, self.stream.message()).await?;
        Ok(message.map(TryInto::try_into).transpose()?)
    }
}

impl TryFrom<BackupResponse> for BackupPiece {
    type Error = Invalid;

    fn try_from(message: BackupResponse) -> std::result::Result<Self, Invalid> {
        match message.piece {
            Some(Piece::Chunk(chunk)) => Ok(Self::Chunk(chunk)),
            Some(Piece::Sha256(text)) => convert::digest(&text).map(Self::Artifact),
            Some(Piece::End(_)) => Ok(Self::End),
            None => Err(Invalid::new("piece", "expected one, found none")),
        }
    }
}

impl From<BackupPiece> for BackupResponse {
    fn from(piece: BackupPiece) -> Self {
        let piece = match piece {
            BackupPiece::Chunk(chunk) => Piece::Chunk(chunk),
            BackupPiece::Artifact(digest) => Piece::Sha256(digest.to_string()),
            BackupPiece::End => Piece::End(true),
        };
        Self { piece: Some(piece) }
    }
}
