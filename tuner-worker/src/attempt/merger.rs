//! Merging the metrics from all the places where a command reports.

use std::collections::{BTreeMap, HashMap};

use tuner_core::spec::StudySpec;
use tuner_core::work::Step;
use tuner_core::{Metrics, Progress, limits};

use super::ending::Ending;
use crate::collect::{Findings, Record};

/// Where a metric came from. Each name has one source, and a later one here takes it from an earlier.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Source {
    Stdout,
    TensorBoard,
    Hypertune,
    MetricsFile,
}

const RECENT_STEPS: usize = 1000;

pub struct MetricMerger<'a> {
    study: &'a StudySpec,
    sources: HashMap<String, Source>,
    finals: Metrics,
    /// As it was at the checkpoint that this attempt resumed from.
    resumed: Progress,
    progress: Progress,
    /// The objective at its latest steps.
    recent: BTreeMap<u64, f64>,
    pause_at: Option<u64>,
    /// The step at which `patience` or a pause ends the command. Later steps are dropped, so that the score does not
    /// depend on how fast the command is stopped.
    cut: Option<(u64, Ending)>,
    /// Whether a step after the cut has been reported.
    is_past_cut: bool,
}

impl<'a> MetricMerger<'a> {
    pub fn new(study: &'a StudySpec, resumed: Progress, pause_at: Option<u64>) -> Self {
        let cut = resumed.last_step.filter(|_| resumed.is_out_of_patience(study)).map(|step| (step, Ending::Finished));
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
    pub fn merge(&mut self, source: Source, record: Record, findings: &mut Findings) -> Option<Step> {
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
                // Final metrics wait, since a better source may yet take their names.
                None => self.finals.insert(name, value),
            }
        }
        (!step.metrics.is_empty() || !step.erase.is_empty()).then_some(step)
    }

    /// Whether `source` may report `name`. If it takes the name from another source, that one's values are erased.
    fn admit(&mut self, source: Source, name: &str, erase: &mut Vec<String>, findings: &mut Findings) -> bool {
        let is_objective = name == self.study.objective.metric;
        // The objective always has a place. Stdout may show stray names, so it can fill only half of the places.
        let most =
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
            None if self.sources.len() >= most && !is_objective => {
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
            self.cut.get_or_insert((step, Ending::Finished));
        } else if !is_at_top && self.pause_at.is_some_and(|rung| step >= rung) {
            self.cut.get_or_insert((step, Ending::Paused));
        }
    }

    pub fn objective_at(&self, step: u64) -> Option<f64> {
        self.recent.get(&step).copied()
    }

    pub fn is_objective_printed(&self) -> bool {
        self.sources.get(&self.study.objective.metric) == Some(&Source::Stdout)
    }

    pub fn steps_done(&self) -> Option<u64> {
        self.progress.last_step
    }

    pub fn is_improving(&self) -> bool {
        self.progress.reports_since_anchor == 0
    }

    pub fn scored_step(&self) -> Option<u64> {
        self.progress.scored_step
    }

    /// Whether a step lies after the resumed checkpoint, and not after the cut. Without the first check, a source
    /// that counts from 0 would overwrite the last stored step of one that counts from 1.
    pub fn counts(&self, step: u64) -> bool {
        Some(step) > self.resumed.last_step && self.cut.as_ref().is_none_or(|(cut, _)| step <= *cut)
    }

    /// How the command ends if it has been cut, given the step of its latest checkpoint. At a pause it first gets to
    /// save that step, unless it has exited, or shows by going on that it will not.
    pub fn ending(&self, last_saved: Option<u64>, has_exited: bool) -> Option<Ending> {
        let (step, ending) = self.cut.clone()?;
        (ending != Ending::Paused || has_exited || self.is_past_cut || last_saved >= Some(step)).then_some(ending)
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
