//! Why a call failed, sorted by what the caller can do about it.

use std::io;
use std::path::{Path, PathBuf};

use tokio_rustls::rustls::{self, CertificateError};
use tonic::{Code, Status};

use super::Address;
use crate::convert::Invalid;

/// Why a call to the oracle failed.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The call may or may not have had its effect, and may succeed if it is made again.
    #[error("cannot reach the oracle at {address}: {cause}")]
    Unavailable { address: String, cause: String },
    /// There is no such study, trial or lease.
    #[error("{0}")]
    NotFound(String),
    /// The attempt no longer owns its execution.
    #[error("{0}")]
    Superseded(String),
    /// The same request would be refused again.
    #[error("{0}")]
    Refused(String),
    /// The token is missing, wrong or read-only, or the two sides do not agree on TLS.
    #[error("{0}")]
    Denied(String),
    /// The oracle cannot store an artifact.
    #[error("{0}")]
    NoRoom(String),
    /// An artifact is missing, or is not what its hash says.
    #[error("{0}")]
    Damaged(String),
    /// A file on this side cannot be read or written.
    #[error("{path}: {cause}")]
    File { path: PathBuf, cause: io::Error },
    #[error("the oracle's answer makes no sense to this program: {0}")]
    Invalid(#[from] Invalid),
}

impl Error {
    pub(super) fn file(path: &Path, cause: io::Error) -> Self {
        Self::File { path: path.to_owned(), cause }
    }

    pub(super) fn new(address: &Address, status: &Status) -> Self {
        let message = status.message().to_owned();
        match status.code() {
            Code::NotFound => Self::NotFound(message),
            Code::Unauthenticated | Code::PermissionDenied => Self::Denied(message),
            // A status with a source comes from the transport, and not from the oracle.
            Code::ResourceExhausted if std::error::Error::source(status).is_none() => Self::NoRoom(message),
            Code::DataLoss => Self::Damaged(message),
            Code::Aborted => Self::Superseded(message),
            Code::InvalidArgument | Code::AlreadyExists | Code::FailedPrecondition | Code::OutOfRange => {
                Self::Refused(message)
            }
            Code::Unimplemented => Self::Refused(format!("{address} is not an oracle, or is an older one")),
            _ => {
                // A transport error's own text is vague, and its deepest cause is not.
                let causes = std::iter::successors(std::error::Error::source(status), |error| error.source());
                if let Some(problem) = causes.clone().find_map(tls_problem) {
                    return Self::Denied(format!("no TLS with the oracle at {address}: {problem}"));
                }
                let cause = causes.last().map_or(message, ToString::to_string);
                Self::Unavailable { address: address.to_string(), cause }
            }
        }
    }
}

/// What to do about a handshake that would fail again.
fn tls_problem(error: &(dyn std::error::Error + 'static)) -> Option<String> {
    match error.downcast_ref::<io::Error>()?.get_ref()?.downcast_ref()? {
        rustls::Error::InvalidCertificate(
            CertificateError::UnknownIssuer | CertificateError::BadSignature | CertificateError::Other(_),
        ) => Some("no trusted authority vouches for its certificate; name the right one with `--tls-ca`".to_owned()),
        rustls::Error::InvalidCertificate(problem) => Some(problem.to_string()),
        rustls::Error::InvalidMessage(rustls::InvalidMessage::InvalidContentType) => {
            Some("it speaks plain HTTP; use `http://`, or give it `--tls-cert`".to_owned())
        }
        _ => None,
    }
}
