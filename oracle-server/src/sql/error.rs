//! Telling the databases' errors apart.

use libsqlite3_sys::{
    SQLITE_CONSTRAINT, SQLITE_CORRUPT, SQLITE_FULL, SQLITE_IOERR, SQLITE_MISMATCH, SQLITE_NOTADB, SQLITE_TOOBIG,
};
use sqlx::postgres::PgDatabaseError;
use sqlx::sqlite::SqliteError;

use super::sqlite::Failure;

/// SQLite's code, without its extension.
pub fn primary_code(error: &sqlx::Error) -> Option<i32> {
    let error = error.as_database_error()?;
    // Migrations run through sqlx's own driver.
    let in_migration = || error.try_downcast_ref::<SqliteError>().and(error.code())?.parse().ok();
    Some(error.try_downcast_ref().map(|failure: &Failure| failure.code).or_else(in_migration)? & 0xff)
}

fn from_postgres(error: &sqlx::Error) -> Option<&PgDatabaseError> {
    error.as_database_error()?.try_downcast_ref()
}

/// Whether PostgreSQL's SQLSTATE begins with one of these.
fn has_state(error: &sqlx::Error, states: &[&str]) -> bool {
    from_postgres(error).is_some_and(|error| states.iter().any(|state| error.code().starts_with(state)))
}

/// Whether a query has met damage.
pub fn is_damage(error: &sqlx::Error) -> bool {
    matches!(primary_code(error), Some(SQLITE_CORRUPT | SQLITE_NOTADB)) || has_state(error, &["XX001", "XX002"])
}

/// SQLite reports a quota, and a lack of room for its index of the log, as mere errors of I/O.
pub fn is_disk_fault(error: &sqlx::Error) -> bool {
    matches!(primary_code(error), Some(SQLITE_FULL | SQLITE_IOERR)) || has_state(error, &["53100", "58030"])
}

/// Whether the values of one request are to blame, and not the database.
pub fn is_rejection(error: &sqlx::Error) -> bool {
    matches!(primary_code(error), Some(SQLITE_CONSTRAINT | SQLITE_MISMATCH | SQLITE_TOOBIG))
        // The classes of bad data, broken constraints and exceeded limits.
        || has_state(error, &["22", "23", "54"])
        || matches!(error, sqlx::Error::Encode(_) | sqlx::Error::RowNotFound)
        || is_unreadable_row(error)
}

/// Whether a row holds something that this version cannot make sense of.
pub fn is_unreadable_row(error: &sqlx::Error) -> bool {
    matches!(error, sqlx::Error::Decode(_) | sqlx::Error::ColumnDecode { .. })
}

/// The error's text. For PostgreSQL, sqlx would add a line number of the server's source.
pub fn describe(error: &sqlx::Error) -> String {
    let Some(said) = from_postgres(error).map(PgDatabaseError::message) else { return error.to_string() };
    let advice = "; give the password in `PGPASSWORD`, in the URL, or in a `~/.pgpass` of mode 600";
    format!("PostgreSQL says: {said}{}", if has_state(error, &["28P01"]) { advice } else { "" })
}
