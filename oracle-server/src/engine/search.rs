//! Running a study's search outside the writer, so that a slow suggestion delays nobody else.

use std::sync::Arc;
use std::time::{Duration, Instant};

use tokio::sync::OwnedMutexGuard;
use tokio::task::spawn_blocking;
use tuner_core::sampler::{Choice, Search};

use super::Engine;
use super::searcher::{Cache, Searcher, Waiter};
use super::state::State;
use crate::Error;
use crate::error::Result;
use crate::lease::StudyId;
use crate::sql::is_unreadable_row;

const TRIALS_PER_READ: u32 = 10_000;
/// A slow sampler hands over the points that it has, instead of keeping every worker waiting for the last.
const LONGEST_ROUND: Duration = Duration::from_millis(20);

impl Engine {
    /// Returns once the search has chosen for this waiter. Waiters queue, and the first chooses for the rest.
    pub(super) async fn serve(&self, waiter: Waiter) -> Result<()> {
        let mut cache = waiter.searcher.cache.clone().lock_owned().await;
        match &mut *cache {
            Some(Cache { spare: spare @ 1.., .. }) => *spare -= 1,
            Some(Cache { search, .. }) if waiter.room(search.trials()) == 0 => {}
            // A task of its own, so that a caller who hangs up does not take the cache along.
            _ => tokio::spawn(self.clone().suggest(waiter, cache)).await.map_err(|_| Error::ShuttingDown)??,
        }
        Ok(())
    }

    async fn suggest(self, waiter: Waiter, mut cache: OwnedMutexGuard<Option<Cache>>) -> Result<()> {
        let (searcher, waiter) = (waiter.searcher.clone(), Arc::new(waiter));
        let mut revision = cache.as_ref().map_or(0, |cache| cache.revision);
        let mut search = cache.take().map(|cache| cache.search);
        loop {
            let needs_sources = search.is_none() && !searcher.spec.warm_start.is_empty();
            let read = async {
                let sources = if needs_sources { self.reader.sources(searcher.study).await? } else { Vec::new() };
                Ok((
                    sources,
                    self.reader.observations(searcher.study, &searcher.spec, revision, TRIALS_PER_READ).await?,
                ))
            };
            let (sources, (changed, last)) = match read.await {
                Err(Error::Store(cause)) if is_unreadable_row(&cause) => {
                    return self
                        .halt(searcher.study, format!("this version cannot read one of its trials: {cause}"))
                        .await;
                }
                read => read?,
            };
            revision = last.unwrap_or(revision);
            let (is_all, waiter) = (changed.len() < TRIALS_PER_READ as usize, waiter.clone());
            let task = spawn_blocking(move || {
                let mut search = search.unwrap_or_else(|| Search::new(waiter.searcher.spec.clone()));
                sources.iter().for_each(|source| search.warm_start(source));
                changed.into_iter().for_each(|trial| search.learn(trial));
                let known = search.trials();
                let choices = is_all.then(|| round(&mut search, &waiter));
                (search, known, choices)
            });
            match task.await {
                Err(error) if error.is_panic() => {
                    let reason = format!("the sampler `{}` has a bug; choose another: {error}", searcher.spec.sampler);
                    return self.halt(searcher.study, reason).await;
                }
                Err(_) => return Err(Error::ShuttingDown),
                Ok((learnt, _, None)) => search = Some(learnt),
                Ok((search, known, Some(choices))) => {
                    let spare = choices.len().saturating_sub(1);
                    let round = Round { searcher, known, revision, choices };
                    if self.write(move |state| Box::pin(state.take_choices(round))).await? {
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

/// A choice for each waiter that the study has room for, unless the search runs out first.
fn round(search: &mut Search, waiter: &Waiter) -> Vec<Choice> {
    let (start, mut choices) = (Instant::now(), Vec::new());
    for _ in 0..waiter.searcher.waiters().min(waiter.room(search.trials())) {
        choices.push(search.choose(search.trials() < waiter.budget));
        if matches!(choices.last(), Some(Choice::Exhausted | Choice::Nothing)) || start.elapsed() >= LONGEST_ROUND {
            break;
        }
    }
    choices
}

/// What a search chose, and how much of its study it had seen.
#[derive(Clone)]
struct Round {
    searcher: Arc<Searcher>,
    known: u32,
    revision: i64,
    choices: Vec<Choice>,
}

impl State {
    /// Takes a round's choices, unless the study has moved on since they were asked for. Says whether it did.
    async fn take_choices(&mut self, Round { searcher, known, revision, mut choices }: Round) -> Result<bool> {
        let Some(entry) = self.studies.get_mut(&searcher.study) else { return Ok(false) };
        let study = &mut entry.study;
        let is_current = Arc::ptr_eq(&entry.searcher, &searcher) && study.summary().tally.trials == known;
        if !is_current || !study.allows(&choices) {
            return Ok(false);
        }
        // A result that the search has not seen may make a paused trial worth going on with.
        choices.retain(|choice| *choice != Choice::Nothing || entry.revision == revision);
        choices.into_iter().for_each(|choice| study.take_choice(choice));
        self.save(searcher.study, None).await?;
        Ok(true)
    }
}
