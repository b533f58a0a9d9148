//! The options that many commands have.

use std::path::PathBuf;

use clap::Args;
use tuner_proto::{Address, Token, Trust};

#[derive(Args)]
pub struct Named<F: Args> {
    /// The study's name
    pub name: String,
    #[command(flatten)]
    pub place: Place,
    #[command(flatten)]
    pub format: F,
}

/// The first two read their variables by hand, so that either flag overrides both variables.
#[derive(Args, Clone)]
pub struct Place {
    /// The oracle's address, as `host:port`, `http://host:port` or `https://host:port`; with standbys, all of them with commas [env: TUNER_ORACLE]
    #[arg(long, value_name = "URL")]
    pub oracle: Option<Address>,

    /// The oracle's folder, whether or not it is running [env: TUNER_DIR] [default: tuner-data]
    #[arg(long, conflicts_with = "oracle")]
    pub dir: Option<PathBuf>,

    /// A file with the oracle's token
    #[arg(long, env = "TUNER_TOKEN_FILE", value_name = "FILE", value_parser = |path: &str| Loaded::new(path, Token::read))]
    pub token_file: Option<Loaded<Token>>,

    /// A PEM file with the authority of the oracle's certificate; makes `host:port` mean TLS [default: this machine's]
    #[arg(long, env = "TUNER_TLS_CA", value_name = "FILE", value_parser = |path: &str| Loaded::new(path, Trust::read))]
    pub tls_ca: Option<Loaded<Trust>>,
}

/// What a file holds, and its path for a hint to repeat.
#[derive(Clone)]
pub struct Loaded<T> {
    pub path: String,
    pub content: T,
}

impl<T> Loaded<T> {
    fn new<'a>(path: &'a str, read: fn(&'a str) -> Result<T, String>) -> Result<Self, String> {
        Ok(Self { path: path.to_owned(), content: read(path)? })
    }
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

impl Format {
    pub fn is_for_people(self) -> bool {
        !self.json && !self.csv
    }
}
