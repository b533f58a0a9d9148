//! Which of a report's counters is its step.

use tuner_core::spec::{MetricSource, StudySpec};

use crate::collect::{Counter, Place, Position, Record};

#[derive(Debug)]
pub enum Numbered {
    /// Without a step, its metrics are final.
    Record(Option<u64>, Record),
    /// The earlier records from this place are withdrawn.
    StartOver,
}

#[derive(Debug, Clone, Copy, PartialEq)]
enum Unit {
    Epoch,
    Step,
    /// Each report of the objective is the next step.
    Report,
}

/// Numbers the reports from one place.
#[derive(Debug)]
pub struct Steps {
    /// For reports that have both an epoch and a step. The study sets it, or else the objective's first report.
    unit: Option<Unit>,
    /// `max_steps`, if it may decide the unit.
    top: Option<u64>,
    /// The step of the objective's latest report.
    last: Option<u64>,
    last_epoch: Option<f64>,
    /// Whether the objective has come within an epoch. From then on its reports are counted, since steps are whole.
    has_fractions: bool,
    /// For steps that restart with each epoch: those of the earlier epochs, and the latest epoch and step.
    offset: u64,
    latest: Option<(f64, u64)>,
}

impl Steps {
    /// `resumed` is the step after which this attempt goes on.
    pub fn new(study: &StudySpec, place: Place, resumed: Option<u64>) -> Self {
        let named = study.command().and_then(|command| command.metrics.as_ref()?.step.as_deref());
        let unit = match named {
            Some(MetricSource::EACH_REPORT) => Some(Unit::Report),
            Some(name) if Counter::named(name, None) == Some(Counter::Epoch) => Some(Unit::Epoch),
            // In the metrics file, `step` is also the step that a command resumes from.
            _ if named.is_some() || place == Place::MetricsFile => Some(Unit::Step),
            _ => None,
        };
        // Without a scheduler the unit matters only to `patience`, which should go on counting every report.
        let has_patience = study.train.as_ref().is_some_and(|train| train.patience.is_some());
        let top = study.top_step().filter(|_| study.scheduler.is_some() || !has_patience).map(u64::from);
        Self { unit, top, last: resumed, last_epoch: None, has_fractions: false, offset: 0, latest: None }
    }

    pub fn of(&mut self, position: &Position, has_objective: bool) -> Option<u64> {
        let unit = match (self.unit, position.epoch, position.step) {
            (Some(Unit::Report), ..) if has_objective || position.has_step() => Unit::Report,
            (_, None, None) => return None,
            (_, Some(_), None) => Unit::Epoch,
            (_, None, Some(_)) => Unit::Step,
            (unit, Some(epoch), Some(step)) => unit.unwrap_or_else(|| self.likely_unit(position, epoch, step)),
        };
        let step = match unit {
            Unit::Report => self.next(),
            Unit::Epoch => self.by_epoch(position.epoch?, has_objective),
            Unit::Step => self.by_step(position.epoch, position.step?, has_objective),
        };
        if has_objective {
            (self.unit, self.last, self.last_epoch) = (self.unit.or(Some(unit)), Some(step), position.epoch);
        }
        Some(step.min(i64::MAX as u64))
    }

    /// The step, unless `max_steps` can only be counting epochs.
    fn likely_unit(&self, position: &Position, epoch: f64, step: u64) -> Unit {
        let counts_epochs = |top| position.epochs == Some(top) || (step > top / 2 && epoch <= top as f64);
        if position.is_by_epoch || self.top.is_some_and(counts_epochs) { Unit::Epoch } else { Unit::Step }
    }

    fn next(&self) -> u64 {
        self.last.map_or(1, |last| last.saturating_add(1))
    }

    fn by_epoch(&mut self, epoch: f64, has_objective: bool) -> u64 {
        self.has_fractions |= has_objective && epoch.fract() != 0.0;
        match (self.last, self.last_epoch) {
            _ if !self.has_fractions => epoch.ceil() as u64,
            (Some(last), Some(before)) if epoch == before || (epoch < before && !has_objective) => last,
            // The epochs start over, and so do the steps.
            (_, Some(before)) if epoch < before => 1,
            _ => self.next(),
        }
    }

    fn by_step(&mut self, epoch: Option<f64>, step: u64, has_objective: bool) -> u64 {
        let Some(epoch) = epoch else { return step };
        match self.latest.replace((epoch, step)) {
            Some((before, _)) if epoch < before => self.offset = 0,
            Some((before, reached)) if epoch > before => {
                let is_taken = has_objective && self.last_epoch.is_some() && self.last >= self.offset.checked_add(step);
                if step < reached || is_taken {
                    self.offset = self.offset.saturating_add(reached).saturating_add((step == 0).into());
                }
            }
            _ => {}
        }
        self.offset.saturating_add(step)
    }
}
