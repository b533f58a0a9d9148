//! A study with its workers: how long it has to go, or why it is not going.

use std::collections::{BTreeMap, BTreeSet};
use std::time::{Duration, SystemTime};

use serde_json::{Value as Json, json};
use tuner_core::Overview;
use tuner_core::activity::WorkerView;
use tuner_core::command_hints::Hints;
use tuner_core::hint::list;
use tuner_core::remedy::{self, CommonCause, Remedy};
use tuner_core::spec::StudySpec;
use tuner_core::study_activity::{Presence, Standstill, missing_workers, standstill, time_left};
use tuner_proto::Address;

use super::{Table, counted, seconds, study};

/// As many as leave the whole on one screen. JSON has them all.
const WORKERS_SHOWN: usize = 12;
const MOST_TELLING_FIRST: [Presence; 4] = [Presence::Silent, Presence::Busy, Presence::Idle, Presence::Gone];

pub struct StatusReport {
    pub study: Overview,
    /// That of a finished study's failed trials.
    pub cause: Option<CommonCause>,
    workers: Vec<WorkerView>,
    /// Absent for a folder in which no oracle runs.
    oracle: Option<Address>,
    oracle_problem: Option<String>,
    /// Unix seconds.
    now: f64,
}

impl StatusReport {
    pub fn new(
        study: Overview,
        mut workers: Vec<WorkerView>,
        oracle: Option<Address>,
        oracle_problem: Option<String>,
    ) -> Self {
        workers.iter_mut().for_each(|worker| worker.is_silent |= oracle.is_none() && !worker.has_left);
        let now = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_secs_f64();
        Self { study, cause: None, workers, oracle, oracle_problem, now }
    }

    /// Whether the two differ only in times and steps.
    pub fn is_like(&self, other: &Self) -> bool {
        let doing = |worker: &WorkerView| {
            let work = worker.work.as_ref().map(|work| (work.trial, work.execution, work.attempt));
            (Presence::of(worker), work, worker.problem.is_some(), worker.refusal.is_some())
        };
        let oracle = |it: &Self| (it.oracle.is_some(), it.oracle_problem.is_some());
        (&self.study.status, oracle(self)) == (&other.study.status, oracle(other))
            && self.study.warnings == other.study.warnings
            && self.workers.iter().map(doing).eq(other.workers.iter().map(doing))
    }

    pub fn to_json(&self, hints: &Hints) -> Json {
        let mut object = study::to_json(&self.study);
        let with_state = |worker: &WorkerView| {
            let mut object = json!(worker);
            object["state"] = json!(Presence::of(worker));
            object
        };
        object["seconds_left"] = json!(self.time_left().as_ref().map(Duration::as_secs_f64));
        object["standstill"] =
            json!(self.standstill(hints).map(|(cause, words)| json!({"cause": cause, "message": words})));
        object["common_cause"] =
            json!(self.cause.as_ref().map(|cause| json!({"trial": cause.trial, "message": cause.message})));
        object["oracle_problem"] = json!(self.oracle_problem);
        object["workers"] = self.workers.iter().map(with_state).collect();
        object
    }

    pub fn to_text(&self, hints: &Hints) -> String {
        let mut lines = study::lines(&self.study);
        lines.extend(self.training().map(|time| ("training", time)));
        if let Some((cause, remedy)) = self.cause.as_ref().zip(self.remedy(hints)) {
            lines.extend([("failure", cause.to_string()), ("to go on", remedy.to_string())]);
        }
        lines.extend(
            self.time_left().map(|left| ("time left", format!("about {}", seconds(left.as_secs_f64().ceil())))),
        );
        lines.extend(self.standstill(hints).map(|(_, words)| ("waiting", words)));
        lines.extend(self.oracle_problem.clone().map(|problem| ("oracle", problem)));
        lines.extend(self.by_reason(|worker| worker.problem.as_deref()).map(|line| ("blocked", line)));
        let counts = MOST_TELLING_FIRST.into_iter().filter_map(|presence| match self.that_are(presence).count() {
            0 => None,
            count => Some(format!("{count} {presence}")),
        });
        if !self.workers.is_empty() {
            lines.push(("workers", counts.collect::<Vec<_>>().join(", ")));
        }
        study::labelled(&lines) + &self.table_of_workers()
    }

    fn that_are(&self, presence: Presence) -> impl Iterator<Item = &WorkerView> {
        self.workers.iter().filter(move |worker| Presence::of(worker) == presence)
    }

    fn training(&self) -> Option<String> {
        let (status, silence) = (&self.study.status, remedy::silent_attempts(&self.workers));
        let losses = Vec::from_iter(remedy::time_lost(status).into_iter().chain(silence));
        let kept = seconds(status.time.kept);
        match losses.is_empty() {
            true => (status.time.kept > 0.0).then(|| format!("{kept} kept, none lost")),
            false => Some(format!("{kept} kept, {}", losses.join("; "))),
        }
    }

    fn remedy(&self, hints: &Hints) -> Option<Remedy> {
        Remedy::of(&self.study, hints, self.oracle.is_some())
    }

