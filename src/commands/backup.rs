//! `tuner backup`: a consistent copy of an oracle, running or not.

use std::path::Path;

use anyhow::{Result, bail};
use indicatif::HumanBytes;
use oracle_server::{Backup, BackupError};

use crate::BadInput;
use crate::cli::Place;
use crate::output::{counted, print, print_json};
use crate::source::Source;

pub async fn run(destination: &Path, place: Place, json: bool) -> Result<()> {
    let source = place.read().await?;
    let backup = match Backup::begin(destination).await {
        Err(error @ BackupError::Occupied(_)) => return Err(BadInput(error.to_string()).into()),
        backup => backup?,
    };
    let summary = match &source {
        Source::Oracle(client) => backup.of_oracle(client).await?,
        Source::Folder(reader, folder) => backup.of_folder(reader, folder).await?,
    };
    if json {
        print_json(&summary)?;
    } else {
        let (artifacts, size) = (counted(summary.artifacts, "artifact"), HumanBytes(summary.bytes));
        print(format_args!("Copied the database and {artifacts} ({size}) to {}.", destination.display()))?;
    }
    if let Some(first) = summary.damaged.first() {
        let damaged = counted(summary.damaged.len() as u64, "artifact");
        bail!("the backup lacks {damaged} that the oracle itself has lost or holds damaged, such as {first}");
    }
    Ok(())
}
