//! A client of the oracle, in which every call has a deadline.

mod address;
mod artifacts;
mod backup;
mod connection;
mod error;
mod reports;
mod route;
mod steering;
mod studies;
mod token;
mod trust;
mod work;

pub use self::address::Address;
pub use self::backup::{BackupPiece, BackupPieces};
pub use self::connection::Client;
use self::connection::{DEADLINE, Result};
pub use self::error::{Error, RENEWAL, STANDS_BY};
pub use self::studies::{Update, Watch};
pub use self::token::Token;
pub use self::trust::Trust;
