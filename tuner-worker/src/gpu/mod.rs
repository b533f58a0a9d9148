//! Finding this node's GPUs, and sharing them between slots.

mod listing;
mod sharing;

pub use self::listing::visible;
pub use self::sharing::{Need, SlotGpus};
