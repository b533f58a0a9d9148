//! A study with its workers: how long it has to go, or why it is not going.

use std::time::{Duration, SystemTime};

use serde_json::{Value as Json, json};
use tuner_core::Overview;
use tuner_core::activity::{TrainingTime, WorkerView};
use tuner_core::hint::shell_word;
use tuner_core::study_activity::{Presence, Standstill, standstill, time_left};
use tuner_proto::Address;

use super::{Table, counted, seconds, study};

/// As many as leave the whole on one screen. JSON has them all.
const WORKERS_SHOWN: usize = 12;
const MOST_TELLING_FIRST: [Presence; 4] = [Presence::Silent, Presence::Busy, Presence::Idle, Presence::Gone];

pub struct Situation {
    pub study: Overview,
    workers: Vec<WorkerView>,
    /// Absent for a folder in which no oracle runs.
    oracle: Option<Address>,
    /// Unix seconds.
    now: f64,
}

impl Situation {
    pub fn new(study: Overview, mut workers: Vec<WorkerView>, oracle: Option<Address>) -> Self {
        workers.iter_mut().for_each(|worker| worker.is_silent |= oracle.is_none() && !worker.has_left);
        let now = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_secs_f64();
        Self { study, workers, oracle, now }
    }

    /// Whether the two differ only in times and steps.
    pub fn is_like(&self, other: &Self) -> bool {
        let doing = |worker: &WorkerView| {
            (Presence::of(worker), worker.work.as_ref().map(|work| (work.trial, work.execution, work.attempt)))
        };
        (&self.study.status, self.oracle.is_some()) == (&other.study.status, other.oracle.is_some())
            && self.workers.iter().map(doing).eq(other.workers.iter().map(doing))
    }

    pub fn to_json(&self) -> Json {
        let mut object = study::to_json(&self.study);
        let with_state = |worker: &WorkerView| {
            let mut object = json!(worker);
            object["state"] = json!(Presence::of(worker));
            object
        };
        object["seconds_left"] = json!(self.time_left().as_ref().map(Duration::as_secs_f64));
        object["standstill"] = json!(self.standstill().map(|(cause, words)| json!({"cause": cause, "message": words})));
        object["workers"] = self.workers.iter().map(with_state).collect();
        object
    }

    pub fn to_text(&self) -> String {
        let mut lines = study::lines(&self.study);
        lines.extend(training(self.study.status.time).map(|time| ("training", time)));
        lines.extend(
            self.time_left().map(|left| ("time left", format!("about {}", seconds(left.as_secs_f64().ceil())))),
        );
        lines.extend(self.standstill().map(|(_, words)| ("waiting", words)));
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

    fn time_left(&self) -> Option<Duration> {
        time_left(&self.study, &self.workers, self.now)
    }

    /// Why nothing is running, in a word and in a sentence.
    fn standstill(&self) -> Option<(&'static str, String)> {
        let (cause, name) = (standstill(&self.study, &self.workers)?, shell_word(&self.study.spec.name));
        let is_command = self.study.spec.command().is_some();
        let words = match (cause, &self.oracle) {
            (Standstill::Halted, _) => {
                format!("for the cause of the halt to be mended, and then `tuner resume {name}`")
            }
            (Standstill::Paused, _) => format!("for `tuner resume {name}`"),
            (_, None) => {
                let words = "for an oracle, since none runs in this folder; go on with `tuner run` or `oracle-server`";
                return Some(("no_oracle", words.to_owned()));
            }
            (Standstill::NoWorkers, _) if self.study.spec.train.is_none() => {
                "for a client to ask for a trial, since the study has no `train`".to_owned()
            }
            (Standstill::NoWorkers, Some(oracle)) => {
                let consent = if is_command { " --allow-commands" } else { "" };
                format!("for a worker; start one with `tuner-worker --oracle {oracle} --study {name}{consent}`")
            }
            (Standstill::SilentWorkers, _) => {
                let seen_at = self.that_are(Presence::Silent).map(|worker| worker.seen_at).fold(0.0, f64::max);
                let silence = seconds(self.now - seen_at);
                format!("for a worker, since none has called for {silence}; the next one takes over their work")
            }
            (Standstill::IdleWorkers, _) => {
                let need = if is_command { "`--allow-commands`" } else { "its model" };
                format!("for a worker to take it; those that are there may train another study, or lack {need}")
            }
        };
        Some((cause.as_str(), words))
    }

    /// The workers that hold an execution or could take one.
    fn table_of_workers(&self) -> String {
        let in_order = MOST_TELLING_FIRST.into_iter().flat_map(|presence| self.that_are(presence));
        let listed: Vec<_> = in_order.filter(|it| it.work.is_some() || Presence::of(it) == Presence::Idle).collect();
        if listed.is_empty() {
            return String::new();
        }
        let mut table = Table::new(["worker", "device", "state", "trial", "execution", "step", "for", "last seen"]);
        for worker in listed.iter().take(WORKERS_SHOWN) {
            let work = worker.work.as_ref();
            table.push([
                if worker.host.is_empty() { &worker.id } else { &worker.host }.as_str().into(),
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

fn training(TrainingTime { kept, lost }: TrainingTime) -> Option<String> {
    let loss = match lost {
        0.0 => "none lost".to_owned(),
        _ => format!("{} lost to interruptions ({:.1}%)", seconds(lost), 100.0 * lost / (kept + lost)),
    };
    (kept + lost > 0.0).then(|| format!("{} kept, {loss}", seconds(kept)))
}
