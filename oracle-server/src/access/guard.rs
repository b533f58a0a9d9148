//! The check that every request must pass.

use std::borrow::Cow;

use axum::http::header::AUTHORIZATION;
use axum::http::{HeaderValue, Method, Request};
use base64::Engine as _;
use base64::engine::general_purpose::STANDARD as BASE64;
use sha2::{Digest, Sha256};
use subtle::ConstantTimeEq;
use tuner_proto::Token;

use super::{Access, Peer, Protocol, Refusal, Right, browser};
use crate::schema::CALLS;

/// An RPC is a write unless its name begins with one of these.
const READING_VERBS: [&str; 4] = ["Get", "List", "Watch", "Download"];

/// Decides which requests pass.
#[derive(Clone)]
pub(crate) struct Guard {
    anonymous: Right,
    keys: Vec<Key>,
    /// The name that the port was given, if it is on loopback, where a page could get at it by DNS rebinding.
    loopback_name: Option<String>,
}

#[derive(Clone)]
struct Key {
    token: Token,
    right: Right,
}

impl Guard {
    /// `owner` is one more token that may write.
    pub fn new(access: &Access, owner: Option<&Token>, loopback_name: Option<String>) -> Self {
        let key = |token: &Token, right| Key { token: token.clone(), right };
        let mut keys: Vec<_> = owner.into_iter().chain(access.token()).map(|token| key(token, Right::Write)).collect();
        if let Access::Tokens { read, .. } = access {
            keys.push(key(read, Right::Read));
        }
        Self { anonymous: access.anonymous(), keys, loopback_name }
    }

    /// Lets a request pass, and says which right it uses.
    pub fn admit<B>(&self, request: &Request<B>, protocol: Protocol, peer: &Peer) -> Result<Right, Refusal> {
        browser::check_origin(request, protocol)?;
        // Only pages that take no token need this: a browser's calls were just refused, and it sends a password only to
        // the host name that asked for it.
        if let Some(name) = &self.loopback_name
            && (protocol == Protocol::Http && self.anonymous > Right::Probe)
        {
            browser::check_host(request, name)?;
        }
        let needed = needed(request, protocol);
        self.grant(needed, request, protocol, peer).map(|()| needed)
    }

    /// Whether the caller of a page could also use its controls.
    pub fn may_steer<B>(&self, request: &Request<B>, peer: &Peer) -> bool {
        self.grant(Right::Write, request, Protocol::Http, peer).is_ok()
    }

    fn grant<B>(&self, needed: Right, request: &Request<B>, protocol: Protocol, peer: &Peer) -> Result<(), Refusal> {
        // The user of a `tuner run` could read the token in its folder, but a browser cannot.
        let is_for_own_user =
            protocol == Protocol::Http && self.anonymous == Right::Read && self.loopback_name.is_some();
        if needed <= self.anonymous || (is_for_own_user && peer.is_own_user()) {
            return Ok(());
        }
        let header = request.headers().get(AUTHORIZATION).ok_or(Refusal::NoToken)?;
        match sent_token(header, protocol).and_then(|token| self.right_of(&token)) {
            Some(right) if right >= needed => Ok(()),
            Some(_) => Err(Refusal::ReadOnly),
            None => Err(Refusal::WrongToken),
        }
    }

    fn right_of(&self, token: &[u8]) -> Option<Right> {
        // By their hashes, so that not even a token's length shows in the time that a comparison takes.
        let hash = Sha256::digest(token);
        let fits = |key: &&Key| Sha256::digest(key.token.current().as_bytes()).ct_eq(&hash).into();
        self.keys.iter().filter(fits).map(|key| key.right).min()
    }
}

fn needed<B>(request: &Request<B>, protocol: Protocol) -> Right {
    let path = request.uri().path();
    let is_query = |method: &str| READING_VERBS.iter().any(|verb| method.starts_with(verb));
    match protocol {
        Protocol::Grpc | Protocol::Json if path.strip_prefix(CALLS).is_some_and(is_query) => Right::Read,
        Protocol::Grpc if path.starts_with("/grpc.reflection.") => Right::Read,
        Protocol::Grpc if path.starts_with("/grpc.health.v1.Health/") => Right::Probe,
        Protocol::Http if matches!(*request.method(), Method::GET | Method::HEAD) => match path {
            "/healthz" => Right::Probe,
            _ => Right::Read,
        },
        Protocol::Grpc | Protocol::Json | Protocol::Http => Right::Write,
    }
}

/// The token in an `authorization` header. For a page it may be the password of any user.
fn sent_token(header: &HeaderValue, protocol: Protocol) -> Option<Cow<'_, [u8]>> {
    let (scheme, value) = header.to_str().ok()?.split_once(' ')?;
    if scheme.eq_ignore_ascii_case("bearer") {
        Some(value.trim().as_bytes().into())
    } else if scheme.eq_ignore_ascii_case("basic") && protocol == Protocol::Http {
        let mut login = BASE64.decode(value.trim()).ok()?;
        let colon = login.iter().position(|byte| *byte == b':')?;
        Some(login.split_off(colon + 1).into())
    } else {
        None
    }
}
