//! What checkpoints cost in time and in memory, on real processes. An argument picks `time` or `memory`.

#![allow(clippy::unwrap_used, reason = "a benchmark fails by panicking")]

mod common;

use std::fmt::Write;
use std::time::Instant;

use common::support::Rig;
use common::{median, peak_mib, use_servers, wants};

const ROUNDS: usize = 3;
const NEVER: &str = "checkpoint_every: 1000000";

fn main() {
    if wants("time") {
        times();
    }
    if wants("memory") {
        memory();
    }
}

fn times() {
    time("MLP 784-256-10, 10,000 rows, 60 epochs", mlp);
    time("a 64 MiB state, 150 steps of 100 ms", |pace| {
        // With `score: last` no step is saved for being the best, so the baseline saves nothing until the end.
        let rig = Rig::scripted("max_trials: 1", "pause_ms: 100, ballast_mib: 64", pace);
        rig.edit("study.yaml", "max_steps: 4", "max_steps: 150");
        rig.edit("study.yaml", "minimize", "minimize, score: last");
        rig
    });
}

fn mlp(pace: &str) -> Rig {
    let rig = Rig::new();
    let mut table: String = (0..784).map(|column| format!("p{column},")).chain(["label\n".to_owned()]).collect();
    for row in 0..10_000 {
        (0..784).for_each(|_| write!(table, "{},", rand::random_range(0..10)).unwrap());
        writeln!(table, "{}", row % 10).unwrap();
    }
    rig.write("data.csv", &table);
    // The training loss improves at every step, so each is also saved for being the best, but not in the baseline.
    let score = if pace == NEVER { "last" } else { "best" };
    let study = format!(
        "{{name: demo, objective: {{metric: loss, goal: minimize, score: {score}}}, space: {{layers: 1, units: 256, batch_size: 64}},
          train: {{model: mlp, data: {{path: data.csv, target: label}}, max_steps: 60, {pace}}}}}"
    );
    rig.write("study.yaml", &study);
    rig
}

/// Runs a study at the default pace and without checkpoints, in turn, and compares the medians.
fn time(name: &str, study: impl Fn(&str) -> Rig) {
    let mut seconds = [Vec::new(), Vec::new()];
    let mut checkpoints = 0;
    for _ in 0..ROUNDS {
        for (pace, seconds) in ["", NEVER].into_iter().zip(&mut seconds) {
            let rig = study(pace);
            let mut command = rig.command("tuner run study.yaml --devices cpu,cpu");
            let start = Instant::now();
            let log = rig.spawn(command.env("TUNER_LOG", "tuner_worker=debug")).finish().expect(0, &[]).stderr;
            seconds.push(start.elapsed().as_secs_f64());
            checkpoints = checkpoints.max(log.matches("checkpoint stored").count());
        }
    }
    let [with, without] = seconds.map(median);
    let cost = (with / without - 1.0) * 100.0;
    println!("{name}: {with:.2} s with up to {checkpoints} checkpoints, {without:.2} s without: {cost:+.1}%");
}

/// Sends a 1 GiB checkpoint from one worker through the oracle to another.
fn memory() {
    let rig = Rig::scripted("max_trials: 1", "ballast_mib: 1024", "checkpoint_every: 1");
    use_servers(&rig);
    let oracle = rig.serve("2s");
    let (start, _saved) = (rig.hold(1, 1), rig.hold(1, 2));
    let sender = rig.worker("first");
    start.reached();
    let (oracle_before, worker_before) = (peak_mib(&oracle), peak_mib(&sender));
    drop(start);
    rig.wait_for_checkpoint(1);
    let sending = peak_mib(&sender) - worker_before;
    let resumed = rig.hold(2, 2);
    sender.kill();
    let receiver = rig.worker("second");
    resumed.reached();
    let (receiving, passing) = (peak_mib(&receiver) - worker_before, peak_mib(&oracle) - oracle_before);
    println!(
        "a 1 GiB checkpoint, extra peak memory: sender {sending:.1} MiB, oracle {passing:.1} MiB, receiver {receiving:.1} MiB"
    );
}
