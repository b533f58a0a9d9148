//! A slot's loop: ask for work, train it, and deliver the result.

use std::time::{Duration, UNIX_EPOCH};

use anyhow::Result;
use tokio::time::{Instant, sleep, timeout};
use tokio_util::sync::CancellationToken;
use tracing::{Instrument, Span, error, error_span, info, warn};
use tuner_core::StudyState;
use tuner_core::work::{Answer, Assignment, Request};
use tuner_proto::Error;

use crate::attempt::{self, Obstacle};
use crate::disk_space;
use crate::folder::SlotFolder;
use crate::hooks::Work;
use crate::link::Link;
use crate::outbox::{self, PendingResult};
use crate::slot::Slot;

const MISSING_STUDY_PAUSE: Duration = Duration::from_millis(500);
const REPORT_BLOCKED_EVERY: Duration = Duration::from_secs(2);
/// After SIGTERM, how long an oracle that answers gets to take what is left. The rest stays in the outbox.
const SHUTDOWN_DEADLINE: Duration = Duration::from_secs(20);
const BRIEFLY: Duration = Duration::from_secs(1);

/// Why a slot stopped working.
#[derive(Debug, Clone, PartialEq)]
pub enum Stop {
    Finished,
    Halted(String),
    Dismissed(String),
    Shutdown,
    /// Another database now answers at the oracle's address.
    OtherOracle,
}

impl Slot {
    pub async fn run(self) -> Result<Stop> {
        let stop = self.serve().await;
        self.fork_server.stop(self.folder.strays()).await;
        if outbox::is_empty(&self.folder) {
            // Covers an assignment whose answer was still on its way.
            let problem = self.unfit.get().map_or("", String::as_str);
            let _ =
                timeout(BRIEFLY, self.link.persist(|client| client.report_blocked(self.folder.id(), problem))).await;
            self.folder.clear_attempt().await;
        }
        stop
    }

