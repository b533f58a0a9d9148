//! What a sampler is given: what its search knows of the trials so far, indexed so that few suggestions read them all.

use std::cell::OnceCell;
use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::hash::{BuildHasher, RandomState};

use rand_chacha::ChaCha8Rng;

use super::encoding::Encoding;
use super::forecast::Forecasts;
use super::leaders::leaders;
use super::record::{Rank, Record, Stage};
use super::{Observation, Outcome};
use crate::space::Space;
use crate::space::rules::Rules;
use crate::spec::{Bounds, ScoredStep, StudySpec};
use crate::{Params, Value};

pub(super) trait Sampler: Send {
    /// A point that `history` is open to, or `None` if there is none left.
    fn suggest(&mut self, space: &Space, history: &History, rng: &mut ChaCha8Rng) -> Option<Params>;
}

pub(super) struct History {
    encoding: Encoding,
    rules: Rules,
    constraints: Vec<Bounds>,
    top: Option<u64>,
    scored_step: ScoredStep,
    /// The highest number of a trial, even of one that is ignored and so has no record.
    len: u32,
    records: BTreeMap<u32, Record>,
    /// The trials that have a score and are inside the space, best first.
    ranking: BTreeSet<Rank>,
    /// Those that are outside it.
    outside_ranking: BTreeSet<Rank>,
    running: BTreeSet<u32>,
    /// The scored trials that lack a parameter which always exists.
    partial: BTreeSet<u32>,
    fingerprints: HashMap<u32, u128>,
    /// How many trials have each fingerprint.
    trials_at: HashMap<u128, u32>,
    hashers: [RandomState; 2],
    /// Rises whenever a trial that is not merely running changes. What is fitted to those holds until then.
    results_version: u64,
    /// The scheduler and the sampler both ask for them.
    pub forecasts: OnceCell<Forecasts>,
}

impl History {
    pub fn new(spec: &StudySpec, rules: Rules) -> Self {
        Self {
            rules,
            encoding: Encoding::new(&spec.space),
            constraints: spec.constraints.values().copied().collect(),
            top: spec.top_step().map(u64::from),
            scored_step: spec.objective.score,
            len: 0,
            records: BTreeMap::new(),
            ranking: BTreeSet::new(),
            outside_ranking: BTreeSet::new(),
            running: BTreeSet::new(),
            partial: BTreeSet::new(),
            fingerprints: HashMap::new(),
            trials_at: HashMap::new(),
            hashers: Default::default(),
            results_version: 0,
            forecasts: OnceCell::new(),
        }
    }

    pub fn encoding(&self) -> &Encoding {
        &self.encoding
    }

    pub fn rules(&self) -> &Rules {
        &self.rules
    }

    pub fn constraints(&self) -> &[Bounds] {
        &self.constraints
    }

    pub fn top(&self) -> Option<u64> {
        self.top
    }

