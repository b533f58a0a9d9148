//! What the writer holds in memory, all of which can be rebuilt from the store.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::sync::Arc;
use std::time::{Duration, Instant};

use tuner_core::ExecutionId;
use tuner_core::activity::OutcomeKind;
use tuner_core::lifecycle::{Study, StudySummary, Worker};
use tuner_core::warning::{Sample, Warnings};
use tuner_core::work::Request;

use super::recent::{self, Calls, Recent};
use super::roster::Roster;
use super::searcher::Searcher;
use crate::artifacts::Artifacts;
use crate::error::Result;
use crate::gang::Gang;
use crate::sql::{Dialect, is_unreadable_row};
use crate::store::{StepCount, Store, StoredStudy, StudyId};
use crate::{Clock, Error};

/// However short the leases, workers get this long to notice that their leader is frozen, and to find the new one.
const TAKEOVER_GRACE: Duration = Duration::from_secs(30);

pub(super) struct Entry {
    pub study: Study,
    pub searcher: Arc<Searcher>,
    /// The turn in which the study last handed out work.
    pub served: u64,
    /// Whether a worker was told to wait since the study last changed.
    pub is_awaited: bool,
    /// Spares the studies that never upload anything the queries about it.
    pub has_snapshots: bool,
    /// Those of the live attempts.
    pub steps: HashMap<ExecutionId, StepCount>,
    pub gangs: BTreeMap<ExecutionId, Gang>,
    pub revision: i64,
    /// The summary as last written, to tell when it needs writing again.
    pub saved: StudySummary,
    pub warnings: Warnings,
    /// Those of the first trials, in order. They are read when one of these next gets a score.
    pub samples: Option<Vec<Sample>>,
}

impl Entry {
    pub fn new(id: StudyId, study: Study) -> Self {
        let (searcher, saved) = (Searcher::new(id, study.spec().clone()), study.summary().clone());
        Self {
            study,
            searcher,
            served: 0,
            is_awaited: false,
            has_snapshots: false,
            steps: HashMap::new(),
            gangs: BTreeMap::new(),
            revision: 0,
            saved,
            warnings: Warnings::default(),
            samples: None,
        }
    }

    /// Frees what only a running study needs. It is read again should the study go on.
    pub fn shrink(&mut self) {
        (self.searcher, self.samples) = (Searcher::new(self.searcher.study, self.study.spec().clone()), None);
        self.steps.shrink_to_fit();
        self.study.shrink();
    }
}

pub(super) struct State {
    pub store: Store,
    pub artifacts: Artifacts,
    pub oracle_id: String,
    pub lease_ttl: Duration,
    pub clock: Clock,
    /// When this batch began. It stands still, so that a freeze in the middle of a batch expires no lease.
    pub now: Instant,
    /// Of the leases that it has loaded.
    no_expiry_until: Instant,
    pub turn: u64,
    pub studies: HashMap<StudyId, Entry>,
    /// The studies that this version cannot read, which can only be deleted.
    unreadable: HashMap<StudyId, Error>,
    pub names: BTreeMap<String, StudyId>,
    pub recent: Recent,
    pub roster: Roster,
    /// The studies whose rows this batch must write.
    pub dirty: HashSet<StudyId>,
    /// How the attempts of this batch have ended.
    pub ended: Vec<OutcomeKind>,
    /// Whether this batch wakes the waiting workers.
    pub has_news: bool,
}

impl State {
    pub async fn new(mut store: Store, artifacts: Artifacts, lease_ttl: Duration, clock: Clock) -> Result<Self> {
        artifacts.sweep(&mut store).await?;
        let grace = if store.dialect() == Dialect::Postgres { TAKEOVER_GRACE } else { Duration::ZERO };
        let mut state = Self {
            no_expiry_until: clock.now() + grace,
            oracle_id: store.oracle_id().await?,
            store,
            artifacts,
            lease_ttl,
            now: clock.now(),
            clock,
            turn: 0,
            studies: HashMap::new(),
            unreadable: HashMap::new(),
            names: BTreeMap::new(),
            recent: Recent::default(),
            roster: Roster::default(),
            dirty: HashSet::new(),
            ended: Vec::new(),
            has_news: false,
        };
        state.load().await?;
        Ok(state)
    }

