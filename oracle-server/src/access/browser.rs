//! Keeping out web pages, which can make the user's browser send requests to any address that it reaches.

use std::net::IpAddr;

use axum::http::header::HOST;
use axum::http::uri::Authority;
use axum::http::{HeaderMap, HeaderValue, Method, Request};

use super::{Protocol, Refusal};

/// Refuses what a page of another origin asks for, unless it is only a link that the user follows.
pub(super) fn check_origin<B>(request: &Request<B>, protocol: Protocol) -> Result<(), Refusal> {
    let header = |name| request.headers().get(name).map(HeaderValue::as_bytes);
    let is_fine = match (protocol, header("sec-fetch-site"), header("origin")) {
        // Old browsers name no origin for a form, which can hold JSON only as plain text.
        (Protocol::Json, ..) if header("content-type").is_some_and(|kind| kind.starts_with(b"text/plain")) => false,
        // Nor could their forms be told from our own.
        (Protocol::Http, None, None) => matches!(*request.method(), Method::GET | Method::HEAD),
        (_, None, None) => true,
        // A browser names the origin of every POST, and our pages make no call.
        (Protocol::Grpc | Protocol::Json, ..) => false,
        (Protocol::Http, Some(b"same-origin" | b"none"), _) => true,
        (Protocol::Http, Some(_), _) => {
            request.method() == Method::GET && header("sec-fetch-dest") == Some(b"document")
        }
        // Over plain HTTP, a browser sends `sec-fetch-site` only to loopback.
        (Protocol::Http, None, Some(origin)) => {
            let origin = origin.strip_prefix(b"http://").or_else(|| origin.strip_prefix(b"https://"));
            origin.zip(authority(request)).is_some_and(|(origin, own)| origin.eq_ignore_ascii_case(own.as_bytes()))
        }
    };
    is_fine.then_some(()).ok_or(Refusal::WebPage)
}

/// Refuses a host name that an attacker could have pointed at loopback, to make the port part of their own site.
pub(super) fn check_host<B>(request: &Request<B>, own_name: &str) -> Result<(), Refusal> {
    // Every browser names the host.
    let Some(authority) = authority(request) else { return Ok(()) };
    let authority: Authority = authority.parse().map_err(|_| Refusal::ForeignHost)?;
    let host = authority.host();
    let is_fine = host.trim_matches(['[', ']']).parse::<IpAddr>().is_ok()
        || host.rsplit('.').next().is_some_and(|domain| domain.eq_ignore_ascii_case("localhost"))
        || host.eq_ignore_ascii_case(own_name);
    is_fine.then_some(()).ok_or(Refusal::ForeignHost)
}

fn authority<B>(request: &Request<B>) -> Option<&str> {
    let header = || request.headers().get(HOST).map(|host| host.to_str().unwrap_or_default());
    request.uri().authority().map(Authority::as_str).or_else(header)
}

/// No other site may frame or embed a page. And should users' text ever become markup, it can run and load nothing.
pub(crate) fn add_safeguards(headers: &mut HeaderMap) {
    let policy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; \
                  form-action 'self'; base-uri 'none'; frame-ancestors 'none'";
    for (name, value) in [
        ("content-security-policy", policy),
        ("cache-control", "private, no-cache"),
        ("x-frame-options", "DENY"),
        ("x-content-type-options", "nosniff"),
        ("referrer-policy", "same-origin"),
        ("cross-origin-resource-policy", "same-origin"),
    ] {
        headers.insert(name, HeaderValue::from_static(value));
    }
}
