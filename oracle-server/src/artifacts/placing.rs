//! Finding a database's artifacts. It records where they are, so a wrong or a forgotten `--artifacts` loses none.

use std::io::{Seek, Write};

use tokio_stream::StreamExt;
use tuner_core::Digest;

use super::Artifacts;
use crate::error::Result;
use crate::objects::Objects;
use crate::store::{Placement, Store};
use crate::{ArtifactPlace, Error, Folder, Reader};

/// A node may reach the same place under another name, which `given` then is.
fn recorded(placement: Placement, given: Option<&ArtifactPlace>) -> Result<Objects> {
    let place = given.cloned().map_or_else(|| placement.location.parse().map_err(Error::Unable), Ok)?;
    Objects::new(place, placement.id)
}

/// Checks that this node reaches the artifacts, before it has to.
pub async fn check_place(placement: Placement, given: Option<&ArtifactPlace>) -> Result<()> {
    recorded(placement, given)?.check().await
}

impl Artifacts {
    /// For a reader of a database.
    pub async fn find(folder: &Folder, reader: &Reader) -> Result<Self> {
        let objects = reader.placement().await?.map(|placement| recorded(placement, None)).transpose()?;
        Ok(Self { files: folder.files(), objects })
    }

    /// For its writer. A database without artifacts takes the `given` place.
    pub async fn open(folder: &Folder, given: Option<&ArtifactPlace>, store: &mut Store) -> Result<Self> {
        let mut objects = match (store.placement().await?, given) {
            (Some(placement), _) => recorded(placement, given)?,
            (None, None) => return Ok(folder.files().into()),
            (None, Some(place)) if store.artifacts_in_use().await?.is_empty() => Objects::create(place.clone()).await?,
            (None, Some(place)) => {
                let folder = folder.path().display();
                return Err(Error::Unable(format!(
                    "{folder} holds its own artifacts, and so takes no `--artifacts`; `tuner copy {folder} NEW_FOLDER \
                     --artifacts {place}` moves them"
                )));
            }
        };
        store.set_placement(Some(Placement { location: objects.place.to_string(), id: objects.id.clone() })).await?;
        objects.term = store.term().await?;
        store.commit().await?;
        Ok(Self { files: folder.files(), objects: Some(objects) })
    }
}

/// An artifact of a folder's database, as a file.
pub async fn open_artifact(folder: &Folder, reader: &Reader, digest: &Digest) -> Result<std::fs::File> {
    let artifacts = Artifacts::find(folder, reader).await?;
    if !artifacts.are_objects() {
        return Ok(std::fs::File::open(folder.artifact(digest))?);
    }
    let (mut chunks, mut file) = (artifacts.read(digest, reader).await?, tempfile::tempfile()?);
    while let Some(chunk) = chunks.try_next().await? {
        file.write_all(&chunk)?;
    }
    file.rewind()?;
    Ok(file)
}
