//! The tuner's decisions: search spaces, study files, scoring, lifecycle rules and samplers.
//!
//! Everything here is synchronous and does no I/O. Time and randomness come in as arguments.

pub mod activity;
pub mod advice;
mod artifact;
mod failure;
pub mod hint;
pub mod importance;
mod ladder;
pub mod lifecycle;
pub mod limits;
mod metrics;
mod progress;
pub mod query;
mod racing;
pub mod sampler;
pub mod score;
mod seed;
pub mod space;
pub mod spec;
mod status;
pub mod study_activity;
pub mod trace;
mod trial;
mod value;
mod word;
pub mod work;

pub use artifact::{Artifact, Digest, KeptModel, Snapshot};
pub use failure::{Failure, FailureKind};
pub use ladder::Mark;
pub use metrics::Metrics;
pub use progress::Progress;
pub use racing::Noise;
pub use status::{Overview, Status, StudyState, Tally};
pub use trial::{Execution, ExecutionId, ExecutionState, Ruling, RungProgress, Setbacks, Trial, TrialState};
pub use value::{Params, Value};
pub use word::UnknownWord;

#[deprecated = "renamed to `RungProgress`"]
pub type Climb = RungProgress;

#[deprecated = "renamed to `study_activity`"]
pub mod outlook {
    pub use crate::study_activity::*;
}
