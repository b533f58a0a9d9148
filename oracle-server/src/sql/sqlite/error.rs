//! rusqlite's errors as sqlx's, so that both databases fail with one type.

use std::error::Error;

use sqlx::error::{DatabaseError, ErrorKind};

/// What SQLite itself reports.
#[derive(Debug, thiserror::Error)]
#[error("(code: {code}) {message}")]
pub struct Failure {
    /// With its extension.
    pub code: i32,
    message: String,
}

pub(super) fn convert(error: rusqlite::Error) -> sqlx::Error {
    match error {
        rusqlite::Error::SqliteFailure(cause, _) | rusqlite::Error::SqlInputError { error: cause, .. } => {
            Failure { code: cause.extended_code, message: error.to_string() }.into()
        }
        rusqlite::Error::ToSqlConversionFailure(cause) => sqlx::Error::Encode(cause),
        _ => sqlx::Error::InvalidArgument(error.to_string()),
    }
}

impl DatabaseError for Failure {
    fn message(&self) -> &str {
        &self.message
    }

    fn kind(&self) -> ErrorKind {
        ErrorKind::Other
    }

    fn as_error(&self) -> &(dyn Error + Send + Sync + 'static) {
        self
    }

    fn as_error_mut(&mut self) -> &mut (dyn Error + Send + Sync + 'static) {
        self
    }

    fn into_error(self: Box<Self>) -> Box<dyn Error + Send + Sync> {
        self
    }
}
