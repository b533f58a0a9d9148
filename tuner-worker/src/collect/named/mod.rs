//! The file that `train.metrics.file` names, which a command writes for its own ends.

mod file;
mod finder;
mod json;
mod table;

pub use self::finder::NamedFiles;
