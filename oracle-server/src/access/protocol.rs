//! Telling a call from a request for a page.

use axum::http::header::CONTENT_TYPE;
use axum::http::{HeaderValue, Method, Request, Version};

use crate::schema::CALLS;

/// The protocols of the port.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Protocol {
    Grpc,
    /// The same calls, with their messages as JSON.
    Json,
    /// Pages.
    Http,
}

impl Protocol {
    pub fn of<B>(request: &Request<B>) -> Self {
        let content_type = request.headers().get(CONTENT_TYPE).map(HeaderValue::as_bytes);
        let is_grpc = matches!(content_type, Some(b"application/grpc" | b"application/grpc+proto"));
        match *request.method() {
            Method::POST if is_grpc && request.version() == Version::HTTP_2 => Self::Grpc,
            Method::POST if request.uri().path().starts_with(CALLS) => Self::Json,
            _ => Self::Http,
        }
    }
}
