//! An oracle and its workers, which are struck at random and brought back as a supervisor would.

use std::ops::Range;
use std::time::{Duration, Instant};

use rand::RngExt;
use rand::seq::IndexedRandom;
use rand_chacha::ChaCha8Rng;

use crate::support::{Member, Process, Rig, Role, Signal, wait_until};

const TTL_MS: u64 = 600;
/// The first two share a folder. Each has a slot for every device.
const WORKERS: [(&str, &str); 3] = [("shared", "cpu"), ("shared", "cpu"), ("alone", "cpu,cpu")];
/// Killed processes are gone in milliseconds, and daemons that were missed only after ten minutes.
const TIME_TO_DIE: Duration = Duration::from_secs(60);

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Blow {
    Kill,
    Pause,
    PausePastTtl,
}

pub type Fault = (Role, Blow);

/// The oracle or a worker.
struct Daemon {
    role: Role,
    /// A worker's folder and devices.
    node: Option<(String, &'static str)>,
    state: State,
}

enum State {
    Up(Process),
    DownUntil(Instant),
    Done,
}

pub struct Cluster<'a> {
    rig: &'a Rig,
    random: ChaCha8Rng,
    daemons: Vec<Daemon>,
    paused: Vec<(Member, Instant)>,
    /// The folders of nodes that stay away until the study has ended.
    abandoned: Vec<String>,
}

impl<'a> Cluster<'a> {
    pub fn start(rig: &'a Rig, random: ChaCha8Rng) -> Self {
        let oracle = Daemon { role: Role::Oracle, node: None, state: State::Up(rig.serve(&format!("{TTL_MS}ms"))) };
        let workers = WORKERS.map(|(dir, devices)| Daemon {
            role: Role::Worker,
            node: Some((dir.to_owned(), devices)),
            state: State::DownUntil(Instant::now()),
        });
        let daemons = std::iter::once(oracle).chain(workers).collect();
        Self { rig, random, daemons, paused: Vec::new(), abandoned: Vec::new() }
    }

    /// Deals the next fault, unless the study ends first.
    pub fn strike(&mut self) -> Option<Fault> {
        let roles = [(Role::Child, 3), (Role::Keeper, 2), (Role::Worker, 3), (Role::Oracle, 2)];
        let blows = [(Blow::Kill, 7), (Blow::Pause, 2), (Blow::PausePastTtl, 1)];
        let role = roles.choose_weighted(&mut self.random, |(_, weight)| *weight).unwrap().0;
        let blow = blows.choose_weighted(&mut self.random, |(_, weight)| *weight).unwrap().0;
        let (choice, not_before) = (self.random.random::<u32>() as usize, self.after(0..80));
        let outage = match blow {
            Blow::Kill if role == Role::Worker && self.random.random_ratio(1, 5) => TTL_MS..2 * TTL_MS,
            Blow::Kill | Blow::Pause => 0..TTL_MS / 3,
            Blow::PausePastTtl => TTL_MS * 5 / 4..2 * TTL_MS,
        };
        let (until, is_for_good) = (self.after(outage) + (not_before - Instant::now()), self.random.random_ratio(1, 8));
        // Most faults wait for a few steps, so that they meet results and checkpoints on their way. The others pile up.
        let steps = if self.random.random_ratio(3, 4) { self.random.random_range(1..=12) } else { 0 };
        let due = self.trained() + steps;

        let mut has_struck = false;
        wait_until("training to go on, and a process to strike", || {
            self.tend();
            if Instant::now() >= not_before && self.trained() >= due {
                let mut victims = self.rig.members();
                victims.retain(|member| member.role == role);
                let victim = (!victims.is_empty()).then(|| victims.swap_remove(choice % victims.len()));
                has_struck = victim.is_some_and(|victim| self.deal(victim, blow, until, is_for_good));
            }
            has_struck || self.daemons.iter().any(|daemon| matches!(daemon.state, State::Done))
        });
        has_struck.then_some((role, blow))
    }

    fn deal(&mut self, victim: Member, blow: Blow, until: Instant, is_for_good: bool) -> bool {
        if blow != Blow::Kill {
            let is_hit = victim.signal(Signal::STOP);
            self.paused.push((victim, until));
            return is_hit;
        }
        if matches!(victim.role, Role::Child | Role::Keeper) {
            return victim.signal(Signal::KILL);
        }
        // A worker's fork looks like a worker until it has become a keeper.
        let is_victim = |daemon: &&mut Daemon| matches!(&daemon.state, State::Up(up) if up.id() == victim.pid);
        let Some(daemon) = self.daemons.iter_mut().find(is_victim) else { return false };
        daemon.state = State::DownUntil(until);
        if let Some((dir, _)) = daemon.node.as_mut().filter(|_| is_for_good) {
            let fresh = format!("node-{}", self.abandoned.len());
            self.abandoned.push(std::mem::replace(dir, fresh));
        }
        true
    }

    fn after(&mut self, milliseconds: Range<u64>) -> Instant {
        Instant::now() + Duration::from_millis(self.random.random_range(milliseconds))
    }

    fn trained(&self) -> usize {
        self.rig.read("journal").matches(r#""step","#).count()
    }

    /// Ends the outages that are over, and notes the workers that have seen the study's end.
    fn tend(&mut self) {
        let now = Instant::now();
        for (member, _) in self.paused.extract_if(.., |(_, until)| *until <= now) {
            member.signal(Signal::CONT);
        }
        for daemon in &mut self.daemons {
            daemon.state = match std::mem::replace(&mut daemon.state, State::Done) {
                State::DownUntil(until) if until <= now => State::Up(launch(self.rig, daemon.node.as_ref())),
                State::Up(mut process) => match (process.has_ended(), daemon.role) {
                    (false, _) => State::Up(process),
                    // A slot whose children are killed three times running is rightly taken to be broken.
                    (true, Role::Worker) if process.stderr().contains("leaving the study: this slot failed") => {
                        State::DownUntil(now)
                    }
                    (true, _) => {
                        process.finish().expect(0, &["the study has finished"]);
                        State::Done
                    }
                },
                state => state,
            };
        }
    }

    /// Lets the study end, stops the oracle, and gives the number of processes that are still there.
    pub fn finish(mut self) -> usize {
        self.wait_for_workers();
        // What they bring is late, and must change nothing.
        for dir in std::mem::take(&mut self.abandoned) {
            let state = State::DownUntil(Instant::now());
            self.daemons.push(Daemon { role: Role::Worker, node: Some((dir, "cpu")), state });
        }
        self.wait_for_workers();
        self.daemons.clear();
        let start = Instant::now();
        wait_until("the last process", || self.rig.members().is_empty() || start.elapsed() > TIME_TO_DIE);
        self.rig.members().len()
    }

    fn wait_for_workers(&mut self) {
        wait_until("the study to end", || {
            self.tend();
            let is_settled = |daemon: &Daemon| daemon.role == Role::Oracle || matches!(daemon.state, State::Done);
            self.paused.is_empty() && self.daemons.iter().all(is_settled)
        });
    }
}

/// Does not wait for the oracle to listen, so that it can be struck while it starts.
fn launch(rig: &Rig, node: Option<&(String, &str)>) -> Process {
    let Some((dir, devices)) = node else {
        return rig.start(&format!("oracle-server --listen ORACLE --lease-ttl {TTL_MS}ms"));
    };
    rig.spawn(rig.worker_command(dir).args(["--devices", devices]).env("TUNER_LOG", "info,tuner_worker::outbox=debug"))
}
