//! The rules by which a study hands out work and takes results.
//!
//! A [`Study`] holds only unfinished trials, so nothing here slows down as a study grows. Each
//! operation leaves [`Change`]s behind, which the caller must store before it tells anyone the answer.
//!
//! Each of `study`, `status`, `edit`, `scheduling`, `ending` and `claim` builds on those before it.

mod attempt;
mod choice;
mod claim;
mod code;
mod confirm;
mod define;
mod deprecated;
mod edit;
mod ending;
mod population;
mod scheduling;
mod status;
mod steer;
mod study;
mod summary;
mod update;
mod worker_health;

pub use self::attempt::{Attempt, AttemptId, Ending, Measured, Outcome, Worker};
pub use self::claim::{Claim, Offer};
pub use self::study::{Change, Study};
pub use self::summary::StudySummary;

#[deprecated = "renamed to `StudySummary`"]
pub type Standing = StudySummary;
