//! Conversions between the generated types and those of `tuner-core`.

mod activity;
mod artifact;
mod fields;
mod gang;
mod report;
mod space;
mod study;
mod trial;
mod work;

pub use self::artifact::digest;
pub use self::fields::{Invalid, name, present, step};
use self::fields::{checked_metrics, optional_name, outcome, twin_enum};
pub(crate) use self::fields::{each, required};
pub use self::space::{parameter, parameters};
pub use self::study::{scripts, with_scripts};
pub use self::work::steps;
