//! Telling SQLite's errors apart.

pub fn primary_code(error: &sqlx::Error) -> Option<i32> {
    Some(error.as_database_error()?.code()?.parse::<i32>().ok()? & 0xff)
}

/// Whether a query has met damage.
pub fn is_damage(error: &sqlx::Error) -> bool {
    matches!(primary_code(error), Some(libsqlite3_sys::SQLITE_CORRUPT | libsqlite3_sys::SQLITE_NOTADB))
}

/// SQLite reports a quota, and a lack of room for its index of the log, as mere errors of I/O.
pub fn is_disk_fault(error: &sqlx::Error) -> bool {
    matches!(primary_code(error), Some(libsqlite3_sys::SQLITE_FULL | libsqlite3_sys::SQLITE_IOERR))
}

/// Whether the values of one request are to blame, and not the database.
pub fn is_rejection(error: &sqlx::Error) -> bool {
    use libsqlite3_sys::{SQLITE_CONSTRAINT, SQLITE_MISMATCH, SQLITE_TOOBIG};
    matches!(primary_code(error), Some(SQLITE_CONSTRAINT | SQLITE_MISMATCH | SQLITE_TOOBIG))
        || matches!(error, sqlx::Error::Encode(_) | sqlx::Error::RowNotFound)
        || is_unreadable_row(error)
}

/// Whether a row holds something that this version cannot make sense of.
pub fn is_unreadable_row(error: &sqlx::Error) -> bool {
    matches!(error, sqlx::Error::Decode(_) | sqlx::Error::ColumnDecode { .. })
}
