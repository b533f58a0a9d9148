//! What a study's trials show together.

mod confirmed;
mod contour;
mod dimension;
mod findings;
mod history;
mod lineage;
mod parallel;
mod parameters;
mod sample;
mod trade_offs;

pub use self::findings::{Analysis, Findings};
pub use self::lineage::ancestors;