    async fn serve(&self) -> Result<Stop> {
        let (mut waiting_for, mut has_met_study) = (None, false);
        // The first request does not wait, so that a new worker can say at once why it has no work.
        let mut wait = Duration::ZERO;
        while !self.link.is_replaced() {
            if let Some(problem) = self.unfit.get() {
                return Ok(Stop::Dismissed(problem.clone()));
            }
            if let Some(hooks) =
                self.hooks.as_ref().filter(|_| self.request.study.is_none() && !self.shutdown.is_cancelled())
            {
                hooks.end_searches(false).await;
            }
            let strays = self.folder.strays();
            if strays.may_remain() {
                self.wait_blocked(&strays.to_string(), strays.kill()).await;
            }
            let request = self.new_request(std::mem::replace(&mut wait, self.request.wait));
            let ask = self.link.ask(|client| client.create_trial(request.clone()));
            let Some(answer) = self.shutdown.run_until_cancelled(ask).await else { return Ok(Stop::Shutdown) };
            has_met_study |= answer.is_ok();
            let reason = match answer {
                Ok(Answer::Work(assignment)) if assignment.oracle != self.oracle => break,
                Ok(Answer::Work(assignment)) => {
                    waiting_for = None;
                    self.work_on(*assignment).await;
                    continue;
                }
                Ok(Answer::Stopped { study: StudyState::Finished, .. }) => return Ok(Stop::Finished),
                Ok(Answer::Stopped { study: StudyState::Halted, reason }) => return Ok(Stop::Halted(reason)),
                Ok(Answer::Stopped { reason, .. }) => return Ok(Stop::Dismissed(reason)),
                Ok(Answer::Idle { reason }) => {
                    self.fork_server.stop(self.folder.strays()).await;
                    reason
                }
                Err(_) if self.link.is_replaced() => break,
                Err(Error::NotFound(_)) if has_met_study => {
                    return Ok(Stop::Dismissed("the study was deleted".to_owned()));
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
                // The new reason may come from another oracle, for which a result is waiting on this disk.
                self.shutdown.run_until_cancelled(self.link.identify()).await;
            }
        }
        Ok(Stop::OtherOracle)
    }

    fn new_request(&self, wait: Duration) -> Request {
        let mut request = Request { id: Some(request_id()), wait, ..self.request.clone() };
        request.node.iter_mut().for_each(|node| node.rendezvous.port = self.port.number());
        request
    }

    async fn work_on(&self, assignment: Assignment) {
        let Some(gang) = &assignment.gang else { return self.train_trial(assignment).await };
        if gang.rank == 0 {
            self.train_trial(assignment).await;
            return self.port.change();
        }
        let follow = async {
            info!(attempt = assignment.attempt, rank = gang.rank, "training");
            self.get_past(attempt::follow(self, &assignment, self.out_of_time()).await).await;
        };
        follow.instrument(span_of(&assignment)).await;
    }

    /// Trains executions of one trial for as long as the oracle hands them out.
    async fn train_trial(&self, first: Assignment) {
        let (mut next, mut is_first) = (Some(first), true);
        while let Some(assignment) = next.take() {
            let span = span_of(&assignment);
            let hooks = self.hooks.as_ref().map(|hooks| (hooks, Work::new(&assignment, self.device.to_string())));
            if let Some((hooks, work)) = &hooks {
                let begin = hooks.begin(work, std::mem::take(&mut is_first));
                self.with_heartbeats(Some(&assignment), begin).instrument(span.clone()).await;
            }
            match self.attempt(&assignment).instrument(span.clone()).await {
                Ok(assignment) => next = assignment,
                Err(_) if self.link.is_replaced() => {}
                Err(refusal) => {
                    span.in_scope(|| warn!("dropping this attempt: {refusal}"));
                    outbox::clear(&self.folder);
                }
            }
            if let Some((hooks, work)) = &hooks {
                self.with_heartbeats(next.as_ref(), hooks.end(work, next.is_none())).instrument(span).await;
            }
        }
    }

    /// Gives the next assignment, if there is one.
    async fn attempt(&self, assignment: &Assignment) -> Result<Option<Assignment>, Error> {
        info!(attempt = assignment.attempt, "training");
        let (result, obstacle) = attempt::run(self, assignment).await?;
        let Some(next) = self.with_heartbeats(Some(assignment), self.deliver(&result)).await.transpose()? else {
            return Ok(None);
        };
        outbox::clear(&self.folder);
        self.get_past(obstacle).await;
        Ok(next)
    }

    async fn get_past(&self, obstacle: Option<Obstacle>) {
        match obstacle {
            Some(Obstacle::Shortage(shortage)) => {
                self.fork_server.stop(self.folder.strays()).await;
                self.folder.clear_attempt().await;
                self.wait_blocked(&shortage.to_string(), shortage.end()).await;
            }
            Some(Obstacle::Unfit(problem)) => _ = self.unfit.set(problem),
            None => {}
        }
    }

    /// Puts a result in the outbox while sending it, so that it is safe as soon as either has worked.
    /// Gives `None` if a shutdown leaves no time to send it.
    async fn deliver(&self, result: &PendingResult) -> Option<Result<Option<Assignment>, Error>> {
        let (sent, stored) = (CancellationToken::new(), CancellationToken::new());
        let put = async {
            let Err(error) = outbox::put(&self.folder, result, &stored).await else { return };
            error!("{error:#}; the result is safe only once the oracle has it");
            // A write is never cut off, or it could land after the outbox has been cleared.
            while sent.run_until_cancelled(sleep(disk_space::CHECK_EVERY)).await.is_some() {
                if outbox::put(&self.folder, result, &stored).await.is_ok() {
                    return info!("the result is in the outbox now");
                }
            }
        };
        let send = async {
            let _guard = sent.drop_guard_ref();
            let is_leaving = || self.shutdown.is_cancelled() || self.folder.strays().may_remain();
            let next = tokio::select! {
                next = result.deliver(&self.link, is_leaving) => Some(next),
                () = self.out_of_time() => None,
            };
            if let Some(Ok(_)) = next {
                stored.cancel();
            }
            next
        };
        tokio::join!(put, send).1
    }

    /// Keeps the oracle told of a problem until it `is_over`, the study has ended, or the worker shuts down.
    async fn wait_blocked(&self, problem: &str, is_over: impl Future<Output = ()>) {
        error!("{problem}");
        let study_ends = async {
            loop {
                let _ = self.link.persist(|client| client.report_blocked(self.folder.id(), problem)).await;
                if let Some(name) = &self.request.study {
                    let state = self.link.persist(|client| client.study(name)).await.map(|study| study.status.state);
                    if !matches!(state, Ok(StudyState::Running | StudyState::Paused)) {
                        return;
                    }
                }
                sleep(REPORT_BLOCKED_EVERY).await;
            }
        };
        tokio::select! {
            () = is_over => info!("this slot can work again"),
            () = study_ends => {}
            () = self.shutdown.cancelled() => {}
        }
    }

    /// Keeps the lease of `assignment` alive during `work`. If it is refused, the next report will say so.
    async fn with_heartbeats<T>(&self, assignment: Option<&Assignment>, work: impl Future<Output = T>) -> T {
        let Some(assignment) = assignment else { return work.await };
        let heartbeats = async {
            loop {
                sleep(assignment.heartbeat).await;
                let _ = self.link.persist(|client| client.heartbeat(&assignment.lease)).await;
            }
        };
        tokio::select! {
            result = work => result,
            never = heartbeats => never,
        }
    }

    async fn out_of_time(&self) {
        self.shutdown.cancelled().await;
        let deadline = Instant::now() + SHUTDOWN_DEADLINE;
        loop {
            sleep(BRIEFLY).await;
            if self.link.is_away() || Instant::now() >= deadline {
                return;
            }
        }
    }
}

/// Delivers what the folder's last slot left in its outbox, and frees whatever else it held.
pub async fn recover(folder: &SlotFolder, link: &Link) -> Result<(), Error> {
    // The last child's keeper may have been killed along with its worker.
    folder.strays().try_kill().await;
    match outbox::get(folder) {
        Ok(None) => {}
        Ok(Some(result)) => match result.deliver(link, || true).await {
            Ok(_) => info!("delivered a result from before this worker started"),
            Err(_) if link.is_replaced() => return Ok(()),
            Err(refusal) => warn!("dropping a result from before this worker started: {refusal}"),
        },
        Err(error) => warn!("{error:#}; its execution will be trained again"),
    }
    outbox::clear(folder);
    folder.clear_attempt().await;
    // Only now: releasing first would end the lease that the result needs.
    link.persist(|client| client.release_worker(folder.id())).await
}

/// A span at the error level passes every log filter, so every line keeps these fields.
fn span_of(Assignment { study, trial, execution, .. }: &Assignment) -> Span {
    error_span!("attempt", study = study.name, trial, execution)
}

/// The oracle stores rising ids faster than random ones. The random part keeps them unique when the clock jumps back.
fn request_id() -> String {
    format!("{:013x}{:08x}", UNIX_EPOCH.elapsed().unwrap_or_default().as_micros(), rand::random::<u32>())
}
