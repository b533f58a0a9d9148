//! The command line of `oracle-server`.

use std::path::PathBuf;
use std::process::ExitCode;
use std::str::FromStr;
use std::time::Duration;

use clap::builder::{BoolishValueParser, RangedU64ValueParser};
use clap::error::ErrorKind;
use clap::{CommandFactory, Parser};
use tuner_process::{Logging, Owner};
use tuner_proto::Token;

use crate::flags::{duration, lease_ttl, listen};
use crate::{Access, Config, Error, Folder, KerasTuner, OnEnd, Oracle, StartError, Tls, Unusable};

/// Serves hyperparameter studies over gRPC, and keeps them in SQLite or PostgreSQL.
#[derive(Parser)]
#[command(name = "oracle-server", version)]
struct Options {
    /// The folder that holds the database and the artifacts, unless the next two options name other places
    #[arg(long, env = "TUNER_DIR", default_value = "tuner-data")]
    dir: PathBuf,

    /// A PostgreSQL database, as `postgres://user@host/name`. Of several oracles on it, one leads and the others stand by
    // Both are read later, since clap would quote a bad value with its password.
    #[arg(long, env = "TUNER_DATABASE", hide_env_values = true, value_name = "URL")]
    database: Option<String>,

    /// Where checkpoints, models, data and code go: `s3://bucket/prefix`, or a folder that every oracle sees
    #[arg(long, env = "TUNER_ARTIFACTS", hide_env_values = true, value_name = "PLACE")]
    artifacts: Option<String>,

    /// The address to listen on; port 0 picks a free one
    #[arg(long, env = "TUNER_LISTEN", default_value = "127.0.0.1:50051", value_name = "HOST:PORT")]
    #[arg(value_parser = listen)]
    listen: String,

    /// How long a worker may be silent before another can take its execution
    #[arg(long, env = "TUNER_LEASE_TTL", default_value = "30s", value_name = "DURATION", value_parser = lease_ttl)]
    lease_ttl: Duration,

    /// A file with the token that every call must carry
    #[arg(long, env = "TUNER_TOKEN_FILE", value_name = "FILE", value_parser = |file: &str| Token::read(file))]
    token_file: Option<Token>,

    /// A file with a second token, which can query but not write
    #[arg(long, env = "TUNER_READ_TOKEN_FILE", value_name = "FILE", value_parser = |file: &str| Token::read(file))]
    #[arg(requires = "token_file")]
    read_token_file: Option<Token>,

    /// A PEM file with the oracle's certificate, and then any intermediate ones
    #[arg(long, env = "TUNER_TLS_CERT", value_name = "FILE", requires = "tls_key")]
    tls_cert: Option<PathBuf>,

    /// A PEM file with the certificate's private key
    #[arg(long, env = "TUNER_TLS_KEY", value_name = "FILE", requires = "tls_cert")]
    tls_key: Option<PathBuf>,

    /// Serve other machines without a token. Whoever reaches the port can then read, change and delete every study
    #[arg(long, env = "TUNER_INSECURE", value_parser = BoolishValueParser::new())]
    insecure: bool,

    /// Run studies' `on_end` commands, as this user. Whoever can write to the oracle can then run anything here
    // Not the worker's variable, which may be set for a whole cluster.
    #[arg(long, env = "TUNER_ORACLE_ALLOW_COMMANDS", value_parser = BoolishValueParser::new())]
    allow_commands: bool,

    /// How long such a command may run
    #[arg(long, env = "TUNER_ON_END_TIMEOUT", default_value = "5m", value_name = "DURATION")]
    #[arg(value_parser = duration)]
    on_end_timeout: Duration,

    /// The most connections to serve; a worker keeps one
    #[arg(long, env = "TUNER_MAX_CONNECTIONS", value_name = "N", default_value_t = Config::MAX_CONNECTIONS)]
    #[arg(value_parser = RangedU64ValueParser::<usize>::new().range(1..))]
    max_connections: usize,