    /// Whether more steps can never make a score worse.
    pub fn keeps_best_step(&self) -> bool {
        self.scored_step == ScoredStep::Best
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

    pub fn results_version(&self) -> u64 {
        self.results_version
    }

    /// Inserts or replaces a trial.
    pub fn insert(&mut self, spec: &StudySpec, trial: &Observation) {
        let Observation { number, ref params, .. } = *trial;
        self.len = self.len.max(number);
        self.remove(number);
        if trial.is_ignored {
            return;
        }
        let mut record = Record::new(spec, trial, self.encoding.encode(params));
        if !record.is_inside {
            let mut unplaced = self.encoding.unplaced(&spec.space, params).peekable();
            let level = unplaced.peek().is_some().then(|| (self.fingerprint(unplaced) >> 76) as f64);
            record.point.extend(level);
        }
        if let Some(rank) = record.rank() {
            let ranking = if record.is_inside { &mut self.ranking } else { &mut self.outside_ranking };
            ranking.insert(rank);
            self.partial.extend(self.encoding.lacks_unconditional(params).then_some(number));
        }
        match record.outcome {
            Outcome::Running => _ = self.running.insert(number),
            _ => self.note_other_results(),
        }
        let fingerprint = self.fingerprint(params);
        self.fingerprints.insert(number, fingerprint);
        *self.trials_at.entry(fingerprint).or_default() += 1;
        self.records.insert(number, record);
    }

    /// Takes a paused trial to be running.
    pub fn resume(&mut self, number: u32) {
        self.records.entry(number).and_modify(|record| record.stage = Stage::Running);
    }

    fn remove(&mut self, number: u32) {
        let Some(record) = self.records.remove(&number) else { return };
        if let Some(fingerprint) = self.fingerprints.remove(&number) {
            self.trials_at.entry(fingerprint).and_modify(|trials| *trials -= 1);
        }
        if let Some(rank) = record.rank() {
            self.ranking.remove(&rank);
            self.outside_ranking.remove(&rank);
        }
        self.partial.remove(&number);
        if !self.running.remove(&number) {
            self.note_other_results();
        }
    }

    fn note_other_results(&mut self) {
        self.results_version += 1;
        self.forecasts.take();
    }

    pub fn contains(&self, params: &Params) -> bool {
        self.trials_at.get(&self.fingerprint(params)).is_some_and(|trials| *trials > 0)
    }

    /// Whether any trial inside the space has all of these values.
    pub fn covers(&self, values: &Params) -> bool {
        let wanted = self.encoding.encode(values);
        let agrees = |(wanted, found): (&f64, &f64)| wanted.is_nan() || wanted == found;
        self.records.values().any(|record| record.is_inside && wanted.iter().zip(&record.point).all(agrees))
    }

    /// Whether trial `number` is known, and not with these values.
    pub fn has_other_point(&self, number: u32, params: &Params) -> bool {
        self.fingerprints.get(&number).is_some_and(|known| *known != self.fingerprint(params))
    }

    /// Whether a model has anything to learn: a trial inside the space has a score, and not all results are alike.
    pub fn is_informative(&self) -> bool {
        let Some((_, best, number)) = self.ranking.first() else { return false };
        let mut ends = [self.ranking.last(), self.outside_ranking.first(), self.outside_ranking.last()].into_iter();
        let has_further_metrics = !self.constraints.is_empty() || !self.records[number].later_losses.is_empty();
        (has_further_metrics || ends.any(|end| end.is_some_and(|(_, loss, _)| loss != best))) && self.encoding.len() > 0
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

    pub fn records(&self) -> impl ExactSizeIterator<Item = &Record> {
        self.records.values()
    }

    pub fn ended(&self) -> usize {
        self.records.len() - self.running.len()
    }

    /// How many trials inside the space have a score.
    pub fn scored(&self) -> usize {
        self.ranking.len()
    }

    /// The best `count` of those, by all objectives and constraints, best first.
    pub fn leaders(&self, count: usize) -> Vec<&Record> {
        leaders(self.ranking.iter().map(|(.., number)| &self.records[number]), &self.constraints, count)
    }

    /// The best `share` of the scored trials outside the space, up to `limit`.
    pub fn outside_leaders(&self, share: f64, limit: usize) -> Vec<&Record> {
        let count = ((share * self.outside_ranking.len() as f64).ceil() as usize).min(limit);
        leaders(self.outside_ranking.iter().map(|(.., number)| &self.records[number]), &self.constraints, count)
    }

    /// The running trials that have reached no rung, newest first.
    pub fn running(&self) -> impl ExactSizeIterator<Item = &Record> {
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
        // Not the last of all, or starting a trial would change the summary.
        let last = newest.clone().next().map_or(1, |record| record.number);
        let numbers = (1..=last).step_by((last as usize).div_ceil(share));
        let spread = numbers.filter_map(|number| self.records.get(&number)).filter(has_ended);
        let mut chosen: Vec<_> = self.leaders(best).into_iter().chain(newest).chain(spread).collect();
        chosen.sort_by_key(|record| record.number);
        chosen.dedup_by_key(|record| record.number);
        chosen
    }

    /// A sum, so that the order of the parameters does not matter. At 128 bits, none collide.
    fn fingerprint<'a>(&self, params: impl IntoIterator<Item = (&'a String, &'a Value)>) -> u128 {
        let [high, low] = &self.hashers;
        let hash = |entry| u128::from(high.hash_one(entry)) << 64 | u128::from(low.hash_one(entry));
        params.into_iter().map(hash).fold(0, u128::wrapping_add)
    }
}
