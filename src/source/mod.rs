//! Reading studies, from an oracle or from its folder.

mod changes;

use std::fs::File;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::Result;
use oracle_server::{Folder, Reader};
use tuner_core::activity::{AttemptView, WorkerView};
use tuner_core::query::TrialQuery;
use tuner_core::trace::{StepPage, StepRange};
use tuner_core::work::AttemptLog;
use tuner_core::{Artifact, KeptModel, Overview, Trial};
use tuner_proto::{Address, Client, archive};

pub use self::changes::{Changes, Outage};
use crate::BadInput;

/// A folder can be read while its oracle is frozen, which must not hold up the answer for long.
const PROBLEM_DEADLINE: Duration = Duration::from_secs(3);

/// Where studies are read from. A folder is read directly, which disturbs no oracle that runs in it.
pub enum Source {
    Oracle(Box<Client>),
    Folder(Reader, Folder),
}

/// Calls the method that a client and a reader have in common.
macro_rules! either {
    ($source:ident.$method:ident($($argument:expr),*)) => {
        match $source {
            Source::Oracle(client) => client.$method($($argument),*).await.map_err(anyhow::Error::from),
            Source::Folder(reader, _) => reader.$method($($argument),*).await.map_err(anyhow::Error::from),
        }
    };
}

/// Blames the arguments for a study or a trial that is not there.
fn if_missing(error: anyhow::Error) -> anyhow::Error {
    use oracle_server::Error::{NoStudy, NoTrial};
    let is_missing = matches!(error.downcast_ref(), Some(tuner_proto::Error::NotFound(_)))
        || matches!(error.downcast_ref(), Some(NoStudy { .. } | NoTrial { .. }));
    if is_missing { BadInput(error.to_string()).into() } else { error }
}

impl Source {
    pub async fn studies(&self) -> Result<Vec<Overview>> {
        either!(self.studies())
    }

    pub async fn study(&self, name: &str) -> Result<Overview> {
        either!(self.study(name)).map_err(if_missing)
    }

    pub async fn trial(&self, name: &str, number: u32) -> Result<Trial> {
        either!(self.trial(name, number)).map_err(if_missing)
    }

    /// The first trials that meet a query. The page may end before the limit, but is empty only if none does.
    pub async fn page_of_trials(&self, name: &str, query: &TrialQuery) -> Result<Vec<Trial>> {
        either!(self.page_of_trials(name, query))
    }

    pub async fn best_trials(&self, name: &str, count: u32) -> Result<Vec<Trial>> {
        either!(self.best_trials(name, count))
    }

    pub async fn attempts(&self, name: &str, trial: u32, count: u32) -> Result<Vec<AttemptView>> {
        either!(self.attempts(name, Some(trial), count))
    }

    pub async fn logs(&self, name: &str, trial: u32, execution: Option<u32>) -> Result<Vec<AttemptLog>> {
        either!(self.logs(name, trial, execution)).map_err(if_missing)
    }

    pub async fn steps(&self, name: &str, range: StepRange) -> Result<StepPage> {
        either!(self.steps(name, range))
    }

    pub async fn metric_names(&self, name: &str) -> Result<Vec<String>> {
        either!(self.metric_names(name))
    }

    pub async fn workers(&self, name: &str) -> Result<Vec<WorkerView>> {
        either!(self.workers(Some(name)))
    }

    pub async fn model(&self, name: &str, trial: Option<u32>, execution: Option<u32>) -> Result<KeptModel> {
        either!(self.model(name, trial, execution))
    }

    /// Where the oracle is, unless this is a folder in which none runs.
    pub fn oracle(&self) -> Option<Address> {
        match self {
            Self::Oracle(client) => Some(client.address().clone()),
            Self::Folder(_, folder) => folder.running_oracle(),
        }
    }

    /// Why the oracle cannot store writes. One that is too old to be asked, or is just leaving, has no problem.
    pub async fn oracle_problem(&self) -> Option<String> {
        let client = match self {
            Self::Oracle(client) => Client::clone(client),
            Self::Folder(_, folder) => Client::new(&folder.running_oracle()?),
        };
        match tokio::time::timeout(PROBLEM_DEADLINE, client.oracle_problem()).await {
            Ok(answer) => answer.ok()?,
            Err(_) => Some(format!("no answer in {PROBLEM_DEADLINE:?}; it may be frozen or overloaded")),
        }
    }

    /// Unpacks an artifact into the empty folder `into`, and gives the path of its top entry.
    pub async fn fetch(&self, artifact: &Artifact, into: &Path) -> Result<PathBuf> {
        Ok(match self {
            Self::Oracle(client) => client.download(artifact, into).await?,
            Self::Folder(_, folder) => archive::unpack(File::open(folder.artifact(&artifact.sha256))?, artifact, into)?,
        })
    }
}
