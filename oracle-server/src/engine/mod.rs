//! The oracle's behaviour, between the RPCs above and the store below.
//!
//! `state` is what the `writer` holds, and `save` stores it. `handle` sends the writer its commands, which the
//! remaining modules define.

mod claim;
mod define;
mod gangs;
mod handle;
mod health;
mod held;
mod log;
mod on_end;
mod ranking;
mod recent;
mod report;
mod roster;
mod save;
mod search;
mod searcher;
mod signals;
#[cfg(test)]
mod simulation;
mod snapshots;
mod sources;
mod state;
mod steering;
mod steps;
mod studies;
mod warnings;
mod writer;

pub use self::handle::Engine;
pub use self::on_end::OnEndRunner;
pub use self::steering::Steering;
pub use self::studies::{Put, Training};
