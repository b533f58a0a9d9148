//! The commands that steer a study.

use std::time::Duration;

use clap::Subcommand;
use tuner_core::Value;

use super::{Json, Named};

#[derive(Subcommand)]
pub enum Steer {
    /// Wait until a study has ended
    Wait {
        #[command(flatten)]
        study: Named,
        /// Give up after this long, as in `90s` or `2h`
        #[arg(long, value_name = "DURATION", value_parser = humantime::parse_duration)]
        timeout: Option<Duration>,
        #[command(flatten)]
        format: Json,
    },

    /// Let running executions finish, and begin no others
    Pause {
        #[command(flatten)]
        study: Named,
        #[command(flatten)]
        format: Json,
    },

    /// Let a paused or halted study go on
    Resume {
        #[command(flatten)]
        study: Named,
        #[command(flatten)]
        format: Json,
    },

    /// Train the failed executions again, and keep the finished ones
    Retry {
        #[command(flatten)]
        study: Named,
        /// Only those of this trial; may be repeated
        #[arg(long, value_name = "N")]
        trial: Vec<u32>,
        #[command(flatten)]
        format: Json,
    },

    /// Add a point to try next
    Add {
        #[command(flatten)]
        study: Named,
        /// As in `lr=0.003 layers=2`; parameters that are left out take their default, or a random value
        #[arg(required = true, value_name = "NAME=VALUE", value_parser = setting)]
        values: Vec<(String, Value)>,
        #[command(flatten)]
        format: Json,
    },

    /// Delete a study, with all its trials and models
    Delete {
        #[command(flatten)]
        study: Named,
        /// Do not ask first on a terminal
        #[arg(long, short)]
        yes: bool,
    },
}

fn setting(text: &str) -> Result<(String, Value), &'static str> {
    let (name, value) = text.split_once('=').ok_or("expected a name and a value, as in `lr=0.003`")?;
    Ok((name.to_owned(), serde_json::from_str(value).unwrap_or_else(|_| value.into())))
}
