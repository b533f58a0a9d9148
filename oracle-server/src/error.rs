//! Why the oracle refuses or fails a request.

use std::io;
use std::sync::Arc;

use tonic::Status;
use tuner_core::spec::SpecError;
use tuner_core::{Digest, hint};

use crate::sql::{describe, is_damage, is_disk_fault, is_rejection};

/// Why the oracle refuses or fails a request.
#[derive(Debug, Clone, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    #[error("there is no study `{name}`; {}", hint::alternatives(.name, "studies", .known))]
    NoStudy { name: String, known: Vec<String> },
    #[error("study `{0}` is gone, and another now has its name")]
    StudyReplaced(String),
    #[error("study `{study}` has no trial {number}; it has {}", hint::counted(*.trials, "trial"))]
    NoTrial { study: String, number: u32, trials: u32 },
    #[error("this oracle gave no such lease, or its study was deleted")]
    NoLease,
    #[error("the oracle has no artifact {0}")]
    NoArtifact(Digest),
    #[error("{0}")]
    NoModel(String),
    #[error("this attempt was superseded or handed back, and no longer owns its execution")]
    Superseded,
    #[error(
        "the oracle was restored from a backup, and may lack steps of this attempt; it goes back to its checkpoint"
    )]
    StepsMissing,
    #[error("this version cannot read the study `{name}`: {cause}. Go back to the version that wrote it, or delete it")]
    Unreadable { name: String, cause: String },
    #[error("a different study is already named `{0}`; use UpdateStudy to change it")]
    StudyExists(String),
    #[error(transparent)]
    BadSpec(SpecError),
    #[error(transparent)]
    BadChange(SpecError),
    #[error("{0}")]
    BadNotes(String),
    #[error("{0}")]
    Unable(String),
    #[error("{}: {}", trouble(.0), describe(.0))]
    Store(Arc<sqlx::Error>),
    #[error("the oracle cannot use its folder of artifacts: {0}")]
    Disk(Arc<io::Error>),
    #[error("the oracle cannot use its artifacts in {0}")]
    ArtifactsAway(String),
    #[error("the oracle is shutting down")]
    ShuttingDown,
}

pub(crate) type Result<T> = std::result::Result<T, Error>;

fn trouble(error: &sqlx::Error) -> &'static str {
    if is_damage(error) {
        "the oracle's database is damaged, and should be restored from a backup"
    } else if is_disk_fault(error) {
        "the oracle cannot use its database, since its disk is full or failing"
    } else if is_rejection(error) {
        "the oracle's database rejects this request"
    } else {
        "the oracle cannot use its database"
    }
}

impl From<sqlx::Error> for Error {
    fn from(error: sqlx::Error) -> Self {
        Self::Store(Arc::new(error))
    }
}

impl From<io::Error> for Error {
    fn from(error: io::Error) -> Self {
        Self::Disk(Arc::new(error))
    }
}

impl From<Error> for Status {
    fn from(error: Error) -> Self {
        let message = error.to_string();
        match error {
            Error::NoArtifact(_)
            | Error::NoModel(_)
            | Error::NoStudy { .. }
            | Error::StudyReplaced(_)
            | Error::NoTrial { .. }
            | Error::NoLease => Self::not_found(message),
            Error::Superseded | Error::StepsMissing => Self::aborted(message),
            Error::StudyExists(_) => Self::already_exists(message),
            Error::BadSpec(_) | Error::BadNotes(_) => Self::invalid_argument(message),
            Error::BadChange(_) | Error::Unable(_) | Error::Unreadable { .. } => Self::failed_precondition(message),
            Error::Store(_) | Error::ShuttingDown => Self::unavailable(message),
            Error::ArtifactsAway(_) => {
                tracing::error!("{message}");
                Self::unavailable(message)
            }
            Error::Disk(_) => {
                tracing::error!("{message}");
                Self::resource_exhausted(message)
            }
        }
    }
}