    #[command(flatten)]
    logging: Logging,

    #[command(flatten)]
    kerastuner: KerasTuner,

    #[command(flatten)]
    owner: Owner,
}

impl Options {
    fn access(&self) -> Access {
        match (self.token_file.clone(), self.read_token_file.clone()) {
            // As under `tuner run`, others on the host may look, and the owner finds a token in the folder.
            (None, _) if self.owner.exists() => Access::ReadOnlyWithout(Token::from_bits(rand::random())),
            (None, _) => Access::Open,
            (Some(token), None) => Access::Token(token),
            (Some(write), Some(read)) if write.reveal() == read.reveal() => {
                let problem = "`--token-file` and `--read-token-file` hold the same token";
                Self::command().error(ErrorKind::ArgumentConflict, problem).exit()
            }
            (Some(write), Some(read)) => Access::Tokens { write, read },
        }
    }
}

/// Reads an option's value, or exits as clap would, but without quoting it. A variable that is empty counts as unset.
fn parse_unquoted<T: FromStr<Err = String>>(option: &str, value: Option<&str>) -> Option<T> {
    let refuse = |problem| Options::command().error(ErrorKind::InvalidValue, format!("`--{option}`: {problem}")).exit();
    value.filter(|value| !value.is_empty()).map(|value| value.parse().unwrap_or_else(refuse))
}

/// Runs as `oracle-server` does.
#[tokio::main]
pub async fn main() -> ExitCode {
    let options = Options::parse();
    options.logging.init();
    tuner_process::raise_file_limit();
    match serve(options).await {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            tracing::error!("{error:#}");
            match error.downcast_ref() {
                // Trying again cannot mend the others, and their status tells a supervisor so.
                Some(StartError::Database { cause, .. } | StartError::Postgres { cause, .. })
                    if matches!(cause, Unusable::Disk(_) | Unusable::Other(_)) =>
                {
                    ExitCode::FAILURE
                }
                Some(
                    StartError::Exposed { .. }
                    | StartError::Unguarded { .. }
                    | StartError::Tls { .. }
                    | StartError::Database { .. }
                    | StartError::Postgres { .. }
                    | StartError::TwoDatabases { .. }
                    | StartError::Load(Error::Unable(_)),
                ) => ExitCode::from(2),
                _ => ExitCode::FAILURE,
            }
        }
    }
}

async fn serve(options: Options) -> anyhow::Result<()> {
    options.owner.follow()?;
    let shutdown = tuner_process::shutdown_token()?;
    let mut config = Config::new(Folder::new(&options.dir));
    config.database = parse_unquoted("database", options.database.as_deref());
    config.artifacts = parse_unquoted("artifacts", options.artifacts.as_deref());
    config.access = options.access();
    config.listen = options.listen;
    config.lease_ttl = options.lease_ttl;
    config.insecure = options.insecure;
    config.tls = options.tls_cert.zip(options.tls_key).map(|(chain, key)| Tls::read(&chain, &key)).transpose()?;
    config.max_connections = options.max_connections;
    config.kerastuner = options.kerastuner.clone();
    config.on_end = if options.allow_commands { OnEnd::Run } else { OnEnd::Refuse };
    config.on_end_timeout = options.on_end_timeout;
    let oracle = Oracle::start(config).await?;
    for (port, address) in options.kerastuner.ports.iter().zip(oracle.kerastuner_addresses()) {
        tracing::info!(study = port.study, "serving KerasTuner workers on {address}");
    }
    tracing::info!(dir = %options.dir.display(), "listening on {}", oracle.address());
    tokio::select! {
        () = shutdown.cancelled() => {}
        cause = oracle.breakdown() => anyhow::bail!(cause),
    }
    // A daemon runs the command at its next start, but this oracle may have none.
    if options.owner.exists() {
        oracle.wait_for_on_end().await;
    }
    oracle.shut_down().await;
    tracing::info!("stopped");
    Ok(())
}
