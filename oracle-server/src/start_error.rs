//! Why an oracle cannot start.

use std::io;
use std::path::PathBuf;

use crate::Error;
use crate::sql::{describe, is_disk_fault, primary_code};

/// Why an oracle, or a reader of its folder, cannot start.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum StartError {
    #[error("cannot use the folder {path}")]
    Folder { path: PathBuf, source: io::Error },
    #[error("an oracle is already running in {path}; use that one, stop it, or choose another `--dir`")]
    Locked { path: PathBuf },
    #[error("there are no studies in {path}; name an oracle's folder with `--dir`, or its address with `--oracle`")]
    Empty { path: PathBuf },
    #[error("cannot open {path}: {cause}")]
    Database { path: PathBuf, cause: Unusable },
    #[error("cannot use {database}: {cause}")]
    #[non_exhaustive]
    Postgres { database: String, cause: Unusable },
    #[error(
        "{path} has a database of its own, so an oracle with `--database` needs another `--dir`; `tuner copy` moves \
         the studies"
    )]
    #[non_exhaustive]
    TwoDatabases { path: PathBuf },
    #[error("cannot listen on {address}")]
    Listen { address: String, source: io::Error },
    #[error(
        "other machines can reach {address}, and could run anything on the workers; guard it with `--token-file`, or \
         allow that with `--insecure`"
    )]
    Exposed { address: String },
    #[error("cannot use {path} for TLS: {problem}")]
    Tls { path: PathBuf, problem: String },
    #[error("the KerasTuner port {address} takes no credentials, and {risk}; `--kerastuner-insecure` allows that")]
    Unguarded { address: String, risk: &'static str },
    #[error("cannot serve reflection")]
    Reflection(#[from] tonic_reflection::server::Error),
    #[error(transparent)]
    Load(#[from] Error),
}

/// Why a database cannot be used.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Unusable {
    #[error("it is from a newer version of this program (schema {found}, where this one knows {known}); upgrade")]
    Newer { found: i64, known: i64 },
    #[error("it is from an older version of this program; start `oracle-server` in its folder to bring it up to date")]
    Older,
    #[error("it is from a build of this program with another schema; use that build")]
    OtherSchema,
    #[error("it is not an oracle's database, or its header is damaged; choose another `--dir`, or restore a backup")]
    Foreign,
    #[error("it is damaged ({0}); restore a backup")]
    Damaged(String),
    #[error("it is missing, since the backup into its folder did not finish")]
    UnfinishedBackup,
    #[error(
        "its folder is that of an oracle whose studies are in {0}; start it with `--database`, or reach it with \
         `--oracle`. For other studies, choose another folder, or delete `oracle.server` in this one"
    )]
    OnServer(String),
    #[error("{0}")]
    Unsuitable(String),
    #[error("its disk is full or failing ({0}); make room, and try again")]
    Disk(sqlx::Error),
    #[error("{}", describe(.0))]
    Other(sqlx::Error),
}

impl From<sqlx::Error> for Unusable {
    fn from(error: sqlx::Error) -> Self {
        match primary_code(&error) {
            Some(libsqlite3_sys::SQLITE_NOTADB) => Self::Foreign,
            Some(libsqlite3_sys::SQLITE_CORRUPT) => Self::Damaged(error.to_string()),
            _ if is_disk_fault(&error) => Self::Disk(error),
            _ => Self::Other(error),
        }
    }
}
