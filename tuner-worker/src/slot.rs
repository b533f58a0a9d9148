//! A slot: one device, which trains one execution at a time.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, UNIX_EPOCH};

use anyhow::Result;
use tokio::time::{Instant, sleep, timeout};
use tokio_util::sync::CancellationToken;
use tracing::{Instrument, error, error_span, info, warn};
use tuner_core::StudyState;
use tuner_core::work::{Answer, Assignment, Request};
use tuner_proto::Error;

use crate::attempt::{self, keep_alive};
use crate::data::DataCache;
use crate::device::Device;
use crate::folder::SlotFolder;
use crate::hooks::{HookRunner, Work};
use crate::link::Link;
use crate::outbox::Parcel;
use crate::pool::Commands;
use crate::process::strays;
use crate::room::{self, Shortage};

const MISSING_STUDY_PAUSE: Duration = Duration::from_millis(500);
/// After SIGTERM, how long an oracle that answers gets to take what is left. The rest stays in the outbox.
const FAREWELL: Duration = Duration::from_secs(20);
const BRIEFLY: Duration = Duration::from_secs(1);

/// Why a slot ended.
#[derive(Debug, Clone, PartialEq)]
pub enum End {
    Finished,
    Halted(String),
    Dismissed(String),
    Shutdown,
    /// Another database now answers at the oracle's address.
    OtherOracle,
}

/// What a worker's slots share.
pub struct Site {
    pub link: Link,
    /// The oracle that the slots' folders belong to.
    pub oracle: String,
    pub data: DataCache,
    pub hooks: Option<Arc<HookRunner>>,
    pub commands: Commands,
    pub workdir: Option<PathBuf>,
}

pub struct Slot {
    pub site: Arc<Site>,
    pub folder: SlotFolder,
    pub device: Device,
    /// How many threads a child may compute on.
    pub threads: usize,
    pub request: Request,
    pub shutdown: CancellationToken,
}

impl Slot {
    pub async fn run(self) -> Result<End> {
        let end = self.serve().await;
        if self.folder.outbox().is_empty() {
            // Covers an assignment whose answer was still on its way.
            let _ = timeout(BRIEFLY, self.site.link.persist(|client| client.release_worker(self.folder.id()))).await;
            let _ = self.folder.clear_attempt().await;
        }
        end
    }

    async fn serve(&self) -> Result<End> {
        let (mut waiting_for, mut has_met_study) = (None, false);
        // The first request does not wait, so that a new worker can say at once why it has no work.
        let mut wait = Duration::ZERO;
        loop {
            if let Some(hooks) = self.site.hooks.as_ref().filter(|_| self.request.study.is_none()) {
                hooks.end_searches(false).await;
            }
            let id = Some(request_id());
            let request = Request { id, wait: std::mem::replace(&mut wait, self.request.wait), ..self.request.clone() };
            let ask = self.site.link.ask(|client| client.create_trial(request.clone()));
            let Some(answer) = self.shutdown.run_until_cancelled(ask).await else { return Ok(End::Shutdown) };
            has_met_study |= answer.is_ok();
            let reason = match answer {
                Ok(Answer::Work(assignment)) if assignment.oracle != self.site.oracle => return Ok(End::OtherOracle),
                Ok(Answer::Work(assignment)) => {
                    waiting_for = None;
                    match self.train_trial(*assignment).await {
                        Some(end) => return Ok(end),
                        None => continue,
                    }
                }
                Ok(Answer::Stopped { study: StudyState::Finished, .. }) => return Ok(End::Finished),
                Ok(Answer::Stopped { study: StudyState::Halted, reason }) => return Ok(End::Halted(reason)),
                Ok(Answer::Stopped { reason, .. }) => return Ok(End::Dismissed(reason)),
                Ok(Answer::Idle { reason }) => reason,
                Err(Error::NotFound(_)) if has_met_study => {
                    let deleted = End::Dismissed("the study was deleted".to_owned());
                    return Ok(if self.is_other_oracle().await { End::OtherOracle } else { deleted });
                }
                Err(Error::NotFound(reason)) => {
                    sleep(MISSING_STUDY_PAUSE).await;
                    reason
                }
                Err(error) => return Err(error.into()),
            };
            if waiting_for.as_ref() != Some(&reason) {
                info!("waiting: {reason}");
                waiting_for = Some(reason);
            }
        }
    }

