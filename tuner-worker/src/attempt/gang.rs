//! A slot's part in a gang: what its command is told, when it must stop, and what the parts' endings amount to.

use std::convert::Infallible;
use std::time::Duration;

use tokio::time::sleep;
use tokio_util::sync::CancellationToken;
use tuner_core::activity::Member;
use tuner_core::gang::{GangStatus, PartEnding};
use tuner_core::work::Assignment;
use tuner_core::{Failure, FailureKind, limits};

use super::ending::Ending;
use super::supervisor::{Finals, Listener};
use super::uploader::Uploader;
use crate::process::Variables;
use crate::rendezvous::host_from_here;
use crate::slot::Slot;

/// A member that has failed leaves the others hanging for about this long.
const SYNC_EVERY: Duration = Duration::from_secs(1);
/// One member's failure makes the others crash, so the kind that comes first here is likeliest to be the cause.
const CAUSES_FIRST: [FailureKind; 3] = [FailureKind::Setup, FailureKind::OutOfMemory, FailureKind::TimeLimit];

pub struct Gang<'a> {
    slot: &'a Slot,
    assignment: &'a Assignment,
    must_stop: CancellationToken,
}

impl<'a> Gang<'a> {
    /// Also for a study on one node, in which nothing ever stops it.
    pub fn new(slot: &'a Slot, assignment: &'a Assignment) -> Self {
        Self { slot, assignment, must_stop: CancellationToken::new() }
    }

    pub fn must_stop(&self) -> &CancellationToken {
        &self.must_stop
    }

    /// Keeps this member's part alive during `work`.
    pub async fn during<T>(&self, work: impl Future<Output = T>) -> T {
        tokio::select! {
            result = work => result,
            never = self.watch(), if self.assignment.study.nodes() > 1 => match never {},
        }
    }

    async fn watch(&self) -> Infallible {
        loop {
            if self.sync(None).await.must_stop {
                self.must_stop.cancel();
            }
            sleep(SYNC_EVERY.min(self.assignment.heartbeat)).await;
        }
    }

    async fn sync(&self, ending: Option<&PartEnding>) -> GangStatus {
        let status = self.slot.link.persist(|client| client.sync_gang(&self.assignment.lease, ending.cloned())).await;
        status.unwrap_or(GangStatus { must_stop: true, members: Vec::new() })
    }

    /// Tells the first member how a follower's part has ended.
    pub async fn report(&self, ending: &Ending, uploader: &Uploader<'_>) {
        let mut part = self.part_ending(ending);
        if let PartEnding::Failed(Failure { message, .. }) = &mut part {
            // Its log goes nowhere else, and the last lines of torchrun's are only a summary.
            let output = uploader.end_of_log(limits::MESSAGE_BYTES * 3 / 4);
            if let Some((what, _)) = message.split_once('\n').filter(|_| !output.is_empty()) {
                *message = format!("{what}\n{output}");
            }
        }
        self.sync(Some(&part)).await;
    }

    /// The ending of the whole attempt, whose first member's command has ended as `own`. Only once every other member
    /// has answered or fallen silent can a crash be told from the loss of a node.
    pub async fn conclude(&self, own: Ending, uploader: &Uploader<'_>) -> Ending {
        let part = self.part_ending(&own);
        if self.assignment.gang.is_none()
            || matches!(own, Ending::Finished | Ending::Paused)
            || part == PartEnding::HandedBack
        {
            return own;
        }
        let all_ended = async {
            loop {
                let members = self.sync(Some(&part)).await.members;
                if members.iter().all(|member| member.outcome.is_some()) {
                    return members;
                }
                sleep(SYNC_EVERY.min(self.assignment.heartbeat) / 4).await;
            }
        };
        let members = self.slot.shutdown.run_until_cancelled(all_ended).await.unwrap_or_default();
        for (_, account) in accounts(&members).filter(|(rank, _)| *rank > 0) {
            uploader.log(&format!("tuner: {account}"));
        }
        verdict(&members)
    }

    fn part_ending(&self, ending: &Ending) -> PartEnding {
        match ending {
            Ending::Finished | Ending::Paused => PartEnding::Completed,
            Ending::Failed(failure) => PartEnding::Failed(failure.clone()),
            Ending::HandedBack if self.must_stop.is_cancelled() && !self.slot.shutdown.is_cancelled() => {
                PartEnding::Completed
            }
            Ending::HandedBack | Ending::Unfit(_) => PartEnding::HandedBack,
        }
    }
}

