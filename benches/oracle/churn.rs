//! How long heartbeats wait while a crowd of workers connects, and while it hangs up.

use std::ops::Range;
use std::time::Duration;

use tokio::sync::Semaphore;
use tokio::task::JoinSet;
use tokio::time::{Instant, sleep_until};
use tuner_proto::v1;

use crate::daemon::{Daemon, claim, connect};
use crate::latency::{CROWD, percentiles};

/// Between the heartbeats of a worker in the crowd.
const PERIOD: Duration = Duration::from_secs(5);
const HANG_UP_AFTER: Duration = Duration::from_secs(15);
/// These stay throughout. They have a thread of their own, so that they do not wait for the crowd's client.
const BYSTANDERS: u32 = 20;
const BYSTANDER_PERIOD: Duration = Duration::from_millis(100);
/// A worker asks as soon as it has connected. Without a limit, one thread would open every connection before it used any.
static JOINING: Semaphore = Semaphore::const_new(1_000);

/// When a heartbeat was due, and how long it took from then.
type Wait = (Instant, Duration);

#[derive(Default)]
struct Group {
    waits: Vec<Wait>,
    joined: Vec<Instant>,
}

/// Workers that each stay for a time, which begins and ends up to `spread` later than `stay`.
async fn run(address: String, names: Range<u32>, period: Duration, stay: Range<Instant>, spread: Duration) -> Group {
    let mut workers = JoinSet::new();
    for name in names {
        let [join, leave] = [stay.start, stay.end].map(|time| time + spread.mul_f64(rand::random()));
        let address = address.clone();
        workers.spawn(async move {
            sleep_until(join).await;
            let turn = JOINING.acquire().await;
            let mut grpc = connect(&address).await;
            let lease = claim(&mut grpc, "bench", &format!("worker-{name}")).await.lease;
            drop(turn);
            let (joined, mut waits) = (Instant::now(), Vec::new());
            let first = joined + period.mul_f64(rand::random());
            for due in (0..).map(|beat| first + period * beat).take_while(|due| *due < leave) {
                sleep_until(due).await;
                grpc.heartbeat(v1::HeartbeatRequest { lease: lease.clone() }).await.unwrap();
                waits.push((due, due.elapsed()));
            }
            sleep_until(leave).await;
            (joined, waits)
        });
    }
    let (joined, waits): (_, Vec<_>) = workers.join_all().await.into_iter().unzip();
    Group { waits: waits.concat(), joined }
}

pub async fn within(spread: Duration) {
    let daemon = Daemon::with_study("random").await;
    let (now, second) = (Instant::now(), Duration::from_secs(1));
    let stay = now + second..now + second + HANG_UP_AFTER;
    let end = stay.end + spread.max(second);
    let bystanders = run(daemon.address.clone(), CROWD..CROWD + BYSTANDERS, BYSTANDER_PERIOD, now..end, Duration::ZERO);
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap();
    let bystanders = tokio::task::spawn_blocking(move || runtime.block_on(bystanders));
    let crowd = run(daemon.address.clone(), 0..CROWD, PERIOD, stay.clone(), spread).await;
    let (bystanders, joined) = (bystanders.await.unwrap(), *crowd.joined.iter().max().unwrap());

    println!("{CROWD} workers within {spread:?}; the last has work after {:.1?}", joined - stay.start);
    for (phase, time) in [("connect", stay.start..joined), ("hang up", stay.end..end)] {
        let during = |group: &Group| {
            percentiles(group.waits.iter().filter(|(due, _)| time.contains(due)).map(|(_, wait)| *wait).collect())
        };
        println!("  while they {phase}, their own: {}; others': {}", during(&crowd), during(&bystanders));
    }
}
