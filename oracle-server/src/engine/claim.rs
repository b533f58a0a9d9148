//! Handing out work.

use std::borrow::Cow;
use std::sync::Arc;
use std::time::Duration;

use tokio::time::Instant;
use tuner_core::lifecycle::{Attempt, Claim, Offer, Worker};
use tuner_core::spec::StudySpec;
use tuner_core::work::{Answer, Assignment, Request};
use tuner_core::{StudyState, sampler};

use super::Engine;
use super::gangs::Gathering;
use super::searcher::Waiter;
use super::state::{Entry, State};
use crate::Error;
use crate::error::Result;
use crate::lease::Lease;
use crate::store::StudyId;

/// Heartbeats per TTL, so that a lease outlives a few lost ones.
const HEARTBEATS: u32 = 4;
/// The studies whose reasons an idle worker is told.
const REASONS_GIVEN: usize = 3;

enum Claimed {
    Answer(Answer),
    NeedsTrial(Waiter),
    Idle { reason: String, wait: Duration },
}

impl Engine {
    pub async fn create_trial(&self, request: Request) -> Result<Answer> {
        let deadline = Instant::now() + request.wait;
        let request = Arc::new(request);
        loop {
            // Subscribing first means that no news can slip between the claim and the wait.
            let mut news = self.signals.work.subscribe();
            match self.claim(request.clone()).await? {
                Claimed::Answer(answer) => return Ok(answer),
                Claimed::NeedsTrial(waiter) => self.serve(waiter).await?,
                Claimed::Idle { reason, .. } if Instant::now() >= deadline => return Ok(Answer::Idle { reason }),
                Claimed::Idle { reason, wait } => tokio::select! {
                    _ = news.changed() => {}
                    () = tokio::time::sleep(wait.min(deadline - Instant::now())) => {}
                    () = self.shutdown.cancelled() => return Ok(Answer::Idle { reason }),
                },
            }
        }
    }

    async fn claim(&self, request: Arc<Request>) -> Result<Claimed> {
        let _place = self.claims.acquire().await;
        self.write(|state| Box::pin(async move { state.claim(&request).await })).await
    }

    /// Frees what a worker holds. With a problem it stays listed, as blocked.
    pub async fn release_worker(&self, worker: String, problem: Option<String>) -> Result<()> {
        self.write(|state| Box::pin(state.release_worker(worker, problem))).await
    }
}

