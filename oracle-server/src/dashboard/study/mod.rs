//! One study: where it stands, what its trials show, who trained them, and their table.

mod exports;
mod page;
mod rows;
mod standstill;
mod summary;
mod table;

pub use self::exports::reproduce;
pub use self::page::page;
pub use self::rows::rows;
pub use self::standstill::{failures, state};
pub use self::summary::{heading, tiles};
