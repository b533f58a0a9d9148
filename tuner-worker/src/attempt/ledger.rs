//! One account of an execution, from all the places where its command reports.

use std::collections::{BTreeMap, HashMap};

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

/// The step at which the command is ended. Whatever came after is dropped, so timing cannot change the score.
#[derive(Debug, Clone, Copy)]
enum Cut {
    Patience(u64),
    Pause(u64),
}

const RECENT_STEPS: usize = 1000;

pub struct Ledger<'a> {
    study: &'a StudySpec,
    sources: HashMap<String, Source>,
    finals: Metrics,
    /// As it was at the checkpoint that this attempt resumed from.
    resumed: Progress,
    progress: Progress,
    /// The objective at its latest steps.
    recent: BTreeMap<u64, f64>,
    pause_at: Option<u64>,
    cut: Option<Cut>,
    /// Whether there is nothing more to wait for from the step of the cut.
    is_past_cut: bool,
}

impl<'a> Ledger<'a> {
    pub fn new(study: &'a StudySpec, resumed: Progress, pause_at: Option<u64>) -> Self {
        let cut = resumed.last_step.filter(|_| resumed.is_out_of_patience(study)).map(Cut::Patience);
        let (sources, finals) = (HashMap::new(), Metrics::new());
        Self {
            study,
            sources,
            finals,
            resumed,
            progress: resumed,
            recent: BTreeMap::new(),
            pause_at,
            cut,
            is_past_cut: false,
        }
    }

    /// Takes a record's metrics, and gives what the oracle should hear of them now.
    pub fn enter(&mut self, source: Source, record: Record, findings: &mut Findings) -> Option<Step> {
        if let Some(step) = record.step.filter(|step| !self.counts(*step)) {
            self.is_past_cut |= Some(step) > self.resumed.last_step;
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
        // One place is saved for the objective, and half of them from stray names on stdout.
        let room =
            if source == Source::Stdout { limits::METRICS_PER_REPORT / 2 } else { limits::METRICS_PER_REPORT - 1 };
        match self.sources.get(name) {
            Some(owner) if *owner >= source => return *owner == source,
            Some(_) => {
                erase.push(name.to_owned());
                self.finals.remove(name);
                if is_objective {
                    (self.progress, self.recent) = (self.resumed, BTreeMap::new());
                }
            }
            None if self.sources.len() >= room && !is_objective => {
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
        self.recent.insert(step, value);
        if self.recent.len() > RECENT_STEPS {
            self.recent.pop_first();
        }
        self.progress.observe(self.study, step, value);
        let is_at_top = self.study.is_top_step(step);
        if self.progress.is_out_of_patience(self.study) {
            self.cut.get_or_insert(Cut::Patience(step));
        } else if !is_at_top && self.pause_at.is_some_and(|rung| step >= rung) {
            self.cut.get_or_insert(Cut::Pause(step));
        }
    }

    pub fn objective_at(&self, step: u64) -> Option<f64> {
        self.recent.get(&step).copied()
    }

    pub fn is_objective_printed(&self) -> bool {
        self.sources.get(&self.study.objective.metric) == Some(&Source::Stdout)
    }

    pub fn scored_step(&self) -> Option<u64> {
        self.progress.scored_step
    }

    /// Whether a step is neither past the cut, nor one that an earlier attempt has settled. A source that
    /// counts from 0 would otherwise overwrite the last step of one that counts from 1.
    pub fn counts(&self, step: u64) -> bool {
        Some(step) > self.resumed.last_step && self.cut.is_none_or(|(Cut::Patience(cut) | Cut::Pause(cut))| step <= cut)
    }

    pub fn is_out_of_patience(&self) -> bool {
        matches!(self.cut, Some(Cut::Patience(_)))
    }

    pub fn is_paused(&self) -> bool {
        matches!(self.cut, Some(Cut::Pause(_)))
    }

    /// Whether the command may be ended, given the step of its latest checkpoint. At a pause, it gets to
    /// save that step first, unless it shows by going on that it will not.
    pub fn has_had_enough(&self, saved: Option<u64>) -> bool {
        match self.cut {
            None => false,
            Some(Cut::Patience(_)) => true,
            Some(Cut::Pause(step)) => self.is_past_cut || saved >= Some(step),
        }
    }

    /// The final metrics so far. The objective is among them only at the end of a run that was not cut,
    /// as it may otherwise come from steps that do not count.
    pub fn take_finals(&mut self, has_ended: bool) -> Metrics {
        let is_taken =
            |(name, _): &(String, f64)| *name != self.study.objective.metric || (has_ended && self.cut.is_none());
        let (taken, left): (Vec<_>, Vec<_>) = std::mem::take(&mut self.finals).into_iter().partition(is_taken);
        self.finals = left.into_iter().collect();
        taken.into_iter().collect()
    }
}