impl State {
    pub(super) fn claim_by<'a>(&self, worker: &'a Worker) -> Claim<'a> {
        Claim { worker, secret: rand::random(), now: self.now }
    }

    async fn claim(&mut self, request: &Request) -> Result<Claimed> {
        let named = request.study.as_deref().map(|name| self.id_of(name)).transpose()?;
        self.see_worker(&request.worker, Some(request), named).await?;
        if let Some(id) = &request.id
            && self.may_be_repeat(&request.worker.id, id).await?
            && let Some(first) = self.store.attempt_for_request(named, &request.worker.id, id).await?
        {
            return self.work(first.study, &first.attempt).await;
        }
        if let Some(id) = named {
            check_ability(request, self.study(id)?.spec()).map_err(Error::Unable)?;
        }
        self.enrol(request, named);
        if let Some((id, part)) = self.take_part(request, named).await? {
            return self.work(id, &part).await;
        }
        let claimed = match named {
            Some(id) => self.claim_in(id, request).await?,
            None => self.claim_any(request).await?,
        };
        match claimed {
            Claimed::Idle { .. } => self.roster.set_waiting(&request.worker.id),
            Claimed::Answer(_) | Claimed::NeedsTrial(_) => self.roster.set_busy(&request.worker.id),
        }
        Ok(claimed)
    }

    /// A worker whose request ids rise is spared the search for a first answer.
    async fn may_be_repeat(&mut self, worker: &str, request: &str) -> Result<bool> {
        let Some(calls) = self.recent.calls.get_mut(worker) else { return Ok(true) };
        if calls.highest_request.is_none() {
            calls.highest_request = Some(self.store.highest_request(worker).await?.unwrap_or_default());
        }
        Ok(Some(request) <= calls.highest_request.as_deref())
    }

    /// Tries the study in which the worker has unfinished work, and then the others in turn.
    async fn claim_any(&mut self, request: &Request) -> Result<Claimed> {
        let mut candidates = Vec::new();
        for (id, entry) in &self.studies {
            let is_able = || check_ability(request, entry.study.spec()).is_ok();
            if matches!(entry.study.status().state, StudyState::Running | StudyState::Paused) && is_able() {
                candidates.push((!entry.study.employs(&request.worker.id), entry.served, *id));
            }
        }
        candidates.sort_unstable();
        let (mut reasons, mut soonest) = (Vec::new(), Duration::MAX);
        for (.., id) in candidates {
            let (reason, wait) = match self.claim_in(id, request).await? {
                Claimed::Idle { reason, wait } => (reason, wait),
                Claimed::Answer(Answer::Stopped { reason, .. }) => (reason, Duration::MAX),
                claimed => return Ok(claimed),
            };
            reasons.push(format!("`{}`: {reason}", self.study(id)?.spec().name));
            soonest = soonest.min(wait);
            if self.roster.is_held(&request.worker.id) {
                break;
            }
        }
        if reasons.is_empty() {
            reasons.push("no study that this worker can train is running".to_owned());
        } else if reasons.len() > REASONS_GIVEN {
            let others = reasons.split_off(REASONS_GIVEN).len();
            reasons.push(format!("and {others} more"));
        }
        Ok(Claimed::Idle { reason: reasons.join("; "), wait: soonest })
    }

    async fn claim_in(&mut self, id: StudyId, request: &Request) -> Result<Claimed> {
        let (claim, nodes) = (self.claim_by(&request.worker), self.study(id)?.spec().nodes());
        let Some(node) = request.node.as_ref().filter(|_| nodes > 1) else {
            let offer = self.offer(id, request, claim).await?;
            return self.answer(id, request, offer).await;
        };
        let offer = match self.gather(id, node, claim)? {
            Gathering::Complete(others) => {
                let offer = self.offer(id, request, claim).await?;
                if let Offer::Work(attempt) = &offer {
                    self.form_gang(id, attempt, node, others).await?;
                }
                offer
            }
            Gathering::Incomplete(offer) => {
                self.save(id, None).await?;
                // That may have ended the search, and so begun its confirmations.
                match (offer, self.study(id)?) {
                    (Offer::Stopped { .. }, study) if study.status().state == StudyState::Running => {
                        study.idle("the leaders are about to be confirmed", claim.now)
                    }
                    (offer, _) => offer,
                }
            }
        };
        self.answer(id, request, offer).await
    }

    /// Claims work in a study, and saves what that changes.
    async fn offer(&mut self, id: StudyId, request: &Request, claim: Claim<'_>) -> Result<Offer> {
        let study = self.study(id)?;
        let mut offer = study.claim(claim);
        // Such a point takes microseconds, and far less than leaving the transaction for it.
        if offer == Offer::NeedsTrial
            && let Some(point) = sampler::without_history(study.spec(), study.summary().tally.trials + 1)
        {
            study.add_trial(Some(point));
            offer = study.claim(claim);
        }
        self.save(id, request.id.as_deref()).await?;
        // The claim may have ended the search, and so begun its confirmations.
        if matches!(offer, Offer::Stopped { .. }) && self.study(id)?.spec().confirm.is_some() {
            offer = self.study(id)?.claim(claim);
            self.save(id, request.id.as_deref()).await?;
        }
        Ok(offer)
    }

    async fn answer(&mut self, id: StudyId, request: &Request, offer: Offer) -> Result<Claimed> {
        if let Offer::Dismissed { reason } = &offer {
            let reason = format!("study `{}` has dismissed it: {reason}", self.study(id)?.spec().name);
            self.store.see_dismissal(&request.worker.id, &reason).await?;
        }
        self.turn += 1;
        let (turn, now) = (self.turn, self.now);
        let entry = self.entry(id)?;
        Ok(match offer {
            Offer::Work(attempt) => {
                entry.served = turn;
                self.recent.note_request(&request.worker.id, request.id.clone());
                return self.work(id, &attempt).await;
            }
            Offer::NeedsTrial => Claimed::NeedsTrial(entry.searcher.add_waiter(&entry.study)),
            Offer::Idle { reason, until } => {
                entry.is_awaited = true;
                Claimed::Idle { reason, wait: until - now }
            }
            Offer::Stopped { reason } | Offer::Dismissed { reason } => {
                Claimed::Answer(Answer::Stopped { reason, study: entry.study.status().state })
            }
        })
    }

    async fn work(&mut self, id: StudyId, attempt: &Attempt) -> Result<Claimed> {
        Ok(Claimed::Answer(Answer::Work(Box::new(self.assignment(id, attempt).await?))))
    }

    pub(super) async fn assignment(&mut self, id: StudyId, attempt: &Attempt) -> Result<Assignment> {
        let (Entry { study, gangs, .. }, execution) = (self.entry(id)?, attempt.id.execution);
        let (spec, pause_at) = (study.spec().clone(), study.pause_step(execution));
        let gang = gangs.get(&execution).and_then(|gang| gang.membership(attempt.secret));
        let needs_whole_gpu = study.needs_whole_gpu(execution);
        let trial = match study.open_trial(execution.trial) {
            Some(trial) => trial.clone(),
            // A late repeat can ask for an assignment in a trial that has ended since.
            None => self.store.trial(id, &spec.space, execution.trial).await?,
        };
        let spec = match spec.for_trial(&trial) {
            Cow::Owned(own) => Arc::new(own),
            Cow::Borrowed(_) => spec.clone(),
        };
        let seed = trial.executions.iter().find(|each| each.number == execution.execution).map(|each| each.seed);
        let is_first = attempt.id.number == 1 && trial.parent.is_none();
        let resume = if is_first { None } else { self.resume(id, execution).await? };
        Ok(Assignment {
            lease: Lease::of(id, attempt).to_string(),
            oracle: self.oracle_id.clone(),
            heartbeat: self.lease_ttl / HEARTBEATS,
            study: spec,
            trial: trial.number,
            params: trial.params,
            execution: execution.execution,
            seed: seed.ok_or(sqlx::Error::RowNotFound)?,
            attempt: attempt.id.number,
            resume,
            pause_at,
            gang,
            needs_whole_gpu,
        })
    }

    async fn release_worker(&mut self, worker: String, problem: Option<String>) -> Result<()> {
        for id in self.studies.keys().copied().collect::<Vec<_>>() {
            let entry = self.entry(id)?;
            entry.study.release(&worker);
            // Others may be waiting for this worker to retry what they failed.
            let is_awaited = entry.is_awaited;
            self.has_news |= is_awaited;
            self.save(id, None).await?;
        }
        self.leave_gang(&worker).await?;
        self.recent.calls.remove(&worker);
        Ok(self.store.see_worker_stop(&worker, problem.as_deref(), self.lease_ttl).await?)
    }
}

/// Says why a study cannot be given to the sender of a request, if it cannot.
fn check_ability(request: &Request, study: &StudySpec) -> std::result::Result<(), String> {
    request.abilities.iter().try_for_each(|abilities| abilities.check(study))?;
    if study.nodes() > 1 && request.node.is_none() {
        return Err(format!("study `{}` has `train.nodes`, so the request needs a `node`", study.name));
    }
    Ok(())
}
