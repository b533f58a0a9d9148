//! Running a study's search outside the writer, so that a slow suggestion delays nobody else.

use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};
use std::time::{Duration, Instant};

use tokio::sync::Mutex;
use tuner_core::Params;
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
    search: Mutex<Option<Cache>>,
    /// The workers that are waiting for `search`.
    waiting: AtomicU32,
}

struct Cache {
    search: Search,
    /// The search has seen every change up to this one.
    revision: i64,
}

/// A study's need of new trials, as the writer saw it.
pub(super) struct Demand {
    pub searcher: Arc<Searcher>,
    pub trials: u32,
    pub room: u32,
}

impl Searcher {
    pub fn new(study: StudyId, spec: Arc<StudySpec>) -> Arc<Self> {
        Arc::new(Self { study, spec, search: Mutex::default(), waiting: AtomicU32::default() })
    }
}

impl Engine {
    /// Adds a trial for each waiting worker, unless another call has added some in the meantime.
    pub(super) async fn meet(&self, demand: Demand) -> Result<()> {
        // A task of its own, so that a caller who hangs up does not take the cache along.
        tokio::spawn(self.clone().suggest(demand)).await.map_err(|_| Error::ShuttingDown)?
    }

    async fn suggest(self, Demand { searcher, trials, room }: Demand) -> Result<()> {
        searcher.waiting.fetch_add(1, Ordering::Relaxed);
        let mut cache = searcher.search.lock().await;
        let wanted = searcher.waiting.fetch_sub(1, Ordering::Relaxed).min(room);
        if cache.as_ref().is_some_and(|cache| cache.search.trials() > trials) {
            return Ok(());
        }
        let Cache { mut search, mut revision } =
            cache.take().unwrap_or_else(|| Cache { search: Search::new(searcher.spec.clone()), revision: 0 });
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
        let (search, points) = blocking(search, move |search| round(search, wanted)).await?;
        let owner = searcher.clone();
        if self.write(move |state| Box::pin(state.add_trials(owner, known, points))).await? {
            *cache = Some(Cache { search, revision });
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

/// One or more points, ending in `None` if the search runs out.
fn round(search: &mut Search, wanted: u32) -> Vec<Option<Params>> {
    let start = Instant::now();
    let mut points = vec![search.suggest()];
    while points.len() < wanted as usize
        && points.last().is_some_and(Option::is_some)
        && start.elapsed() < LONGEST_ROUND
    {
        points.push(search.suggest());
    }
    points
}

impl State {
    /// Adds the points that follow the first `known` trials, unless the study has moved on since they
    /// were asked for. Says whether it did.
    async fn add_trials(&mut self, searcher: Arc<Searcher>, known: u32, points: Vec<Option<Params>>) -> Result<bool> {
        let Some(entry) = self.studies.get_mut(&searcher.study) else { return Ok(false) };
        let study = &mut entry.study;
        let is_current = Arc::ptr_eq(&entry.searcher, &searcher) && study.standing().tally.trials == known;
        if !is_current || points.len() > study.room() as usize {
            return Ok(false);
        }
        points.into_iter().for_each(|point| study.add_trial(point));
        self.save(searcher.study, None).await?;
        Ok(true)
    }
}
