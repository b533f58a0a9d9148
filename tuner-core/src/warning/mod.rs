//! What looks wrong with a study, though it goes on.

mod goal;
mod list;
mod sameness;
mod sample;
mod steps;

pub use self::goal::against_name;
pub use self::list::{Warning, Warnings};
pub use self::sample::Sample;
