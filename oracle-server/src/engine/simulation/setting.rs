//! What all parts of the simulation agree on.

use std::time::{Duration, Instant};

use crate::Clock;

pub const STUDY: &str = "simulated";
/// A finished study to start warm from.
pub const SOURCE: &str = "source";
pub const TTL: Duration = Duration::from_secs(30);
/// The most steps of an execution.
pub const STEPS: u64 = 5;
/// The largest gang.
pub const MOST_NODES: usize = 3;

thread_local! {
    /// Each seed runs on a thread of its own.
    pub static CLOCK: Clock = Clock::stopped();
}

pub fn now() -> Instant {
    CLOCK.with(Clock::now)
}
