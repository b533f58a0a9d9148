//! Following a study, through `WatchStudy` or by asking its folder.

use std::time::{Duration, Instant};

use anyhow::Result;
use oracle_server::{Changed, Reader};
use tuner_proto::{Error, RENEWAL, Update, Watch};

use super::Source;
use crate::output::note;

const TRIALS_PER_UPDATE: u32 = 200;

/// Every trial of a study as it is, and then each that changes.
pub enum Changes<'a> {
    Oracle(Box<Watch>),
    Folder { reader: &'a Reader, name: &'a str, last: Option<Box<Changed>> },
}

impl Source {
    pub async fn changes<'a>(&'a self, name: &'a str) -> Result<Changes<'a>> {
        Ok(match self {
            Self::Oracle(client) => Changes::Oracle(client.watch_from_start(name).await?.into()),
            Self::Folder(reader, _) => Changes::Folder { reader, name, last: None },
        })
    }
}

impl Changes<'_> {
    /// The next update, if one comes within about `patience`.
    pub async fn next(&mut self, patience: Duration) -> Result<Option<Update>> {
        match self {
            Self::Oracle(watch) => Ok(tokio::time::timeout(patience, watch.next()).await.ok().transpose()?),
            Self::Folder { reader, name, last } => {
                if last.as_ref().is_some_and(|last| !last.more) {
                    tokio::time::sleep(patience).await;
                }
                let revision = last.as_ref().map_or(0, |last| last.revision);
                let mut changed = reader.changed(name, Some(revision), TRIALS_PER_UPDATE).await?;
                if last.as_ref().is_some_and(|last| last.id != changed.id) {
                    return Err(oracle_server::Error::StudyReplaced((*name).to_owned()).into());
                }
                let trials = std::mem::take(&mut changed.trials);
                let update = Update { study: changed.study.clone(), trials, more: changed.more };
                *last = Some(changed.into());
                Ok(Some(update))
            }
        }
    }
}

/// Lets a command that runs for long outlast a restart of the oracle, or a change of its token.
#[derive(Default)]
pub struct Outage {
    is_announced: bool,
    was_let_in: bool,
    denied_at: Option<Instant>,
}

impl Outage {
    /// Gives nothing, in place of an error, while the oracle is out of reach.
    pub fn tolerate<T>(&mut self, answer: Result<T>) -> Result<Option<T>> {
        match answer {
            Err(error) if self.may_pass(&error) => {
                if !std::mem::replace(&mut self.is_announced, true) {
                    note(format_args!("warning: {error}; waiting for it"));
                }
                Ok(None)
            }
            answer => {
                *self = Self { was_let_in: true, ..Self::default() };
                answer.map(Some)
            }
        }
    }

    fn may_pass(&mut self, error: &anyhow::Error) -> bool {
        match error.downcast_ref() {
            Some(Error::Denied(_)) => {
                self.was_let_in && self.denied_at.get_or_insert_with(Instant::now).elapsed() < RENEWAL
            }
            cause => matches!(cause, Some(Error::Unavailable { .. })),
        }
    }
}
