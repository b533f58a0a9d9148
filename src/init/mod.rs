//! `tuner init`: a first study file, for the digits example, a table or a command.

mod command;
mod folder;
#[cfg(test)]
mod properties;
mod table;

use std::path::{Path, PathBuf};

use anyhow::Result;
use clap::{ArgGroup, Args};
use tuner_core::spec::{Goal, StudySpec, Task};

use self::folder::Folder;
use crate::output::{note, print};
use crate::{BadInput, yaml};

const STUDY_FILE: &str = "study.yaml";

const DIGITS: &str = include_str!("../../examples/digits/digits.csv");
const DIGITS_STUDY: &str = concat!(
    include_str!("../../examples/digits/study.yaml"),
    "\n# The data: E. Alpaydin and C. Kaynak, Optical Recognition of Handwritten Digits, UCI Machine Learning\n",
    "# Repository, doi:10.24432/C50P49, CC BY 4.0. As shipped by scikit-learn, with a header added.\n",
);

#[derive(Args)]
#[command(
    group = ArgGroup::new("own").args(["data", "command"]).multiple(true),
    after_help = "Examples:
  tuner init                                       handwritten digits, with their data
  tuner init --data houses.csv --target price      a table of your own
  tuner init -- python train.py --lr 0.01          a script of your own"
)]
pub struct Options {
    /// Where to write `study.yaml`; made if it is missing
    #[arg(default_value = ".")]
    folder: PathBuf,

    /// A CSV file to learn from or, with a command, any file or folder that its workers need
    #[arg(long, value_name = "FILE")]
    data: Option<PathBuf>,

    /// The study's name [default: that of the data or the script]
    #[arg(long, requires = "own", value_parser = name)]
    name: Option<String>,

    /// The metric that ranks trials [default: as a table's target suggests, or val_loss]
    #[arg(long, requires = "own", value_name = "NAME", value_parser = name)]
    metric: Option<String>,

    /// `minimize` or `maximize` [default: as the metric's name suggests]
    #[arg(long, requires = "metric")]
    goal: Option<Goal>,

    /// The command to tune, as you would run it from here
    #[arg(last = true)]
    command: Vec<String>,

    #[command(flatten, next_help_heading = "For a table")]
    table: Table,
}

/// Each is the key of the same name in `train.data`.
#[derive(Args, Clone)]
#[group(requires = "data", conflicts_with = "command")]
struct Table {
    /// The column to predict
    #[arg(long, value_name = "COLUMN")]
    target: Option<String>,

    /// `classification` or `regression` [default: as the target suggests]
    #[arg(long)]
    task: Option<Task>,

    /// A column that is no input; may be repeated
    #[arg(long, value_name = "COLUMN")]
    ignore: Vec<String>,

    /// A column of labels, even if they look like numbers; may be repeated
    #[arg(long, value_name = "COLUMN")]
    categorical: Vec<String>,

    /// Whether `1,5` is one and a half [default: as the file suggests]
    #[arg(long, value_name = "BOOL")]
    decimal_comma: Option<bool>,
}

impl Options {
    fn goal_for(&self, metric: &str) -> Result<Goal, BadInput> {
        let lower = metric.to_lowercase();
        let has = |hints: &[&str]| lower.split(|c: char| !c.is_alphanumeric()).any(|word| hints.contains(&word));
        match self.goal {
            Some(goal) => Ok(goal),
            None if has(&["loss", "error", "mse", "rmse", "mae", "perplexity"]) => Ok(Goal::Minimize),
            None if has(&["accuracy", "acc", "auc", "f1", "precision", "recall", "reward"]) => Ok(Goal::Maximize),
            None => Err(BadInput(format!("say `--goal minimize` or `--goal maximize` for `{metric}`"))),
        }
    }

    /// The study's name in YAML, which by default is that of `file` without its extensions.
    fn name_after(&self, file: &Path) -> String {
        let stem = || name(file.file_prefix()?.to_str()?.trim().trim_start_matches('-')).ok();
        yaml::text(self.name.clone().or_else(stem).as_deref().unwrap_or("study"))
    }
}

fn name(text: &str) -> Result<String, String> {
    tuner_core::limits::check_name(text).map(|()| text.to_owned())
}

/// A study file's text, and what to tell its user about it.
struct Draft {
    study: String,
    summary: String,
}

pub fn run(options: &Options) -> Result<()> {
    let folder = Folder::new(&options.folder)?;
    folder.check_free(STUDY_FILE)?;
    let (Draft { study, summary }, data) = match (&options.command[..], &options.data) {
        ([], None) => {
            let summary = "data     digits.csv: 1,797 handwritten digits, for the built-in MLP to read".to_owned();
            (Draft { study: DIGITS_STUDY.to_owned(), summary }, Some(("digits.csv", DIGITS)))
        }
        ([], Some(file)) => (table::draft(file, options, &folder)?, None),
        _ => (command::draft(options, &folder)?, None),
    };
    StudySpec::parse(&study).map_err(|error| BadInput(format!("this makes no study: {error}")))?;
    // The study comes last, so that an interrupted `init` can be run again.
    for (name, text) in data.into_iter().chain([(STUDY_FILE, study.as_str())]) {
        folder.write(name, text)?;
    }
    let path = folder.as_typed(STUDY_FILE);
    note(format_args!("{summary}\n"));
    Ok(print(format_args!("Wrote {}. Next:\n\n  tuner run {}", path.display(), shell_word(&path)))?)
}

/// A path as one argument in a shell, and no option.
fn shell_word(path: &Path) -> String {
    let path = path.to_string_lossy();
    let path = if path.starts_with('-') { format!("./{path}") } else { path.into_owned() };
    tuner_core::hint::shell_word(&path)
}
