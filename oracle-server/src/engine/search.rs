//! Running a study's search outside the writer, so that a slow suggestion delays nobody else.

use std::sync::Arc;
use std::time::{Duration, Instant};

use tokio::sync::{OwnedMutexGuard, mpsc};
use tokio::task::spawn_blocking;
use tuner_core::sampler::{Choice, Observation, Search, Source};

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
        let searcher = waiter.searcher.clone();
        let (search, revision) = cache.take().map(|cache| (cache.search, cache.revision)).unzip();
        let is_new = search.is_none();
        // It learns from one read while the next is made.
        let (sender, mut lessons) = mpsc::channel(1);
        let task = spawn_blocking(move || {
            let mut search = search.unwrap_or_else(|| Search::new(waiter.searcher.spec.clone()));
            loop {
                match lessons.blocking_recv()? {
                    Lesson::Sources(sources) => sources.iter().for_each(|source| search.warm_start(source)),
                    Lesson::Trials(trials) => trials.into_iter().for_each(|trial| search.learn(trial)),
                    Lesson::End => return Some((search.trials(), round(&mut search, &waiter), search, waiter)),
                }
            }
        });
        let revision = match self.teach(&searcher, is_new, revision.unwrap_or(0), sender).await {
            Err(Error::Store(cause)) if is_unreadable_row(&cause) => {
                return self.halt(searcher.study, format!("this version cannot read one of its trials: {cause}")).await;
            }
            revision => revision?,
        };
        let (known, choices, search, _waiter) = match task.await {
            Err(error) if error.is_panic() => {
                let reason = format!("the sampler `{}` has a bug; choose another: {error}", searcher.spec.sampler);
                return self.halt(searcher.study, reason).await;
            }
            ended => ended.ok().flatten().ok_or(Error::ShuttingDown)?,
        };
        let (spare, round) = (choices.len().saturating_sub(1), Round { searcher, known, revision, choices });
        if self.write(move |state| Box::pin(state.take_choices(round))).await? {
            *cache = Some(Cache { search, revision, spare });
        }
        Ok(())
    }

    /// Sends all that has changed after `revision`, and gives the revision of the last change. A search that has
    /// stopped listening says why through its task.
    async fn teach(
        &self,
        Searcher { study, spec, .. }: &Searcher,
        is_new: bool,
        mut revision: i64,
        lessons: mpsc::Sender<Lesson>,
    ) -> Result<i64> {
        if is_new && !spec.warm_start.is_empty() {
            let _ = lessons.send(Lesson::Sources(self.reader.sources(*study).await?)).await;
        }
        loop {
            let (changed, last) = self.reader.observations(*study, spec, revision, TRIALS_PER_READ).await?;
            let is_all = changed.len() < TRIALS_PER_READ as usize;
            revision = last.unwrap_or(revision);
            if lessons.send(Lesson::Trials(changed)).await.is_err() || is_all {
                let _ = lessons.send(Lesson::End).await;
                return Ok(revision);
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

/// What a search is told before a round.
enum Lesson {
    Sources(Vec<Source>),
    Trials(Vec<Observation>),
    End,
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
