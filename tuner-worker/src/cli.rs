//! The command line of `tuner-worker`, and of every worker that users build.

use std::env;
use std::net::IpAddr;
use std::num::NonZeroUsize;
use std::path::PathBuf;

use anyhow::{Context, Result};
use clap::Parser;
use clap::builder::BoolishValueParser;
use tuner_process::{Logging, Owner};
use tuner_proto::{Address, Token, Trust};

use crate::device::Devices;
use crate::settings::{Commands, Settings};

/// Trains an oracle's studies, each attempt in a fresh child process.
#[derive(Parser)]
#[command(name = "tuner-worker", version)]
pub struct Options {
    /// The oracle's address, as `host:port`, `http://host:port` or `https://host:port`; with standbys, all of them with commas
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

    /// How many executions train at once [default: one for each device]
    #[arg(long, value_name = "N")]
    slots: Option<NonZeroUsize>,

    /// Run studies' commands, as this user. Whoever can write to the oracle can then run anything here
    #[arg(long, env = "TUNER_ALLOW_COMMANDS", value_parser = BoolishValueParser::new())]
    allow_commands: bool,

    /// The folder in which commands run or, with `train.code`, that has the linked paths [default: the study's]
    #[arg(long, env = "TUNER_WORKDIR", value_name = "FOLDER", value_parser = folder)]
    workdir: Option<PathBuf>,

    /// The name or IP address by which other workers reach this one, for `train.nodes` [default: the one that reaches the oracle]
    #[arg(long, env = "TUNER_ADDRESS", value_name = "HOST", value_parser = host)]
    address: Option<String>,

    /// The exit status after SIGTERM or Ctrl-C, by which a scheduler can tell a stopped worker from one that is done
    #[arg(long, env = "TUNER_STOP_STATUS", value_name = "N", default_value_t = 0)]
    pub stop_status: u8,

    /// A file with the oracle's token
    #[arg(long, env = "TUNER_TOKEN_FILE", value_name = "FILE", value_parser = |file: &str| Token::read(file))]
    token_file: Option<Token>,

    /// A PEM file with the authority of the oracle's certificate; makes `host:port` mean TLS [default: this machine's]
    #[arg(long, env = "TUNER_TLS_CA", value_name = "FILE", value_parser = |file: &str| Trust::read(file))]
    tls_ca: Option<Trust>,

    #[command(flatten)]
    pub logging: Logging,

    #[command(flatten)]
    pub owner: Owner,
}

impl Options {
    pub fn into_settings(self) -> Result<Settings> {
        let dir = self.dir.or_else(state_folder).context("cannot tell the home folder; pass `--dir`")?;
        Ok(Settings {
            study: self.study,
            devices: self.devices,
            slots: self.slots,
            commands: if self.allow_commands { Commands::Any } else { Commands::None },
            workdir: self.workdir,
            address: self.address,
            ..Settings::new(self.oracle.with_options(self.token_file, self.tls_ca), dir)
        })
    }
}

fn name(text: &str) -> Result<String, String> {
    tuner_core::limits::check_name(text).map(|()| text.to_owned())
}

fn host(text: &str) -> Result<String, String> {
    let is_name = text.chars().all(|it| it.is_ascii_alphanumeric() || "._-".contains(it));
    if !is_name && text.parse::<IpAddr>().is_err() {
        return Err("expected a name or an IP address, without a port".to_owned());
    }
    name(text)
}

fn folder(text: &str) -> Result<PathBuf, &'static str> {
    std::fs::canonicalize(text).ok().filter(|path| path.is_dir()).ok_or("there is no such folder")
}

fn state_folder() -> Option<PathBuf> {
    let configured = env::var_os("XDG_STATE_HOME").map(PathBuf::from).filter(|path| path.is_absolute());
    Some(configured.or_else(|| Some(env::home_dir()?.join(".local/state")))?.join("tuner"))
}
