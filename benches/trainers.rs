//! What training costs. An argument picks one part: `mlp`, `cnn`, `text`, `overhead`, `threads`, `slots` or `digits`.

#![allow(clippy::unwrap_used, reason = "a benchmark fails by panicking")]

mod common;

use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};
use std::time::Instant;

use common::support::Rig;
use common::{FASHION, median, peer, wants};
use serde_json::Value as Json;
use tuner_core::sampler::Search;
use tuner_core::spec::StudySpec;
use tuner_train::child::{Event, Job};

const ROUNDS: usize = 5;
/// Each is a model with its parameters.
const MLP: (&str, &str) = ("mlp", "layers: 1, units: 256");
const CNN: (&str, &str) = ("cnn", "convolutions: 2, channels: 16, layers: 0");

fn main() {
    if wants("mlp") {
        epochs(MLP, 12);
    }
    if wants("cnn") {
        epochs(CNN, 4);
    }
    if wants("text") {
        text();
    }
    if wants("overhead") {
        overhead();
    }
    if wants("threads") {
        threads();
    }
    if wants("slots") {
        slots();
    }
    if wants("digits") {
        digits();
    }
}

/// It saves nothing, and validates on 60 rows.
fn on_fashion(model: &str) -> String {
    format!(
        "model: {model}, data: {{limit: 10000, validation: 0.001,
           path: {FASHION}/train-images-idx3-ubyte.gz, labels: {FASHION}/train-labels-idx1-ubyte.gz}}"
    )
}

fn epochs((model, space): (&str, &str), epochs: usize) {
    let train = on_fashion(model);
    let theirs = || peer("epochs.py", [model, FASHION, &epochs.to_string()]);
    compare(&format!("{model} epoch"), ROUNDS, || step_times(space, &train, epochs, 1), theirs);
}

/// Sentences as they come, and passages that all fill their length, in which PyTorch loses nothing to padding.
fn text() {
    const EPOCHS: usize = 3;
    let rig = Rig::example("reviews");
    let lines = Vec::from_iter(rig.read("reviews.csv").lines().map(str::to_owned));
    let words = |line: &String| line.rsplit_once(',').unwrap().0.replace('"', "");
    let passages = lines[1..]
        .chunks(30)
        .zip(0..)
        .map(|(lines, row)| format!("\"{}\",{row}.5", Vec::from_iter(lines.iter().map(words)).join(" ")));
    let passages = Vec::from_iter(lines[..1].iter().cloned().chain(passages));
    rig.spawn(rig.command("tuner check study.yaml").env("XDG_CACHE_HOME", rig.path(""))).finish().expect(0, &[]);
    let model = rig.path("tuner/models").read_dir().unwrap().next().unwrap().unwrap().path();

    for (name, lines, rows, length) in
        [("sentences", &lines, 160, 128), ("passages", &passages, 48, 128), ("passages", &passages, 96, 16)]
    {
        // Ours holds out one more row, and validates on it.
        rig.write("ours.csv", &lines[..rows + 2].join("\n"));
        rig.write("theirs.csv", &lines[..rows + 1].join("\n"));
        let (table, share) = (rig.path("ours.csv"), 1.0 / (rows + 1) as f64);
        let train = format!(
            "model: text, pretrained: {model:?}, data: {{path: {table:?}, target: sentiment, validation: {share}}}"
        );
        for threads in [1, 2] {
            let numbers = [length, EPOCHS, threads].map(|number| number.to_string().into());
            let theirs = || peer("text.py", [model.clone(), rig.path("theirs.csv")].iter().chain(&numbers));
            let ours = || step_times(&format!("max_length: {length}"), &train, EPOCHS, threads);
            compare(&format!("MiniLM, {rows} {name} of up to {length} tokens, {threads} thread(s)"), 2, ours, theirs);
        }
    }
}

/// Each round runs both sides, so that a busy machine slows them alike. First epochs are left out.
fn compare(name: &str, rounds: usize, step_times: impl Fn() -> Vec<Instant>, peer: impl Fn() -> Option<Json>) {
    let (mut ours, mut theirs) = (Vec::new(), Vec::new());
    for _ in 0..rounds {
        ours.extend(step_times().windows(2).map(|pair| (pair[1] - pair[0]).as_secs_f64()));
        if let Some(seconds) = peer() {
            theirs.extend(seconds.as_array().unwrap()[1..].iter().map(|seconds| seconds.as_f64().unwrap()));
        }
    }
    let ours = median(ours);
    println!("{name}: {:.0} ms", ours * 1e3);
    if !theirs.is_empty() {
        let theirs = median(theirs);
        println!("  PyTorch: {:.0} ms; ours takes {:.2} of that", theirs * 1e3, ours / theirs);
    }
}