/// What went wrong for each member for which something did.
fn accounts(members: &[Member]) -> impl Iterator<Item = (usize, String)> {
    members.iter().enumerate().filter_map(|(rank, member)| {
        let dropped_out = || member.has_dropped_out().then_some("its worker left or fell silent");
        let what = member.failure.as_ref().map(|failure| failure.message.as_str()).or_else(dropped_out)?;
        Some((rank, format!("rank {rank} on {}: {what}", member.host)))
    })
}

fn verdict(members: &[Member]) -> Ending {
    let kinds = Vec::from_iter(members.iter().flat_map(|member| &member.failure).map(|failure| failure.kind));
    if kinds.is_empty() || members.iter().any(Member::has_dropped_out) {
        return Ending::HandedBack;
    }
    let kind = CAUSES_FIRST.into_iter().find(|kind| kinds.contains(kind)).unwrap_or(FailureKind::Crash);
    Ending::Failed(Failure::new(kind, Vec::from_iter(accounts(members).map(|(_, account)| account)).join("\n")))
}

/// What tells a command where its other processes are. torchrun reads the `PET_` names, and PyTorch the others.
pub fn variables(slot: &Slot, assignment: &Assignment) -> Variables {
    let Some(gang) = &assignment.gang else {
        let unset = ["PET_MASTER_PORT", "MASTER_PORT"].into_iter().filter(|name| std::env::var_os(name).is_none());
        return unset.map(|name| (name, Some(slot.port.number().to_string()))).collect();
    };
    let (nodes, rank) = (assignment.study.nodes().to_string(), gang.rank.to_string());
    let (host, port) = (host_from_here(&gang.rendezvous, &slot.settings.oracle), gang.rendezvous.port.to_string());
    let endpoint = if host.contains(':') { format!("[{host}]:{port}") } else { format!("{host}:{port}") };
    let processes = slot.device.ids().len().max(1).to_string();
    let variables = [
        ("PET_NNODES", nodes.as_str()),
        ("PET_NODE_RANK", &rank),
        ("PET_NPROC_PER_NODE", &processes),
        ("PET_MASTER_ADDR", host),
        ("PET_MASTER_PORT", &port),
        ("PET_RDZV_BACKEND", "static"),
        ("PET_RDZV_ENDPOINT", &endpoint),
        ("WORLD_SIZE", &nodes),
        ("RANK", &rank),
        ("NODE_RANK", &rank),
        ("MASTER_ADDR", host),
        ("MASTER_PORT", &port),
    ];
    variables.into_iter().map(|(name, value)| (name, Some(value.to_owned()))).collect()
}

/// Stands for the reports of a follower, of which none counts.
pub struct Unheard;

impl Listener for Unheard {
    fn ending(&self, _: bool) -> Option<Ending> {
        None
    }

    fn trusts_exit_status(&self) -> bool {
        true
    }

    fn take_finals(&mut self) -> Finals {
        Finals::default()
    }
}

#[cfg(test)]
mod tests {
    use tuner_core::activity::OutcomeKind::{self, Completed, Failed, HandedBack, Lost};

    use super::*;

    fn member((outcome, kind): (OutcomeKind, Option<FailureKind>)) -> Member {
        let (worker, host, device) = (String::new(), "node".to_owned(), String::new());
        Member { worker, host, device, outcome: Some(outcome), failure: kind.map(|kind| Failure::new(kind, "broke")) }
    }

    #[test]
    fn a_crash_beside_a_member_that_dropped_out_spends_no_retry() {
        for outcome in [Lost, HandedBack] {
            assert_eq!(verdict(&[(Failed, Some(FailureKind::Crash)), (outcome, None)].map(member)), Ending::HandedBack);
        }
    }

    #[test]
    fn a_failure_names_every_rank_that_had_one_and_takes_the_kind_of_the_cause() {
        let parts = [(Failed, Some(FailureKind::Crash)), (Completed, None), (Failed, Some(FailureKind::OutOfMemory))];
        let expected = Failure::new(FailureKind::OutOfMemory, "rank 0 on node: broke\nrank 2 on node: broke");
        assert_eq!(verdict(&parts.map(member)), Ending::Failed(expected));
    }
}
