//! Who may ask for what. One guard stands before the whole port, so a new RPC or page is closed by default.

mod browser;
mod refusal;

use std::borrow::Cow;

use axum::http::header::{AUTHORIZATION, CONTENT_TYPE};
use axum::http::{HeaderValue, Method, Request, Version};
use base64::Engine as _;
use base64::engine::general_purpose::STANDARD as BASE64;
use sha2::{Digest, Sha256};
use subtle::ConstantTimeEq;
use tuner_proto::Token;

pub(crate) use self::browser::shield;
pub(crate) use self::refusal::Refusal;

/// An RPC is a write unless its name begins with one of these.
const READING_VERBS: [&str; 4] = ["Get", "List", "Watch", "Download"];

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

/// The two protocols of the port, each with routes of its own.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Kind {
    Call,
    Page,
}

impl Kind {
    pub fn of<B>(request: &Request<B>) -> Self {
        let content_type = request.headers().get(CONTENT_TYPE).map(HeaderValue::as_bytes);
        let is_grpc = matches!(content_type, Some(b"application/grpc" | b"application/grpc+proto"));
        if is_grpc && request.version() == Version::HTTP_2 && request.method() == Method::POST {
            Self::Call
        } else {
            Self::Page
        }
    }
}

/// Decides which requests pass.
#[derive(Debug)]
pub(crate) struct Guard {
    anonymous: Right,
    keys: Vec<Key>,
    /// The name that the port was given, if it is on loopback, where a page could get at it by DNS rebinding.
    loopback_name: Option<String>,
}

/// A token is held as its hash, so that not even its length shows in the time that a comparison takes.
struct Key {
    hash: [u8; 32],
    right: Right,
}

impl std::fmt::Debug for Key {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "Key({:?})", self.right)
    }
}

impl Guard {
    /// `owner` is one more token that may write.
    pub fn new(access: &Access, owner: &Token, loopback_name: Option<String>) -> Self {
        let key = |token: &Token, right| Key { hash: Sha256::digest(token.reveal()).into(), right };
        let mut keys = vec![key(owner, Right::Write)];
        keys.extend(access.token().map(|token| key(token, Right::Write)));
        if let Access::Tokens { read, .. } = access {
            keys.push(key(read, Right::Read));
        }
        Self { anonymous: access.anonymous(), keys, loopback_name }
    }

    /// Lets a request pass, and says which right it uses.
    pub fn admit<B>(&self, request: &Request<B>, kind: Kind) -> Result<Right, Refusal> {
        browser::check_origin(request, kind)?;
        // No page gets this far with a call. And a browser keeps a token from other host names by itself.
        if let Some(name) = &self.loopback_name
            && (kind == Kind::Page && self.anonymous > Right::Probe)
        {
            browser::check_host(request, name)?;
        }
        let needed = needed(request, kind);
        if needed <= self.anonymous {
            return Ok(needed);
        }
        let header = request.headers().get(AUTHORIZATION).ok_or(Refusal::NoToken)?;
        match sent_token(header, kind).and_then(|token| self.right_of(&token)) {
            Some(right) if right >= needed => Ok(needed),
            Some(_) => Err(Refusal::ReadOnly),
            None => Err(Refusal::WrongToken),
        }
    }

    fn right_of(&self, token: &[u8]) -> Option<Right> {
        let hash = Sha256::digest(token);
        self.keys.iter().filter(|key| key.hash.ct_eq(hash.as_slice()).into()).map(|key| key.right).min()
    }
}

fn needed<B>(request: &Request<B>, kind: Kind) -> Right {
    let path = request.uri().path();
    let is_query = |method: &str| READING_VERBS.iter().any(|verb| method.starts_with(verb));
    match kind {
        Kind::Call if path.strip_prefix("/tuner.v1.Oracle/").is_some_and(is_query) => Right::Read,
        Kind::Call if path.starts_with("/grpc.reflection.") => Right::Read,
        Kind::Call if path.starts_with("/grpc.health.v1.Health/") => Right::Probe,
        Kind::Page if matches!(*request.method(), Method::GET | Method::HEAD) => match path {
            "/healthz" => Right::Probe,
            _ => Right::Read,
        },
        Kind::Call | Kind::Page => Right::Write,
    }
}

/// The token in an `authorization` header. For a page it may be the password of any user.
fn sent_token(header: &HeaderValue, kind: Kind) -> Option<Cow<'_, [u8]>> {
    let (scheme, value) = header.to_str().ok()?.split_once(' ')?;
    if scheme.eq_ignore_ascii_case("bearer") {
        Some(value.trim().as_bytes().into())
    } else if scheme.eq_ignore_ascii_case("basic") && kind == Kind::Page {
        let mut login = BASE64.decode(value.trim()).ok()?;
        let colon = login.iter().position(|byte| *byte == b':')?;
        Some(login.split_off(colon + 1).into())
    } else {
        None
    }
}
