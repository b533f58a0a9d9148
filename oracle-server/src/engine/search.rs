//! Running a study's search outside the writer, so that a slow suggestion delays nobody else.

use std::sync::Arc;
use std::time::{Duration, Instant};

use tokio::sync::OwnedMutexGuard;
use tokio::task::spawn_blocking;
use tuner_core::Params;
use tuner_core::sampler::Search;

use super::Engine;
use super::searcher::{Cache, Searcher, Waiter};
use super::state::State;
use crate::Error;
use crate::error::Result;
use crate::lease::StudyId;
use crate::sqlite_error::is_unreadable_row;

const TRIALS_PER_READ: u32 = 10_000;
/// A slow sampler hands over the points that it has, instead of keeping every worker waiting for the last.
const LONGEST_ROUND: Duration = Duration::from_millis(20);

impl Engine {
    /// Returns once a trial has been added for this waiter. Waiters queue, and the first makes trials for the rest.
    pub(super) async fn serve(&self, waiter: Waiter) -> Result<()> {
        let mut cache = waiter.searcher.cache.clone().lock_owned().await;
        match &mut *cache {
            Some(Cache { spare: spare @ 1.., .. }) => *spare -= 1,
            Some(Cache { search, .. }) if search.trials() >= waiter.most_trials => {}
            // A task of its own, so that a caller who hangs up does not take the cache along.
            _ => tokio::spawn(self.clone().suggest(waiter, cache)).await.map_err(|_| Error::ShuttingDown)??,
        }
        Ok(())
    }

    async fn suggest(self, waiter: Waiter, mut cache: OwnedMutexGuard<Option<Cache>>) -> Result<()> {
        let (searcher, most_trials) = (waiter.searcher.clone(), waiter.most_trials);
        let mut revision = cache.as_ref().map_or(0, |cache| cache.revision);
        let mut search = cache.take().map(|cache| cache.search);
        loop {
            let read = self.reader.changed_trials(searcher.study, &searcher.spec.space, revision, TRIALS_PER_READ);
            let (changed, last) = match read.await {
                Err(Error::Store(cause)) if is_unreadable_row(&cause) => {
                    return self
                        .halt(searcher.study, format!("this version cannot read one of its trials: {cause}"))
                        .await;
                }
                read => read?,
            };
            revision = last.unwrap_or(revision);
            let (is_all, owner) = (changed.len() < TRIALS_PER_READ as usize, searcher.clone());
            let task = spawn_blocking(move || {
                let mut search = search.unwrap_or_else(|| Search::new(owner.spec.clone()));
                changed.iter().for_each(|trial| search.observe(trial.number, trial.params.clone(), trial.outcome()));
                let known = search.trials();
                let wanted = owner.waiters().min(most_trials.saturating_sub(known) as usize);
                let points = is_all.then(|| round(&mut search, wanted));
                (search, known, points)
            });
            match task.await {
                Err(error) if error.is_panic() => {
                    let reason = format!("the sampler `{}` has a bug; choose another: {error}", searcher.spec.sampler);
                    return self.halt(searcher.study, reason).await;
                }
                Err(_) => return Err(Error::ShuttingDown),
                Ok((learnt, _, None)) => search = Some(learnt),
                Ok((search, known, Some(points))) => {
                    let spare = points.len().saturating_sub(1);
                    if self.write(move |state| Box::pin(state.add_trials(searcher, known, points))).await? {
                        *cache = Some(Cache { search, revision, spare });
                    }
                    return Ok(());
                }
            }
        }
    }

    /// For a search that would fail again. The study's workers hear why, and other studies go on.
    async fn halt(&self, id: StudyId, reason: String) -> Result<()> {
        self.write(move |state| {
            Box::pin(async move {
                state.study(id)?.halt(reason);
                state.save(id, None).await
            })
        })
        .await
    }
}

/// Up to `wanted` points, ending in `None` if the search runs out.
fn round(search: &mut Search, wanted: usize) -> Vec<Option<Params>> {
    let (start, mut points) = (Instant::now(), Vec::new());
    for _ in 0..wanted {
        points.push(search.suggest());
        if points.last() == Some(&None) || start.elapsed() >= LONGEST_ROUND {
            break;
        }
    }
    points
}

impl State {
    /// Adds the points that follow the first `known` trials, unless the study has moved on since they
    /// were asked for. Says whether it did.
    async fn add_trials(&mut self, searcher: Arc<Searcher>, known: u32, points: Vec<Option<Params>>) -> Result<bool> {
        let Some(entry) = self.studies.get_mut(&searcher.study) else { return Ok(false) };
        let study = &mut entry.study;
        let is_current = Arc::ptr_eq(&entry.searcher, &searcher) && study.summary().tally.trials == known;
        if !is_current || points.len() > study.trials_left() as usize {
            return Ok(false);
        }
        points.into_iter().for_each(|point| study.add_trial(point));
        self.save(searcher.study, None).await?;
        Ok(true)
    }
}
