//! SQLite, through rusqlite. sqlx hands each statement and each row from one thread to another, which takes longer
//! than most of them do.

mod connection;
mod error;
mod pool;
mod row;

pub use self::connection::{Connection, Mode, Options, Rows};
pub use self::error::Failure;
pub use self::pool::Pool;
pub use self::row::Row;
