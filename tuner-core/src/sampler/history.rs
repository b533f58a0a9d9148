//! What a sampler is given: what its search knows of the trials so far, indexed so that no suggestion has to read them all.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::hash::{BuildHasher, RandomState};

use rand_chacha::ChaCha8Rng;

use super::Outcome;
use super::encoding::{Encoding, Point};
use crate::Params;
use crate::ladder::Loss;
use crate::space::Space;
use crate::space::rules::Rules;
use crate::spec::{Goal, StudySpec};

/// The trials that are spread over the space before any model is asked.
const OPENING_TRIALS: usize = 10;
/// With many workers, a model also waits until this many trials have ended.
const OPENING_RESULTS: usize = 5;

pub(super) trait Sampler: Send {
    /// A point that `history` is open to, or `None` if there is none left.
    fn suggest(&mut self, space: &Space, history: &History, rng: &mut ChaCha8Rng) -> Option<Params>;
}

pub(super) struct History {
    encoding: Encoding,
    rules: Rules,
    goal: Goal,
    /// The highest number of a trial, even of one that is ignored and so has no record.
    len: u32,
    records: BTreeMap<u32, Record>,
    /// The trials that have a score, best first.
    ranking: BTreeSet<(Loss, u32)>,
    running: BTreeSet<u32>,
    /// How many trials are at each point.
    fingerprints: HashMap<u128, u32>,
    hashers: [RandomState; 2],
    /// The scored trials that lack a parameter which always exists.
    partial: BTreeSet<u32>,
}

pub(super) struct Record {
    pub number: u32,
    pub point: Point,
    pub outcome: Outcome,
    /// The score, with the sign that makes lower better.
    pub loss: Option<f64>,
    fingerprint: u128,
}

impl Record {
    /// A key that sorts as the loss does, and then by age.
    fn rank(&self) -> Option<(Loss, u32)> {
        Some((Loss::new(self.loss?), self.number))
    }
}

impl History {
    pub fn new(spec: &StudySpec, rules: Rules) -> Self {
        Self {
            rules,
            encoding: Encoding::new(&spec.space),
            goal: spec.objective.goal,
            len: 0,
            records: BTreeMap::new(),
            ranking: BTreeSet::new(),
            running: BTreeSet::new(),
            fingerprints: HashMap::new(),
            hashers: Default::default(),
            partial: BTreeSet::new(),
        }
    }

    pub fn encoding(&self) -> &Encoding {
        &self.encoding
    }

    pub fn rules(&self) -> &Rules {
        &self.rules
    }

    /// Whether a point is valid and untried.
    pub fn is_open(&self, params: &Params) -> bool {
        !self.contains(params) && self.rules.broken_by(params).is_none()
    }

    /// Whether the point at these coordinates is valid.
    pub fn allows(&self, space: &Space, point: &[f64]) -> bool {
        self.rules.is_empty() || self.rules.broken_by(&self.encoding.decode(space, point)).is_none()
    }

    pub fn len(&self) -> u32 {
        self.len
    }

    pub fn insert(&mut self, number: u32, params: &Params, outcome: Outcome) {
        self.ignore(number);
        let score = match outcome {
            Outcome::Completed { mean: score, .. } | Outcome::Pruned { score, .. } => Some(score),
            Outcome::Running | Outcome::Failed => None,
        };
        let loss = score.filter(|score| score.is_finite()).map(|score| self.goal.loss(score));
        let (point, fingerprint) = (self.encoding.encode(params), self.fingerprint(params));
        self.partial.extend((loss.is_some() && self.encoding.lacks_unconditional(&point)).then_some(number));
        let record = Record { number, point, outcome, loss, fingerprint };
        *self.fingerprints.entry(fingerprint).or_default() += 1;
        self.ranking.extend(record.rank());
        self.running.extend((outcome == Outcome::Running).then_some(number));
        self.records.insert(number, record);
    }

