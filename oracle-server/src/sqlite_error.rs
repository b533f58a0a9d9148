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
