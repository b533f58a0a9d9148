//! Merging the metrics from all the places where a command reports.

use tuner_core::spec::{Objective, StudySpec};
use tuner_core::work::Step;
use tuner_core::{Metrics, Progress, limits};

use super::curve::Curve;
use super::finals::FinalObjective;
use super::owners::{Admission, Origin, Owners, Source};
use super::stopping::Stopping;
use crate::collect::{Doubt, Findings, Form, Record};

#[derive(Debug)]
pub struct Merger<'a> {
    objective: &'a Objective,
    pub owners: Owners,
    pub stopping: Stopping<'a>,
    pub curve: Option<Curve<'a>>,
    last_word: Option<FinalObjective>,
    /// How many final objectives a later step has voided, once the curve had begun.
    voided: u32,
    /// An explicit value that gave way to a curve in another form, which may not be what was meant.
    passed_over: Option<FinalObjective>,
    /// Where the objective was first reported for a fold, for which, and whether there was another.
    folds: Option<(Source, u64, bool)>,
    /// They wait, since a better source may yet take their names.
    finals: Metrics,
    /// What the oracle should hear.
    pub steps: Vec<Step>,
    /// Those after a pause, which it hears only along with a checkpoint that they lead to.
    after_pause: Vec<Step>,
}

impl<'a> Merger<'a> {
    pub fn new(study: &'a StudySpec, resumed: Progress, pause_at: Option<u64>) -> Self {
        Self {
            objective: &study.objective,
            owners: Owners::default(),
            stopping: Stopping::new(study, resumed, pause_at),
            curve: None,
            last_word: None,
            voided: 0,
            passed_over: None,
            folds: None,
            finals: Metrics::new(),
            steps: Vec::new(),
            after_pause: Vec::new(),
        }
    }

    pub fn merge(&mut self, source: Source, step: Option<u64>, mut record: Record, findings: &mut Findings) {
        if let Some(step) = step.filter(|step| !self.stopping.counts(*step)) {
            return self.stopping.pass_over(step);
        }
        let (mut erase, mut dropped) = (Vec::new(), Vec::new());
        for (name, value) in record.metrics.iter() {
            let is_kept = if name == self.objective.metric {
                self.add_objective(source, step, value, &record, &mut erase)
            } else {
                self.add_other(name, source, step, &record, &mut erase, findings)
            };
            if !is_kept {
                dropped.push(name.to_owned());
            }
        }
        dropped.iter().for_each(|name| record.metrics.remove(name));
        if step.is_none() {
            self.finals.merge(std::mem::take(&mut record.metrics));
        }
        if record.metrics.is_empty() && erase.is_empty() {
            return;
        }
        if !step.is_some_and(|step| self.stopping.is_after_pause(step)) {
            self.steps.push(Step { step, metrics: record.metrics, erase });
        } else if erase.is_empty() && self.after_pause.len() < limits::STEPS_PER_REPORT {
            self.after_pause.push(Step { step, metrics: record.metrics, erase });
        } else {
            self.stopping.give_up_running_on();
        }
    }

    /// The steps between the pause and a later checkpoint, unless the objective's curve would have a hole after them.
    pub fn take_steps_after_pause(&mut self, checkpoint: u64) -> Option<Vec<Step>> {
        let mut steps = std::mem::take(&mut self.after_pause);
        steps.retain(|each| each.step <= Some(checkpoint));
        (self.stopping.counts(checkpoint) && self.stopping.progress.last_step >= Some(checkpoint)).then_some(steps)
    }

    fn add_other(
        &mut self,
        name: &str,
        source: Source,
        step: Option<u64>,
        record: &Record,
        erase: &mut Vec<String>,
        findings: &mut Findings,
    ) -> bool {
        match self.owners.admit(name, source, step, record, findings) {
            Admission::Refused => return false,
            Admission::Admitted => {}
            Admission::TakenOver => erase.push(name.to_owned()),
        }
        // An echoed setting would otherwise win over the curve of the same name.
        self.finals.remove(name);
        true
    }

