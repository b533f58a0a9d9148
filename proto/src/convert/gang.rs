//! The messages about gangs.

use tuner_core::activity::Member;
use tuner_core::gang::{GangStatus, Membership, Node, PartEnding, Rendezvous};

use super::{Invalid, each, name, outcome, required};
use crate::v1::{self, sync_gang_request};

impl From<Rendezvous> for v1::Rendezvous {
    fn from(Rendezvous { host, port }: Rendezvous) -> Self {
        Self { host, port: port.into() }
    }
}

impl TryFrom<v1::Rendezvous> for Rendezvous {
    type Error = Invalid;

    fn try_from(v1::Rendezvous { host, port }: v1::Rendezvous) -> Result<Self, Invalid> {
        let too_high = |_| Invalid::new("port", format!("expected at most {}, found {port}", u16::MAX));
        Ok(Self { host: name("host", host)?, port: port.try_into().map_err(too_high)? })
    }
}

impl From<Node> for v1::Node {
    fn from(Node { id, rendezvous }: Node) -> Self {
        Self { id, rendezvous: Some(rendezvous.into()) }
    }
}

impl TryFrom<v1::Node> for Node {
    type Error = Invalid;

    fn try_from(v1::Node { id, rendezvous }: v1::Node) -> Result<Self, Invalid> {
        Ok(Self { id: name("node", id)?, rendezvous: required("rendezvous", rendezvous)? })
    }
}

impl From<Membership> for v1::Membership {
    fn from(Membership { rank, rendezvous }: Membership) -> Self {
        Self { rank, rendezvous: Some(rendezvous.into()) }
    }
}

impl TryFrom<v1::Membership> for Membership {
    type Error = Invalid;

    fn try_from(v1::Membership { rank, rendezvous }: v1::Membership) -> Result<Self, Invalid> {
        Ok(Self { rank, rendezvous: required("rendezvous", rendezvous)? })
    }
}

impl From<Member> for v1::Member {
    fn from(Member { worker, host, device, outcome, failure }: Member) -> Self {
        let outcome = outcome.map(|outcome| outcome.to_string()).unwrap_or_default();
        Self { worker, host, device, outcome, failure: failure.map(Into::into) }
    }
}

impl TryFrom<v1::Member> for Member {
    type Error = Invalid;

    fn try_from(v1::Member { worker, host, device, outcome: word, failure }: v1::Member) -> Result<Self, Invalid> {
        Ok(Self { worker, host, device, outcome: outcome(word)?, failure: failure.map(Into::into) })
    }
}

impl From<PartEnding> for sync_gang_request::Ending {
    fn from(ending: PartEnding) -> Self {
        match ending {
            PartEnding::Completed => Self::Completed(sync_gang_request::Completed {}),
            PartEnding::Failed(failure) => Self::Failed(failure.into()),
            PartEnding::HandedBack => Self::HandedBack(sync_gang_request::HandedBack {}),
        }
    }
}

impl From<sync_gang_request::Ending> for PartEnding {
    fn from(ending: sync_gang_request::Ending) -> Self {
        match ending {
            sync_gang_request::Ending::Completed(_) => Self::Completed,
            sync_gang_request::Ending::Failed(failure) => Self::Failed(failure.into()),
            sync_gang_request::Ending::HandedBack(_) => Self::HandedBack,
        }
    }
}

impl From<GangStatus> for v1::SyncGangResponse {
    fn from(GangStatus { must_stop, members }: GangStatus) -> Self {
        Self { must_stop, members: members.into_iter().map(Into::into).collect() }
    }
}

impl TryFrom<v1::SyncGangResponse> for GangStatus {
    type Error = Invalid;

    fn try_from(v1::SyncGangResponse { must_stop, members }: v1::SyncGangResponse) -> Result<Self, Invalid> {
        Ok(Self { must_stop, members: each(members)? })
    }
}
