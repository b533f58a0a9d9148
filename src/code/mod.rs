//! Taking a snapshot of `train.code`, and telling when a study's code has changed.

mod changes;
mod git;
mod listing;
mod mentions;
mod packed;
pub mod scripts;

pub use self::changes::{bound_trials, describe_change};
pub use self::git::Repository;
pub use self::listing::Listing;
pub use self::mentions::{is_output, opened_by};
pub use self::packed::Packed;
