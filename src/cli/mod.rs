//! The command line.

mod common;
mod init;
mod reports;
mod single;
mod steer;

use std::num::NonZeroUsize;
use std::path::PathBuf;

use clap::{Args, Parser, Subcommand};
use tuner_proto::Token;
use tuner_worker::Devices;

pub use self::common::{Format, Json, Named, Place};
pub use self::init::{Init, TableOptions};
pub use self::reports::{Compare, Logs, Report, Trace, Trials};
pub use self::single::{Reproduce, Training, Try};
pub use self::steer::Steer;

pub const DEFAULT_DIR: &str = "tuner-data";

/// A distributed hyperparameter tuner that never loses finished work.
#[derive(Parser)]
#[command(name = "tuner", version, after_help = "Start with:  tuner init && tuner run study.yaml")]
pub struct Cli {
    #[command(subcommand)]
    pub command: Command,
}

#[derive(Subcommand)]
pub enum Command {
    /// Write a study file that runs: an example with its data, or one for your table or command
    Init(Init),

    /// Train one execution, show how its metrics are read, and store nothing
    Try(Try),

    /// Run a study on this machine, or go on with it where it stopped
    #[command(after_help = "Examples:
  tuner run study.yaml
  tuner run study.yaml --devices cuda:0,cuda:1
  tuner run study.yaml --dry-run")]
    Run(Run),

    /// Create a study on an oracle, or apply the changes in its file
    #[command(after_help = "Examples:
  tuner create study.yaml --oracle chief:50051")]
    Create {
        /// The study file: YAML, TOML or JSON
        file: PathBuf,
        /// The Python package's pickle of a function, to add to the code
        #[arg(long, hide = true)]
        function: Option<PathBuf>,
        #[command(flatten)]
        edit: Edit,
        #[command(flatten)]
        place: Place,
        #[command(flatten)]
        format: Json,
    },

    /// Check a study file and its data, and train nothing
    #[command(after_help = "Examples:
  tuner check study.yaml")]
    Check {
        /// The study file: YAML, TOML or JSON
        file: PathBuf,
        #[command(flatten)]
        format: Json,
    },

    /// Print the study file for another tuner's config, or bring in the trials of Optuna or KerasTuner
    #[command(after_help = "Examples:
  tuner import sweep.yaml > study.yaml
  tuner import hptuning_config.yaml > study.yaml
  tuner import optuna.db --study resnet
  tuner import my_dir/my_project > study.yaml")]
    Import(Import),

    #[command(flatten)]
    Report(Report),

    /// Show a folder's studies in a browser, whether or not an oracle is running there
    #[command(after_help = "Examples:
  tuner dashboard
  tuner dashboard --dir backups/monday --listen 127.0.0.1:8080")]
    Dashboard(Dashboard),

    #[command(flatten)]
    Steer(Steer),

    /// Write the best model into a folder, with its parameters
    #[command(after_help = "Examples:
  tuner model digits --out model
  tuner model digits --out model --trial 7")]
    Model(Model),

    /// Train a trial again on this machine, with its code, parameters and seeds
    Reproduce(Reproduce),

    /// Copy an oracle's studies and artifacts, while it runs, into a folder that `--dir` opens
    #[command(after_help = "Examples:
  tuner backup backups/monday
  tuner backup backups/monday --oracle chief:50051")]
    Backup {
        /// A new or empty folder
        destination: PathBuf,
        #[command(flatten)]
        place: Place,
        #[command(flatten)]
        format: Json,
    },

