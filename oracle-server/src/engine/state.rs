//! What the writer holds in memory, all of which can be rebuilt from the store.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::sync::Arc;
use std::time::{Duration, Instant};

use tuner_core::activity::OutcomeKind;
use tuner_core::lifecycle::{Change, Study, StudySummary};
use tuner_core::spec::StudySpec;
use tuner_core::{ExecutionId, Trial};

use super::recent::Recent;
use super::search::Searcher;
use super::writer::Signals;
use super::{Clock, log};
use crate::Error;
use crate::artifacts::Artifacts;
use crate::error::Result;
use crate::store::{Store, StudyId};

pub(super) struct Entry {
    pub study: Study,
    pub searcher: Arc<Searcher>,
    /// The turn in which the study last handed out work.
    pub served: u64,
    /// Whether a worker was told to wait since the study last changed.
    pub is_awaited: bool,
    /// Spares the studies that never upload anything the queries about it.
    pub has_snapshots: bool,
    /// The running executions that are known to have no stored metrics.
    pub unreported: HashSet<ExecutionId>,
    revision: i64,
    /// The summary as last written, to tell when it needs writing again.
    saved: StudySummary,
}

pub(super) struct State {
    pub store: Store,
    pub artifacts: Artifacts,
    pub oracle_id: String,
    pub lease_ttl: Duration,
    pub turn: u64,
    pub studies: HashMap<StudyId, Entry>,
    pub names: BTreeMap<String, StudyId>,
    pub recent: Recent,
    clock: Clock,
    /// The studies whose rows this batch must write.
    dirty: HashSet<StudyId>,
    /// How the attempts of this batch have ended.
    ended: Vec<OutcomeKind>,
    /// Whether this batch wakes the waiting workers.
    pub has_news: bool,
}

impl State {
    pub async fn new(mut store: Store, artifacts: Artifacts, lease_ttl: Duration, clock: Clock) -> Result<Self> {
        artifacts.sweep(&store.artifacts_in_use().await?).await?;
        let mut state = Self {
            oracle_id: store.oracle_id().await?,
            store,
            artifacts,
            lease_ttl,
            turn: 0,
            studies: HashMap::new(),
            names: BTreeMap::new(),
            recent: Recent::default(),
            clock,
            dirty: HashSet::new(),
            ended: Vec::new(),
            has_news: false,
        };
        state.load().await?;
        Ok(state)
    }

    pub fn now(&self) -> Instant {
        (self.clock)()
    }

    /// Replaces all that is in memory with what is on disk.
    pub async fn load(&mut self) -> Result<()> {
        self.studies.clear();
        self.names.clear();
        self.dirty.clear();
        self.ended.clear();
        self.recent = Recent::default();
        for stored in self.store.studies().await? {
            let open = self.store.open_trials(stored.id, &stored.spec.space).await?;
            let attempts = self.store.open_attempts(stored.id).await?;
            let marks = self.store.marks(stored.id).await?;
            let has_snapshots = self.store.has_snapshots(stored.id).await?;
            let now = self.now();
            let entry = self.admit(stored.id, stored.spec, stored.summary, open, stored.revision);
            entry.has_snapshots = has_snapshots;
            let study = &mut entry.study;
            study.restore_marks(&marks);
            for stored in attempts {
                match stored.outcome {
                    None => study.restore_live(stored.attempt, now),
                    Some(_) => study.restore_failed(&stored.attempt),
                }
            }
        }
        Ok(())
    }

    pub fn admit(
        &mut self,
        id: StudyId,
        spec: StudySpec,
        saved: StudySummary,
        open: Vec<Trial>,
        revision: i64,
    ) -> &mut Entry {
        self.has_news = true;
        self.names.insert(spec.name.clone(), id);
        let spec = Arc::new(spec);
        let entry = Entry {
            searcher: Searcher::new(id, spec.clone()),
            study: Study::new(spec, saved.clone(), open, self.lease_ttl),
            served: 0,
            is_awaited: false,
            has_snapshots: false,
            unreported: HashSet::new(),
            revision,
            saved,
        };
        self.studies.entry(id).insert_entry(entry).into_mut()
    }

    pub fn id_of(&self, name: &str) -> Result<StudyId> {
        let missing = || Error::NoStudy { name: name.to_owned(), known: self.names.keys().cloned().collect() };
        self.names.get(name).copied().ok_or_else(missing)
    }

