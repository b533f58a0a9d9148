//! Population-based training: Jaderberg et al., "Population Based Training of Neural Networks" (2017), with its
//! truncation selection.
//!
//! Departures:
//! - A member is a line of trials. A copy is a new trial, so that each has one point and its own record.
//! - The member that is furthest behind goes next, and is compared with those that have reached its rung so far.
//! - A member that fails or is stopped is also replaced.
//! - A number moves by a share of its range, and not by a factor, which would hardly cross a range of decades.

use rand::RngExt;
use rand_chacha::ChaCha8Rng;

use super::Study;
use super::scheduling::first_execution_of;
use super::study::Urgency;
use crate::space::Domain;
use crate::{ExecutionId, ExecutionState, Params, Parent, Trial, Value, seed};

/// The worst one in this many is replaced, by a copy of one of as many of the best.
const TRUNCATION: usize = 4;
/// The chance that a parameter of a copy is drawn anew.
const REDRAW: f64 = 0.2;
/// Otherwise, the share of its range by which a number moves.
const NUDGE: f64 = 0.1;
/// The changes that are tried against `require`.
const TRIES: usize = 100;

impl Study {
    /// Gives the next member that trains, once all have started.
    pub(super) fn advance_population(&mut self) -> Option<ExecutionId> {
        let has_unstarted = self.trials_left() > 0 || self.queue.iter().any(|(urgency, _)| *urgency == Urgency::New);
        let &(rung, ..) = self.paused.first().filter(|_| !has_unstarted && self.cut_short().is_none())?;
        let (tally, ladder) = (self.summary.tally, self.ladder.as_ref()?);
        let population = (tally.trials - tally.derived) as usize;
        let ranked = Vec::from_iter(ladder.ranked(rung));
        let share = (ranked.len() / TRUNCATION).max((ranked.len() >= population).into());
        // The worst go first, while the best still wait with their checkpoints of this rung.
        let waiting = self.paused.iter().take_while(|(own, ..)| *own == rung).map(|(.., trial)| *trial);
        let member = waiting.max_by_key(|trial| ranked.iter().position(|ranked| ranked == trial))?;

        let mut rng = seed::for_sampling(self.spec.seed, tally.trials + 1);
        let best = ranked.iter().take(share.max(1)).filter_map(|trial| self.checkpoint_of(*trial)).collect::<Vec<_>>();
        // Without a limit, copies that fail at once would be replaced for ever.
        if best.is_empty() || tally.derived as usize >= population * ladder.len() {
            return Some(self.unpause(member, false));
        }
        let parent = best[rng.random_range(0..best.len())];
        if self.open.len() + tally.completed as usize >= population {
            if !ranked[ranked.len() - share..].contains(&member) || member == parent.trial {
                return Some(self.unpause(member, false));
            }
            let message = format!("replaced by trial {}, a copy of trial {}", tally.trials + 1, parent.trial);
            self.edit_first_execution(member, Some(message), |first| first.state = ExecutionState::Pruned);
        }
        self.add_copy(parent, &mut rng)
    }

    /// The checkpoint of an open trial, if there is training left after it.
    fn checkpoint_of(&self, trial: u32) -> Option<Parent> {
        let step = self.open.get(&trial)?.executions.first()?.checkpoint_step?;
        (!self.spec.is_top_step(step)).then_some(Parent { trial, step })
    }

    /// The caller copies the parent's steps and checkpoints.
    fn add_copy(&mut self, parent: Parent, rng: &mut ChaCha8Rng) -> Option<ExecutionId> {
        let original = self.open.get(&parent.trial)?;
        let mut copy = self.next_trial(self.mutate(&original.params, rng), 1);
        (copy.parent, copy.code, copy.max_steps) = (Some(parent), original.code.clone(), original.max_steps);
        let first = copy.executions.first_mut()?;
        (first.checkpoint_step, first.climb.rungs) = (Some(parent.step), self.ladder.as_ref()?.reached_at(parent.step));
        let id = first_execution_of(copy.number);
        self.add(copy);
        Some(id)
    }

    fn mutate(&self, params: &Params, rng: &mut ChaCha8Rng) -> Params {
        let mutated = |_| {
            let mut changed = params.clone();
            for (name, parameter) in self.spec.mutated() {
                changed.get_mut(name).into_iter().for_each(|value| *value = moved(&parameter.domain, value, rng));
            }
            changed
        };
        let rules = self.spec.rules().ok();
        let is_valid = |point: &Params| rules.as_ref().is_some_and(|rules| rules.broken_by(point).is_none());
        (0..TRIES).map(mutated).find(|point| point != params && is_valid(point)).unwrap_or_else(|| params.clone())
    }

    /// Halts a study whose members pause without saving anything, since each would train from its start every time.
    pub(super) fn check_for_checkpoints(&mut self, step: u64) {
        let has_checkpoint = |trial: &Trial| trial.executions.iter().any(|it| it.checkpoint_step.is_some());
        if self.spec.is_population_based() && !self.open.values().any(has_checkpoint) {
            self.halt(format!(
                "`pbt` copies checkpoints, and no trial had saved one by step {step}. Make the training save them and \
                 resume from them, or raise `scheduler.min_steps` in a fresh study"
            ));
        }
    }
}

fn moved(domain: &Domain, value: &Value, rng: &mut ChaCha8Rng) -> Value {
    match domain.axis().zip(value.as_f64()) {
        _ if rng.random_bool(REDRAW) => domain.draw(rng),
        Some((axis, number)) => {
            let (from, direction) = (axis.unit_of(number), if rng.random() { 1.0 } else { -1.0 });
            let to = axis.stepped((from + direction * NUDGE).clamp(0.0, 1.0), 0.0);
            // A step may be wider than the nudge.
            domain.at_unit(if to == from { axis.stepped(from, direction) } else { to })
        }
        None => value.clone(),
    }
}
