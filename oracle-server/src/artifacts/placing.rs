//! Finding a database's artifacts. It records where they are, so a wrong or a forgotten `--artifacts` loses none.

use std::io::{Seek, Write};
use std::os::unix::fs::MetadataExt;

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
    let (location, objects) = (placement.location.clone(), recorded(placement, given)?);
    match objects.check().await {
        Err(Error::ArtifactsAway(cause)) if objects.place.to_string() != location => {
            let advice = "leave `--artifacts` out, or first copy that place's content to the new one";
            Err(Error::ArtifactsAway(format!("{cause}. They were last in {location}; {advice}")))
        }
        checked => checked.inspect(|()| tracing::info!("found the artifacts in {}", objects.place)),
    }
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
            (Some(placement), _) if is_copy(folder, &placement).await => {
                let (copy, original) = (folder.path().display(), placement.user);
                return Err(Error::Unable(format!(
                    "{copy} is a copy of {original}, and each would delete the other's artifacts; make a copy with \
                     `tuner backup`, or remove the original"
                )));
            }
            (Some(placement), _) => recorded(placement, given)?,
            (None, None) => return Ok(folder.files().into()),
            (None, Some(place)) if store.artifacts_in_use().await?.is_empty() => {
                tracing::info!("the artifacts go to {place}");
                Objects::create(place.clone()).await?
            }
            (None, Some(place)) => {
                let folder = folder.path().display();
                return Err(Error::Unable(format!(
                    "{folder} holds its own artifacts, and so takes no `--artifacts`; `tuner copy {folder} NEW_FOLDER \
                     --artifacts {place}` moves them"
                )));
            }
        };
        let (location, user) = (objects.place.to_string(), folder.path().canonicalize()?.to_string_lossy().into());
        store.set_placement(Some(Placement { location, id: objects.id.clone(), user })).await?;
        objects.term = store.term().await?;
        store.commit().await?;
        Ok(Self { files: folder.files(), objects: Some(objects) })
    }
}

/// Whether the database that last used the artifacts is another, and still there. A copy to another machine passes.
async fn is_copy(folder: &Folder, placement: &Placement) -> bool {
    let original = Folder::new(&placement.user);
    let [own, other] = [folder, &original].map(|it| it.database().metadata().ok().map(|file| (file.dev(), file.ino())));
    if own.is_none() || other.is_none() || own == other {
        return false;
    }
    let reader = Reader::glance(&original);
    let found = reader.placement().await;
    reader.close().await;
    found.is_ok_and(|found| found.is_some_and(|found| found.id == placement.id))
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
