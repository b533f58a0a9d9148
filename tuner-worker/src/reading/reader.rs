//! All that is read of one attempt.

use std::time::{Duration, Instant};

use tuner_core::spec::StudySpec;
use tuner_core::work::Step;
use tuner_core::{Metrics, Progress, hint};

use super::merger::Merger;
use super::numbering::Numbering;
use super::owners::{Origin, Source};
use super::steps::Numbered;
use super::stopping::Stopping;
use crate::collect::{Doubt, Findings, Form, MOST_RECORDS, Place, Record, Wanted};

/// How long an objective that was printed for people waits for a better source, which may report it a moment later.
/// A scheduler cannot take back what it decided on the first.
const HEAD_START: Duration = Duration::from_secs(1);
/// What arrives so much earlier on one stream than on the other was printed earlier.
const STREAM_LAG: Duration = Duration::from_millis(500);

pub struct Reader<'a> {
    study: &'a StudySpec,
    /// The only place for the objective, if `train.metrics` names one.
    named: Option<fn(Place) -> bool>,
    numberings: [Numbering<'a>; Place::COUNT],
    merger: Merger<'a>,
    incidental: Incidental,
    /// When the objective was last printed without a step, and when first with one.
    last_value_at: Option<Instant>,
    first_point_at: Option<Instant>,
    /// The checkpoints that were named, with their steps.
    pub checkpoints: Vec<(Option<u64>, String)>,
    /// Kept for its allocation.
    numbered: Vec<Numbered>,
}

/// What becomes of the records that were printed for people.
enum Incidental {
    /// With the time at which the objective was first among them.
    Waiting(Vec<(Place, Record)>, Option<Instant>),
    Read,
    /// A file has the objective's curve. Its steps may be counted otherwise.
    Ignored,
}

/// What is left when the command has exited.
#[derive(Debug, Default)]
pub struct Outcome {
    pub finals: Metrics,
    pub unclear: Option<String>,
    pub origins: Vec<Origin>,
}

impl<'a> Reader<'a> {
    pub fn new(study: &'a StudySpec, resumed: Progress, pause_at: Option<u64>) -> Self {
        use Place::{Hypertune, MetricsFile, NamedFile, Stderr, Stdout, TensorBoard};

        let named: Option<fn(Place) -> bool> = match study.command().and_then(|command| command.metrics.as_ref()) {
            Some(source) if source.file.is_some() => Some(|place| place == NamedFile),
            Some(source) if !source.patterns.is_empty() => Some(Place::is_printed),
            _ => None,
        };
        let places = [Stderr, Stdout, TensorBoard, Hypertune, MetricsFile, NamedFile];
        Self {
            study,
            named,
            numberings: places.map(|place| Numbering::new(study, place, resumed.last_step)),
            merger: Merger::new(study, resumed, pause_at),
            incidental: if named.is_some() { Incidental::Read } else { Incidental::Waiting(Vec::new(), None) },
            last_value_at: None,
            first_point_at: None,
            checkpoints: Vec::new(),
            numbered: Vec::new(),
        }
    }

    /// Takes the records that were just collected from a place.
    pub fn take(
        &mut self,
        place: Place,
        records: impl IntoIterator<Item = Record>,
        findings: &mut Findings,
        now: Instant,
    ) {
        let objective = &self.study.objective.metric;
        for mut record in records {
            if self.named.is_some_and(|is_named| !is_named(place)) {
                record.metrics.remove(objective);
            }
            let has_objective = record.metrics.get(objective).is_some();
            match record.position.has_step() {
                _ if !has_objective || !place.is_printed() => {}
                true => self.first_point_at = self.first_point_at.or(Some(now)),
                false => self.last_value_at = Some(now),
            }
            let is_incidental = Source { form: record.form, place }.is_incidental();
            match &mut self.incidental {
                Incidental::Ignored if is_incidental => continue,
                Incidental::Waiting(waiting, since) if is_incidental => {
                    *since = since.or(has_objective.then_some(now));
                    waiting.push((place, record));
                    if waiting.len() > MOST_RECORDS {
                        self.stop_waiting(findings);
                    }
                    continue;
                }
                // Whether it is final depends on what was printed before it.
                Incidental::Waiting(_, Some(_))
                    if place.is_printed() && !record.position.has_step() && has_objective =>
                {
                    self.stop_waiting(findings);
                }
                _ => {}
            }
            self.add(place, record, findings);
        }
        if matches!(self.incidental, Incidental::Waiting(_, Some(since)) if now >= since + HEAD_START) {
            self.stop_waiting(findings);
        }
    }

    fn stop_waiting(&mut self, findings: &mut Findings) {
        let Incidental::Waiting(waiting, _) = &mut self.incidental else { return };
        let (waiting, objective) = (std::mem::take(waiting), &self.study.objective.metric);
        self.incidental = Incidental::Read;
        let source = |(place, record): &(Place, Record)| Source { form: record.form, place: *place };
        let points = waiting.iter().filter(|(_, it)| it.position.has_step() && it.metrics.get(objective).is_some());
        let best = points.map(source).max();
        for mut entry in waiting {
            if Some(source(&entry)) < best {
                entry.1.metrics.remove(objective);
            }
            self.add(entry.0, entry.1, findings);
        }
    }

