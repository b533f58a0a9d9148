//! The commands that show a study.

use clap::Args;

use super::{Json, Named};

#[derive(Args)]
pub struct Logs {
    #[command(flatten)]
    pub study: Named,

    /// Only this trial
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    pub trial: Option<u32>,

    /// Only this execution of each trial
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
    pub execution: Option<u32>,

    /// Only this attempt at each execution
    #[arg(long, value_name = "N")]
    pub attempt: Option<u32>,

    #[command(flatten)]
    pub format: Json,
}
