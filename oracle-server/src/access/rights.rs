//! What callers may do, with and without a token.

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
    /// Every call takes one of the tokens, and writing takes the first.
    Tokens { write: Token, read: Token },
}

impl Access {
    /// The token that writing takes.
    pub(crate) fn token(&self) -> Option<&Token> {
        match self {
            Self::Open => None,
            Self::ReadOnlyWithout(token) | Self::Token(token) | Self::Tokens { write: token, .. } => Some(token),
        }
    }

    /// What a caller without a token may do.
    pub(crate) fn anonymous(&self) -> Right {
        match self {
            Self::Open => Right::Write,
            Self::ReadOnlyWithout(_) => Right::Read,
            Self::Token(_) | Self::Tokens { .. } => Right::Probe,
        }
    }
}

/// What a caller may do, or a request needs. Each includes those before it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Right {
    /// Ask whether the oracle is healthy.
    Probe,
    Read,
    Write,
}