    fn add(&mut self, place: Place, record: Record, findings: &mut Findings) {
        self.numberings[place as usize].add(record, &mut self.numbered);
        self.merge(place, findings);
    }

    fn merge(&mut self, place: Place, findings: &mut Findings) {
        for numbered in self.numbered.drain(..) {
            match numbered {
                Numbered::StartOver => self.merger.withdraw(|source| source.place == place),
                Numbered::Record(step, mut record) => {
                    if let Some(name) = record.checkpoint.take() {
                        self.checkpoints.push((step, name));
                        step.into_iter().for_each(|step| self.merger.stopping.note_checkpoint(step));
                    }
                    self.merger.merge(Source { form: record.form, place }, step, record, findings);
                }
            }
        }
        let has_curve = self.merger.curve.as_ref().is_some_and(|curve| curve.source.place == place);
        if has_curve && !place.is_printed() && !matches!(self.incidental, Incidental::Ignored) {
            self.incidental = Incidental::Ignored;
            self.merger.withdraw(Source::is_incidental);
        }
    }

    /// Merges all that was held back.
    fn flush(&mut self, findings: &mut Findings) {
        self.stop_waiting(findings);
        for place in
            [Place::NamedFile, Place::MetricsFile, Place::Stdout, Place::Stderr, Place::Hypertune, Place::TensorBoard]
        {
            self.numberings[place as usize].finish(&mut self.numbered);
            self.merge(place, findings);
        }
        if self.numberings.iter().any(Numbering::has_several_folds) {
            self.merger.drop_final_objective();
        }
        if self.last_value_at.zip(self.first_point_at).is_some_and(|(value, point)| value + STREAM_LAG < point) {
            self.merger.pass_over_early_value();
        }
    }

    /// Says what was wrong with the objective, if anything was, and gives the final metrics.
    pub fn finish(&mut self, findings: &mut Findings) -> Outcome {
        self.flush(findings);
        let objective = &self.study.objective.metric;
        let scored = self.merger.scored().map(|(source, _)| source);
        // The names in a log are of no concern if a file has the objective.
        let is_from_log = scored.is_none_or(|source| source.place.is_printed() || source.form != Form::Explicit);
        let of_names = findings.sightings.candidates.doubt(objective).filter(|_| is_from_log);
        let mut unclear = None;
        for doubt in of_names.into_iter().chain(self.merger.doubt()) {
            match doubt {
                Doubt::Warning(warning) => findings.warn(warning),
                Doubt::Unclear(reason) => unclear = unclear.or(Some(reason)),
            }
        }
        // A function's traceback may well have the word, but it would report or return its score.
        let is_function = self.study.command().is_some_and(|command| command.forks);
        let mention = findings.sightings.suspects.mention.take().filter(|_| scored.is_none() && !is_function);
        if let Some(line) = findings.sightings.suspects.unreadable.take().filter(|_| is_from_log).or(mention) {
            findings.warn(format_args!(
                "no number for `{objective}` can be read from this line, but `train.metrics.pattern` can say where it \
                 is: {line}"
            ));
        }
        let names_step = Wanted::of(self.study).step.is_some();
        if let Some(line) = findings.sightings.suspects.late_counter.take().filter(|_| is_from_log && !names_step) {
            findings.warn(format_args!(
                "`{objective}` is printed before a line such as `{line}`, but a counter holds for the lines below \
                 it. So the first value is lost, unless you set `train.metrics: {{step: report}}`"
            ));
        }
        let origins = self.merger.origins();
        if scored.is_none() {
            self.withdraw_doubtful(findings);
        }
        let mut finals = self.merger.take_finals();
        if let Some(value) = self.merger.final_objective().filter(|_| unclear.is_none()) {
            finals.insert(objective, value);
        }
        Outcome { finals, unclear, origins }
    }

    /// An execution without a score is scored from its stored steps once the study names another metric. That must
    /// not be one whose values overwrote each other.
    fn withdraw_doubtful(&mut self, findings: &mut Findings) {
        let names = self.merger.owners.overwritten();
        if !names.is_empty() {
            findings.warn(format_args!("the command also reported {}, several times for a step", hint::list(&names)));
        }
        self.merger.erase(names);
    }

    /// What the oracle has yet to hear.
    pub fn take_steps(&mut self) -> impl Iterator<Item = Step> {
        self.merger.steps.drain(..)
    }

    /// See [`Merger::take_steps_after_pause`].
    pub fn take_steps_after_pause(&mut self, checkpoint: u64) -> Option<Vec<Step>> {
        self.merger.take_steps_after_pause(checkpoint)
    }

    /// The final metrics so far. The objective is not among them.
    pub fn take_finals(&mut self) -> Metrics {
        self.merger.take_finals()
    }

    pub fn stopping(&self) -> &Stopping<'a> {
        &self.merger.stopping
    }

    pub fn objective_at(&self, step: u64) -> Option<f64> {
        self.merger.curve.as_ref()?.at(step)
    }

    /// Where the objective's curve is read, or else its final value.
    pub fn objective_place(&self) -> Option<Place> {
        self.merger.scored().map(|(source, _)| source.place)
    }
}
