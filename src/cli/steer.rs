//! The commands that steer a study.

use std::time::Duration;

use clap::Subcommand;
use tuner_core::Value;

use super::common::{Json, Named};

#[derive(Subcommand)]
pub enum Steer {
    /// Wait until a study has ended
    #[command(after_help = "Examples:
  tuner wait digits --timeout 2h --oracle chief:50051")]
    Wait {
        #[command(flatten)]
        study: Named<Json>,
        /// Give up after this long, as in `90s` or `2h`
        #[arg(long, value_name = "DURATION", value_parser = humantime::parse_duration)]
        timeout: Option<Duration>,
    },

    /// Let running executions finish, and begin no others
    #[command(after_help = "Examples:
  tuner pause digits")]
    Pause(Named<Json>),

    /// Let a paused or halted study go on
    #[command(after_help = "Examples:
  tuner resume digits")]
    Resume(Named<Json>),

    /// Train the failed executions again, and keep the finished ones
    #[command(after_help = "Examples:
  tuner retry digits
  tuner retry digits --trial 7 --trial 9")]
    Retry {
        #[command(flatten)]
        study: Named<Json>,
        /// Only those of this trial; may be repeated
        #[arg(long, value_name = "N")]
        trial: Vec<u32>,
    },

    /// Add a point to try next
    #[command(after_help = "Examples:
  tuner add digits lr=0.003 layers=2")]
    Add {
        #[command(flatten)]
        study: Named<Json>,
        /// As in `lr=0.003 layers=2`; parameters that are left out take their default, or a random value
        #[arg(required = true, value_name = "NAME=VALUE", value_parser = setting)]
        values: Vec<(String, Value)>,
    },

    /// Delete a study, with all its trials and models
    #[command(after_help = "Examples:
  tuner delete digits --yes")]
    Delete {
        #[command(flatten)]
        study: Named<()>,
        /// Do not ask first on a terminal
        #[arg(long, short)]
        yes: bool,
    },
}

pub fn setting(text: &str) -> Result<(String, Value), &'static str> {
    let (name, value) = text.split_once('=').ok_or("expected a name and a value, as in `lr=0.003`")?;
    // Only the study knows whether `[1, 2]` is a list or text.
    Ok((name.to_owned(), serde_json::from_str(value).ok().filter(Value::is_scalar).unwrap_or_else(|| value.into())))
}
