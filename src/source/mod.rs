//! Reading studies, from an oracle or from its folder.

use std::fs::File;
use std::path::{Path, PathBuf};

use anyhow::Result;
use oracle_server::{Folder, Reader};
use tuner_core::work::AttemptLog;
use tuner_core::{Artifact, KeptModel, Overview, Trial};
use tuner_proto::{Client, archive};

use crate::BadInput;

/// Where studies are read from. A folder is read directly, which disturbs no oracle that runs in it.
pub enum Source {
    Oracle(Box<Client>),
    Folder(Reader, Folder),
}

impl Source {
    pub async fn study(&self, name: &str) -> Result<Overview> {
        let missing = |message: String| Err(BadInput(message).into());
        match self {
            Self::Oracle(client) => match client.study(name).await {
                Err(tuner_proto::Error::NotFound(message)) => missing(message),
                study => Ok(study?),
            },
            Self::Folder(reader, _) => match reader.study(name).await {
                Err(error @ oracle_server::Error::NoStudy { .. }) => missing(error.to_string()),
                study => Ok(study?),
            },
        }
    }

    pub async fn trials(&self, name: &str) -> Result<Vec<Trial>> {
        Ok(match self {
            Self::Oracle(client) => client.page_of_trials(name, &Default::default()).await?,
            Self::Folder(reader, _) => reader.trials(name, 0, u32::MAX).await?,
        })
    }

    pub async fn best_trials(&self, name: &str, count: u32) -> Result<Vec<Trial>> {
        Ok(match self {
            Self::Oracle(client) => client.best_trials(name, count).await?,
            Self::Folder(reader, _) => reader.best_trials(name, count).await?,
        })
    }

    pub async fn logs(&self, name: &str, trial: u32, execution: Option<u32>) -> Result<Vec<AttemptLog>> {
        Ok(match self {
            Self::Oracle(client) => client.logs(name, trial, execution).await?,
            Self::Folder(reader, _) => reader.logs(name, trial, execution).await?,
        })
    }

    pub async fn model(&self, name: &str, trial: Option<u32>, execution: Option<u32>) -> Result<KeptModel> {
        Ok(match self {
            Self::Oracle(client) => client.model(name, trial, execution).await?,
            Self::Folder(reader, _) => reader.model(name, trial, execution).await?,
        })
    }

    /// Unpacks an artifact into the empty folder `into`, and gives the path of its top entry.
    pub async fn fetch(&self, artifact: &Artifact, into: &Path) -> Result<PathBuf> {
        Ok(match self {
            Self::Oracle(client) => client.download(artifact, into).await?,
            Self::Folder(_, folder) => archive::unpack(File::open(folder.artifact(&artifact.sha256))?, artifact, into)?,
        })
    }
}