    /// Trains executions of one trial for as long as the oracle hands them out.
    async fn train_trial(&self, first: Assignment) -> Option<End> {
        let (mut next, mut is_first, mut end) = (Some(first), true, None);
        while let Some(assignment) = next.take() {
            let Assignment { study, trial, execution, .. } = &assignment;
            // At this level, no filter takes the fields off a line that it lets through.
            let span = error_span!("attempt", study = study.name, trial, execution);
            let hooks = self.site.hooks.as_ref().map(|hooks| (hooks, Work::new(&assignment, self.device.to_string())));
            if let Some((hooks, work)) = &hooks {
                self.holding(Some(&assignment), hooks.begin(work, std::mem::take(&mut is_first)))
                    .instrument(span.clone())
                    .await;
            }
            match self.attempt(&assignment).instrument(span.clone()).await {
                None => end = Some(End::Shutdown),
                Some(Ok(assignment)) => next = assignment,
                Some(Err(Error::NotFound(_))) if self.is_other_oracle().await => end = Some(End::OtherOracle),
                Some(Err(refusal)) => {
                    span.in_scope(|| warn!("dropping this attempt: {refusal}"));
                    self.folder.outbox().clear();
                }
            }
            if let Some((hooks, work)) = &hooks {
                self.holding(next.as_ref(), hooks.end(work, next.is_none())).instrument(span).await;
            }
        }
        end
    }

    /// Gives the next assignment, or `None` if a shutdown leaves no time to hear of it.
    async fn attempt(&self, assignment: &Assignment) -> Option<Result<Option<Assignment>, Error>> {
        info!(attempt = assignment.attempt, "training");
        let (parcel, shortage) = match attempt::run(self, assignment).await {
            Ok(ended) => ended,
            Err(refusal) => return Some(Err(refusal)),
        };
        let next = self.holding(Some(assignment), self.deliver(&parcel)).await;
        if matches!(next, Some(Ok(_))) {
            self.folder.outbox().clear();
            if let Some(shortage) = shortage {
                self.shutdown.run_until_cancelled(self.wait_for_room(&shortage)).await;
            }
        }
        next
    }

    /// Puts a parcel in the outbox while sending it, so that it is safe as soon as either has worked.
    async fn deliver(&self, parcel: &Parcel) -> Option<Result<Option<Assignment>, Error>> {
        let (outbox, sent) = (self.folder.outbox(), CancellationToken::new());
        let put = async {
            let Err(error) = outbox.put(parcel).await else { return };
            error!("{error:#}; the result is safe only once the oracle has it");
            // A write is never cut off, or it could land after the outbox has been cleared.
            while sent.run_until_cancelled(sleep(room::LOOK_EVERY)).await.is_some() {
                if outbox.put(parcel).await.is_ok() {
                    return info!("the result is in the outbox now");
                }
            }
        };
        let send = async {
            let _guard = sent.drop_guard_ref();
            tokio::select! {
                next = parcel.deliver(&self.site.link, || self.shutdown.is_cancelled()) => Some(next),
                () = self.out_of_time() => None,
            }
        };
        tokio::join!(put, send).1
    }

    /// Takes no work until there is room for it, or until the study has ended without this slot.
    async fn wait_for_room(&self, shortage: &Shortage) {
        let _ = self.folder.clear_attempt().await;
        error!("{shortage}");
        while !shortage.is_over() {
            if let Some(name) = &self.request.study {
                let state = self.site.link.persist(|client| client.study(name)).await.map(|study| study.status.state);
                if !matches!(state, Ok(StudyState::Running | StudyState::Paused)) {
                    return;
                }
            }
            sleep(room::LOOK_EVERY).await;
        }
        info!("there is room again");
    }

    /// Keeps the lease of `assignment` alive during `work`.
    async fn holding<T>(&self, assignment: Option<&Assignment>, work: impl Future<Output = T>) -> T {
        let Some(assignment) = assignment else { return work.await };
        tokio::select! {
            result = work => result,
            never = keep_alive(&self.site.link, assignment) => match never {},
        }
    }

    async fn is_other_oracle(&self) -> bool {
        let id = self.shutdown.run_until_cancelled(self.site.link.persist(|client| client.oracle_id())).await;
        !matches!(id, Some(Ok(id)) if id == self.site.oracle)
    }

    async fn out_of_time(&self) {
        self.shutdown.cancelled().await;
        let deadline = Instant::now() + FAREWELL;
        loop {
            sleep(BRIEFLY).await;
            if self.site.link.is_away() || Instant::now() >= deadline {
                return;
            }
        }
    }
}

/// Delivers what the folder's last slot left in its outbox, and frees whatever else it held.
pub async fn recover(folder: &SlotFolder, link: &Link) -> Result<(), Error> {
    if folder.has_attempt() {
        // Its keeper may have been killed along with its worker.
        strays::kill(&folder.mark()).await;
    }
    let outbox = folder.outbox();
    match outbox.get() {
        Ok(None) => {}
        Ok(Some(parcel)) => match parcel.deliver(link, || true).await {
            Ok(_) => info!("delivered a result from before this worker started"),
            Err(refusal) => warn!("dropping a result from before this worker started: {refusal}"),
        },
        Err(error) => warn!("{error:#}; its execution will be trained again"),
    }
    outbox.clear();
    let _ = folder.clear_attempt().await;
    // Only now: releasing first would end the lease that the result needs.
    link.persist(|client| client.release_worker(folder.id())).await
}

/// Ids that rise cost the oracle less. The random part keeps them unique when the clock jumps back.
fn request_id() -> String {
    format!("{:013x}{:08x}", UNIX_EPOCH.elapsed().unwrap_or_default().as_micros(), rand::random::<u32>())
}
