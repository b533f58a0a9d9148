//! Artifacts in a bucket or in a shared folder, which several oracles may use in turn.
//!
//! A bucket cannot refuse a former leader's deletion. So no name is used twice: each upload gets a new one, which begins
//! with its oracle's term. An object that no committed row names any more, or that an earlier term never came to name,
//! is of no use for good, and it does not matter who deletes it or how late.

mod place;
mod store;
mod upload;

pub use self::place::ArtifactPlace;
pub use self::store::Objects;
pub use self::upload::{Upload, Uploaded};
