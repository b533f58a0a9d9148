//! The commands that show a study.

use std::ops::RangeInclusive;
use std::path::PathBuf;

use clap::{Args, Subcommand, value_parser};
use tuner_core::TrialState;

use super::common::{Format, Json, Named, Place};
use super::steer::numbers;

#[derive(Subcommand)]
pub enum Report {
    /// List the studies
    #[command(after_help = "Examples:
  tuner studies
  tuner studies --oracle chief:50051 --json")]
    Studies {
        #[command(flatten)]
        place: Place,
        #[command(flatten)]
        format: Format,
    },

    /// Show where a study stands, who trains it, and how long it has to go
    #[command(after_help = "Examples:
  tuner status digits
  tuner status digits --watch --oracle chief:50051")]
    Status {
        #[command(flatten)]
        study: Named<Json>,
        /// Keep it up to date until the study ends
        #[arg(long, short)]
        watch: bool,
    },

    /// Show a study's parameters
    #[command(after_help = "Examples:
  tuner space digits --json")]
    Space(Named<Format>),

    /// List a study's trials
    #[command(after_help = "Examples:
  tuner trials digits --where 'lr<0.01' --sort best -n 10
  tuner trials digits --state failed,pruned --sort -number
  tuner trials digits --csv
  tuner trials digits --csv --full")]
    Trials(Trials),

    /// Show one trial in full: its parameters, executions, attempts and failures
    #[command(after_help = "Examples:
  tuner trial digits 7")]
    Trial {
        #[command(flatten)]
        study: Named<Json>,
        /// The trial's number
        #[arg(value_parser = value_parser!(u32).range(1..))]
        number: u32,
    },

    /// Show a study's best trials or its Pareto front, best first, and any doubts about the leader
    #[command(after_help = "Examples:
  tuner best digits
  tuner best digits -n 1 --json")]
    Best {
        #[command(flatten)]
        study: Named<Format>,
        /// How many to show [default: 5, or the whole front]
        #[arg(long, short = 'n', value_parser = value_parser!(u32).range(1..=1000))]
        count: Option<u32>,
    },

    /// Show trials side by side, or studies by their best score against training time
    #[command(after_help = "Examples:
  tuner compare digits --trial 3,7
  tuner compare digits  the best three trials
  tuner compare random-search gp-search")]
    Compare(Compare),

    /// Write a study as one HTML file, which opens without an oracle
    #[command(
        name = "report",
        after_help = "Examples:
  tuner report digits --out digits.html"
    )]
    Html {
        #[command(flatten)]
        study: Named<()>,
        /// The file to write
        #[arg(long, value_name = "FILE")]
        out: PathBuf,
    },

    /// Show whose checkpoints a trial went on from under `pbt`, and so its schedule of values
    #[command(after_help = "Examples:
  tuner lineage digits
  tuner lineage digits --trial 21 --csv")]
    Lineage {
        #[command(flatten)]
        study: Named<Format>,
        /// Take this trial instead of the best
        #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..))]
        trial: Option<u32>,
    },

    /// Print every step of every execution, as JSON lines or CSV
    #[command(after_help = "Examples:
  tuner trace digits --csv
  tuner trace digits --trial 7 --execution 2
  tuner trace digits --follow --oracle chief:50051")]
    Trace(Trace),

    /// Show what the attempts of a study printed
    #[command(after_help = "Examples:
  tuner logs digits --trial 7
  tuner logs digits --trial 7 --execution 2 --attempt 1")]
    Logs(Logs),
}

#[derive(Args)]
pub struct Trials {
    #[command(flatten)]
    pub study: Named<Format>,

    /// Only trials in these states: pending, running, paused, completed, pruned or failed
    #[arg(long, value_delimiter = ',')]
    pub state: Vec<TrialState>,

    /// Only trials that meet this, as in `lr<0.01`, `optimizer=adamw` or `score>=0.9`; may be repeated
    #[arg(long = "where", visible_alias = "filter", value_name = "CONDITION")]
    pub conditions: Vec<String>,

    /// By `number`, `state`, `score`, `stddev`, `best` or a parameter; a leading `-` reverses it
    #[arg(long, value_name = "KEY", default_value = "number", allow_hyphen_values = true)]
    pub sort: String,

    /// At most this many
    #[arg(long, short = 'n', value_name = "N", value_parser = value_parser!(u32).range(1..))]
    pub limit: Option<u32>,

    /// Leave out the first N
    #[arg(long, value_name = "N", default_value_t = 0)]
    pub offset: u32,

    /// A row for each execution, with its seed, its duration and every metric
    #[arg(long, conflicts_with = "json")]
    pub full: bool,
}

#[derive(Args)]
pub struct Compare {
    /// One study, to compare its trials, or several
    #[arg(required = true, value_name = "NAME")]
    pub names: Vec<String>,

    /// The trials of the one study, as in `3,7-9` [default: the best three]
    #[arg(long, value_name = "N", value_delimiter = ',', value_parser = numbers)]
    pub trial: Vec<RangeInclusive<u32>>,

    #[command(flatten)]
    pub place: Place,

    #[command(flatten)]
    pub format: Format,
}

#[derive(Args)]
pub struct Trace {
    #[command(flatten)]
    pub study: Named<Format>,

    /// Only this trial
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..))]
    pub trial: Option<u32>,

    /// Only this execution of that trial
    #[arg(long, value_name = "N", requires = "trial", value_parser = value_parser!(u32).range(1..))]
    pub execution: Option<u32>,

    /// Go on printing new steps until the study, or that trial, ends
    #[arg(long, short)]
    pub follow: bool,
}

#[derive(Args)]
pub struct Logs {
    #[command(flatten)]
    pub study: Named<Json>,

    /// Only this trial
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..))]
    pub trial: Option<u32>,

    /// Only this execution of each trial
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..))]
    pub execution: Option<u32>,

    /// Only this attempt at each execution
    #[arg(long, value_name = "N")]
    pub attempt: Option<u32>,
}
