//! Choosing the next point.
//!
//! A suggestion is a function of the study's seed, the trial's number and the trials before it.
//! Whatever a [`Search`] keeps between suggestions only makes them faster.

mod auto;
mod encoding;
mod forecast;
mod gp;
mod grid;
mod history;
mod leaders;
mod listed;
mod normal;
mod observation;
mod opening;
mod precedent;
mod promotion;
mod random;
mod record;
mod search;
mod sobol;
mod tpe;

pub(crate) use self::gp::Surface;
use self::history::{History, Sampler};
pub use self::observation::{Choice, Observation, Source};
pub use self::search::{Search, without_history};
pub use crate::trial::Outcome;
