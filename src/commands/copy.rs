//! `tuner copy`: an oracle's studies and artifacts, into another database.

use std::str::FromStr;

use anyhow::{Result, bail};
use indicatif::HumanBytes;
use oracle_server::{Database, Error, StartError};
use tuner_core::command_hints::option;

use crate::BadInput;
use crate::output::{counted, note, print, print_json};

fn parse<T: FromStr<Err = String>>(name: &str, text: &str) -> Result<T, BadInput> {
    text.parse().map_err(|problem| BadInput(format!("{name}: {problem}")))
}

pub async fn run(from: &str, to: &str, artifacts: Option<&str>, json: bool) -> Result<()> {
    let (from, to): (Database, Database) = (parse("FROM", from)?, parse("TO", to)?);
    let place = artifacts.map(|text| parse("`--artifacts`", text)).transpose()?;
    let summary = match from.copy_to(&to, place.as_ref()).await {
        Err(StartError::Load(Error::Unable(refusal))) => return Err(BadInput(refusal).into()),
        summary => summary?,
    };
    if json {
        print_json(&summary)?;
    } else {
        let studies = if summary.studies == 1 { "1 study".to_owned() } else { format!("{} studies", summary.studies) };
        let (rows, artifacts) = (counted(summary.rows, "row"), counted(summary.artifacts, "artifact"));
        let size = HumanBytes(summary.artifact_bytes);
        print(format_args!("Copied {studies} ({rows}) and {artifacts} ({size}) to {to}, and read them back."))?;
        let start = match &to {
            Database::Postgres(_) => " --database URL --dir NEW_FOLDER".to_owned(),
            folder => option("dir", &folder.to_string()),
        };
        note(format_args!(
            "Go on with `oracle-server{start}`, and start no oracle on {from} again: workers take the two for one."
        ));
    }
    if let Some(first) = summary.damaged.first() {
        let damaged = counted(summary.damaged.len() as u64, "artifact");
        bail!("the copy lacks {damaged} that the original has lost or holds damaged, such as {first}");
    }
    Ok(())
}
