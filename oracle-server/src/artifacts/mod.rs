//! Checkpoints, models, data and code, wherever they are kept: as `files` in the oracle's folder, or as `objects`.

mod incoming;
mod keeping;
mod placing;

pub use self::incoming::{Incoming, Received};
pub use self::keeping::Artifacts;
pub use self::placing::{check_place, open_artifact};
