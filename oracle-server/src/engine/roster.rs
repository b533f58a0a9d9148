//! The slots that could join a gang, and which of them wait for one.
//!
//! Slots try the studies in one order. A slot that comes to a study whose gang could be completed is held for it, and
//! tries none of the later ones. So other studies cannot starve a gang, and two gangs never wait for each other's slots.

use std::collections::{BTreeMap, HashSet};
use std::time::Instant;

use tuner_core::lifecycle::{Study, Worker};
use tuner_core::work::{Abilities, Request};

use crate::lease::StudyId;

/// By the worker's id. It is filled only while an unfinished study has `train.nodes`.
#[derive(Default)]
pub(super) struct Roster(BTreeMap<String, Slot>);

struct Slot {
    worker: Worker,
    node: String,
    abilities: Option<Abilities>,
    /// The only study that it serves.
    study: Option<StudyId>,
    /// When it counts as gone.
    until: Instant,
    availability: Availability,
}

#[derive(Clone, Copy, PartialEq)]
enum Availability {
    Busy,
    Free,
    HeldFor(StudyId),
}

/// Who could train with a slot that asks for work.
pub(super) struct Others {
    /// A free slot of each of as many other workers as a gang needs, or fewer.
    pub free: Vec<Worker>,
    /// How many other workers could, once they are free.
    pub able: usize,
}

impl Roster {
    /// Enters a slot that is asking for work. It counts as busy until it is told to wait.
    pub fn enter(&mut self, request: &Request, study: Option<StudyId>, until: Instant) {
        let Request { worker, abilities, node: Some(node), .. } = request.clone() else { return };
        let slot = Slot { worker, node: node.id, abilities, study, until, availability: Availability::Busy };
        self.0.insert(request.worker.id.clone(), slot);
    }

    pub fn renew(&mut self, worker: &str, until: Instant) {
        self.0.get_mut(worker).into_iter().for_each(|slot| slot.until = until);
    }

    pub fn remove(&mut self, worker: &str) {
        self.0.remove(worker);
    }

    pub fn expire(&mut self, now: Instant) {
        self.0.retain(|_, slot| slot.until > now);
    }

    /// Notes that a slot was told to wait.
    pub fn set_waiting(&mut self, worker: &str) {
        if !self.is_held(worker) {
            self.set(worker, Availability::Free);
        }
    }

    pub fn set_busy(&mut self, worker: &str) {
        self.set(worker, Availability::Busy);
    }

    /// Keeps a slot for a study, unless another slot of its worker is kept for it already.
    pub fn hold(&mut self, worker: &str, node: &str, id: StudyId, now: Instant) {
        let held = Availability::HeldFor(id);
        if !self.0.values().any(|slot| slot.node == node && slot.availability == held && slot.until > now) {
            self.set(worker, held);
        }
    }

    pub fn is_held(&self, worker: &str) -> bool {
        self.0.get(worker).is_some_and(|slot| matches!(slot.availability, Availability::HeldFor(_)))
    }

    /// The slots of workers other than `node` that can train a study.
    pub fn others(&self, node: &str, id: StudyId, study: &Study, now: Instant) -> Others {
        let is_able = |slot: &&Slot| {
            slot.study.is_none_or(|only| only == id)
                && !study.has_dismissed(&slot.worker.id)
                && slot.abilities.as_ref().is_none_or(|abilities| abilities.check(study.spec()).is_ok())
        };
        let able = Vec::from_iter(self.0.values().filter(|slot| slot.node != node && slot.until > now).filter(is_able));
        let that_are = |availability| able.iter().filter(move |slot| slot.availability == availability);
        let mut taken = HashSet::new();
        let free = that_are(Availability::HeldFor(id)).chain(that_are(Availability::Free));
        let free = free.filter(|slot| taken.insert(&slot.node)).take(study.spec().nodes() as usize - 1);
        Others {
            free: free.map(|slot| slot.worker.clone()).collect(),
            able: able.iter().map(|slot| &slot.node).collect::<HashSet<_>>().len(),
        }
    }

    fn set(&mut self, worker: &str, availability: Availability) {
        self.0.get_mut(worker).into_iter().for_each(|slot| slot.availability = availability);
    }
}
