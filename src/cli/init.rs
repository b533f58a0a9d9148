//! The options of `tuner init`.

use std::path::PathBuf;

use clap::{ArgGroup, Args};
use serde::Serialize;
use tuner_core::spec::{Data, Goal, Task};

#[derive(Args)]
#[command(
    group = ArgGroup::new("own").args(["data", "command"]).multiple(true),
    after_help = "Examples:
  tuner init                                       handwritten digits, with their data
  tuner init --data houses.csv --target price      a table of your own
  tuner init -- python train.py --lr 0.01          a script of your own"
)]
pub struct Init {
    /// Where to write `study.yaml`; made if it is missing
    #[arg(default_value = ".")]
    pub folder: PathBuf,

    /// A CSV file to learn from or, with a command, any file or folder that its workers need
    #[arg(long, value_name = "FILE")]
    pub data: Option<PathBuf>,

    /// The study's name [default: that of the data or the script]
    #[arg(long, requires = "own", value_parser = name)]
    pub name: Option<String>,

    /// The metric that ranks trials [default: as a table's target suggests, or val_loss]
    #[arg(long, requires = "own", value_name = "NAME", value_parser = name)]
    pub metric: Option<String>,

    /// `minimize` or `maximize` [default: as the metric's name suggests]
    #[arg(long, requires = "metric")]
    pub goal: Option<Goal>,

    /// The command to tune, as you would run it from here
    #[arg(last = true)]
    pub command: Vec<String>,

    #[command(flatten, next_help_heading = "For a table")]
    pub table: TableOptions,
}

/// Each is the key of the same name in `train.data`.
#[derive(Args, Clone, Serialize)]
#[group(requires = "data", conflicts_with = "command")]
pub struct TableOptions {
    /// The column to predict
    #[arg(long, value_name = "COLUMN")]
    pub target: Option<String>,

    /// `classification` or `regression` [default: as the target suggests]
    #[arg(long)]
    pub task: Option<Task>,

    /// A column that is no input; may be repeated
    #[arg(long, value_name = "COLUMN")]
    pub ignore: Vec<String>,

    /// A column of labels, even if they look like numbers; may be repeated
    #[arg(long, value_name = "COLUMN")]
    pub categorical: Vec<String>,

    /// A column of dates, perhaps with its format, as in `day=%d/%m/%Y`; may be repeated
    #[arg(long, value_name = "COLUMN[=FORMAT]")]
    #[serde(serialize_with = "formats")]
    pub dates: Vec<String>,

    /// A value that marks a missing cell, such as -999; may be repeated
    #[arg(long, value_name = "VALUE", allow_negative_numbers = true)]
    pub missing: Vec<String>,

    /// Whether the first row names the columns; if not, they are `column1`, `column2`… [default: true]
    #[arg(long, value_name = "BOOL")]
    pub header: Option<bool>,

    /// Whether `1,5` is one and a half [default: as the file suggests]
    #[arg(long, value_name = "BOOL")]
    pub decimal_comma: Option<bool>,

    /// The file's encoding, such as `windows-1251` [default: UTF-8, or else a guess]
    #[arg(long, value_name = "NAME", value_parser = encoding)]
    pub encoding: Option<String>,
}

fn formats<S: serde::Serializer>(dates: &[String], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_map(dates.iter().map(|date| date.rsplit_once('=').unwrap_or((date, Data::ANY_FORMAT))))
}

fn name(text: &str) -> Result<String, String> {
    tuner_core::limits::check_name(text).map(|()| text.to_owned())
}

pub fn encoding(label: &str) -> Result<String, String> {
    Data::encoding_named(label).map(|encoding| encoding.name().to_owned())
}