    /// Forgets all about a trial, except that its number is taken.
    pub fn ignore(&mut self, number: u32) {
        self.len = self.len.max(number);
        let Some(record) = self.records.remove(&number) else { return };
        self.fingerprints.entry(record.fingerprint).and_modify(|trials| *trials -= 1);
        self.running.remove(&number);
        self.partial.remove(&number);
        if let Some(rank) = record.rank() {
            self.ranking.remove(&rank);
        }
    }

    pub fn contains(&self, params: &Params) -> bool {
        self.fingerprints.get(&self.fingerprint(params)).is_some_and(|trials| *trials > 0)
    }

    /// Whether any trial has all of these values.
    pub fn covers(&self, values: &Params) -> bool {
        let wanted = self.encoding.encode(values);
        let agrees = |(wanted, found): (&f64, &f64)| wanted.is_nan() || wanted == found;
        self.records.values().any(|record| wanted.iter().zip(&record.point).all(agrees))
    }

    /// Whether trial `number` is known, and not with these values.
    pub fn has_other_point(&self, number: u32, params: &Params) -> bool {
        self.records.get(&number).is_some_and(|record| record.fingerprint != self.fingerprint(params))
    }

    /// Whether a model has anything to learn: enough trials have ended, and their scores are not all alike.
    pub fn is_informative(&self) -> bool {
        let (Some((best, _)), Some((worst, _))) = (self.ranking.first(), self.ranking.last()) else { return false };
        let has_opened = self.records.len() >= OPENING_TRIALS && self.ended() >= OPENING_RESULTS;
        best != worst && has_opened && self.encoding.len() > 0
    }

    /// Whether a scored trial lacks a parameter for a reason that the space does not state, as with `define_by_run`.
    pub fn has_unknown_branches(&self) -> bool {
        !self.partial.is_empty()
    }

    /// Whether the newest `count` of the ended trials have all failed.
    pub fn has_just_failed(&self, count: usize) -> bool {
        let ended = self.records.values().rev().filter(|record| record.outcome != Outcome::Running);
        ended.take(count).filter(|record| record.outcome == Outcome::Failed).count() == count
    }

    pub fn ended(&self) -> usize {
        self.records.len() - self.running.len()
    }

    /// The trials that have a score, best first.
    pub fn ranked(&self) -> impl ExactSizeIterator<Item = &Record> {
        self.ranking.iter().map(|(_, number)| &self.records[number])
    }

    /// The running trials, newest first.
    pub fn running(&self) -> impl Iterator<Item = &Record> {
        self.running.iter().rev().map(|number| &self.records[number])
    }

    /// The ended trials, or where there are more than `limit`, no more than that to stand for them: the
    /// `best`, the newest, and others at even intervals.
    pub fn summary(&self, limit: usize, best: usize) -> Vec<&Record> {
        let has_ended = |record: &&Record| record.outcome != Outcome::Running;
        if self.ended() <= limit {
            return self.records.values().filter(has_ended).collect();
        }
        let share = (limit - best) / 2;
        let newest = self.records.values().rev().filter(has_ended).take(share);
        let numbers = (1..=self.len()).step_by((self.len() as usize).div_ceil(share));
        let spread = numbers.filter_map(|number| self.records.get(&number)).filter(has_ended);
        let mut chosen: Vec<_> = self.ranked().take(best).chain(newest).chain(spread).collect();
        chosen.sort_by_key(|record| record.number);
        chosen.dedup_by_key(|record| record.number);
        chosen
    }

    /// A sum, so that the order of the parameters does not matter. At 128 bits, none collide.
    fn fingerprint(&self, params: &Params) -> u128 {
        let [high, low] = &self.hashers;
        let hash = |entry| u128::from(high.hash_one(entry)) << 64 | u128::from(low.hash_one(entry));
        params.iter().map(hash).fold(0, u128::wrapping_add)
    }
}
