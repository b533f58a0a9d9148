//! Streaming a study's changes. A watcher reads the store at its own pace, so nothing queues up for it.

use std::time::Duration;

use prost::Message as _;
use tokio::sync::{mpsc, watch};
use tokio_util::sync::CancellationToken;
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
    let (reader, shutdown) = (engine.reader.clone(), engine.shutdown.clone());
    let watcher = Watcher { reader, study, commits, shutdown, sender: sender.clone() };
    tokio::spawn(async move {
        let error = tokio::select! {
            Err(error) = watcher.follow(first) => error,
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
    shutdown: CancellationToken,
    sender: mpsc::Sender<Message>,
}

impl Watcher {
    async fn follow(mut self, mut changed: Changed) -> Result<()> {
        let (mut sent, mut is_last) = (None::<Overview>, false);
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
            if is_last && !more {
                return Err(Error::ShuttingDown);
            } else if !more {
                // One more look follows a shutdown, which under `tuner run` comes right after the study's end.
                is_last = !self.has_news().await;
            }
            changed = self.reader.changed(&self.study, Some(revision), TRIALS_PER_MESSAGE).await?;
            // Revisions count within one study, so they say nothing of another that has taken its name.
            if changed.id != id {
                return Err(Error::StudyReplaced(self.study));
            }
        }
    }

    /// Waits for a commit, unless the oracle stops first.
    async fn has_news(&mut self) -> bool {
        let news = async {
            tokio::time::sleep(SHORTEST_GAP).await;
            self.commits.changed().await
        };
        matches!(self.shutdown.run_until_cancelled(news).await, Some(Ok(())))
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
