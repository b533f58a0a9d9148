//! Copying a stopped oracle into another database, with its artifacts, and checking the copy.
//!
//! The artifacts go first, and all rows in one transaction after them. So a copy that breaks off leaves no study, and
//! can be made again.

use std::fmt;
use std::str::FromStr;

use sha2::{Digest as _, Sha256};
use tokio_stream::StreamExt;
use tuner_core::Digest;

use crate::artifacts::{self, Artifacts};
use crate::folder::Lock;
use crate::store::{Candidate, Store};
use crate::{ArtifactPlace, Error, Folder, Postgres, Reader, StartError};

type Result<T> = std::result::Result<T, StartError>;

/// Where an oracle keeps its studies.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub enum Database {
    Folder(Folder),
    Postgres(Postgres),
}

/// What a finished copy holds.
#[derive(Debug, Default, serde::Serialize)]
#[non_exhaustive]
pub struct CopySummary {
    pub studies: u64,
    pub rows: u64,
    pub artifacts: u64,
    pub artifact_bytes: u64,
    /// The artifacts that were missing or damaged in the original, and are left out.
    pub damaged: Vec<Digest>,
}

/// One of the two databases, which no oracle can use meanwhile.
struct Side {
    store: Store,
    reader: Reader,
    folder: Folder,
    _lock: Option<Lock>,
}

impl FromStr for Database {
    type Err = String;

    fn from_str(text: &str) -> std::result::Result<Self, String> {
        // A mistyped URL must not become the name of a folder, with its password.
        if ["://", "postgres:", "postgresql:", "password="].iter().any(|sign| text.contains(sign)) {
            text.parse().map(Self::Postgres)
        } else {
            Ok(Self::Folder(Folder::new(text)))
        }
    }
}

impl fmt::Display for Database {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Folder(folder) => folder.path().display().fmt(f),
            Self::Postgres(database) => database.fmt(f),
        }
    }
}

impl Database {
    /// Copies every study into `target`, which must have none, and its artifacts to `place` or into its folder.
    pub async fn copy_to(&self, target: &Self, place: Option<&ArtifactPlace>) -> Result<CopySummary> {
        let is_empty = || refusal(format!("there are no studies in {self}"));
        let placement = match self {
            Self::Folder(folder) => match Reader::check(folder).await {
                Err(StartError::Empty { .. }) => return Err(is_empty()),
                checked => checked.map(|()| None)?,
            },
            Self::Postgres(database) => Some(database.check().await?.ok_or_else(is_empty)?),
        };
        if let Self::Postgres(database) = target {
            place
                .ok_or_else(|| refusal("PostgreSQL holds no artifacts; give them a place with `--artifacts`".into()))?;
            database.check().await?;
        }
        if self.to_string() == target.to_string() {
            return Err(refusal(format!("{self} cannot be copied onto itself")));
        }
        let scratch = tempfile::tempdir().map_err(Error::from)?;
        let (mut from, mut to) = (self.take(scratch.path()).await?, target.take(scratch.path()).await?);
        if !to.store.studies().await.map_err(Error::from)?.is_empty() {
            return Err(refusal(format!("{target} has studies already; copy into a new folder or database")));
        }
        if let Some(placement) = placement {
            artifacts::check_place(placement, None).await?;
        }
        let summary = copy(&mut from, &mut to, place).await?;
        for side in [from, to] {
            side.reader.close().await;
            side.store.close().await.map_err(Error::from)?;
        }
        Ok(summary)
    }

    async fn take(&self, scratch: &std::path::Path) -> Result<Side> {
        let is_running = || refusal(format!("an oracle is running on {self}; stop it, and any standby, first"));
        match self {
            Self::Folder(folder) => {
                let lock = match folder.lock().await {
                    Err(StartError::Locked { .. }) => return Err(is_running()),
                    lock => lock?,
                };
                let store = Store::open(&folder.database()).await?;
                Ok(Side { store, reader: Reader::open(folder).await?, folder: folder.clone(), _lock: Some(lock) })
            }
            Self::Postgres(database) => {
                let locked = Candidate::new(database.clone()).try_lock().await;
                let (mut store, _) = locked.map_err(|error| database.unusable(error))?.ok_or_else(is_running)?;
                store.keep_lead_while_silent().await.map_err(|error| database.unusable(error))?;
                store.begin_term().await.map_err(|error| database.unusable(error))?;
                let reader = database.reader().map_err(|error| database.unusable(error))?;
                Ok(Side { store, reader, folder: Folder::new(scratch), _lock: None })
            }
        }
    }
}

fn refusal(message: String) -> StartError {
    Error::Unable(message).into()
}

async fn copy(from: &mut Side, to: &mut Side, place: Option<&ArtifactPlace>) -> crate::error::Result<CopySummary> {
    let originals = Artifacts::find(&from.folder, &from.reader).await?;
    // An earlier try may have left a place here, which is worth keeping only for the sweep of what it holds.
    if let Some(known) = to.store.placement().await?
        && (Some(&known.location) != place.map(ToString::to_string).as_ref()
            || artifacts::check_place(known, None).await.is_err())
    {
        to.store.set_placement(None).await?;
    }
    let copies = Artifacts::open(&to.folder, place, &mut to.store).await?;
    copies.sweep(&mut to.store).await?;
    let mut summary = CopySummary { studies: from.store.studies().await?.len() as u64, ..CopySummary::default() };
    for digest in from.store.artifacts_in_use().await? {
        let mut incoming = copies.receive()?;
        let mut chunks = match originals.read(&digest, &from.reader).await {
            Err(Error::NoArtifact(_)) => Box::pin(tokio_stream::empty()),
            chunks => chunks?,
        };
        while let Some(chunk) = chunks.try_next().await? {
            incoming.write(&chunk).await?;
        }
        let received = incoming.finish().await?;
        if received.artifact.sha256 != digest {
            summary.damaged.push(digest);
            continue;
        }
        copies.install(&received, &mut to.store).await?;
        to.store.commit().await?;
        check(&copies, &to.reader, &digest).await?;
        summary.artifacts += 1;
        summary.artifact_bytes += received.artifact.bytes;
    }
    summary.rows = to.store.copy_from(&mut from.store).await?;
    to.store.commit().await?;
    Ok(summary)
}

/// Reads a copied artifact back.
async fn check(copies: &Artifacts, reader: &Reader, digest: &Digest) -> crate::error::Result<()> {
    let (mut chunks, mut hasher) = (copies.read(digest, reader).await?, Sha256::new());
    while let Some(chunk) = chunks.try_next().await? {
        hasher.update(chunk);
    }
    match Digest::from(<[u8; 32]>::from(hasher.finalize())) {
        found if found == *digest => Ok(()),
        found => Err(Error::Unable(format!("the copy of the artifact {digest} reads back as {found}"))),
    }
}
