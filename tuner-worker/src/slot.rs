//! A slot: one device, which trains one execution at a time.

use std::time::Duration;

use anyhow::Result;
use tokio_util::sync::CancellationToken;
use tracing::{Instrument, error, info, info_span, warn};
use tuner_core::StudyState;
use tuner_core::work::{Answer, Assignment, Request};
use tuner_proto::Error;

use crate::attempt::{self, Sequel};
use crate::device::Device;
use crate::folder::SlotFolder;
use crate::link::Link;
use crate::outbox::{Outbox, Parcel};

const MISSING_STUDY_PAUSE: Duration = Duration::from_millis(500);
/// After SIGTERM, how long the oracle gets to take what is left. Whatever it misses stays in the outbox.
const FAREWELL: Duration = Duration::from_secs(5);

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

#[derive(Debug)]
pub struct Slot {
    pub folder: SlotFolder,
    pub device: Device,
    /// How many threads a child may compute on.
    pub threads: usize,
    pub link: Link,
    /// The oracle that the folder belongs to.
    pub oracle: String,
    pub request: Request,
    pub shutdown: CancellationToken,
}

impl Slot {
    pub async fn run(self) -> Result<End> {
        let end = self.serve().await;
        // Covers an assignment whose answer was still on its way.
        let release = self.link.persist(|client| client.release_worker(self.folder.id()));
        if Outbox::new(&self.folder.outbox()).get().await.is_ok_and(|parcel| parcel.is_none()) {
            let _ = tokio::time::timeout(Duration::from_secs(1), release).await;
        }
        let _ = self.folder.clear_attempt().await;
        end
    }

    async fn serve(&self) -> Result<End> {
        let mut waiting_for = None;
        loop {
            let request = Request { id: Some(format!("{:016x}", rand::random::<u64>())), ..self.request.clone() };
            let ask = self.link.persist(|client| client.create_trial(request.clone()));
            let reason = match self.shutdown.run_until_cancelled(ask).await {
                None => return Ok(End::Shutdown),
                Some(Ok(Answer::Work(assignment))) if assignment.oracle != self.oracle => return Ok(End::OtherOracle),
                Some(Ok(Answer::Work(assignment))) => {
                    waiting_for = None;
                    match self.train_trial(*assignment).await? {
                        Some(end) => return Ok(end),
                        None => continue,
                    }
                }
                Some(Ok(Answer::Stopped { reason, study })) => {
                    return Ok(match study {
                        StudyState::Finished => End::Finished,
                        StudyState::Halted => End::Halted(reason),
                        StudyState::Running => End::Dismissed(reason),
                    });
                }
                Some(Ok(Answer::Idle { reason })) => reason,
                Some(Err(Error::NotFound(reason))) => {
                    tokio::time::sleep(MISSING_STUDY_PAUSE).await;
                    reason
                }
                Some(Err(error)) => return Err(error.into()),
            };
            if waiting_for.as_ref() != Some(&reason) {
                info!("waiting: {reason}");
                waiting_for = Some(reason);
            }
        }
    }

    /// Trains executions of one trial for as long as the oracle hands them out.
    async fn train_trial(&self, mut assignment: Assignment) -> Result<Option<End>> {
        loop {
            let Assignment { study, trial, execution, .. } = &assignment;
            let span = info_span!("attempt", study = study.name, trial, execution);
            let next = self.attempt(&assignment).instrument(span);
            let answer = tokio::select! {
                answer = next => answer,
                () = self.out_of_time(attempt::GRACE + FAREWELL) => return Ok(Some(End::Shutdown)),
            };
            match answer {
                Ok(Some(next)) => assignment = next,
                Ok(None) => return Ok(None),
                Err(Error::NotFound(_)) if self.is_other_oracle().await => return Ok(Some(End::OtherOracle)),
                Err(refusal) => {
                    warn!(study = study.name, trial, execution, "dropping this attempt: {refusal}");
                    Outbox::new(&self.folder.outbox()).clear().await;
                    return Ok(None);
                }
            }
        }
    }

    async fn attempt(&self, assignment: &Assignment) -> Result<Option<Assignment>, Error> {
        info!(attempt = assignment.attempt, "training");
        let sequel = if self.shutdown.is_cancelled() { Sequel::HandBack } else { attempt::run(self, assignment).await };
        let next = match sequel {
            Sequel::Deliver(parcel) => self.deliver(&parcel).await?,
            Sequel::HandBack => {
                info!("handing the attempt back");
                None
            }
            Sequel::Forget(refusal) => return Err(refusal),
        };
        if next.is_none() {
            self.link.persist(|client| client.end_trial(&assignment.lease)).await?;
        }
        Ok(next)
    }

    async fn deliver(&self, parcel: &Parcel) -> Result<Option<Assignment>, Error> {
        if let Some(failure) = &parcel.report.failure {
            warn!("{}", failure.message);
        }
        let outbox = Outbox::new(&self.folder.outbox());
        if let Err(error) = outbox.put(parcel).await {
            error!("{error:#}; the result is safe only once the oracle has it");
        }
        let next = parcel.deliver(&self.link, || self.shutdown.is_cancelled()).await?;
        outbox.clear().await;
        Ok(next)
    }

    async fn is_other_oracle(&self) -> bool {
        let id = self.shutdown.run_until_cancelled(self.link.persist(|client| client.oracle_id())).await;
        !matches!(id, Some(Ok(id)) if id == self.oracle)
    }

    async fn out_of_time(&self, grace: Duration) {
        self.shutdown.cancelled().await;
        tokio::time::sleep(grace).await;
    }
}

/// Delivers what the folder's last slot left in its outbox, and frees whatever else it held.
pub async fn recover(folder: &SlotFolder, link: &Link) -> Result<(), Error> {
    let outbox = Outbox::new(&folder.outbox());
    match outbox.get().await {
        Ok(None) => {}
        Ok(Some(parcel)) => match parcel.deliver(link, || true).await {
            Ok(_) => info!("delivered a result from before this worker started"),
            Err(refusal) => warn!("dropping a result from before this worker started: {refusal}"),
        },
        Err(error) => warn!("{error:#}; its execution will be trained again"),
    }
    outbox.clear().await;
    let _ = folder.clear_attempt().await;
    // Only now: releasing first would end the lease that the result needs.
    link.persist(|client| client.release_worker(folder.id())).await
}
