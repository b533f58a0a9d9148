//! Running a study's search outside the writer, so that a slow suggestion delays nobody else.

use std::sync::Arc;
use std::time::{Duration, Instant};

use tokio::sync::OwnedMutexGuard;
use tokio::task::{JoinError, spawn_blocking};
use tuner_core::sampler::{Choice, Search};

use super::Engine;
use super::searcher::{Cache, Searcher, Waiter};
use super::state::State;
use crate::Error;
use crate::error::Result;
use crate::lease::StudyId;
use crate::sql::is_unreadable_row;

const TRIALS_PER_READ: u32 = 1_000;
/// A slow sampler hands over the points that it has after this, instead of keeping every worker waiting for the last.
const ROUND: Duration = Duration::from_millis(20);
/// A round may also take this many times as long as its first choice, whose fit the others share.
const FITS_PER_ROUND: u32 = 4;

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
        let (Searcher { study, spec, .. }, waiter) = (&*waiter.searcher.clone(), Arc::new(waiter));
        let (search, round) = match self.choose(waiter.clone(), cache.take()).await {
            Ok(chosen) => chosen,
            Err(Fault::Read(Error::Store(cause))) if is_unreadable_row(&cause) => {
                return self.halt(*study, format!("this version cannot read one of its trials: {cause}")).await;
            }
            Err(Fault::Read(error)) => return Err(error),
            Err(Fault::Sampler(error)) if error.is_panic() => {
                let reason = format!("the sampler `{}` has a bug; choose another: {error}", spec.sampler);
                return self.halt(*study, reason).await;
            }
            Err(Fault::Sampler(_)) => return Err(Error::ShuttingDown),
        };
        let (revision, spare) = (round.revision, round.choices.len().saturating_sub(1));
        if self.write(move |state| Box::pin(state.take_choices(round))).await? {
            *cache = Some(Cache { search, revision, spare });
        }
        Ok(())
    }

    /// Tells a search of all that has changed, and has it choose. No blocking thread waits for a read, which needs one too.
    async fn choose(&self, waiter: Arc<Waiter>, cache: Option<Cache>) -> std::result::Result<(Search, Round), Fault> {
        let searcher = waiter.searcher.clone();
        let (study, spec) = (searcher.study, searcher.spec.clone());
        let (mut search, mut revision) = match cache {
            Some(cache) => (cache.search, cache.revision),
            None => {
                let sources = if spec.warm_start.is_empty() { Vec::new() } else { self.reader.sources(study).await? };
                let begin = move || {
                    let mut search = Search::new(spec);
                    sources.iter().for_each(|source| search.warm_start(source));
                    search
                };
                (spawn_blocking(begin).await?, 0)
            }
        };
        let read = |revision| self.reader.observations(study, &searcher.spec, revision, TRIALS_PER_READ);
        let mut page = read(revision).await?;
        loop {
            let (trials, last) = page;
            revision = last.unwrap_or(revision);
            let is_all = trials.len() < TRIALS_PER_READ as usize;
            let learn = move || {
                trials.into_iter().for_each(|trial| search.learn(trial));
                search
            };
            if is_all {
                let choose = move || {
                    let mut search = learn();
                    let (known, choices) = (search.trials(), round(&mut search, &waiter));
                    (search, Round { searcher, known, revision, choices })
                };
                return Ok(spawn_blocking(choose).await?);
            }
            // It learns from one page while the next is read.
            let learning = spawn_blocking(learn);
            page = read(revision).await?;
            search = learning.await?;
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

/// Why a search has made no round.
#[derive(Debug, thiserror::Error)]
enum Fault {
    #[error(transparent)]
    Read(#[from] Error),
    #[error(transparent)]
    Sampler(#[from] JoinError),
}

/// A choice for each waiter that the study has room for, unless the search runs out first.
fn round(search: &mut Search, waiter: &Waiter) -> Vec<Choice> {
    let (start, room) = (Instant::now(), waiter.room(search.trials()));
    let (mut choices, mut longest) = (Vec::new(), None);
    // Those who come during a fit share it too.
    while choices.len() < waiter.searcher.waiters().min(room) {
        choices.push(search.choose(search.trials() < waiter.budget));
        let longest = *longest.get_or_insert_with(|| ROUND.max(start.elapsed() * FITS_PER_ROUND));
        if matches!(choices.last(), Some(Choice::Exhausted | Choice::Nothing)) || start.elapsed() >= longest {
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
