//! Running a study's search outside the writer, so that a slow suggestion delays nobody else.

use std::sync::Arc;
use std::time::{Duration, Instant};

use tokio::sync::{Mutex, OwnedMutexGuard};
use tuner_core::Params;
use tuner_core::lifecycle::Study;
use tuner_core::sampler::Search;
use tuner_core::spec::StudySpec;

use super::Engine;
use super::state::State;
use crate::Error;
use crate::error::Result;
use crate::store::StudyId;

const TRIALS_PER_READ: u32 = 10_000;
/// A slow sampler hands over the points that it has, instead of keeping every worker waiting for the last.
const LONGEST_ROUND: Duration = Duration::from_millis(20);

/// The search of one study under one spec.
pub(super) struct Searcher {
    study: StudyId,
    spec: Arc<StudySpec>,
    /// Only a cache: it is rebuilt from the stored trials whenever it is absent.
    search: Arc<Mutex<Option<Cache>>>,
    /// Each [`Demand`] holds a clone, and so is counted until it is met or its caller hangs up.
    demands: Arc<()>,
}

struct Cache {
    search: Search,
    /// The search has seen every change up to this one.
    revision: i64,
    /// The trials of the last round that were made for demands still in the queue.
    spare: usize,
}

/// A worker's need of a new trial, as the writer saw it.
pub(super) struct Demand {
    searcher: Arc<Searcher>,
    /// How many trials the study may have.
    ceiling: u32,
    _counted: Arc<()>,
}

impl Searcher {
    pub fn new(study: StudyId, spec: Arc<StudySpec>) -> Arc<Self> {
        Arc::new(Self { study, spec, search: Arc::default(), demands: Arc::default() })
    }

    pub fn demand(self: &Arc<Self>, study: &Study) -> Demand {
        let ceiling =
            study.summary().tally.trials.saturating_add(study.trials_left().min(study.parallel_trials_left()));
        Demand { searcher: self.clone(), ceiling, _counted: self.demands.clone() }
    }
}

impl Engine {
    /// Returns once a trial has been added for this demand. Demands queue, and the first makes trials for the rest.
    pub(super) async fn meet(&self, demand: Demand) -> Result<()> {
        let mut cache = demand.searcher.search.clone().lock_owned().await;
        match &mut *cache {
            Some(Cache { spare: spare @ 1.., .. }) => *spare -= 1,
            Some(Cache { search, .. }) if search.trials() >= demand.ceiling => {}
            // A task of its own, so that a caller who hangs up does not take the cache along.
            _ => tokio::spawn(self.clone().suggest(demand, cache)).await.map_err(|_| Error::ShuttingDown)??,
        }
        Ok(())
    }

    async fn suggest(self, demand: Demand, mut cache: OwnedMutexGuard<Option<Cache>>) -> Result<()> {
        let searcher = &demand.searcher;
        let fresh = || (Search::new(searcher.spec.clone()), 0);
        let (mut search, mut revision) = cache.take().map_or_else(fresh, |cache| (cache.search, cache.revision));
        loop {
            let (changed, last) =
                self.reader.changed_trials(searcher.study, &searcher.spec.space, revision, TRIALS_PER_READ).await?;
            let is_all = changed.len() < TRIALS_PER_READ as usize;
            revision = last.unwrap_or(revision);
            let observe = |search: &mut Search| {
                changed
                    .into_iter()
                    .for_each(|trial| search.observe(trial.number, trial.params.clone(), trial.outcome()))
            };
            (search, ()) = blocking(search, observe).await?;
            if is_all {
                break;
            }
        }
        let known = search.trials();
        let wanted = (Arc::strong_count(&searcher.demands) - 1).min(demand.ceiling.saturating_sub(known) as usize);
        let (search, points) = blocking(search, move |search| round(search, wanted)).await?;
        let (owner, spare) = (searcher.clone(), points.len().saturating_sub(1));
        if self.write(move |state| Box::pin(state.add_trials(owner, known, points))).await? {
            *cache = Some(Cache { search, revision, spare });
        }
        Ok(())
    }
}

async fn blocking<T: Send + 'static>(
    mut search: Search,
    work: impl FnOnce(&mut Search) -> T + Send + 'static,
) -> Result<(Search, T)> {
    let task = tokio::task::spawn_blocking(move || {
        let result = work(&mut search);
        (search, result)
    });
    task.await.map_err(|_| Error::ShuttingDown)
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
