//! The processes of a distributed run, each of which reports the objective on its share of the data.

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use tuner_core::Metrics;

use crate::collect::{Position, Record};

/// A rank that is further behind than this is not waited for.
const MOST_WAITING: usize = 8;

/// Turns the ranks' reports of one position into one, with their means.
#[derive(Debug, Default)]
pub struct Ranks {
    seen: BTreeSet<u64>,
    /// Once a second position is reported, all ranks are taken to have been seen.
    has_moved_on: bool,
    waiting: VecDeque<(Position, BTreeMap<u64, Record>)>,
}

impl Ranks {
    /// Takes a record with the objective, and gives those that are ready.
    pub fn add(&mut self, record: Record, ready: &mut Vec<Record>) {
        let Some(rank) = record.position.rank.filter(|_| record.checkpoint.is_none()) else {
            self.finish(ready);
            return ready.push(record);
        };
        if self.seen.len() < 4096 {
            self.seen.insert(rank);
        }
        let position = Position { rank: None, ..record.position };
        match self.waiting.iter_mut().find(|(at, ranks)| *at == position && !ranks.contains_key(&rank)) {
            Some((_, ranks)) => _ = ranks.insert(rank, record),
            None => {
                self.has_moved_on |= !self.waiting.is_empty();
                self.waiting.push_back((position, [(rank, record)].into()));
            }
        }
        while let Some((_, ranks)) = self.waiting.front()
            && (self.has_moved_on && ranks.len() >= self.seen.len() || self.waiting.len() > MOST_WAITING)
        {
            ready.extend(self.waiting.pop_front().and_then(mean));
        }
    }

    pub fn finish(&mut self, ready: &mut Vec<Record>) {
        ready.extend(self.waiting.drain(..).filter_map(mean));
    }
}

fn mean((position, mut ranks): (Position, BTreeMap<u64, Record>)) -> Option<Record> {
    let mut values = BTreeMap::<&str, Vec<f64>>::new();
    for (name, value) in ranks.values().flat_map(|record| record.metrics.iter()) {
        values.entry(name).or_default().push(value);
    }
    let metrics: Metrics = values.into_iter().map(|(name, all)| (name, mean_of(&all))).collect();
    Some(Record { position, metrics, ..ranks.pop_first()?.1 })
}

/// Equal values have just that value as their mean.
fn mean_of(values: &[f64]) -> f64 {
    match values {
        [first, rest @ ..] if rest.iter().all(|value| value == first) => *first,
        _ => values.iter().sum::<f64>() / values.len() as f64,
    }
}
