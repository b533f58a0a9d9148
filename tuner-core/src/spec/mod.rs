//! A study as its file describes it.

mod arguments;
mod change;
mod command;
mod command_checks;
mod data;
mod document;
mod error;
mod field;
mod hydra;
mod metric_source;
mod missing;
mod placeholder;
mod read;
mod read_space;
mod require;
mod scheduler;
mod study;
mod syntax_hints;
mod toml;
mod train;
mod versions;
mod yaml;
mod yaml_value;

pub use self::command::{Command, Style};
pub use self::data::{Data, Task};
pub use self::document::Document;
pub use self::error::SpecError;
pub use self::metric_source::MetricSource;
pub use self::missing::Missing;
pub use self::placeholder::FILLED_IN;
pub use self::scheduler::{Rule, Scheduler};
pub use self::study::{Goal, Objective, OnError, SamplerKind, ScoredStep, StudySpec};
pub use self::train::{Program, Train};
pub use self::versions::features;
