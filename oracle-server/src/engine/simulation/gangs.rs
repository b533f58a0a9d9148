//! The checks that a gang is whole, that each rank has one slot, and that no member is given up while it answers.

use std::collections::{HashMap, HashSet};
use std::time::Instant;

use tuner_core::activity::OutcomeKind;
use tuner_core::gang::GangStatus;
use tuner_core::lifecycle::AttemptId;
use tuner_core::work::Assignment;

use super::setting::{TTL, now};
use super::worker::node_of;
use crate::lease::Lease;

/// The members other than the first that have been given their assignments, by attempt and rank.
#[derive(Default)]
pub struct Followers(HashMap<(AttemptId, usize), Follower>);

struct Follower {
    worker: String,
    lease: Lease,
    heard_at: Instant,
    /// Its part has ended, or its worker has implied that it no longer has it.
    is_over: bool,
}

impl Followers {
    pub fn give_up(&mut self, worker: &str) {
        self.0.values_mut().filter(|it| it.worker == worker).for_each(|it| it.is_over = true);
    }

    /// `first` is the worker of the attempt's own lease.
    pub fn assigned(&mut self, worker: &str, work: &Assignment, first: &str) {
        let (lease, gang): (Lease, _) = (work.lease.parse().unwrap(), work.gang.as_ref().unwrap());
        assert!(gang.rank < work.study.nodes(), "{lease} has a rank beyond its gang");
        assert_eq!(gang.rendezvous.host, first, "{lease} would meet elsewhere than at the first member");
        let follower = Follower { worker: worker.to_owned(), lease, heard_at: now(), is_over: false };
        let before = self.0.insert((lease.attempt, gang.rank as usize), follower);
        assert!(before.is_none_or(|it| it.worker == worker && it.lease == lease), "two slots have the rank of {lease}");
    }

    /// Says whether a member is newly known to be lost.
    pub fn synced(&mut self, lease: Lease, GangStatus { must_stop, members }: &GangStatus, nodes: u32) -> bool {
        let distinct: HashSet<_> = members.iter().map(|member| node_of(&member.worker)).collect();
        assert!(
            members.is_empty() || (members.len(), distinct.len()) == (nodes as usize, nodes as usize),
            "{members:?}"
        );
        let is_broken = members.iter().any(|member| member.outcome.is_some_and(|it| it != OutcomeKind::Completed));
        assert!(*must_stop || !(is_broken || members.is_empty()), "{lease} trains on in a broken gang");
        let mut has_lost = false;
        for (rank, member) in members.iter().enumerate() {
            let Some(follower) = self.0.get_mut(&(lease.attempt, rank)).filter(|it| !it.is_over) else { continue };
            assert_eq!(follower.worker, member.worker);
            if member.outcome == Some(OutcomeKind::Lost) {
                assert!(follower.heard_at + TTL <= now(), "{} was given up while it answered", follower.lease);
                has_lost = true;
            }
            follower.is_over = member.outcome.is_some();
            if follower.lease == lease {
                follower.heard_at = now();
            }
        }
        has_lost
    }
}
