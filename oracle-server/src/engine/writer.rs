//! The one task that writes: it runs all waiting commands in one transaction, commits, and only then replies.

use std::pin::Pin;
use std::time::{Duration, Instant};

use tokio::sync::{mpsc, oneshot};
use tokio::time::sleep_until;

use super::signals::Signals;
use super::state::State;
use crate::Error;
use crate::error::Result;
use crate::sql::{Dialect, is_damage, is_rejection};
use crate::store::{Lead, Store};

/// Bounds how long the first command of a batch waits for its reply.
const LARGEST_BATCH: usize = 256;
/// How often in a TTL the writer wakes while there are leases, so that it can tell when it was frozen.
const WAKES_PER_TTL: u32 = 8;

pub(super) type BoxFuture<'a, T> = Pin<Box<dyn Future<Output = T> + Send + 'a>>;

/// A write, which may be run again after its batch was rolled back.
pub(super) trait Command: Send {
    /// Fails only on an error of the store, which spoils the batch. A refusal leaves it sound.
    fn run<'a>(&'a mut self, state: &'a mut State) -> BoxFuture<'a, Result<()>>;

    fn reply(self: Box<Self>, committed: Result<()>);
}

struct Write<F, T> {
    write: F,
    answer: Result<T>,
    sender: oneshot::Sender<Result<T>>,
}

impl<F, T: Send> Command for Write<F, T>
where
    F: for<'a> FnOnce(&'a mut State) -> BoxFuture<'a, Result<T>> + Clone + Send,
{
    fn run<'a>(&'a mut self, state: &'a mut State) -> BoxFuture<'a, Result<()>> {
        Box::pin(async move {
            self.answer = self.write.clone()(state).await;
            if let Err(error @ Error::Store(_)) = &self.answer { Err(error.clone()) } else { Ok(()) }
        })
    }

    fn reply(self: Box<Self>, committed: Result<()>) {
        let _ = self.sender.send(committed.and(self.answer));
    }
}

pub(super) fn command<F, T: Send + 'static>(write: F) -> (Box<dyn Command>, oneshot::Receiver<Result<T>>)
where
    F: for<'a> FnOnce(&'a mut State) -> BoxFuture<'a, Result<T>> + Clone + Send + 'static,
{
    let (sender, receiver) = oneshot::channel();
    (Box::new(Write { write, answer: Err(Error::ShuttingDown), sender }), receiver)
}

/// Runs until every sender is gone, or another oracle may be leading.
pub(super) async fn run(mut state: State, mut commands: mpsc::Receiver<Box<dyn Command>>, signals: Signals) -> Store {
    state.store.allow_blocking();
    let has_standbys = state.store.dialect() == Dialect::Postgres;
    let period = (state.lease_ttl / WAKES_PER_TTL).min(if has_standbys { Lead::RENEW_EVERY } else { Duration::MAX });
    let (mut writer, mut woke_at) = (Writer { state, signals, last: Ok(()) }, Instant::now());
    while !writer.state.store.has_lost_lead() {
        let mut batch = Vec::new();
        let (has_leases, is_pruning) = (writer.state.has_leases(), writer.last.is_ok() && writer.state.is_pruning());
        tokio::select! {
            biased;
            count = commands.recv_many(&mut batch, LARGEST_BATCH) => if count == 0 { break },
            () = async {}, if is_pruning => {}
            () = sleep_until((woke_at + period).into()), if has_leases || has_standbys => {}
        }
        // Waking late means that the oracle was frozen, or its disk hung, and no heartbeat could be taken.
        let lateness = std::mem::replace(&mut woke_at, Instant::now()).elapsed().saturating_sub(period);
        writer.state.clock.skip(if has_leases { lateness } else { Duration::ZERO });
        if is_pruning {
            batch.push(command(|state| Box::pin(state.prune_paused())).0);
        }
        if !batch.is_empty() {
            writer.answer(batch).await;
        } else if has_standbys {
            writer.renew_lead().await;
        }
    }
    writer.state.store
}

struct Writer {
    state: State,
    signals: Signals,
    /// How the latest transaction went. After an error, memory is ahead of the disk.
    last: Result<()>,
}

impl Writer {
    async fn answer(&mut self, mut batch: Vec<Box<dyn Command>>) {
        self.transact(&mut batch).await;
        // Rows are written together, so the only way to tell whose were rejected is to run each command alone.
        let is_shared_rejection = batch.len() > 1 && self.has_failed_by(is_rejection);
        for mut command in batch {
            if is_shared_rejection {
                self.transact(std::slice::from_mut(&mut command)).await;
            }
            command.reply(self.last.clone());
        }
    }

    /// Uses the session, which the server would otherwise end.
    async fn renew_lead(&mut self) {
        self.signals.status.send_modify(|status| status.busy_since = Some(self.state.clock.now()));
        self.state.store.check_lead().await;
        self.signals.status.send_modify(|status| status.busy_since = None);
    }

    async fn transact(&mut self, batch: &mut [Box<dyn Command>]) {
        // Damage is final, since any further write could spread it.
        if self.has_failed_by(is_damage) {
            return;
        }
        let start = Instant::now();
        self.state.now = self.state.clock.now();
        self.signals.status.send_modify(|status| status.busy_since = Some(self.state.now));
        self.last = self.run_and_commit(batch).await;
        if let Err(error) = &self.last {
            tracing::error!("{error}; {} requests were rolled back", batch.len());
            self.state.store.roll_back().await;
        }
        let failure = self.last.clone().err().filter(|_| !self.has_failed_by(is_rejection));
        self.signals.status.send_modify(|status| {
            status.busy_since = None;
            status.failure = failure.or(status.failure.take());
        });
        self.signals.metrics.batch_ended(batch.len(), start.elapsed(), self.last.is_ok());
    }

    async fn run_and_commit(&mut self, batch: &mut [Box<dyn Command>]) -> Result<()> {
        if self.last.is_err() {
            self.state.load().await?;
        }
        for command in batch {
            command.run(&mut self.state).await?;
        }
        let may_be_due = self.state.may_make_on_end_due();
        self.state.commit(&self.signals).await?;
        if may_be_due {
            self.signals.ended.send_replace(());
        }
        Ok(())
    }

    fn has_failed_by(&self, cause: fn(&sqlx::Error) -> bool) -> bool {
        matches!(&self.last, Err(Error::Store(error)) if cause(error))
    }
}