    /// Says whether the value is to be stored at its step.
    fn add_objective(
        &mut self,
        source: Source,
        step: Option<u64>,
        value: f64,
        record: &Record,
        erase: &mut Vec<String>,
    ) -> bool {
        if self.curve.as_ref().is_some_and(|curve| curve.source > source) {
            return false;
        }
        if let Some(fold) = record.position.fold {
            let (_, first, are_several) = self.folds.get_or_insert((source, fold, false));
            *are_several |= fold != *first;
            if *are_several {
                self.last_word.take_if(|known| known.source.place == source.place).inspect(|_| self.voided += 1);
                return false;
            }
        }
        let Some(step) = step else {
            match &mut self.last_word {
                Some(known) if known.source > source => {}
                Some(known) if known.source == source => known.add(value, &record.line),
                other => *other = Some(FinalObjective::new(source, value, record.line.clone(), self.curve.is_none())),
            }
            return false;
        };
        if let Some(early) = self.last_word.take_if(|known| known.is_voided_by(source)) {
            self.voided += u32::from(self.curve.is_some());
            self.passed_over =
                Some(early).filter(|early| early.source.form == Form::Explicit && source.is_incidental());
        }
        if self.curve.take_if(|curve| curve.source < source).is_some() {
            erase.push(self.objective.metric.clone());
            self.stopping.start_over();
        }
        let curve = self.curve.get_or_insert_with(|| Curve::new(self.objective, source, step, record.line.clone()));
        let is_kept = curve.add(step, record.position, value);
        if is_kept {
            self.stopping.observe(step, value);
            if self.stopping.progress.scored_step == Some(step) {
                curve.line.clone_from(&record.line);
            }
        }
        is_kept
    }

    /// Withdraws all that some sources have reported.
    pub fn withdraw(&mut self, is_void: impl Fn(Source) -> bool) {
        let mut names = self.owners.release(&is_void);
        self.folds.take_if(|(source, ..)| is_void(*source));
        if self.curve.take_if(|curve| is_void(curve.source)).is_some() {
            names.push(self.objective.metric.clone());
            self.stopping.start_over();
        }
        self.erase(names);
    }

    pub fn erase(&mut self, names: Vec<String>) {
        names.iter().for_each(|name| self.finals.remove(name));
        if !names.is_empty() {
            self.stopping.give_up_running_on();
            self.steps.push(Step { erase: names, ..Step::default() });
        }
    }

    /// The final metrics so far, without the objective.
    pub fn take_finals(&mut self) -> Metrics {
        std::mem::take(&mut self.finals)
    }

    /// Drops a final objective that must not win over the curve.
    pub fn drop_final_objective(&mut self) {
        self.last_word = None;
    }

    /// The printed value without a step came well before the curve, so it was not final after all.
    pub fn pass_over_early_value(&mut self) {
        let has_curve =
            self.curve.as_ref().is_some_and(|curve| curve.source.place.is_printed() && !curve.is_one_point());
        if let Some(early) = self.last_word.take_if(|early| has_curve && early.source.place.is_printed()) {
            self.passed_over = Some(early).filter(|early| early.source.form == Form::Explicit);
        }
    }

    /// The value that wins over the curve. After a cut it may come from steps that do not count. A table's last row
    /// is no more final than the others, nor is a closing line that tells of the last step again.
    fn last_word(&self) -> Option<&FinalObjective> {
        let beats = |last: &FinalObjective, curve: &Curve<'_>| {
            let is_echo = last.source.is_incidental() && curve.ends_with(last.value(self.objective));
            last.source >= curve.source && last.source.form != Form::Column && !is_echo
        };
        let last = self.last_word.as_ref().filter(|_| !self.stopping.is_cut());
        last.filter(|last| self.curve.as_ref().is_none_or(|curve| beats(last, curve)))
    }

    pub fn final_objective(&self) -> Option<f64> {
        self.last_word().map(|last| last.value(self.objective))
    }

    /// The source of the score, and the line that shows it.
    pub fn scored(&self) -> Option<(Source, &str)> {
        let last = self.last_word().map(|last| (last.source, last.line.as_str()));
        last.or(self.curve.as_ref().map(|curve| (curve.source, curve.line.as_str())))
    }

    pub fn origins(&self) -> Vec<Origin> {
        let objective = self.scored().map(|(source, line)| Origin::new(&self.objective.metric, source, line));
        objective.into_iter().chain(self.owners.origins()).collect()
    }

    /// What speaks against the score. One final value after all folds or repeats is the command's own summary of them.
    pub fn doubt(&self) -> Option<Doubt> {
        let last = self.last_word();
        let of_folds = self.folds.filter(|(.., are_several)| *are_several).map(|_| {
            Doubt::Unclear(format!(
                "`{}` is reported for several folds. Set `objective.score: mean` to average them, or make each fold an \
                 execution with `{{execution}}` and `executions_per_trial`",
                self.objective.metric
            ))
        });
        let is_summary = last.is_some() && self.voided <= u32::from(self.curve.is_none());
        let of_curve = of_folds.or_else(|| self.curve.as_ref()?.doubt()).filter(|_| !is_summary);
        let of_last =
            || last?.doubt(self.objective).or_else(|| last?.doubt_beside(self.curve.as_ref()?, self.objective));
        of_curve.or_else(of_last).or_else(|| {
            let (name, line) = (&self.objective.metric, &self.passed_over.as_ref().filter(|_| last.is_none())?.line);
            Some(Doubt::Warning(format!("`{name}` is scored by its curve, and not by this line before it: {line}")))
        })
    }
}
