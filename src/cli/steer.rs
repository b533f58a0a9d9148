//! The commands that steer a study.

use std::ops::RangeInclusive;
use std::time::Duration;

use clap::{Subcommand, value_parser};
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
        #[arg(long, value_name = "DURATION", value_parser = oracle_server::duration)]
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
  tuner add digits lr=0.003 layers=2
  tuner add digits lr=0.003 layers=2 --again")]
    Add {
        #[command(flatten)]
        study: Named<Json>,
        /// As in `lr=0.003 layers=2`; parameters that are left out take their default, or a random value
        #[arg(required = true, value_name = "NAME=VALUE", value_parser = setting)]
        values: Vec<(String, Value)>,
        /// If a trial has these values already, train its point again with fresh seeds, even beyond the budget
        #[arg(long)]
        again: bool,
    },

    /// End one trial now, with the score that it has so far
    #[command(after_help = "Examples:
  tuner stop digits --trial 7")]
    Stop {
        #[command(flatten)]
        study: Named<Json>,
        /// The trial's number
        #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..))]
        trial: u32,
    },

    /// Hide trials from the ranking and the sampler, or bring them back
    #[command(after_help = "Examples:
  tuner set-aside digits --trial 1-20,25 --reason leak
  tuner set-aside digits --undo --trial 7
  tuner set-aside digits --undo")]
    SetAside {
        #[command(flatten)]
        study: Named<Json>,
        /// Numbers and ranges, as in `3,7-12`; unfinished trials are stopped first
        #[arg(long, value_name = "N", value_delimiter = ',', value_parser = numbers, required_unless_present = "undo")]
        trial: Vec<RangeInclusive<u32>>,
        /// Why, for people to read
        #[arg(long, value_name = "TEXT", conflicts_with = "undo")]
        reason: Option<String>,
        /// Bring them back, or all of them without `--trial`
        #[arg(long)]
        undo: bool,
    },

    /// Write a note or tags on a study or one of its trials, and show them
    #[command(after_help = "Examples:
  tuner note digits --tag baseline
  tuner note digits --trial 7 overfits --untag keep")]
    Note {
        #[command(flatten)]
        study: Named<Json>,
        /// Replaces the note; an empty one removes it
        text: Option<String>,
        /// On this trial, instead of the study
        #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..))]
        trial: Option<u32>,
        /// Add this tag; may be repeated
        #[arg(long, value_name = "TAG")]
        tag: Vec<String>,
        /// Remove this tag; may be repeated
        #[arg(long, value_name = "TAG")]
        untag: Vec<String>,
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

pub(super) fn numbers(text: &str) -> Result<RangeInclusive<u32>, &'static str> {
    let (first, last) = text.split_once('-').unwrap_or((text, text));
    let range = first.trim().parse().ok().zip(last.trim().parse().ok()).map(|(first, last)| first..=last);
    range
        .filter(|range| !range.is_empty() && *range.start() > 0)
        .ok_or("expected a trial such as `7`, or a range such as `7-12`")
}

pub fn setting(text: &str) -> Result<(String, Value), &'static str> {
    let (name, value) = text.split_once('=').ok_or("expected a name and a value, as in `lr=0.003`")?;
    // Only the study knows whether `[1, 2]` is a list or text.
    Ok((name.to_owned(), serde_json::from_str(value).ok().filter(Value::is_scalar).unwrap_or_else(|| value.into())))
}
