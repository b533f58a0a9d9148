//! Which steps of an unfinished execution can be printed already.
//!
//! A printed row cannot be taken back. So a step waits until the objective is reported at a later one, by when its
//! other metrics are in, and the best step so far waits until it is beaten, since it may need the mark. Of a step that
//! a resume trains again, the first printing stands.

use std::collections::HashSet;

use tuner_core::Progress;
use tuner_core::spec::StudySpec;
use tuner_core::trace::{StepPage, TracedStep};

#[derive(Default)]
pub struct StepBuffer {
    printed: HashSet<u64>,
    attempt: u32,
    /// The first step that has not been looked at for good.
    next: u64,
    progress: Progress,
    best: Option<TracedStep>,
}

impl StepBuffer {
    /// The step to read on from. A new attempt may have replaced any step, so it starts the reading over.
    pub fn start(&mut self, attempt: u32) -> u64 {
        if attempt != self.attempt {
            *self = Self { printed: std::mem::take(&mut self.printed), attempt, ..Self::default() };
        }
        self.next
    }

    /// Takes the steps from [`Self::start`] on, and gives those to print.
    pub fn advance(&mut self, spec: &StudySpec, StepPage { mut steps, next }: StepPage) -> Vec<TracedStep> {
        let objective = |step: &TracedStep| step.metrics.get(&spec.objective.metric);
        // A whole page without a new objective is not waited on.
        let latest = steps.iter().rposition(|step| objective(step).is_some()).filter(|it| *it > 0 || next.is_none());
        let Some(unsettled) = latest.map(|index| steps[index].id).or(next) else { return Vec::new() };
        self.next = unsettled.step;
        steps.retain(|step| step.id <= unsettled);

        let mut ready = Vec::new();
        for step in steps {
            if let Some(value) = objective(&step) {
                self.progress.observe(spec, step.id.step, value);
            }
            let is_best = |step: &TracedStep| self.progress.scored_step == Some(step.id.step);
            ready.extend(self.best.take_if(|best| !is_best(best)));
            if step.id == unsettled {
                break;
            } else if is_best(&step) {
                self.best = Some(step);
            } else {
                ready.push(step);
            }
        }
        // A paused execution has a scored step, which its next steps may yet take the mark from.
        ready.iter_mut().for_each(|step| step.is_scored = false);
        ready.retain(|step| self.printed.insert(step.id.step));
        ready
    }

    /// Takes steps of the ended execution, and gives those that were not printed, and whether the scored one was.
    pub fn conclude(&mut self, mut steps: Vec<TracedStep>) -> (Vec<TracedStep>, bool) {
        let was_unmarked = steps.iter().any(|step| step.is_scored && self.printed.contains(&step.id.step));
        steps.retain(|step| self.printed.insert(step.id.step));
        (steps, was_unmarked)
    }
}

#[cfg(test)]
mod tests {
    use tuner_core::ExecutionId;
    use tuner_core::trace::StepId;

    use super::*;

    /// The steps from 1, of which those without a loss have another metric.
    fn curve(losses: &[Option<f64>]) -> Vec<TracedStep> {
        let step = |(step, loss): (u64, &Option<f64>)| TracedStep {
            id: StepId { execution: ExecutionId { trial: 1, execution: 1 }, step },
            is_scored: false,
            metrics: [loss.map_or(("other", 0.0), |loss| ("loss", loss))].into(),
        };
        (1..).zip(losses).map(step).collect()
    }

    fn numbers(steps: &[TracedStep]) -> Vec<u64> {
        steps.iter().map(|step| step.id.step).collect()
    }

    /// What is printed when an attempt has come this far, and steps are read `size` at a time.
    fn poll(buffer: &mut StepBuffer, attempt: u32, size: usize, losses: &[Option<f64>]) -> Vec<u64> {
        let spec = StudySpec::parse("{name: s, objective: {metric: loss, goal: min}}").unwrap();
        let (mut steps, start) = (curve(losses), buffer.start(attempt));
        steps.retain(|step| step.id.step >= start);
        let next = steps.get(size).map(|step| step.id);
        steps.truncate(size);
        numbers(&buffer.advance(&spec, StepPage { steps, next }))
    }

    #[test]
    fn the_latest_step_and_the_best_one_wait() {
        let (mut buffer, losses) =
            (StepBuffer::default(), [Some(3.0), Some(1.0), Some(2.0), None, Some(2.0), Some(0.5)]);
        let printed: Vec<_> = (0..=6).map(|count| poll(&mut buffer, 1, 99, &losses[..count])).collect();
        assert_eq!(printed, [&[][..], &[], &[1], &[], &[], &[3, 4], &[5, 2]]);
        assert_eq!(numbers(&buffer.conclude(curve(&losses)).0), [6]);
    }

    #[test]
    fn a_long_stretch_without_the_objective_does_not_stall_the_reading() {
        let (mut buffer, losses) = (StepBuffer::default(), [Some(1.0), None, None, None, Some(2.0), Some(3.0)]);
        assert_eq!([(); 3].map(|()| poll(&mut buffer, 1, 2, &losses)), [&[2][..], &[3, 4], &[5]]);
    }

    #[test]
    fn a_resume_repeats_no_step_and_a_mark_that_comes_too_late_is_told() {
        let mut buffer = StepBuffer::default();
        assert_eq!(poll(&mut buffer, 1, 99, &[3.0, 2.0, 1.0, 1.5].map(Some)), [1, 2]);
        let again = [3.0, 2.0, 2.5, 2.6].map(Some);
        assert_eq!(poll(&mut buffer, 2, 99, &again), [3]);
        let mut steps = curve(&again);
        steps[1].is_scored = true;
        let (rest, was_unmarked) = buffer.conclude(steps);
        assert_eq!((numbers(&rest), was_unmarked), (vec![4], true));
    }
}