    /// Replaces all that is in memory with what is on disk.
    pub async fn load(&mut self) -> Result<()> {
        (self.studies, self.unreadable, self.names, self.recent, self.dirty, self.ended) = Default::default();
        (self.roster, self.has_news) = (Roster::default(), true);
        for (id, name, stored) in self.store.studies().await? {
            self.names.insert(name.clone(), id);
            match async { self.load_study(stored?).await }.await {
                Err(cause) if is_unreadable_row(&cause) => {
                    let error = Error::Unreadable { name, cause: cause.to_string() };
                    tracing::error!("{error}");
                    self.unreadable.insert(id, error);
                }
                entry => drop(self.studies.insert(id, entry?)),
            }
        }
        Ok(())
    }

    async fn load_study(&mut self, stored: StoredStudy) -> sqlx::Result<Entry> {
        let StoredStudy { id, spec, summary, is_pruning, revision, warnings, .. } = stored;
        let open = self.store.open_trials(id, &spec.space).await?;
        let mut entry = Entry::new(id, Study::new(Arc::new(spec), summary, open, self.lease_ttl));
        (entry.revision, entry.has_snapshots) = (revision, self.store.has_snapshots(id).await?);
        entry.warnings = warnings;
        entry.study.restore_marks(&self.store.marks(id).await?);
        entry.study.restore_pruning(is_pruning);
        for stored in self.store.open_attempts(id).await? {
            if stored.outcome.is_some() {
                entry.study.restore_failed(&stored.attempt);
            } else {
                entry.steps.insert(stored.attempt.id.execution, stored.steps);
                let (execution, now) = (stored.attempt.id.execution, self.clock.now());
                let deadline = (now + self.lease_ttl).max(self.no_expiry_until);
                if let Some(mut gang) = stored.gang {
                    gang.renew_all(deadline);
                    entry.gangs.insert(execution, gang);
                }
                entry.study.restore_live(stored.attempt, now);
                if deadline > now + self.lease_ttl {
                    entry.study.renew_until(execution, now, deadline);
                }
            }
        }
        Ok(entry)
    }

    pub fn has_leases(&self) -> bool {
        self.studies.values().any(|entry| !entry.steps.is_empty())
    }

    pub fn is_pruning(&self) -> bool {
        self.studies.values().any(|entry| entry.study.is_pruning())
    }

    /// Notes that a worker has called, for people to see, and gives what is remembered of its calls.
    /// `request` is the call, if it asks for work.
    pub async fn see_worker(
        &mut self,
        worker: &Worker,
        request: Option<&Request>,
        study: Option<StudyId>,
    ) -> Result<&mut Calls> {
        if self.recent.expire(self.now) {
            self.roster.expire(self.now);
            self.store.forget_old_workers().await?;
        }
        self.roster.renew(&worker.id, self.now + self.lease_ttl);
        if self.recent.calls.get(&worker.id).is_none_or(|calls| calls.study != study) {
            self.store.see_worker(worker, request, study, self.lease_ttl + recent::PERIOD);
        }
        let calls = self.recent.calls.entry(worker.id.clone()).or_default();
        calls.study = study;
        Ok(calls)
    }

    pub fn id_of(&self, name: &str) -> Result<StudyId> {
        let missing = || Error::NoStudy { name: name.to_owned(), known: self.names.keys().cloned().collect() };
        self.names.get(name).copied().ok_or_else(missing)
    }

    /// Ids come from `names` or from leases, so one that is unknown is that of a stale lease.
    pub fn entry(&mut self, id: StudyId) -> Result<&mut Entry> {
        self.studies.get_mut(&id).ok_or_else(|| self.unreadable.get(&id).cloned().unwrap_or(Error::NoLease))
    }

    pub fn study(&mut self, id: StudyId) -> Result<&mut Study> {
        Ok(&mut self.entry(id)?.study)
    }
}
