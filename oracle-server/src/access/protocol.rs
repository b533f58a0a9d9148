//! Telling a call from a request for a page.

use axum::http::header::CONTENT_TYPE;
use axum::http::{HeaderValue, Method, Request, Version};

/// The two protocols of the port, each with routes of its own.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Protocol {
    Grpc,
    Http,
}

impl Protocol {
    pub fn of<B>(request: &Request<B>) -> Self {
        let content_type = request.headers().get(CONTENT_TYPE).map(HeaderValue::as_bytes);
        let is_grpc = matches!(content_type, Some(b"application/grpc" | b"application/grpc+proto"));
        if is_grpc && request.version() == Version::HTTP_2 && request.method() == Method::POST {
            Self::Grpc
        } else {
            Self::Http
        }
    }
}
