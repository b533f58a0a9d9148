//! The command line.

mod reports;
mod steer;

use std::num::NonZeroUsize;
use std::path::PathBuf;

use clap::{Args, Parser, Subcommand};
use tuner_proto::{Address, Token};
use tuner_worker::Devices;

pub use self::reports::Logs;
pub use self::steer::Steer;

pub const DEFAULT_DIR: &str = "tuner-data";

/// A distributed hyperparameter tuner that never loses finished work.
#[derive(Parser)]
#[command(name = "tuner", version, after_help = "Start with:  tuner run study.yaml")]
pub struct Cli {
    #[command(subcommand)]
    pub command: Command,
}

#[derive(Subcommand)]
pub enum Command {
    /// Run a study on this machine, or go on with it where it stopped
    Run(Run),

    /// Create a study on an oracle, or apply the changes in its file
    Create {
        /// The study file: YAML, TOML or JSON
        file: PathBuf,
        #[command(flatten)]
        place: Place,
        #[command(flatten)]
        format: Json,
    },

    /// Check a study file and its data, and train nothing
    Check {
        /// The study file: YAML, TOML or JSON
        file: PathBuf,
        #[command(flatten)]
        format: Json,
    },

    /// Print the study file that is equivalent to an AI Platform or Vertex AI tuning config
    Import {
        /// The config: YAML or JSON
        file: PathBuf,
    },

    /// Show where a study stands
    Status {
        #[command(flatten)]
        study: Named,
        #[command(flatten)]
        format: Json,
    },

    /// Show a study's parameters
    Space {
        #[command(flatten)]
        study: Named,
        #[command(flatten)]
        format: Format,
    },

    /// List a study's trials
    Trials {
        #[command(flatten)]
        study: Named,
        #[command(flatten)]
        format: Format,
    },

    /// Show a study's best trials, best first
    Best {
        #[command(flatten)]
        study: Named,
        /// How many to show
        #[arg(long, short = 'n', default_value_t = 5, value_parser = clap::value_parser!(u32).range(1..=1000))]
        count: u32,
        #[command(flatten)]
        format: Format,
    },

    #[command(flatten)]
    Steer(Steer),

    /// Show what the attempts of a study printed
    Logs(Logs),

    /// Write the best model into a folder, with its parameters
    Model(Model),

    /// Apply a built-in model that `tuner model` wrote to new data, and print CSV
    Predict {
        /// The model's folder
        folder: PathBuf,
        /// Rows or images like those that it was trained on
        data: PathBuf,
        #[command(flatten)]
        format: Format,
    },
}

#[derive(Args)]
pub struct Model {
    #[command(flatten)]
    pub study: Named,

    /// The folder to write, which must be new, empty, or hold a model from this command
    #[arg(long, value_name = "FOLDER")]
    pub out: PathBuf,

    /// Take this trial instead of the best
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    pub trial: Option<u32>,

    /// Take this execution instead of the trial's best
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    pub execution: Option<u32>,

    #[command(flatten)]
    pub format: Json,
}

#[derive(Args)]
pub struct Run {
    /// The study file: YAML, TOML or JSON
    pub file: PathBuf,

    /// The folder that keeps the results
    #[arg(long, env = "TUNER_DIR", default_value = DEFAULT_DIR)]
    pub dir: PathBuf,

    /// How many executions train at once [default: one for each device]
    #[arg(long, env = "TUNER_WORKERS", value_name = "N")]
    pub workers: Option<NonZeroUsize>,

    /// As in `cuda:0,cuda:1`, `cuda:0+1` or `cpu,cpu`; `auto` is every GPU, or else the CPU
    #[arg(long, env = "TUNER_DEVICES", default_value = "auto")]
    pub devices: Devices,

    /// Start over, and keep the old study under another name
    #[arg(long)]
    pub fresh: bool,

    /// Only list the first points that would be tried
    #[arg(long)]
    pub dry_run: bool,

    #[command(flatten)]
    pub format: Format,
}

#[derive(Args)]
pub struct Named {
    /// The study's name
    pub name: String,
    #[command(flatten)]
    pub place: Place,
}

/// The first two read their variables by hand, so that either flag overrides both variables.
#[derive(Args, Clone)]
pub struct Place {
    /// The oracle's address, as `host:port` or `http://host:port` [env: TUNER_ORACLE]
    #[arg(long, value_name = "URL")]
    pub oracle: Option<Address>,

    /// The oracle's folder, whether or not it is running [env: TUNER_DIR] [default: tuner-data]
    #[arg(long, conflicts_with = "oracle")]
    pub dir: Option<PathBuf>,

    /// A file with the oracle's token
    #[arg(long, env = "TUNER_TOKEN_FILE", value_name = "FILE", value_parser = |file: &str| Token::read(file))]
    pub token_file: Option<Token>,
}

#[derive(Args, Clone, Copy)]
pub struct Json {
    /// Print JSON
    #[arg(long)]
    pub json: bool,
}

#[derive(Args, Clone, Copy)]
#[group(multiple = false)]
pub struct Format {
    /// Print JSON
    #[arg(long)]
    pub json: bool,

    /// Print CSV
    #[arg(long)]
    pub csv: bool,
}