    /// Ids come from `names` or from leases, so one that is unknown is that of a stale lease.
    pub fn entry(&mut self, id: StudyId) -> Result<&mut Entry> {
        self.studies.get_mut(&id).ok_or(Error::NoLease)
    }

    pub fn study(&mut self, id: StudyId) -> Result<&mut Study> {
        Ok(&mut self.entry(id)?.study)
    }

    /// Writes what a study's rules have changed. An attempt that started is tied to `request`.
    pub async fn save(&mut self, id: StudyId, request: Option<&str>) -> Result<()> {
        let entry = self.entry(id)?;
        let changes = entry.study.take_changes();
        let summary = entry.study.summary();
        // Each claim moves the clock of `max_duration`. If that were news, a waiting worker would keep waking itself.
        if changes.is_empty() && *summary == (StudySummary { elapsed: summary.elapsed, ..entry.saved.clone() }) {
            if summary.elapsed != entry.saved.elapsed {
                self.dirty.insert(id);
            }
            return Ok(());
        }
        let (spec, is_awaited) = (entry.study.spec().clone(), std::mem::take(&mut entry.is_awaited));
        self.has_news |= is_awaited;
        self.dirty.insert(id);
        for change in changes {
            log::change(&spec.name, &change);
            match change {
                Change::Trial { before, after } => {
                    let entry = self.entry(id)?;
                    entry.revision += 1;
                    let revision = entry.revision;
                    let untidy = entry.has_snapshots.then(|| after.clone());
                    self.store.save_trial(id, before.as_deref(), *after, revision);
                    if let Some((before, after)) = before.zip(untidy) {
                        self.tidy(id, &before, &after).await?;
                    }
                }
                Change::Started(attempt) => {
                    let started = attempt.id;
                    self.store.start_attempt(id, attempt, request);
                    if started.number == 1 {
                        self.entry(id)?.unreported.insert(started.execution);
                    } else {
                        self.rewind(id, started).await?;
                    }
                }
                Change::Ended(attempt, outcome) => {
                    self.entry(id)?.unreported.remove(&attempt.id.execution);
                    self.ended.push(outcome.kind());
                    self.store.end_attempt(id, attempt, outcome);
                }
                Change::Marked(mark) => self.store.add_mark(id, mark).await?,
                Change::MarksCleared(trial) => self.store.clear_marks(id, trial).await?,
                Change::Restarted(execution) => self.store.drop_checkpoints(id, execution, 0).await?,
            }
        }
        Ok(())
    }

    /// Writes a study's new spec, and starts its search anew.
    pub async fn save_spec(&mut self, id: StudyId) -> Result<()> {
        let entry = self.entry(id)?;
        let spec = entry.study.spec().clone();
        entry.searcher = Searcher::new(id, spec.clone());
        self.names.retain(|_, known| *known != id);
        self.names.insert(spec.name.clone(), id);
        self.has_news = true;
        self.dirty.insert(id);
        self.store.save_spec(id, &spec).await?;
        self.store.set_data(id, spec.stored_data()).await?;
        self.store.keep_best_models(id, &spec).await?;
        self.save(id, None).await
    }

    pub async fn commit(&mut self, signals: &Signals) -> Result<()> {
        let times = self.store.take_times().await?;
        for &(id, time) in &times {
            if let Some(entry) = self.studies.get_mut(&id) {
                entry.study.count_time(time);
            }
        }
        for id in self.dirty.drain() {
            if let Some(entry) = self.studies.get_mut(&id) {
                log::status(&entry.study);
                self.store.save_summary(id, &entry.study, entry.revision).await?;
                entry.saved.clone_from(entry.study.summary());
            }
        }
        if self.store.commit().await? {
            signals.committed.send_replace(());
            signals.failing.send_if_modified(std::mem::take);
            signals.metrics.attempts_ended(self.ended.drain(..), times.iter().map(|(_, time)| *time));
            // The batch stands, whatever happens here. A file that stays is left for the next sweep.
            if self.store.has_released() && !self.artifacts.is_held() {
                for digest in self.store.take_unused().await.unwrap_or_default() {
                    self.artifacts.remove(&digest);
                }
            }
        }
        if std::mem::take(&mut self.has_news) {
            signals.work.send_replace(());
        }
        Ok(())
    }
}
