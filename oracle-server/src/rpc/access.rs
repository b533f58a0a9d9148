//! Who may call what.

use sha2::{Digest, Sha256};
use tonic::{Request, Status};
use tuner_proto::Token;

/// Who may call an oracle.
#[derive(Debug, Clone)]
pub enum Access {
    /// Anybody.
    Open,
    /// Anybody may read. Writing takes the token.
    ReadOnlyWithout(Token),
    /// Every call takes the token.
    Token(Token),
}

impl Access {
    pub(crate) fn token(&self) -> Option<&Token> {
        match self {
            Self::Open => None,
            Self::ReadOnlyWithout(token) | Self::Token(token) => Some(token),
        }
    }

    /// The message of a request that changes nothing.
    pub(super) fn read<T>(&self, request: Request<T>) -> Result<T, Status> {
        match self {
            Self::Token(_) => self.write(request),
            Self::Open | Self::ReadOnlyWithout(_) => Ok(request.into_inner()),
        }
    }

    /// The message of any other request.
    pub(super) fn write<T>(&self, request: Request<T>) -> Result<T, Status> {
        let sent =
            request.metadata().get("authorization").and_then(|header| header.as_bytes().strip_prefix(b"Bearer "));
        match (self.token(), sent) {
            (None, _) => Ok(request.into_inner()),
            // How long two hashes take to compare says nothing about the token.
            (Some(token), Some(sent)) if Sha256::digest(sent) == Sha256::digest(token.reveal()) => {
                Ok(request.into_inner())
            }
            (Some(_), Some(_)) => Err(Status::unauthenticated("this is not the oracle's token")),
            (Some(_), None) => Err(Status::unauthenticated(
                "this call needs the oracle's token: pass `--token-file`, or send `authorization: Bearer …`",
            )),
        }
    }
}
