//! The options of `oracle-server` that concern KerasTuner workers.

use std::str::FromStr;
use std::time::Duration;

use tuner_core::limits;

use crate::flags;

const DEFAULT_TIMEOUT: Duration = Duration::from_secs(24 * 3600);

/// Which studies are served to KerasTuner workers, and how.
#[derive(Debug, Clone, clap::Args)]
#[command(about = None)]
#[non_exhaustive]
pub struct KerasTuner {
    /// Serves a study to unmodified KerasTuner workers; port 0 picks a free one. May be repeated, or list several with commas
    #[arg(long = "kerastuner", env = "TUNER_KERASTUNER", value_name = "STUDY=HOST:PORT", value_delimiter = ',')]
    pub ports: Vec<KerasTunerPort>,

    /// How long a KerasTuner worker may train one trial before another can take it
    #[arg(long = "kerastuner-timeout", env = "TUNER_KERASTUNER_TIMEOUT", value_name = "DURATION")]
    #[arg(default_value = "24h", value_parser = flags::lease_ttl)]
    pub timeout: Duration,

    /// Allows a KerasTuner port, which takes no credentials, off loopback or on an oracle with a token
    #[arg(id = "kerastuner_insecure", long = "kerastuner-insecure", env = "TUNER_KERASTUNER_INSECURE")]
    #[arg(value_parser = clap::builder::BoolishValueParser::new())]
    pub insecure: bool,
}

impl Default for KerasTuner {
    fn default() -> Self {
        Self { ports: Vec::new(), timeout: DEFAULT_TIMEOUT, insecure: false }
    }
}

/// Where one study is served, written `STUDY=HOST:PORT`.
#[derive(Debug, Clone)]
pub struct KerasTunerPort {
    pub study: String,
    pub listen: String,
}

impl FromStr for KerasTunerPort {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let (study, listen) =
            text.rsplit_once('=').ok_or("expected a study and an address, such as `mnist=127.0.0.1:8000`")?;
        limits::check_name(study)?;
        Ok(Self { study: study.to_owned(), listen: flags::listen(listen)? })
    }
}