/// When a child reports each step.
fn step_times(space: &str, train: &str, epochs: usize, threads: usize) -> Vec<Instant> {
    let study = StudySpec::parse(&format!(
        "{{name: bench, objective: {{metric: loss, goal: minimize, score: last}}, space: {{{space}}},
          train: {{max_steps: {epochs}, checkpoint_every: 1000, {train}}}}}"
    ))
    .unwrap();
    let (rig, params) = (Rig::new(), Search::new(study.clone().into()).suggest().unwrap());
    let job = Job { study, params, seed: 1, gpu: false, folder: rig.path(""), resume: None, pause_at: None };
    rig.write("job.json", &serde_json::to_string(&job).unwrap());
    let mut command = rig.command("tuner-worker --role=trainer job.json");
    let mut child = command.env("RAYON_NUM_THREADS", threads.to_string()).stdout(Stdio::piped()).spawn().unwrap();
    let mut times = Vec::new();
    for line in BufReader::new(child.stdout.take().unwrap()).lines() {
        match serde_json::from_str(&line.unwrap()).unwrap() {
            Event::Step { .. } => times.push(Instant::now()),
            Event::Failed(failure) => panic!("{}", failure.message),
            _ => {}
        }
    }
    assert!(child.wait().unwrap().success());
    times
}

fn seconds(rig: &Rig, command: &mut Command) -> f64 {
    let start = Instant::now();
    rig.spawn(command).finish().expect(0, &[]);
    start.elapsed().as_secs_f64()
}

/// A worker's whole time for executions that have next to nothing to train, from the claim to the stored model.
fn overhead() {
    const TRIALS: u32 = 200;
    let round = |_| {
        let rig = Rig::new();
        let rows: String = (0..20).map(|row| format!("{row},{}\n", row % 2)).collect();
        rig.write("data.csv", &format!("x,y\n{rows}"));
        let study = format!(
            "{{name: demo, objective: {{metric: val_loss, goal: minimize}}, sampler: random, max_trials: {TRIALS},
              space: {{lr: {{type: float, min: 0.001, max: 0.1}}}},
              train: {{model: mlp, max_steps: 1, data: {{path: data.csv, target: y}}}}}}"
        );
        rig.write("study.yaml", &study);
        let _oracle = rig.serve("30s");
        seconds(&rig, &mut rig.worker_command("worker")) * 1e3 / f64::from(TRIALS)
    };
    println!("overhead of an execution: {:.1} ms", median((0..ROUNDS).map(round)));
}

/// The time of an example's first trials. The random sampler gives every run the same ones.
fn random_search(example: &str, trials: u32, devices: &str, threads: u32) -> f64 {
    let rig = Rig::example(example);
    let study = rig.read("study.yaml");
    let budget = study.lines().find(|line| line.starts_with("max_trials:")).unwrap();
    rig.edit("study.yaml", budget, &format!("sampler: random\nmax_trials: {trials}"));
    let mut command = rig.command(&format!("tuner run study.yaml --devices {devices}"));
    seconds(&rig, command.env("RAYON_NUM_THREADS", threads.to_string()))
}

/// A lone slot with two threads, over the same with one.
fn threads() {
    let compare = |name: &str, seconds: &dyn Fn(u32) -> f64| {
        let (one, two): (Vec<_>, Vec<_>) = (0..3).map(|_| (seconds(1), seconds(2))).unzip();
        let (one, two) = (median(one), median(two));
        println!("{name}: {one:.2} s on one thread, {two:.2} s on two; {:.2} of the time", two / one);
    };
    for example in ["penguins", "digits"] {
        compare(example, &|threads| random_search(example, 10, "cpu", threads));
    }
    for (model, space) in [MLP, ("mlp", "layers: 2, units: 1024, batch_size: 256"), CNN] {
        compare(&format!("{model} epoch, {space}"), &|threads| {
            let times = step_times(space, &on_fashion(model), 3, threads as usize);
            (times[2] - times[0]).as_secs_f64() / 2.0
        });
    }
}

fn slots() {
    let run = |devices| random_search("digits", 30, devices, 1);
    let (one, two): (Vec<_>, Vec<_>) = (0..3).map(|_| (run("cpu"), run("cpu,cpu"))).unzip();
    let (one, two) = (median(one), median(two));
    println!("digits on one slot: {one:.1} s, on two: {two:.1} s; {:.2}× the trials a second", one / two);
}

fn digits() {
    let rig = Rig::example("digits");
    let ours = seconds(&rig, &mut rig.command("tuner run study.yaml"));
    let trials = rig.run("tuner trials digits --json").json();
    let scores = trials.as_array().unwrap().iter().filter_map(|trial| trial["score"].as_f64());
    println!("the digits search: {ours:.1} s, best score {:.4}", scores.fold(0.0, f64::max));
    rig.write("trials.json", &trials.to_string());
    let start = Instant::now();
    if let Some(result) = peer("digits.py", [rig.path("")]) {
        let theirs = start.elapsed().as_secs_f64();
        println!("  KerasTuner: {theirs:.0} s, {result}; {:.1}× as long", theirs / ours);
    }
}
