//! The command line of `tuner-worker`, and of every worker that users build.

use std::env;
use std::path::PathBuf;

use anyhow::{Context, Result};
use clap::Parser;
use tuner_proto::Address;

use crate::{Devices, Settings};

/// Trains an oracle's studies, each attempt in a fresh child process.
#[derive(Parser)]
#[command(name = "tuner-worker", version)]
pub struct Options {
    /// The oracle's address, as `host:port` or `http://host:port`
    #[arg(long, env = "TUNER_ORACLE", value_name = "URL")]
    oracle: Address,

    /// Serve only this study, and exit when it ends [default: serve all studies, and stay]
    #[arg(long, env = "TUNER_STUDY", value_name = "NAME", value_parser = name)]
    study: Option<String>,

    /// The folder for slot ids and undelivered results; workers may share it [default: ~/.local/state/tuner]
    #[arg(long, env = "TUNER_DIR")]
    dir: Option<PathBuf>,

    /// A slot for each entry, as in `cuda:0,cuda:1`, `cuda:0+1` or `cpu,cpu`; `auto` is every GPU, or else one CPU slot
    #[arg(long, env = "TUNER_DEVICES", default_value = "auto")]
    devices: Devices,
}

impl Options {
    pub fn into_settings(self) -> Result<Settings> {
        let dir = self.dir.or_else(state_folder).context("cannot tell the home folder; pass `--dir`")?;
        Ok(Settings { study: self.study, devices: self.devices, ..Settings::new(self.oracle, dir) })
    }
}

fn name(text: &str) -> Result<String, String> {
    tuner_core::limits::check_name(text).map(|()| text.to_owned())
}

fn state_folder() -> Option<PathBuf> {
    let configured = env::var_os("XDG_STATE_HOME").map(PathBuf::from).filter(|path| path.is_absolute());
    Some(configured.or_else(|| Some(env::home_dir()?.join(".local/state")))?.join("tuner"))
}
