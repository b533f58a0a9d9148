//! Steps that wait for the oracle, in about 12 bytes for each value.

use std::collections::VecDeque;
use std::fmt;

use indexmap::IndexSet;
use serde::de::{SeqAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use tuner_core::work::Step;

/// Keeps a request well below the 4 MiB that the oracle accepts.
const METRICS_PER_REQUEST: usize = 5_000;

/// A step without its names and values.
#[derive(Debug, Clone, Copy)]
struct Head {
    step: Option<u64>,
    values: u32,
    erases: bool,
}

/// A queue of [`Step`]s. Its serde form is a list of them.
#[derive(Debug, Default)]
pub struct StepQueue {
    heads: VecDeque<Head>,
    /// The values of all steps in turn, and beside them the index of each one's name.
    values: VecDeque<f64>,
    name_indexes: VecDeque<u32>,
    names: IndexSet<String>,
    /// Those of the few steps that erase anything.
    erasures: VecDeque<Vec<String>>,
}

impl StepQueue {
    pub fn len(&self) -> usize {
        self.heads.len()
    }

    pub fn is_empty(&self) -> bool {
        self.heads.is_empty()
    }

    /// The values in all steps.
    pub fn values(&self) -> usize {
        self.values.len()
    }

    pub fn push(&mut self, Step { step, metrics, erase }: Step) {
        let head = Head { step, values: metrics.len() as u32, erases: !erase.is_empty() };
        push_back(&mut self.heads, head);
        self.erasures.extend(head.erases.then_some(erase));
        for (name, value) in metrics {
            push_back(&mut self.name_indexes, self.names.insert_full(name).0 as u32);
            push_back(&mut self.values, value);
        }
    }

    pub fn remove_first(&mut self, count: usize) {
        let (values, erasures) = (self.heads.drain(..count)).fold((0, 0), |(values, erasures), head| {
            (values + head.values as usize, erasures + usize::from(head.erases))
        });
        self.values.drain(..values);
        self.name_indexes.drain(..values);
        self.erasures.drain(..erasures);
        if self.is_empty() {
            *self = Self::default();
        }
    }

    /// A metric of the step that has `later` steps after it.
    pub fn value_from_end(&self, later: usize, name: &str) -> Option<f64> {
        let is_named = |index: &usize| self.names[self.name_indexes[*index] as usize] == name;
        self.values_from_end(later)?.find(is_named).map(|index| self.values[index])
    }

    /// Removes the step that has `later` steps after it, unless it erases anything.
    pub fn remove_from_end(&mut self, later: usize) {
        let Some(values) = self.values_from_end(later) else { return };
        let index = self.len() - 1 - later;
        if !self.heads[index].erases {
            self.heads.remove(index);
            self.name_indexes.drain(values.clone());
            self.values.drain(values);
        }
    }

    fn values_from_end(&self, later: usize) -> Option<std::ops::Range<usize>> {
        let mut counts = self.heads.iter().rev().map(|head| head.values as usize);
        let end = self.values.len() - counts.by_ref().take(later).sum::<usize>();
        Some(end - counts.next()?..end)
    }

    pub fn iter(&self) -> impl Iterator<Item = Step> + Send {
        let names = self.name_indexes.iter().map(|index| self.names[*index as usize].as_str());
        let (mut metrics, mut erasures) = (names.zip(self.values.iter().copied()), self.erasures.iter());
        self.heads.iter().map(move |head| Step {
            step: head.step,
            metrics: metrics.by_ref().take(head.values as usize).collect(),
            erase: head.erases.then(|| erasures.next()).flatten().cloned().unwrap_or_default(),
        })
    }
}

/// Doubling would waste up to half of the memory, since a ring comes to touch all of its room.
fn push_back<T>(queue: &mut VecDeque<T>, item: T) {
    if queue.len() == queue.capacity() {
        queue.reserve_exact(queue.len() / 8 + 16);
    }
    queue.push_back(item);
}

/// Takes as many steps as go in one request.
pub fn next_batch(steps: &mut impl Iterator<Item = Step>) -> Vec<Step> {
    let (mut batch, mut metrics) = (Vec::new(), 0);
    while metrics < METRICS_PER_REQUEST
        && let Some(step) = steps.next()
    {
        metrics += step.metrics.len() + step.erase.len() + 1;
        batch.push(step);
    }
    batch
}

impl Serialize for StepQueue {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.iter())
    }
}

impl<'de> Deserialize<'de> for StepQueue {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_seq(Self::default())
    }
}

/// Takes in one step at a time, since a whole list of them is many times as large.
impl<'de> Visitor<'de> for StepQueue {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a list of steps")
    }

    fn visit_seq<A: SeqAccess<'de>>(mut self, mut steps: A) -> Result<Self, A::Error> {
        while let Some(step) = steps.next_element()? {
            self.push(step);
        }
        Ok(self)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn steps_come_out_as_they_went_in_and_are_stored_as_a_plain_list() {
        let step = |step, metrics: &[(&str, f64)], erase: &[&str]| Step {
            step,
            metrics: metrics.iter().copied().collect(),
            erase: erase.iter().map(ToString::to_string).collect(),
        };
        let steps = [
            step(Some(0), &[("a", 1.0)], &["a"]),
            step(None, &[("b", f64::NAN), ("c", 3.0)], &[]),
            step(Some(7), &[], &["b", "c"]),
            step(Some(8), &[("a", 4.0), ("c", 5.0)], &[]),
            step(Some(9), &[("a", 6.0)], &[]),
        ];
        let json = serde_json::to_string(&steps).unwrap();
        let mut queue: StepQueue = serde_json::from_str(&json).unwrap();
        assert_eq!(serde_json::to_string(&queue).unwrap(), json);
        assert_eq!([0, 1, 9].map(|later| queue.value_from_end(later, "c")), [None, Some(5.0), None]);
        queue.remove_first(1);
        queue.remove_from_end(2);
        queue.remove_from_end(1);
        assert!(queue.iter().eq([1, 2, 4].map(|index| steps[index].clone())));
    }
}
