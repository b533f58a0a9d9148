//! One way to run a query on SQLite or on PostgreSQL.

mod connection;
mod dialect;
mod error;
mod query;
mod row;
pub mod sqlite;
mod value;

pub use self::connection::{Connection, Pool};
pub use self::dialect::Dialect;
pub use self::error::{describe, is_damage, is_disk_fault, is_rejection, is_unreadable_row, primary_code};
pub use self::query::{Query, query};
pub use self::row::{Cell, Decode, FromRow, Row};
pub use self::value::{Json, Value};
