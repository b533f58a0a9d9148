//! A study with its search, on a clock that moves only when a test moves it.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

use tuner_core::lifecycle::{AttemptId, Change, Claim, Ending, Measured, Offer, Study, StudySummary, Worker};
use tuner_core::sampler::Search;
use tuner_core::score::Verdict;
use tuner_core::{Failure, FailureKind, Metrics, Trial};

use crate::support::spec;

pub const TTL: Duration = Duration::from_secs(30);

pub struct Bench {
    pub study: Study,
    pub now: Instant,
    search: Search,
    stored: HashMap<u32, Trial>,
}

impl Bench {
    pub fn new(rest: &str) -> Self {
        let spec = Arc::new(spec(rest));
        let study = Study::new(spec.clone(), StudySummary::default(), Vec::new(), TTL);
        Self { study, now: Instant::now(), search: Search::new(spec), stored: HashMap::new() }
    }

    pub fn claim(&mut self, worker: &str) -> Offer {
        let worker = Worker { id: worker.to_owned(), ..Worker::default() };
        loop {
            match self.study.claim(Claim { worker: &worker, secret: 0, now: self.now }) {
                Offer::NeedsTrial => self.study.add_trial(self.search.suggest()),
                offer => return offer,
            }
        }
    }

    #[track_caller]
    pub fn work(&mut self, worker: &str) -> AttemptId {
        match self.claim(worker) {
            Offer::Work(attempt) => attempt.id,
            offer => panic!("expected work for {worker}, found {offer:?}"),
        }
    }

    /// Takes work, and ends it.
    #[track_caller]
    pub fn run(&mut self, worker: &str, ending: Ending) -> AttemptId {
        let attempt = self.work(worker);
        self.study.end(attempt.execution, ending);
        attempt
    }

    /// A trial as the study's changes would have stored it.
    pub fn trial(&mut self, number: u32) -> &Trial {
        for change in self.study.take_changes() {
            if let Change::Trial { after, .. } = change {
                self.stored.insert(after.number, *after);
            }
        }
        &self.stored[&number]
    }
}

pub fn measured(verdict: Verdict) -> Measured {
    Measured { verdict, steps: 0, metrics: Metrics::new() }
}

pub fn scored(score: f64) -> Ending {
    Ending::Finished(measured(Verdict::Scored { score, step: None }))
}

pub fn failed(kind: FailureKind) -> Ending {
    Ending::Failed(Failure::new(kind, "it broke"))
}
