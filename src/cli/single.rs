//! The options of the commands that train a single trial outside its study.

use std::path::PathBuf;

use clap::{Args, value_parser};
use tuner_core::{Value, limits};
use tuner_worker::Devices;

use super::common::{Json, Named};
use super::steer::setting;

#[derive(Args)]
#[command(after_help = "Examples:
  tuner try study.yaml
  tuner try study.yaml lr=0.003 --max-steps 2
  tuner try study.yaml --log yesterday.log")]
pub struct Try {
    /// The study file: YAML, TOML or JSON
    pub file: PathBuf,

    /// As in `lr=0.003`; the other parameters are those of the study's first point
    #[arg(value_name = "NAME=VALUE", value_parser = setting)]
    pub values: Vec<(String, Value)>,

    /// Read this saved output instead of training; in a study with `train.metrics.file`, a copy of that file
    #[arg(long, value_name = "FILE", conflicts_with = "values")]
    pub log: Option<PathBuf>,

    #[command(flatten)]
    pub training: Training,

    #[command(flatten)]
    pub format: Json,
}

#[derive(Args)]
#[command(
    after_help = "It runs the command and the code that the oracle holds, as you. Use it only with an oracle that you trust.

Examples:
  tuner reproduce digits --trial 7
  tuner reproduce digits --seeds 5 --oracle chief:50051
  tuner reproduce digits --max-steps 100 --out model"
)]
pub struct Reproduce {
    #[command(flatten)]
    pub study: Named<Json>,

    /// Take this trial instead of the best
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..))]
    pub trial: Option<u32>,

    /// Train only this execution of the trial
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..))]
    pub execution: Option<u32>,

    /// Train with this many new seeds instead of the recorded ones
    #[arg(long, value_name = "K", value_parser = value_parser!(u32).range(1..=i64::from(limits::EXECUTIONS)))]
    pub seeds: Option<u32>,
    /// Leave out a parameter that the study gained after this trial
    #[arg(long, value_name = "NAME")]
    pub without: Vec<String>,

    /// Write the best of the new models into this folder, as `tuner model` does
    #[arg(long, value_name = "FOLDER")]
    pub out: Option<PathBuf>,

    /// The folder in which a command runs or, with `train.code`, that has the linked paths [default: the study's]
    #[arg(long, value_name = "FOLDER", value_parser = |path: &str| std::fs::canonicalize(path))]
    pub workdir: Option<PathBuf>,

    #[command(flatten)]
    pub training: Training,
}

#[derive(Args)]
pub struct Training {
    /// In place of `train.max_steps`
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..))]
    pub max_steps: Option<u32>,

    /// As in `cuda:1`, `cuda:0+1` or `cpu`; of several, the first is used
    #[arg(long, env = "TUNER_DEVICES", default_value = "auto")]
    pub devices: Devices,
}
