//! A seeded simulation of the real engine and store, with a fake clock and a hostile network.
//!
//! Honest [`worker`]s crash, freeze and return. Their messages are lost, repeated and reordered, commits fail,
//! the oracle restarts, and an [`operator`] steers the study. The [`checker`] hears every answer that the oracle gives, delivered or not, and
//! checks it against those before. Then the faults stop, the study must end, and the [`audit`] reads what is stored.
//!
//! `SEEDS=10000` runs more seeds, from `FIRST_SEED` on, and `SEED=17` runs one, with every message printed.

mod audit;
mod checker;
mod gangs;
mod operator;
mod oracle;
mod setting;
mod study;
mod worker;

use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use tuner_core::StudyState;

use self::checker::Checker;
use self::oracle::{Call, Oracle};
use self::setting::{CLOCK, STUDY, TTL};
use self::worker::{Message, Worker};
use crate::engine::Steering;

const SEEDS_IN_CI: u64 = 30;
/// It shares no factor with the 30 seeds after which the kinds of study repeat.
const REOPEN_EVERY: u64 = 29;
const FAULTY_ROUNDS: u32 = 300;
/// Far more than the largest study needs without faults.
const SOUND_ROUNDS: u32 = 5_000;

struct World {
    rng: ChaCha8Rng,
    oracle: Oracle,
    workers: Vec<Worker>,
    network: Vec<Message>,
    checker: Checker,
    /// Scales the chance of every fault.
    fault_rate: f64,
    is_traced: bool,
}

impl World {
    async fn new(seed: u64, is_traced: bool) -> Self {
        let mut rng = ChaCha8Rng::seed_from_u64(seed);
        let spec = study::draw(seed, &mut rng);
        Self {
            oracle: Oracle::start(spec.clone(), seed.is_multiple_of(REOPEN_EVERY)).await,
            workers: (0..rng.random_range(1..=12).max(spec.nodes() as usize)).map(Worker::new).collect(),
            network: Vec::new(),
            checker: Checker::new(spec),
            fault_rate: rng.random_range(0.2..2.0),
            rng,
            is_traced,
        }
    }

    fn fault(&mut self, chance: f64) -> bool {
        self.rng.random_bool(chance * self.fault_rate)
    }

    async fn run(mut self) -> Checker {
        for round in 0..FAULTY_ROUNDS + SOUND_ROUNDS {
            if round == FAULTY_ROUNDS {
                self.fault_rate = 0.0;
            }
            self.round().await;
            if self.workers.iter().all(Worker::has_stopped) {
                break;
            }
        }
        // What is still on its way arrives after the end, and must change nothing.
        while !self.network.is_empty() {
            self.deliver(None).await;
        }
        self.oracle.restart().await;
        let study = self.oracle.reader().study(STUDY).await.unwrap();
        assert_eq!(study.status.state, StudyState::Finished, "the study did not end: {:?}", study.status);
        self.checker.audit(&study, self.oracle.reader()).await;
        self.oracle.stop().await;
        self.checker
    }

    async fn round(&mut self) {
        let pause = if self.fault(0.02) { TTL * 2 } else { TTL / 30 };
        CLOCK.with(|clock| clock.advance(pause.mul_f64(self.rng.random())));
        for _ in 0..3 {
            let worker = self.rng.random_range(0..self.workers.len());
            self.network.extend(self.workers[worker].act(self.fault_rate, &mut self.rng));
        }
        let steering = match self.fault(0.06) {
            true => Some(operator::act(self.checker.spec(), &mut self.rng)),
            false => (self.fault_rate == 0.0 && self.checker.is_paused()).then_some(Call::Steer(Steering::Resume)),
        };
        self.deliver(steering).await;
        // Repeats can come faster than that. A backlog that outlasts the TTL is a fault, and must end with the others.
        while self.fault_rate == 0.0 && !self.network.is_empty() {
            self.deliver(None).await;
        }
    }

    /// Hands the oracle a few messages at once, so that they share a transaction.
    async fn deliver(&mut self, steering: Option<Call>) {
        let mut batch = Vec::from_iter(steering.map(|call| Message { worker: None, serial: 0, call }));
        while !self.network.is_empty() && batch.len() < 4 {
            let message = self.network.swap_remove(self.rng.random_range(0..self.network.len()));
            if self.fault(0.15) {
                self.network.push(message.clone());
            }
            if !self.fault(0.1) {
                batch.push(message);
            }
            // These two reach the writer only after a detour, and a race would make the seed worthless.
            if matches!(batch.last().map(|last| &last.call), Some(Call::Claim(_) | Call::Checkpoint(..))) {
                break;
            }
        }
        // A claim can take several commits, and any of them may be the one that fails.
        let failing = self.fault(0.04).then(|| self.rng.random_range(0..3));
        let answers = self.oracle.answer(batch.iter().map(|message| &message.call), failing).await;
        for (message, answer) in batch.iter().zip(answers) {
            if self.is_traced {
                println!("{} -> {}", message.call, oracle::describe(&answer));
            }
            self.checker.hear(&message.call, &answer, failing.is_some());
            match message.worker.filter(|_| !self.fault(0.1)) {
                Some(worker) => self.workers[worker].hear(message.serial, answer),
                // The study may have work again.
                None if message.worker.is_none() => self.workers.iter_mut().for_each(Worker::start_again),
                None => {}
            }
        }
        if self.fault(if failing.is_some() { 0.4 } else { 0.015 }) {
            if self.is_traced {
                println!("the oracle restarts");
            }
            self.oracle.restart().await;
            self.checker.counts.count("restarts");
        }
    }
}

/// Gives what the oracle acknowledged. On a thread of its own, so that a panic can be told with its seed.
fn simulate(seed: u64, is_traced: bool) -> Checker {
    let run = move || {
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap();
        runtime.block_on(async { World::new(seed, is_traced).await.run().await })
    };
    std::thread::spawn(run).join().unwrap_or_else(|_| panic!("seed {seed} failed; `SEED={seed}` repeats it"))
}

fn setting(name: &str) -> Option<u64> {
    std::env::var(name).ok().map(|text| text.parse().unwrap())
}

#[test]
fn the_promises_hold_whatever_the_network_does() {
    if let Some(seed) = setting("SEED") {
        simulate(seed, true);
        return;
    }
    let (start, seeds) = (setting("FIRST_SEED").unwrap_or(0), setting("SEEDS").unwrap_or(SEEDS_IN_CI));
    let threads = std::thread::available_parallelism().unwrap().get() as u64;
    let share = |first| (first..seeds).step_by(threads as usize).map(|seed| simulate(start + seed, false).counts);
    let counts: checker::Counts = std::thread::scope(|scope| {
        let threads: Vec<_> = (0..threads).map(|first| scope.spawn(move || share(first).collect::<Vec<_>>())).collect();
        threads.into_iter().flat_map(|thread| thread.join().unwrap()).sum()
    });
    println!("{seeds} seeds: {counts}");
    counts.assert_every_fault_was_met();
}

#[test]
fn a_seed_repeats_its_history() {
    for seed in [0, 1, 24] {
        assert_eq!(simulate(seed, false).counts, simulate(seed, false).counts);
    }
}
