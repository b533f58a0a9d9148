//! Random faults of the leader, the database and the bucket under load, audited as those of `chaos` are.

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use rand::seq::SliceRandom;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use super::group::Group;
use super::relay::Cable;
use crate::chaos::audit::Findings;
use crate::chaos::study::Study;
use crate::support::{Process, Rig, Servers, Signal, wait_until};

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Fault {
    LeaderKilled,
    LeaderFrozen,
    LeaderCutOff,
    PostgresRestarted,
    PostgresCrashed,
    BucketAway,
}

/// Each round has these in a new order. The two that take the server's timeout of 10 s come once.
const ROUND: [Fault; 12] = {
    use Fault::*;
    [
        LeaderKilled,
        LeaderKilled,
        LeaderKilled,
        LeaderKilled,
        LeaderFrozen,
        LeaderCutOff,
        PostgresRestarted,
        PostgresRestarted,
        PostgresCrashed,
        PostgresCrashed,
        BucketAway,
        BucketAway,
    ]
};

/// Notes the session of every committed change to a trial or an attempt.
const WITNESS: &str = "
    CREATE TABLE public.writes (id serial, session int DEFAULT pg_backend_pid(), term bigint);
    CREATE FUNCTION public.note() RETURNS trigger LANGUAGE plpgsql AS
        'BEGIN INSERT INTO public.writes (term) SELECT term FROM tuner.oracle; RETURN NULL; END';
    CREATE TRIGGER note AFTER INSERT OR UPDATE ON tuner.trials EXECUTE FUNCTION public.note();
    CREATE TRIGGER note AFTER INSERT OR UPDATE ON tuner.attempts EXECUTE FUNCTION public.note()";
/// The writes that came from a second session within a term, or from an earlier term after a later one.
const SECOND_WRITERS: &str = "
    SELECT count(*) FROM (
        SELECT term < lag(term) OVER turn OR (term = lag(term) OVER turn AND session != lag(session) OVER turn) AS is_second
        FROM public.writes WINDOW turn AS (ORDER BY id)
    ) AS writes WHERE is_second";

struct Cluster<'a> {
    rig: &'a Rig,
    group: Group<'a>,
    workers: Vec<Process>,
}

impl<'a> Cluster<'a> {
    fn start(rig: &'a Rig) -> Self {
        let group = Group::start(rig, 3, "");
        group.servers.sql(WITNESS);
        let worker = |dir| {
            let mut command = rig.worker_command(dir);
            rig.spawn(command.args(["--devices", "cpu,cpu"]).env("TUNER_LOG", "info,tuner_worker::outbox=debug"))
        };
        Self { rig, group, workers: ["a", "b"].map(worker).into() }
    }

    /// Waits until so many more steps are trained, unless the study ends first.
    fn train(&mut self, steps: usize) -> bool {
        let trained = || self.rig.read("journal").matches(r#""step","#).count();
        let (due, mut has_ended) = (trained() + steps, false);
        wait_until("training to go on", || {
            has_ended = self.workers.iter_mut().any(Process::has_ended);
            has_ended || trained() >= due
        });
        !has_ended
    }

    fn attempts(&self) -> String {
        self.group.servers.sql("SELECT count(*) FROM tuner.attempts")
    }

    /// Deals a fault and mends it. Gives the time until the next attempt began, unless the study had none left.
    fn strike(&mut self, fault: Fault) -> Option<Duration> {
        let (leader, start) = (self.group.leader(), Instant::now());
        let member = &self.group.members[leader];
        match fault {
            Fault::LeaderKilled => member.process.signal(Signal::KILL),
            Fault::LeaderFrozen => member.process.signal(Signal::STOP),
            Fault::LeaderCutOff => member.to_database.set(Cable::Silent),
            Fault::PostgresRestarted => Servers::restart_postgres("fast"),
            Fault::PostgresCrashed => Servers::restart_postgres("immediate"),
            Fault::BucketAway => {
                let complaints = || self.rig.logs().matches("cannot use its artifacts").count();
                let before = complaints();
                self.group.to_bucket.set(Cable::Refusing);
                wait_until("an upload to fail", || {
                    complaints() > before || self.workers.iter_mut().any(Process::has_ended)
                });
                self.group.to_bucket.set(Cable::Sound);
            }
        }
        if matches!(fault, Fault::LeaderKilled | Fault::LeaderFrozen | Fault::LeaderCutOff) {
            self.group.leader_after(Some(leader));
        }
        let (before, mut took) = (self.attempts(), None);
        wait_until("the next attempt", || {
            took = (self.attempts() != before).then(|| start.elapsed());
            took.is_some() || self.workers.iter_mut().any(Process::has_ended)
        });
        // What the former leader had begun now reaches the database, late.
        self.group.members[leader].to_database.set(Cable::Sound);
        match fault {
            Fault::LeaderKilled => self.group.revive(leader),
            Fault::LeaderFrozen => self.group.members[leader].process.signal(Signal::CONT),
            _ => {}
        }
        took
    }
}

fn run(count: usize) {
    let seed = std::env::var("CHAOS_SEED").map_or_else(|_| rand::random(), |seed| seed.parse().unwrap());
    println!("CHAOS_SEED={seed}");
    let (mut random, mut faults) = (ChaCha8Rng::seed_from_u64(seed), Vec::new());
    while faults.len() < count {
        let mut round = ROUND;
        round.shuffle(&mut random);
        faults.extend(round);
    }
    faults.truncate(count);
    let (mut findings, mut dealt) = (Findings::default(), BTreeMap::<Fault, Vec<Option<Duration>>>::new());
    for study in Study::series().skip(random.random_range(0..15)) {
        let rig = study.rig(random.random_range(0..1 << 31));
        let mut cluster = Cluster::start(&rig);
        while !faults.is_empty() && cluster.train(random.random_range(1..=12)) {
            let fault = faults.pop().unwrap();
            dealt.entry(fault).or_default().push(cluster.strike(fault));
        }
        cluster.workers.drain(..).for_each(|worker| drop(worker.finish().expect(0, &["the study has finished"])));
        let servers = &cluster.group.servers;
        assert_eq!(servers.sql(SECOND_WRITERS), "0", "CHAOS_SEED={seed}, {study:?}");
        assert_eq!(servers.sql("SELECT count(*) FROM tuner.attempts WHERE outcome = 'lost'"), "0", "CHAOS_SEED={seed}");
        // It fails if any artifact that a row names has been deleted.
        rig.run("tuner backup backup --oracle ORACLE").expect(0, &[]);
        rig.set_env("TUNER_DIR", "backup".into());
        findings.audit(&rig, study);
        assert!(findings.are_clean(), "CHAOS_SEED={seed}, {study:?}\n{findings}");
        if faults.is_empty() {
            break;
        }
    }
    println!("{findings}");
    for (fault, times) in dealt {
        let (count, mut times) = (times.len(), Vec::from_iter(times.into_iter().flatten()));
        times.sort();
        let [median, most] = [times.get(times.len() / 2), times.last()].map(|time| time.copied().unwrap_or_default());
        println!("{count} × {fault:?}, to the next attempt: median {median:.2?}, at most {most:.2?}");
    }
}

#[test]
#[ignore = "needs tests/servers"]
fn twelve_faults_lose_no_result_no_lease_and_no_artifact_and_never_leave_two_writers() {
    run(12);
}

#[test]
#[ignore = "needs tests/servers, and takes minutes"]
fn two_hundred_faults_lose_no_result_no_lease_and_no_artifact_and_never_leave_two_writers() {
    run(200);
}
