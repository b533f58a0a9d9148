//! Slots of one worker that have the same GPU, and an attempt that needs it to itself.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use tokio::sync::{Semaphore, SemaphorePermit};

/// The GPUs of one slot. All slots keep theirs in one order, so that no two wait for each other.
#[derive(Debug)]
pub struct SlotGpus(Vec<Arc<Gpu>>);

#[derive(Debug)]
struct Gpu {
    slots: u32,
    /// A permit for each slot. Waiters are served in turn, so one that needs them all is not starved.
    permits: Semaphore,
    /// How many attempts have begun on it.
    starts: AtomicU64,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Need {
    Share,
    Whole,
    /// For a member of a gang. If it waited, gangs could wait for each other across workers.
    AtOnce,
}

/// An attempt's use of its slot's GPUs.
pub struct Occupancy<'a> {
    need: Need,
    uses: Vec<Use<'a>>,
}

struct Use<'a> {
    gpu: &'a Gpu,
    had_others: bool,
    starts: u64,
    _permit: Option<SemaphorePermit<'a>>,
}

impl SlotGpus {
    /// From the ids of each slot's GPUs.
    pub fn of<'a>(slots: impl Iterator<Item = &'a [String]>) -> Vec<Self> {
        let slots: Vec<BTreeSet<&String>> = slots.map(BTreeSet::from_iter).collect();
        let mut gpus = BTreeMap::new();
        let mut shared = |id| {
            let slots = slots.iter().filter(|ids| ids.contains(id)).count();
            let new = || Gpu { slots: slots as u32, permits: Semaphore::new(slots), starts: AtomicU64::new(0) };
            Arc::clone(gpus.entry(id).or_insert_with(|| Arc::new(new())))
        };
        slots.iter().map(|ids| Self(ids.iter().map(&mut shared).collect())).collect()
    }

    /// Waits until the need can be met.
    pub async fn occupy(&self, need: Need) -> Occupancy<'_> {
        let mut uses = Vec::new();
        for gpu in &self.0 {
            let permit = match need {
                Need::Share => gpu.permits.acquire().await.ok(),
                Need::Whole => gpu.permits.acquire_many(gpu.slots).await.ok(),
                Need::AtOnce => gpu.permits.try_acquire().ok(),
            };
            let had_others = gpu.permits.available_permits() + 1 < gpu.slots as usize;
            let starts = gpu.starts.fetch_add(1, Ordering::Relaxed) + 1;
            uses.push(Use { gpu, had_others, starts, _permit: permit });
        }
        Occupancy { need, uses }
    }
}

impl Occupancy<'_> {
    /// Whether another attempt has run on any of the GPUs meanwhile, which [`Need::Whole`] would have prevented.
    pub fn was_shared(&self) -> bool {
        let was_shared = |it: &Use<'_>| it.had_others || it.gpu.starts.load(Ordering::Relaxed) > it.starts;
        self.need == Need::Share && self.uses.iter().any(was_shared)
    }
}

#[cfg(test)]
mod tests {
    use std::pin::pin;
    use std::task::{Context, Waker};

    use super::*;

    fn slots<const N: usize>(ids: [&str; N]) -> [SlotGpus; N] {
        let ids = ids.map(|id| [id.to_owned()]);
        SlotGpus::of(ids.iter().map(|ids| &ids[..])).try_into().unwrap()
    }

    #[tokio::test]
    async fn only_attempts_that_overlap_on_one_gpu_have_shared_it() {
        let [a, b, other] = slots(["0", "0", "1"]);
        let (first, apart) = (a.occupy(Need::Share).await, other.occupy(Need::Share).await);
        assert!(!first.was_shared());
        assert!(b.occupy(Need::Share).await.was_shared());
        assert!(first.was_shared() && !apart.was_shared());
    }

    #[tokio::test]
    async fn an_attempt_that_needs_the_whole_gpu_waits_for_those_before_it_and_keeps_later_ones_out() {
        let [a, b, c] = slots(["0"; 3]);
        let mut context = Context::from_waker(Waker::noop());
        let running = a.occupy(Need::Share).await;
        let (mut whole, mut later) = (pin!(b.occupy(Need::Whole)), pin!(c.occupy(Need::Share)));
        assert!(whole.as_mut().poll(&mut context).is_pending() && later.as_mut().poll(&mut context).is_pending());
        drop(running);
        let whole = whole.await;
        assert!(later.as_mut().poll(&mut context).is_pending() && !whole.was_shared());
        drop(whole);
        later.await;
    }
}
