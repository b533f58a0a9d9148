//! What a study's own command reports.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::time::Instant;

use anyhow::Result;
use tuner_core::spec::Command;
use tuner_core::work::Step;

use super::ending::Ending;
use super::output::visible;
use super::prepare::Prepared;
use super::saved::Saved;
use super::sources::Sources;
use super::supervisor::{Finals, Listener, Stream};
use super::uploader::Uploader;
use crate::collect::{Findings, MOST_RECORDS, Place, Record};
use crate::disk_space;
use crate::outbox::LocalSnapshot;
use crate::reading::{Cut, Outcome, Reader};
use crate::step_queue::next_batch;

const FLOOD: &str = "metrics come faster than the oracle takes them, so some are dropped";
/// In the order of [`Stream`].
const PRINTED: [Place; 2] = [Place::Stdout, Place::Stderr];
/// The records of so much output stay in the processor's cache until they are merged.
const PIECE_BYTES: usize = 1024;

/// Gathers what a command reports, while it runs and once more after it has exited.
pub(super) struct Reports<'a> {
    prepared: &'a Prepared<'a>,
    uploader: &'a Uploader<'a>,
    sources: Sources,
    findings: Findings,
    reader: Reader<'a>,
    /// Printed records are merged after the files, which may take over their names. So they wait here.
    printed: [Vec<Record>; 2],
    /// Too many have had to wait, so from now on they are merged as they come.
    is_flooded: bool,
    saved: Saved<'a>,
    /// The step and objective of this attempt's best checkpoint.
    best_saved: Option<(u64, f64)>,
    last_saved: Option<u64>,
    /// It waits for the end, when all the steps up to it have been read.
    after_pause: Option<LocalSnapshot>,
    model: Option<LocalSnapshot>,
    outcome: Outcome,
}

impl<'a> Reports<'a> {
    pub fn new(prepared: &'a Prepared<'a>, spec: &Command, uploader: &'a Uploader<'a>) -> Result<Self> {
        Ok(Self {
            prepared,
            uploader,
            sources: Sources::open(prepared, spec)?,
            findings: Findings::default(),
            reader: Reader::new(&prepared.study, prepared.progress, prepared.assignment.pause_at),
            printed: Default::default(),
            is_flooded: false,
            saved: Saved::new(&prepared.folder),
            best_saved: None,
            last_saved: None,
            after_pause: None,
            model: None,
            outcome: Outcome::default(),
        })
    }

    fn print(&mut self, index: usize, bytes: &[u8], is_last: bool) {
        if let Some((_, reader)) = self.sources.streams.get_mut(index) {
            reader.read(bytes, is_last, &mut self.findings.sightings, |record| self.printed[index].push(record));
        }
    }

    fn merge_printed(&mut self, index: usize, now: Instant) {
        self.reader.take(PRINTED[index], self.printed[index].drain(..), &mut self.findings, now);
    }

    fn send_steps(&mut self) {
        self.reader.take_steps().for_each(|step| send(self.uploader, step, &mut self.findings));
    }

    /// Reads what is left, and says what looks wrong.
    fn finish(&mut self) {
        self.outcome = self.reader.finish(&mut self.findings);
        let study = &self.prepared.study;
        let ends_early = study.scheduler.is_some() || study.train.as_ref().is_some_and(|it| it.patience.is_some());
        if self.findings.has_late_events && ends_early && self.reader.objective_place() == Some(Place::TensorBoard) {
            self.findings.warn(
                "the TensorBoard writer holds its events back, so that the scheduler or `patience` acts late or never. \
                 Flush it after each step, or give it `flush_secs=1`: tensorboardX waits 120 s",
            );
        }
    }

    fn take_checkpoints(&mut self) {
        let checkpoints = std::mem::take(&mut self.reader.checkpoints);
        let last_use: HashMap<&String, usize> = checkpoints.iter().map(|(_, name)| name).zip(0..).collect();
        for (index, (step, name)) in checkpoints.iter().enumerate() {
            // A name that was used twice holds only what was saved last.
            if last_use[name] == index && step.is_none_or(|step| self.reader.stopping().counts(step)) {
                match self.saved.move_away(name) {
                    Ok(path) => self.keep(*step, path),
                    Err(error) => self.findings.warn(format_args!("the checkpoint `{name}` cannot be used: {error}")),
                }
            }
        }
    }

