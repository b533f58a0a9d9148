//! The tuner's decisions: search spaces, study files, scoring, lifecycle rules and samplers.
//!
//! Everything here is synchronous and does no I/O. Time and randomness come in as arguments.

pub mod activity;
#[doc(hidden)]
pub mod advice;
mod artifact;
#[doc(hidden)]
pub mod cell;
#[doc(hidden)]
pub mod command_hints;
#[doc(hidden)]
pub mod comparison;
#[doc(hidden)]
pub mod config;
#[doc(hidden)]
pub mod execution_table;
mod failure;
#[doc(hidden)]
pub mod gang;
mod halt;
#[doc(hidden)]
pub mod hint;
#[doc(hidden)]
pub mod importance;
mod ladder;
mod lead;
#[doc(hidden)]
pub mod lifecycle;
pub mod limits;
mod metrics;
mod notes;
#[doc(hidden)]
pub mod precision;
mod progress;
pub mod query;
mod racing;
mod ranking;
#[doc(hidden)]
pub mod remedy;
#[doc(hidden)]
pub mod sampler;
#[doc(hidden)]
pub mod score;
mod seed;
#[doc(hidden)]
pub mod slice;
pub mod space;
pub mod spec;
mod status;
#[doc(hidden)]
pub mod study_activity;
mod teaching;
pub mod trace;
mod trial;
mod value;
#[doc(hidden)]
pub mod warning;
mod word;
pub mod work;

pub use artifact::{Artifact, CodeSnapshot, Digest, Snapshot};
pub use failure::{Failure, FailureKind};
#[doc(hidden)]
pub use ladder::Mark;
pub use metrics::{Metrics, quote_non_finite};
pub use notes::{Annotation, Notes};
pub use progress::Progress;
#[doc(hidden)]
pub use racing::Noise;
pub use status::{Overview, Status, StudyState, Tally};
pub use trial::{
    Execution, ExecutionId, ExecutionState, KeptModel, Parent, Ruling, RungProgress, Setbacks, Trial, TrialState,
};
pub use value::{Attributes, Params, Value};
pub use warning::Warning;
pub use word::UnknownWord;

#[deprecated = "renamed to `RungProgress`"]
pub type Climb = RungProgress;

#[deprecated = "renamed to `study_activity`"]
#[doc(hidden)]
pub mod outlook {
    pub use crate::study_activity::*;
}
