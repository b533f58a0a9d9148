//! Streaming a study's changes. A watcher reads the store at its own pace, so nothing queues up for it.

use std::time::Duration;

use tokio::sync::{mpsc, watch};
use tonic::Status;
use tuner_core::Overview;
use tuner_proto::v1::WatchStudyResponse;

use crate::Reader;
use crate::engine::Engine;
use crate::error::Result;
use crate::store::Changed;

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
            () = shutdown.cancelled() => crate::Error::ShuttingDown,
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
            let Changed { study, trials, revision, more } = changed;
            if !trials.is_empty() || sent.as_ref() != Some(&study) {
                sent = Some(study.clone());
                let trials = trials.into_iter().map(Into::into).collect();
                if self.sender.send(Ok(WatchStudyResponse { study: Some(study.into()), trials, more })).await.is_err() {
                    return Ok(());
                }
            }
            if !more {
                tokio::time::sleep(SHORTEST_GAP).await;
                self.commits.changed().await.map_err(|_| crate::Error::ShuttingDown)?;
            }
            changed = self.reader.changed(&self.study, Some(revision), TRIALS_PER_MESSAGE).await?;
        }
    }
}
