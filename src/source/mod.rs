//! Reading studies, from an oracle or from its folder.

pub mod changes;

use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::Result;
use oracle_server::{Dashboard, Folder, Reader, open_artifact};
use tuner_core::activity::{AttemptView, ExecutionTime, Records, WorkerView};
use tuner_core::query::TrialQuery;
use tuner_core::trace::{StepPage, StepRange};
use tuner_core::work::AttemptLog;
use tuner_core::{Artifact, KeptModel, Overview, Trial};
use tuner_proto::{Address, Client, archive};

use crate::BadInput;

/// A folder can be read while its oracle is frozen, which must not hold up the answer for long.
const PROBLEM_DEADLINE: Duration = Duration::from_secs(3);

/// Where studies are read from. A folder is read directly, which disturbs no oracle that runs in it.
pub enum Source {
    Oracle(Box<Client>),
    Folder(Reader, Folder),
}

/// Defines methods that call their namesake of the client or of the reader, and may pass its error through a function.
macro_rules! forward {
    ($($(#[$doc:meta])* fn $method:ident($($argument:ident: $type:ty),*) -> $answer:ty $(, $on_error:ident)?;)*) => {
        $($(#[$doc])*
        pub async fn $method(&self, $($argument: $type),*) -> Result<$answer> {
            match self {
                Self::Oracle(client) => client.$method($($argument),*).await.map_err(anyhow::Error::from),
                Self::Folder(reader, _) => reader.$method($($argument),*).await.map_err(anyhow::Error::from),
            }$(.map_err($on_error))?
        })*
    };
}

/// A study or a trial that is not there is a fault of the arguments.
fn if_missing(error: anyhow::Error) -> anyhow::Error {
    use oracle_server::Error::{NoStudy, NoTrial};
    let is_missing = matches!(error.downcast_ref(), Some(tuner_proto::Error::NotFound(_)))
        || matches!(error.downcast_ref(), Some(NoStudy { .. } | NoTrial { .. }));
    if is_missing { BadInput(error.to_string()).into() } else { error }
}

impl Source {
    forward! {
        fn studies() -> Vec<Overview>;
        fn study(name: &str) -> Overview, if_missing;
        fn trial(name: &str, number: u32) -> Trial, if_missing;
        /// The first trials that meet a query. The page may end before the limit, but is empty only if none does.
        fn page_of_trials(name: &str, query: &TrialQuery) -> Vec<Trial>;
        fn best_trials(name: &str, count: u32) -> Vec<Trial>;
        fn front(name: &str, count: u32) -> Vec<Trial>;
        fn lineage(name: &str, trial: Option<u32>) -> Vec<Trial>, if_missing;
        fn attempts(name: &str, trial: Option<u32>, count: u32) -> Vec<AttemptView>;
        fn logs(name: &str, trial: u32, execution: Option<u32>) -> Vec<AttemptLog>, if_missing;
        fn steps(name: &str, range: StepRange) -> StepPage;
        fn metric_names(name: &str) -> Vec<String>;
        fn result_names(name: &str) -> Vec<String>;
        fn durations(name: &str, trials: &[u32]) -> Vec<ExecutionTime>;
        fn records(name: &str) -> Records;
        fn workers(study: Option<&str>) -> Vec<WorkerView>;
        fn model(name: &str, trial: Option<u32>, execution: Option<u32>) -> KeptModel;
    }

    /// A study as one HTML file.
    pub async fn report(&self, name: &str) -> Result<String> {
        match self {
            Self::Oracle(client) => client.report(name).await.map_err(anyhow::Error::from),
            Self::Folder(_, folder) => Dashboard::report(folder, name).await.map_err(anyhow::Error::from),
        }
        .map_err(if_missing)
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

    /// Writes an artifact to `file` as it is.
    pub async fn fetch_archive(&self, artifact: &Artifact, file: &Path) -> Result<()> {
        match self {
            Self::Oracle(client) => client.download_archive(artifact, file).await?,
            Self::Folder(reader, folder) => {
                archive::copy_checked(open_artifact(folder, reader, &artifact.sha256).await?, artifact, file)?
            }
        }
        Ok(())
    }

    /// Unpacks an artifact into the empty folder `into`, and gives the path of its top entry.
    pub async fn fetch(&self, artifact: &Artifact, into: &Path) -> Result<PathBuf> {
        Ok(match self {
            Self::Oracle(client) => client.download(artifact, into).await?,
            Self::Folder(reader, folder) => {
                archive::unpack(open_artifact(folder, reader, &artifact.sha256).await?, artifact, into)?
            }
        })
    }
}
