//! A study as its file describes it.

mod arguments;
mod change;
mod code;
mod command;
mod command_checks;
mod conflicts;
mod data;
mod document;
mod error;
mod field;
mod goals;
mod hydra;
mod metric_source;
mod missing;
mod one_trial;
mod placeholder;
mod read;
mod read_space;
mod require;
mod scheduler;
mod study;
mod syntax_hints;
mod toml;
mod train;
#[doc(hidden)]
pub mod typed;
mod versions;
mod yaml;
mod yaml_value;

pub use self::code::{Code, PinnedCode, is_path_border, normalized};
pub use self::command::{Command, Style};
pub use self::data::{Data, Task};
pub use self::document::Document;
pub use self::error::SpecError;
pub use self::goals::{Bounds, Confirm, Goal, Objective, ScoredStep};
pub use self::metric_source::MetricSource;
pub use self::missing::Missing;
pub use self::placeholder::{FILLED_IN, is_always_filled_in, is_filled_in};
pub use self::scheduler::{Rule, Scheduler};
pub use self::study::{OnError, SamplerKind, StudySpec};
pub use self::train::{Program, Train};
pub use self::versions::features;
