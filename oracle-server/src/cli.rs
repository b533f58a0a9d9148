//! The command line of `oracle-server`.

use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Duration;

use clap::Parser;
use tuner_proto::Token;

use crate::{Access, Config, Folder, KerasTuner, Oracle};

/// Serves hyperparameter studies over gRPC, and keeps them in SQLite.
#[derive(Parser)]
#[command(name = "oracle-server", version)]
struct Options {
    /// The folder that holds the database
    #[arg(long, env = "TUNER_DIR", default_value = "tuner-data")]
    dir: PathBuf,

    /// The address to listen on; port 0 picks a free one
    #[arg(long, env = "TUNER_LISTEN", default_value = "127.0.0.1:50051", value_name = "HOST:PORT", value_parser = listen)]
    listen: String,

    /// How long a worker may be silent before another can take its execution
    #[arg(long, env = "TUNER_LEASE_TTL", default_value = "30s", value_name = "DURATION", value_parser = lease_ttl)]
    lease_ttl: Duration,

    /// A file with the token that every call must carry
    #[arg(long, env = "TUNER_TOKEN_FILE", value_name = "FILE", value_parser = |file: &str| Token::read(file))]
    token_file: Option<Token>,

    #[command(flatten)]
    kerastuner: KerasTuner,
}

pub(crate) fn listen(text: &str) -> Result<String, &'static str> {
    match text.rsplit_once(':') {
        Some((host, port)) if !host.is_empty() && port.parse::<u16>().is_ok() => Ok(text.to_owned()),
        _ => Err("expected a host and a port, such as `127.0.0.1:50051`"),
    }
}

pub(crate) fn lease_ttl(text: &str) -> Result<Duration, &'static str> {
    let sound = Duration::from_millis(100)..=Duration::from_secs(30 * 86_400);
    let ttl = humantime::parse_duration(text).ok().filter(|ttl| sound.contains(ttl));
    ttl.ok_or("expected a duration from `100ms` to `30d`, such as `30s`")
}

/// Runs as `oracle-server` does.
#[tokio::main]
pub async fn main() -> ExitCode {
    let options = Options::parse();
    tuner_process::init_logging("info", std::io::stderr);
    match serve(options).await {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            tracing::error!("{error:#}");
            ExitCode::FAILURE
        }
    }
}

async fn serve(options: Options) -> anyhow::Result<()> {
    let shutdown = tuner_process::shutdown_token()?;
    let mut config = Config::new(Folder::new(&options.dir));
    config.listen = options.listen;
    config.lease_ttl = options.lease_ttl;
    config.access = options.token_file.map_or(Access::Open, Access::Token);
    config.kerastuner = options.kerastuner.clone();
    let oracle = Oracle::start(config).await?;
    for (port, address) in options.kerastuner.ports.iter().zip(oracle.kerastuner_addresses()) {
        tracing::info!(study = port.study, "serving KerasTuner workers on {address}");
    }
    tracing::info!(dir = %options.dir.display(), "listening on {}", oracle.address());
    tokio::select! {
        () = shutdown.cancelled() => {}
        () = oracle.broken() => anyhow::bail!("the writer has stopped; start the oracle again"),
    }
    oracle.shut_down().await;
    tracing::info!("stopped");
    Ok(())
}
