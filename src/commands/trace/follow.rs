//! `tuner trace --follow`. The study's changes say which executions run or have ended, and their steps are then read.

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use anyhow::Result;
use tuner_core::spec::StudySpec;
use tuner_core::trace::{StepId, StepRange};
use tuner_core::{ExecutionId, ExecutionState, Overview, Params, Trial, TrialState};

use super::rows::Rows;
use super::step_buffer::StepBuffer;
use crate::commands::ending::has_ended;
use crate::output::note;
use crate::source::Source;
use crate::source::changes::{Changes, Outage};

/// How often the running executions are read.
const PERIOD: Duration = Duration::from_millis(500);

/// Gives the study as it was when the last step was printed.
pub async fn run(source: &Source, spec: &StudySpec, range: StepRange, rows: &mut Rows) -> Result<Overview> {
    let printer = Printer { source, spec, rows };
    let mut follower = Follower { printer, range, open: BTreeMap::new(), closed: Vec::new() };
    let mut outage = Outage::default();
    // A new watch gives every trial again, and what was printed is remembered.
    loop {
        if let Some(changes) = outage.tolerate(source.changes(&spec.name).await)?
            && let Some(study) = outage.tolerate(follower.follow(changes).await)?
        {
            return Ok(study);
        }
        tokio::time::sleep(PERIOD).await;
    }
}

/// An execution that may get more steps. A failed one may, by a retry.
struct Open {
    state: ExecutionState,
    attempt: u32,
    params: Params,
    buffer: StepBuffer,
}

struct Follower<'a> {
    printer: Printer<'a>,
    range: StepRange,
    /// The executions of the trials that are not closed. One that has its score is `None`.
    open: BTreeMap<ExecutionId, Option<Open>>,
    /// By number, whether a trial has ended for good and been printed.
    closed: Vec<bool>,
}

impl Follower<'_> {
    /// Prints steps until the study ends, or the one trial that is wanted.
    async fn follow(&mut self, mut changes: Changes<'_>) -> Result<Overview> {
        let mut polled_at = Instant::now();
        loop {
            if let Some(update) = changes.next(PERIOD).await? {
                let mut is_over = !update.more && has_ended(&update.study);
                for mut trial in update.trials {
                    is_over |= self.range.trial == Some(trial.number) && trial.state.has_ended();
                    update.study.spec.space.arrange(&mut trial.params);
                    self.take(trial).await?;
                }
                if is_over {
                    for (id, open) in in_state(&mut self.open, |state| state != ExecutionState::Failed) {
                        self.printer.conclude(id, open).await?;
                    }
                    return Ok(update.study);
                }
            }
            if polled_at.elapsed() >= PERIOD {
                for (id, open) in in_state(&mut self.open, |state| state == ExecutionState::Running) {
                    self.printer.advance(id, open).await?;
                }
                polled_at = Instant::now();
            }
        }
    }

    /// Prints what a change of a trial allows.
    async fn take(&mut self, trial: Trial) -> Result<()> {
        let index = trial.number as usize;
        if self.range.trial.is_some_and(|wanted| wanted != trial.number) || self.closed.get(index) == Some(&true) {
            return Ok(());
        }
        let id = |execution| ExecutionId { trial: trial.number, execution };
        let is_wanted = |number| self.range.execution.is_none_or(|wanted| wanted == number);
        for execution in trial.executions.iter().filter(|it| it.attempts > 0 && is_wanted(it.number)) {
            let (id, state, attempt) = (id(execution.number), execution.state, execution.attempts);
            let new = || Some(Open { state, attempt, params: trial.params.clone(), buffer: StepBuffer::default() });
            let slot = self.open.entry(id).or_insert_with(new);
            let Some(open) = slot else { continue };
            (open.state, open.attempt) = (state, attempt);
            match state {
                _ if execution.steps == 0 => {}
                ExecutionState::Completed | ExecutionState::Pruned => {
                    self.printer.conclude(id, open).await?;
                    *slot = None;
                }
                ExecutionState::Failed | ExecutionState::Skipped => self.printer.conclude(id, open).await?,
                _ => self.printer.advance(id, open).await?,
            }
        }
        if matches!(trial.state, TrialState::Completed | TrialState::Pruned) {
            trial.executions.iter().for_each(|execution| drop(self.open.remove(&id(execution.number))));
            self.closed.resize(self.closed.len().max(index + 1), false);
            self.closed[index] = true;
        }
        Ok(())
    }
}

fn in_state(
    open: &mut BTreeMap<ExecutionId, Option<Open>>,
    is_wanted: fn(ExecutionState) -> bool,
) -> impl Iterator<Item = (ExecutionId, &mut Open)> {
    open.iter_mut().filter_map(move |(id, open)| Some((*id, open.as_mut().filter(|open| is_wanted(open.state))?)))
}

struct Printer<'a> {
    source: &'a Source,
    spec: &'a StudySpec,
    rows: &'a mut Rows,
}

impl Printer<'_> {
    /// Prints the steps that are settled.
    async fn advance(&mut self, id: ExecutionId, open: &mut Open) -> Result<()> {
        loop {
            let start = Some(StepId { execution: id, step: open.buffer.start(open.attempt) });
            let page = self.source.steps(&self.spec.name, StepRange { start, ..id.into() }).await?;
            let is_last = page.next.is_none();
            self.rows.print(&open.params, &open.buffer.advance(self.spec, page))?;
            if is_last {
                return Ok(());
            }
        }
    }

    /// Prints every step that has not been printed.
    async fn conclude(&mut self, id: ExecutionId, open: &mut Open) -> Result<()> {
        let mut range = StepRange::from(id);
        loop {
            let page = self.source.steps(&self.spec.name, range).await?;
            let (rest, was_unmarked) = open.buffer.conclude(page.steps);
            self.rows.print(&open.params, &rest)?;
            if was_unmarked {
                note(format_args!(
                    "warning: trial {}, execution {} was scored at a step that had been printed without the mark; \
                     the same command without `--follow` has it",
                    id.trial, id.execution
                ));
            }
            range.start = page.next;
            if range.start.is_none() {
                return Ok(());
            }
        }
    }
}
