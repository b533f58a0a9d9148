//! SQLite, which is the truth: one connection that writes, and a pool of others that read.

mod attempts;
mod connection;
mod find;
mod lineage;
mod logs;
mod lookup;
mod metrics;
mod observations;
mod open;
mod orders;
mod pending;
mod queries;
mod ranking;
mod reader;
mod rows;
mod rungs;
mod snapshots;
mod sources;
mod steps;
mod studies;
mod survey;
mod table;
mod trials;
mod upkeep;
mod workers;

pub use self::attempts::{StepCount, StoredAttempt};
pub use self::connection::Store;
use self::connection::{Result, added, added_json, at, options, word};
pub use self::find::Found;
pub use self::queries::Changed;
pub use self::reader::Reader;
pub use self::studies::StoredStudy;
pub use self::survey::{Reading, Scored, Spent};
pub use crate::lease::StudyId;
