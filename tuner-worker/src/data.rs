//! A study's data, weights and code, as the very bytes that its file pinned.

use std::collections::HashMap;
use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use anyhow::{Context, Result, bail};
use tokio::sync::Mutex;
use tokio::task::spawn_blocking;
use tuner_core::Artifact;
use tuner_core::spec::{Data, Train};
use tuner_proto::archive;

use crate::link::Link;

const UNUSED_FOR: Duration = Duration::from_secs(14 * 86_400);

/// The size and age of each file at a path, which tell whether it must be hashed again.
type Stamp = Vec<(u64, SystemTime)>;

/// Copies of the data and code that travel through the oracle. Workers that share a folder share them.
#[derive(Debug)]
pub struct DataCache {
    root: PathBuf,
    /// Held while fetching, so that a worker's slots do not all fetch the same.
    checked: Mutex<HashMap<PathBuf, (Stamp, Artifact)>>,
}

impl DataCache {
    /// Removes the copies that nobody has used for two weeks.
    pub fn open(root: PathBuf) -> Self {
        for entry in fs::read_dir(&root).into_iter().flatten().flatten() {
            let age = entry.metadata().and_then(|metadata| metadata.modified()).map(|used| used.elapsed());
            if matches!(age, Ok(Ok(age)) if age > UNUSED_FOR) {
                let _ = fs::remove_dir_all(entry.path());
            }
        }
        Self { root, checked: Mutex::default() }
    }

    /// Points each pinned path at the right bytes on this node. `scratch` is for downloads.
    pub async fn provide(&self, train: &mut Train, link: &Link, scratch: &Path) -> Result<()> {
        let stored: Vec<Artifact> = train.stored().cloned().collect();
        let Train { data, pretrained, pinned, .. } = train;
        let weights = pretrained.iter_mut().map(|path| (Train::PRETRAINED, path));
        for (key, path) in data.iter_mut().flat_map(Data::files_mut).chain(weights) {
            let Some(artifact) = pinned.get(key) else { continue };
            let mut checked = self.checked.lock().await;
            if stored.contains(artifact) {
                let folder = self.root.join(artifact.sha256.as_str());
                *path = folder.join(path.file_name().unwrap_or(archive::DATA.as_ref()));
                if !measure(&mut checked, path).await.is_ok_and(|found| found == *artifact) {
                    let section = if key == Train::PRETRAINED { "train" } else { "train.data" };
                    let fetched = fetch(link, artifact, scratch, path).await;
                    fetched
                        .with_context(|| format!("cannot fetch `{section}.{key}`; `tuner create` sends it again"))?;
                }
                mark_used(&folder);
            } else {
                let advice =
                    "it is too large to travel through the oracle, so every node needs the same copy at that path";
                let found = measure(&mut checked, path).await;
                if found.with_context(|| format!("cannot read {}; {advice}", path.display()))? != *artifact {
                    bail!("{} is not the data that the study was created with; {advice}", path.display());
                }
            }
        }
        Ok(())
    }

    /// Unpacks a snapshot of code into the new folder `target`, and gives the path of its top entry.
    pub async fn unpack(&self, artifact: &Artifact, link: &Link, target: &Path) -> Result<PathBuf> {
        let folder = self.root.join(artifact.sha256.as_str());
        let (file, download) = (folder.join("code.tar"), target.with_extension("tar"));
        let unpack = || {
            let (file, artifact, target) = (file.clone(), artifact.clone(), target.to_owned());
            spawn_blocking(move || {
                let _ = fs::remove_dir_all(&target);
                fs::create_dir(&target)?;
                archive::unpack(File::open(file)?, &artifact, &target)
            })
        };
        let _fetching = self.checked.lock().await;
        mark_used(&folder);
        if let Ok(top) = unpack().await? {
            return Ok(top);
        }
        link.persist(|client| client.download_archive(artifact, &download)).await?;
        fs::create_dir_all(&folder).and_then(|()| fs::rename(&download, &file))?;
        Ok(unpack().await??)
    }
}

fn mark_used(folder: &Path) {
    let _ = File::open(folder).and_then(|folder| folder.set_modified(SystemTime::now()));
}

async fn measure(checked: &mut HashMap<PathBuf, (Stamp, Artifact)>, path: &Path) -> io::Result<Artifact> {
    let (known, source) = (checked.remove(path), path.to_owned());
    let (stamp, artifact) = spawn_blocking(move || {
        let stamp = stamp(&source)?;
        match known.filter(|(before, _)| *before == stamp) {
            Some(known) => Ok(known),
            None => archive::measure_data(&source).map(|artifact| (stamp, artifact)),
        }
    })
    .await??;
    checked.insert(path.to_owned(), (stamp, artifact.clone()));
    Ok(artifact)
}

fn stamp(path: &Path) -> io::Result<Stamp> {
    let mark = |metadata: fs::Metadata| Ok((metadata.len(), metadata.modified()?));
    archive::walk(path).map(|entry| mark(entry?.metadata()?)).collect()
}

async fn fetch(link: &Link, artifact: &Artifact, scratch: &Path, target: &Path) -> Result<()> {
    let fetched = link.persist(|client| client.download(artifact, scratch)).await?;
    target.parent().map(fs::create_dir_all).transpose()?;
    // A folder cannot be renamed over another, which is either damaged or was just fetched by another worker.
    if fs::rename(&fetched, target).is_err() && !archive::measure_data(target).is_ok_and(|found| found == *artifact) {
        let _ = fs::remove_dir_all(target);
        fs::rename(&fetched, target)?;
    }
    Ok(())
}
