//! SQLite, which is the truth: one connection that writes, and a pool of others that read.

mod attempts;
mod connection;
mod find;
mod logs;
mod lookup;
mod metrics;
mod open;
mod orders;
mod pending;
mod queries;
mod reader;
mod rows;
mod rungs;
mod snapshots;
mod steps;
mod studies;
mod survey;
mod table;
mod trials;
mod upkeep;
mod workers;

pub use self::attempts::{StepCount, StoredAttempt};
pub use self::connection::Store;
use self::connection::{Result, added, at, options, word};
pub use self::find::Found;
pub use self::queries::Changed;
pub use self::reader::Reader;
pub use self::studies::StoredStudy;
pub use self::survey::{Reading, Scored, Spent};
pub use crate::lease::StudyId;
