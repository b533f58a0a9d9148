//! One account of an execution, from all the places where its command reports.

use std::collections::HashMap;

use tuner_core::spec::StudySpec;
use tuner_core::work::Step;
use tuner_core::{Metrics, Progress, limits};

use crate::collect::{Findings, Record};

/// Where a metric came from. Each name has one source, and a later one here takes it from an earlier.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Source {
    Stdout,
    TensorBoard,
    Hypertune,
    MetricsFile,
}

pub struct Ledger<'a> {
    study: &'a StudySpec,
    sources: HashMap<String, Source>,
    finals: Metrics,
    /// As it was at the checkpoint that this attempt resumed from.
    resumed: Progress,
    progress: Progress,
    /// The objective's latest step and value.
    latest: Option<(u64, f64)>,
    pause_at: Option<u64>,
    /// The step at which patience ran out or the scheduler pauses. Whatever came after is dropped, so timing
    /// cannot change the score.
    cut: Option<u64>,
    /// Whether there is nothing more to wait for from the step of the cut.
    is_past_cut: bool,
}

impl<'a> Ledger<'a> {
    pub fn new(study: &'a StudySpec, resumed: Progress, pause_at: Option<u64>) -> Self {
        let cut = resumed.last_step.filter(|_| resumed.is_out_of_patience(study));
        let (sources, finals) = (HashMap::new(), Metrics::new());
        Self { study, sources, finals, resumed, progress: resumed, latest: None, pause_at, cut, is_past_cut: false }
    }

    /// Takes a record's metrics, and gives what the oracle should hear of them now.
    pub fn enter(&mut self, source: Source, record: Record, findings: &mut Findings) -> Option<Step> {
        if record.step.is_some_and(|step| self.is_cut(step)) {
            self.is_past_cut = true;
            return None;
        }
        let mut step = Step { step: record.step, ..Step::default() };
        for (name, value) in record.metrics {
            if !self.admit(source, &name, &mut step.erase, findings) {
                continue;
            }
            match record.step {
                Some(number) => {
                    if name == self.study.objective.metric {
                        self.follow(number, value);
                    }
                    step.metrics.insert(name, value);
                }
                // These wait for the end, when their sources are settled.
                None => self.finals.insert(name, value),
            }
        }
        (!step.metrics.is_empty() || !step.erase.is_empty()).then_some(step)
    }

    /// Whether `source` may report `name`. If it takes the name from another, that one's values go.
    fn admit(&mut self, source: Source, name: &str, erase: &mut Vec<String>, findings: &mut Findings) -> bool {
        let is_objective = name == self.study.objective.metric;
        match self.sources.get(name) {
            Some(owner) if *owner >= source => return *owner == source,
            Some(_) => {
                erase.push(name.to_owned());
                self.finals.remove(name);
                if is_objective {
                    (self.progress, self.latest) = (self.resumed, None);
                }
            }
            // One place is saved for the objective.
            None if self.sources.len() >= limits::METRICS_PER_REPORT - 1 && !is_objective => {
                findings.warn(format_args!("there are too many names of metrics, so `{name}` is dropped"));
                return false;
            }
            None => {
                if let Err(problem) = limits::check_name(name) {
                    findings.warn(format_args!("a metric is dropped: {problem}"));
                    return false;
                }
            }
        }
        self.sources.insert(name.to_owned(), source);
        true
    }

    fn follow(&mut self, step: u64, value: f64) {
        self.latest = Some((step, value));
        self.progress.observe(self.study, step, value);
        if self.is_out_of_patience() || self.pause_at.is_some_and(|rung| step >= rung && !self.is_top(step)) {
            self.cut.get_or_insert(step);
        }
    }

    /// The objective at `step`, if that is the latest to report it.
    pub fn objective_at(&self, step: u64) -> Option<f64> {
        self.latest.filter(|(latest, _)| *latest == step).map(|(_, value)| value)
    }

    pub fn scored_step(&self) -> Option<u64> {
        self.progress.scored_step
    }

    pub fn is_cut(&self, step: u64) -> bool {
        self.cut.is_some_and(|cut| step > cut)
    }

    pub fn is_out_of_patience(&self) -> bool {
        self.progress.is_out_of_patience(self.study)
    }

    fn is_top(&self, step: u64) -> bool {
        self.study.top_step().is_some_and(|top| step >= top.into())
    }

    pub fn is_paused(&self) -> bool {
        self.cut.is_some() && !self.is_out_of_patience()
    }

    /// Whether the command may be ended, given the step of its latest checkpoint. At a pause, it gets to
    /// save that step first, unless it shows by going on that it will not.
    pub fn has_had_enough(&self, saved: Option<u64>) -> bool {
        self.is_out_of_patience() || (self.cut.is_some() && (self.is_past_cut || saved >= self.cut))
    }

    pub fn take_finals(&mut self) -> Metrics {
        if self.cut.is_some() {
            // It may have been measured on steps that were dropped.
            self.finals.remove(&self.study.objective.metric);
        }
        std::mem::take(&mut self.finals)
    }
}