    fn time_left(&self) -> Option<Duration> {
        time_left(&self.study, &self.workers, self.now)
    }

    /// Why nothing is running, in a word and in sentences.
    fn standstill(&self, hints: &Hints) -> Option<(&'static str, String)> {
        let (cause, words) = self.too_few_workers(hints).or_else(|| self.other_standstill(hints))?;
        let refusals = self.by_reason(|worker| worker.refusal.as_deref()).filter(|_| self.oracle.is_some());
        Some((cause, refusals.fold(words, |words, line| format!("{words}\nnot given to {line}"))))
    }

    fn too_few_workers(&self, hints: &Hints) -> Option<(&'static str, String)> {
        let (missing, spec) = (missing_workers(&self.study, &self.workers)?, &self.study.spec);
        let (missing, start) = (counted(missing, "more worker"), start_worker(hints, self.oracle.as_ref()?, spec));
        let words =
            format!("for {missing}, since each execution needs {} at once; start one with {start}", spec.nodes());
        Some(("too_few_workers", words))
    }

    fn other_standstill(&self, hints: &Hints) -> Option<(&'static str, String)> {
        let (cause, spec) = (standstill(&self.study, &self.workers)?, &self.study.spec);
        let is_able = |worker: &WorkerView| worker.refusal.is_none() && worker.problem.is_none();
        let words = match (cause, &self.oracle) {
            (Standstill::Halted, _) => format!("for you to {}", self.remedy(hints)?),
            (Standstill::Paused, _) => format!("for {}", hints.about("resume", &spec.name)),
            (_, None) => {
                let start = hints.start_oracle();
                return Some(("no_oracle", format!("for an oracle, since none runs in this folder; start {start}")));
            }
            (Standstill::NoWorkers, _) if spec.train.is_none() => {
                "for a client to ask for a trial, since the study has no `train`".to_owned()
            }
            (Standstill::SilentWorkers, _) => {
                let seen_at = self.that_are(Presence::Silent).map(|worker| worker.seen_at).fold(0.0, f64::max);
                let silence = seconds(self.now - seen_at);
                format!("for a worker, since none has called for {silence}; the next one takes over their work")
            }
            (Standstill::IdleWorkers, _) if self.that_are(Presence::Idle).any(is_able) => {
                "for one of the idle workers to take it".to_owned()
            }
            (Standstill::NoWorkers | Standstill::IdleWorkers, Some(oracle)) => {
                format!("for a worker; start one with {}", start_worker(hints, oracle, spec))
            }
        };
        Some((cause.as_str(), words))
    }

    /// A line for each reason, with the slots that it applies to.
    fn by_reason(&self, reason: fn(&WorkerView) -> Option<&str>) -> impl Iterator<Item = String> {
        let mut slots = BTreeMap::<_, BTreeSet<_>>::new();
        for (reason, worker) in self.workers.iter().filter_map(|worker| Some((reason(worker)?, worker))) {
            slots.entry(reason).or_default().insert(format!("{} {}", host(worker), worker.device).trim().to_owned());
        }
        slots.into_iter().take(WORKERS_SHOWN).map(|(reason, slots)| format!("{}: {reason}", list(slots)))
    }

    /// The workers that hold an execution or could take one.
    fn table_of_workers(&self) -> String {
        let in_order = MOST_TELLING_FIRST.into_iter().flat_map(|presence| self.that_are(presence));
        let is_free = |worker: &WorkerView| Presence::of(worker) == Presence::Idle && worker.problem.is_none();
        let listed: Vec<_> = in_order.filter(|worker| worker.work.is_some() || is_free(worker)).collect();
        if listed.is_empty() {
            return String::new();
        }
        let mut table = Table::new(["worker", "device", "state", "trial", "execution", "step", "for", "last seen"]);
        for worker in listed.iter().take(WORKERS_SHOWN) {
            let work = worker.work.as_ref();
            table.push([
                host(worker).into(),
                Some(worker.device.as_str()).filter(|device| !device.is_empty()).into(),
                Presence::of(worker).as_str().into(),
                work.map(|work| work.trial).into(),
                work.map(|work| work.execution).into(),
                work.and_then(|work| work.step).into(),
                work.map(|work| seconds(self.now - work.started_at)).into(),
                format!("{} ago", seconds(self.now - worker.seen_at)).into(),
            ]);
        }
        let others = listed.len().checked_sub(WORKERS_SHOWN).filter(|others| *others > 0);
        let others = others.map(|others| format!("\nand {}", counted(others as u64, "other")));
        format!("\n\n{}{}", table.to_text(), others.unwrap_or_default())
    }
}

fn host(worker: &WorkerView) -> &str {
    if worker.host.is_empty() { &worker.id } else { &worker.host }
}

fn start_worker(hints: &Hints, oracle: &Address, spec: &StudySpec) -> String {
    // The folder's own token lasts only until its oracle restarts.
    let lacks_token = oracle.has_token() && !hints.access.starts_with(" --token-file");
    let command = hints.worker(&oracle.to_string(), spec);
    format!("`{command}`{}", if lacks_token { " and the oracle's `--token-file`" } else { "" })
}
