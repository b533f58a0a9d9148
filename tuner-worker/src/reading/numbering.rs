//! Giving the records from one place their steps.

use tuner_core::spec::{ScoredStep, StudySpec};

use super::folds::Folds;
use super::ranks::Ranks;
use super::steps::{Numbered, Steps};
use crate::collect::{Place, Record};

#[derive(Debug)]
pub struct Numbering<'a> {
    objective: &'a str,
    ranks: Ranks,
    steps: Steps,
    folds: Option<Folds<'a>>,
    /// Kept for its allocation.
    averaged: Vec<Record>,
}

impl<'a> Numbering<'a> {
    pub fn new(study: &'a StudySpec, place: Place, resumed: Option<u64>) -> Self {
        let objective = &study.objective;
        Self {
            objective: &objective.metric,
            ranks: Ranks::default(),
            steps: Steps::new(study, place, resumed),
            folds: (objective.score == ScoredStep::Mean).then(|| Folds::new(objective, resumed)),
            averaged: Vec::new(),
        }
    }

    pub fn add(&mut self, record: Record, ready: &mut Vec<Numbered>) {
        match record.metrics.get(self.objective) {
            Some(_) => self.ranks.add(record, &mut self.averaged),
            None => self.averaged.push(record),
        }
        self.number(ready);
    }

    pub fn finish(&mut self, ready: &mut Vec<Numbered>) {
        self.ranks.finish(&mut self.averaged);
        self.number(ready);
        self.folds.iter_mut().for_each(|folds| folds.finish(ready));
    }

    pub fn has_several_folds(&self) -> bool {
        self.folds.as_ref().is_some_and(Folds::are_several)
    }

    fn number(&mut self, ready: &mut Vec<Numbered>) {
        for record in self.averaged.drain(..) {
            let step = self.steps.of(&record.position, record.metrics.get(self.objective).is_some());
            match &mut self.folds {
                Some(folds) => folds.add(step, record, ready),
                None => ready.push(Numbered::Record(step, record)),
            }
        }
    }
}