    /// Sends the checkpoint of a step. One without a step is the model, which waits for the end.
    fn keep(&mut self, step: Option<u64>, path: PathBuf) {
        let folder = path.parent().map(Path::to_owned);
        let Some(step) = step else {
            let model = self.as_model(path, folder);
            return self.model.replace(model).into_iter().for_each(LocalSnapshot::discard);
        };
        let checkpoint = LocalSnapshot { folder, ..LocalSnapshot::checkpoint(step, path) };
        if self.reader.stopping().is_after_pause(step) {
            return self.after_pause.replace(checkpoint).into_iter().for_each(LocalSnapshot::discard);
        }
        if let Some(finals) = self.finals_so_far() {
            send(self.uploader, finals, &mut self.findings);
        }
        let point = self.reader.objective_at(step).map(|value| (step, value));
        let best = self.prepared.study.objective.best_point(self.best_saved.into_iter().chain(point));
        let is_best = best != self.best_saved;
        (self.best_saved, self.last_saved) = (best, Some(step));
        self.uploader.checkpoint(checkpoint, is_best);
    }

    /// A resumed command will not report these again, so they go with a checkpoint.
    fn finals_so_far(&mut self) -> Option<Step> {
        let mut metrics = self.reader.take_finals();
        // Once it has exited, they are in the outcome.
        metrics.merge(self.outcome.finals.clone());
        metrics.remove(&self.prepared.study.objective.metric);
        (!metrics.is_empty()).then(|| Step { metrics, ..Step::default() })
    }

    /// The checkpoint after the pause with its steps, if they are complete and fit in its upload.
    fn take_after_pause(&mut self) -> Option<LocalSnapshot> {
        let checkpoint = self.after_pause.take()?;
        let mut all = self.reader.take_steps_after_pause(checkpoint.step)?.into_iter().chain(self.finals_so_far());
        let steps = next_batch(&mut all);
        all.next().is_none().then_some(LocalSnapshot { steps, ..checkpoint })
    }

    fn as_model(&self, path: PathBuf, folder: Option<PathBuf>) -> LocalSnapshot {
        let step = self.reader.stopping().progress.scored_step.unwrap_or(0);
        LocalSnapshot { folder, ..LocalSnapshot::model(step, path) }
    }
}

fn send(uploader: &Uploader<'_>, step: Step, findings: &mut Findings) {
    if !uploader.step(step) && !findings.all_warnings.iter().any(|known| known == FLOOD) {
        findings.warn(FLOOD);
    }
}

impl Listener for Reports<'_> {
    fn read_output(&mut self, stream: Stream, bytes: &[u8]) {
        let index = stream as usize;
        for piece in bytes.chunks(PIECE_BYTES) {
            self.print(index, piece, false);
            if self.is_flooded {
                self.merge_printed(index, Instant::now());
                self.send_steps();
            } else if self.printed[index].len() > MOST_RECORDS {
                self.read_files(false);
                self.is_flooded = true;
            }
        }
    }

    fn read_files(&mut self, has_exited: bool) -> bool {
        let (mut has_more, now) = (false, Instant::now());
        for (place, collector) in &mut self.sources.files {
            has_more |= collector.collect(&mut self.findings, has_exited);
            self.reader.take(*place, std::mem::take(&mut self.findings.records), &mut self.findings, now);
        }
        let is_last = has_exited && !has_more;
        for index in 0..PRINTED.len() {
            self.print(index, b"", is_last);
            self.merge_printed(index, now);
        }
        if is_last {
            self.finish();
        }
        self.send_steps();
        // Last, since any source may hold the objective that tells which checkpoint is best.
        self.take_checkpoints();
        for warning in self.findings.warnings.drain(..) {
            self.uploader.log(&format!("tuner: {}", visible(warning.as_bytes())));
        }
        has_more
    }

    fn ending(&self, has_exited: bool) -> Option<Ending> {
        self.reader.stopping().cut(self.last_saved, has_exited).map(|cut| match cut {
            Cut::Patience => Ending::Finished,
            // Such a study halts, and the step would be judged by a guess.
            Cut::Pause if self.outcome.unclear.is_some() => Ending::Finished,
            Cut::Pause => Ending::Paused,
        })
    }

    fn trusts_exit_status(&self) -> bool {
        // Loggers swallow their errors, so on a full disk a curve in a file may lack its end.
        self.reader.objective_place().is_some_and(Place::is_printed) || !disk_space::is_full(&self.prepared.folder)
    }

    fn steps_done(&self) -> Option<u64> {
        self.reader.stopping().progress.last_step
    }

    fn is_improving(&self) -> bool {
        self.reader.stopping().progress.reports_since_anchor == 0
    }

    fn take_finals(&mut self) -> Finals {
        let after_pause = self.take_after_pause();
        let Outcome { finals, unclear, origins } = std::mem::take(&mut self.outcome);
        let names_nothing = self.saved.count == 0 && self.prepared.resume.is_none();
        let leftovers = names_nothing.then(|| self.saved.leftovers()).flatten();
        let model = self.model.take().or_else(|| Some(self.as_model(leftovers?, None)));
        let warnings = self.findings.all_warnings.iter().map(|warning| visible(warning.as_bytes())).collect();
        Finals { metrics: finals, model, after_pause, warnings, unclear, origins, named_checkpoints: self.saved.count }
    }
}