    /// Copy a stopped oracle to PostgreSQL or back, with its artifacts, and check the copy
    #[command(
        visible_alias = "move",
        after_help = "Examples:
  tuner copy tuner-data postgres://tuner@db/tuner --artifacts s3://runs/tuner
  tuner copy postgres://tuner@db/tuner new-folder"
    )]
    Copy {
        // These are read later, since clap would quote a bad value with its password.
        /// An oracle's folder, a backup, or a URL such as `postgres://user@host/name`
        from: String,
        /// A folder or such a URL, without any study
        to: String,
        /// Where the copy's artifacts go: `s3://bucket/prefix`, or a folder [default: into the folder TO]
        #[arg(long, value_name = "PLACE")]
        artifacts: Option<String>,
        #[command(flatten)]
        format: Json,
    },

    /// Apply a built-in model that `tuner model` wrote to new data, and print CSV
    #[command(after_help = "Examples:
  tuner predict model new.csv > predictions.csv")]
    Predict {
        /// The model's folder
        folder: PathBuf,
        /// Rows or images like those that it was trained on
        data: PathBuf,
        /// A table's encoding, such as `windows-1251` [default: UTF-8, or else a guess]
        #[arg(long, value_name = "NAME", value_parser = init::encoding)]
        encoding: Option<String>,
        #[command(flatten)]
        format: Format,
    },

    /// Print the script that completes these commands in a shell
    #[command(after_help = "Examples:
  tuner completions bash > ~/.local/share/bash-completion/completions/tuner
  tuner completions zsh > ~/.zfunc/_tuner
  tuner completions fish > ~/.config/fish/completions/tuner.fish")]
    Completions {
        /// The shell to write it for
        shell: clap_complete::Shell,
    },
}

#[derive(Args, Clone, Copy)]
pub struct Edit {
    /// Keep the stored trials although `train.command` or its `env` has changed, since it trains the same
    #[arg(long)]
    pub same_training: bool,
}

#[derive(Args)]
pub struct Import {
    /// A config of W&B, Katib, LibKGE, AI Platform or Vertex AI, an Optuna database, or a KerasTuner project folder
    pub file: PathBuf,

    /// Which of an Optuna database's studies to bring in
    #[arg(long, value_name = "NAME")]
    pub study: Option<String>,

    /// The name for a study that is brought in [default: the one that it had]
    #[arg(long)]
    pub name: Option<String>,

    #[command(flatten)]
    pub place: Place,
}

#[derive(Args)]
pub struct Dashboard {
    /// The oracle's folder
    #[arg(long, env = "TUNER_DIR", default_value = DEFAULT_DIR)]
    pub dir: PathBuf,

    /// The address to listen on; port 0 picks a free one
    #[arg(long, default_value = "127.0.0.1:0", value_name = "HOST:PORT", value_parser = oracle_server::listen)]
    pub listen: String,

    /// A file with the token that a browser must give as its password
    #[arg(long, env = "TUNER_TOKEN_FILE", value_name = "FILE", value_parser = |file: &str| Token::read(file))]
    pub token_file: Option<Token>,

    /// Serve other machines without a token
    #[arg(long)]
    pub insecure: bool,
}

#[derive(Args)]
pub struct Model {
    #[command(flatten)]
    pub study: Named<Json>,

    /// The folder to write, which must be new, empty, or hold a model from this command
    #[arg(long, value_name = "FOLDER")]
    pub out: PathBuf,

    /// Take this trial instead of the best
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    pub trial: Option<u32>,

    /// Take this execution instead of the trial's best
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    pub execution: Option<u32>,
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

    #[command(flatten)]
    pub edit: Edit,

    /// Only list the first points that would be tried
    #[arg(long)]
    pub dry_run: bool,

    #[command(flatten)]
    pub format: Format,
}

#[cfg(test)]
mod tests {
    use clap::CommandFactory;

    use super::*;

    #[test]
    fn every_command_has_examples_and_they_parse() {
        for command in Cli::command().get_subcommands() {
            let help = command.get_after_help().map(ToString::to_string).unwrap_or_default();
            let examples: Vec<_> = help.lines().filter(|line| line.starts_with("  tuner ")).collect();
            assert!(!examples.is_empty(), "`{command}` has no example");
            for example in examples {
                // A remark follows two spaces.
                let line = example.trim().split("  ").next().unwrap();
                let words = line.split(' ').take_while(|word| *word != ">");
                assert_eq!(Cli::try_parse_from(words).err().map(|error| error.to_string()), None, "{example}");
            }
        }
    }
}
