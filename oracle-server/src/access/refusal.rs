//! Why a request is turned away at the port, in the words of each protocol.
//!
//! Clients tell a denial of the oracle from one of a proxy by the word "token" or "TLS" in its message.

use axum::http::StatusCode;
use axum::http::header::WWW_AUTHENTICATE;
use axum::response::{IntoResponse, Response};
use tonic::{Code, Status};

use super::Protocol;
use crate::json;

/// Why a request is turned away before any handler sees it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
pub(crate) enum Refusal {
    #[error(
        "this needs the oracle's token: pass `--token-file`, send `authorization: Bearer …`, or give it to a browser \
         as the password"
    )]
    NoToken,
    #[error("this is not the oracle's token; check `--token-file`")]
    WrongToken,
    #[error("this token is read-only, and the request needs the one that may write")]
    ReadOnly,
    #[error("the oracle does not answer other web pages")]
    WebPage,
    #[error("without a token, the oracle serves pages only as `localhost` or under an IP address")]
    ForeignHost,
    #[error("this oracle speaks only TLS: use `https://`, and `--tls-ca` for a CA of your own")]
    Plaintext,
    #[error("it has as many connections as `--max-connections` and its limit on open files allow")]
    Full,
}

impl Refusal {
    /// Its label in the metrics.
    pub fn word(self) -> &'static str {
        match self {
            Self::NoToken => "no_token",
            Self::WrongToken => "wrong_token",
            Self::ReadOnly => "read_only",
            Self::WebPage => "web_page",
            Self::ForeignHost => "foreign_host",
            Self::Plaintext => "plaintext",
            Self::Full => "full",
        }
    }

    pub fn into_response(self, protocol: Protocol) -> Response {
        let (code, status) = match self {
            Self::NoToken | Self::WrongToken => (Code::Unauthenticated, StatusCode::UNAUTHORIZED),
            Self::ReadOnly | Self::WebPage | Self::ForeignHost => (Code::PermissionDenied, StatusCode::FORBIDDEN),
            Self::Plaintext => (Code::PermissionDenied, StatusCode::BAD_REQUEST),
            Self::Full => (Code::Unavailable, StatusCode::SERVICE_UNAVAILABLE),
        };
        match protocol {
            Protocol::Grpc => return Status::new(code, self.to_string()).into_http(),
            Protocol::Json => return json::failure(&Status::new(code, self.to_string())),
            Protocol::Http => {}
        }
        if status != StatusCode::UNAUTHORIZED {
            return (status, format!("{self}\n")).into_response();
        }
        let advice = "To sign in, reload the page, and give the token as the password, under any user name.";
        (status, [(WWW_AUTHENTICATE, r#"Basic realm="tuner""#)], format!("{self}\n{advice}\n")).into_response()
    }
}
