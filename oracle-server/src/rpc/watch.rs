//! Streaming a study's changes. A watcher reads the store at its own pace, so nothing queues up for it.

use std::time::Duration;

use prost::Message as _;
use tokio::sync::{mpsc, watch};
use tonic::Status;
use tuner_core::{Overview, Trial};
use tuner_proto::v1::{self, WatchStudyResponse};

use super::page;
use crate::engine::Engine;
use crate::error::Result;
use crate::store::Changed;
use crate::{Error, Reader};

const TRIALS_PER_MESSAGE: u32 = 50;
const SHORTEST_GAP: Duration = Duration::from_millis(50);

type Message = std::result::Result<WatchStudyResponse, Status>;

pub(super) async fn start(engine: &Engine, study: String, changes_only: bool) -> Result<mpsc::Receiver<Message>> {
    let commits = engine.commits();
    let first = engine.reader.changed(&study, (!changes_only).then_some(0), TRIALS_PER_MESSAGE).await?;
    let (sender, receiver) = mpsc::channel(1);
    let watcher = Watcher { reader: engine.reader.clone(), study, commits, sender: sender.clone() };
    let shutdown = engine.shutdown.clone();
    tokio::spawn(async move {
        let error = tokio::select! {
            Err(error) = watcher.follow(first) => error,
            () = shutdown.cancelled() => Error::ShuttingDown,
            () = sender.closed() => return,
        };
        let _ = sender.send(Err(error.into())).await;
    });
    Ok(receiver)
}

struct Watcher {
    reader: Reader,
    study: String,
    commits: watch::Receiver<()>,
    sender: mpsc::Sender<Message>,
}

impl Watcher {
    async fn follow(mut self, mut changed: Changed) -> Result<()> {
        let mut sent: Option<Overview> = None;
        loop {
            let Changed { id, study, trials, revision, more } = changed;
            if !trials.is_empty() || sent.as_ref() != Some(&study) {
                sent = Some(study.clone());
                for message in messages(study.into(), trials, more) {
                    if self.sender.send(Ok(message)).await.is_err() {
                        return Ok(());
                    }
                }
            }
            if !more {
                tokio::time::sleep(SHORTEST_GAP).await;
                self.commits.changed().await.map_err(|_| Error::ShuttingDown)?;
            }
            changed = self.reader.changed(&self.study, Some(revision), TRIALS_PER_MESSAGE).await?;
            // Revisions count within one study, so they say nothing of another that has taken its name.
            if changed.id != id {
                return Err(Error::StudyReplaced(self.study));
            }
        }
    }
}

/// One message, or several if the trials are large.
fn messages(study: v1::Study, trials: Vec<Trial>, more: bool) -> Vec<WatchStudyResponse> {
    let mut rest: Vec<v1::Trial> = trials.into_iter().map(Into::into).collect();
    let mut messages = Vec::new();
    while messages.is_empty() || !rest.is_empty() {
        let trials = rest.drain(..page::fitting(&rest, study.encoded_len())).collect();
        messages.push(WatchStudyResponse { study: Some(study.clone()), trials, more: more || !rest.is_empty() });
    }
    messages
}
