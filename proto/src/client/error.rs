//! Why a call failed, sorted by what the caller can do about it.

use std::io;
use std::path::{Path, PathBuf};
use std::time::Duration;

use tokio_rustls::rustls::{self, CertificateError};
use tonic::{Code, Status};

use super::Address;
use crate::convert::Invalid;

/// The message with which a standby answers every call, as `UNAVAILABLE`.
pub const STANDS_BY: &str =
    "this oracle is a standby, and another may be leading; give all their addresses, with commas";

/// How long a client that was let in bears being denied. Kubernetes takes a minute or two to give a pod a new secret.
pub const RENEWAL: Duration = Duration::from_secs(300);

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
        let unavailable = |cause| Self::Unavailable { address: address.to_string(), cause };
        // A status with a source comes from the transport. Its own text is vague, and its deepest cause is not.
        let causes = std::iter::successors(std::error::Error::source(status), |error| error.source());
        if let Some(problem) = causes.clone().find_map(tls_problem) {
            return Self::Denied(format!("no TLS with the oracle at {address}: {problem}"));
        } else if let Some(cause) = causes.last() {
            return unavailable(cause.to_string());
        }
        let message = status.message().to_owned();
        match status.code() {
            code if is_foreign(status) => unavailable(format!(
                "what answers is a proxy, another server or an older oracle; it says {code:?}: {message:?}"
            )),
            Code::NotFound => Self::NotFound(message),
            Code::Unauthenticated | Code::PermissionDenied => Self::Denied(message),
            Code::ResourceExhausted => Self::NoRoom(message),
            Code::DataLoss => Self::Damaged(message),
            Code::Aborted => Self::Superseded(message),
            Code::InvalidArgument | Code::AlreadyExists | Code::FailedPrecondition | Code::OutOfRange => {
                Self::Refused(message)
            }
            _ => unavailable(message),
        }
    }
}

/// Whether a status cannot be the oracle's answer to one of its calls. Tonic makes a status of any HTTP error, and a
/// proxy's error page may set one.
fn is_foreign(status: &Status) -> bool {
    // These are the answer's headers. A status at the end of a stream has none.
    let headers = status.metadata();
    let is_grpc = headers.get("content-type").is_some_and(|kind| kind.as_bytes().starts_with(b"application/grpc"));
    match status.code() {
        _ if !is_grpc && !headers.is_empty() => true,
        Code::Unimplemented => true,
        // Every release of the oracle names what it wants.
        Code::Unauthenticated | Code::PermissionDenied => {
            !["token", "TLS"].iter().any(|word| status.message().contains(word))
        }
        _ => false,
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_what_the_oracle_could_have_said_is_a_refusal() {
        const GRPC: (&str, &str) = ("content-type", "application/grpc");
        const PAGE: (&str, &str) = ("content-type", "text/html");
        const NGINX: (&str, &str) = ("server", "nginx");
        for (code, message, header, is_refusal) in [
            (Code::NotFound, "no such lease", Some(GRPC), true),
            (Code::DataLoss, "at the end of a stream", None, true),
            (Code::Unauthenticated, "this is not the oracle's token", Some(GRPC), true),
            (Code::Unimplemented, "", Some(GRPC), false),
            (Code::Unimplemented, "mapped from HTTP status code 404", None, false),
            (Code::Unauthenticated, "mapped from HTTP status code 401", None, false),
            (Code::PermissionDenied, "RBAC: access denied", Some(GRPC), false),
            (Code::NotFound, "not found", Some(PAGE), false),
            (Code::ResourceExhausted, "too large", Some(NGINX), false),
        ] {
            let mut status = Status::new(code, message);
            if let Some((name, value)) = header {
                status.metadata_mut().insert(name, value.parse().unwrap());
            }
            let error = Error::new(&"localhost:1".parse().unwrap(), &status);
            assert_eq!(!matches!(error, Error::Unavailable { .. }), is_refusal, "{error:?}");
            assert!(error.to_string().contains(message));
        }
    }
}
