//! A study as its file describes it.

mod change;
mod command;
mod data;
mod document;
mod error;
mod field;
mod metric_source;
mod read;
mod scheduler;
mod study;
mod syntax_hints;
mod toml;
mod train;
mod versions;
mod yaml;
mod yaml_value;

pub use self::command::{Command, FILLED_IN};
pub use self::data::{Data, Task};
pub use self::document::Document;
pub use self::error::SpecError;
pub use self::metric_source::MetricSource;
pub use self::scheduler::{Rule, Scheduler};
pub use self::study::{Goal, Objective, OnError, SamplerKind, ScoredStep, StudySpec};
pub use self::train::{Program, Train};
pub use self::versions::features;
