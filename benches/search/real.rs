//! How much training `auto` with `asha` and racing needs to match the winner of 50 plain random trials.
//!
//! Both searches train real MLPs through `tuner run`, three executions a trial. Each winner is then judged on five
//! fresh seeds and a fresh validation split. The smart search has matched once the mean over all seeds of its judged
//! winner so far is as high as the plain search's.

use std::fs::{self, File};
use std::io::Read;
use std::path::PathBuf;
use std::sync::Mutex;

use serde_json::{Value as Json, json};

use crate::common::FASHION;
use crate::common::support::Rig;

const FASHION_IMAGES: usize = 1500;
const EPOCHS: u64 = 20;
const PLAIN_TRIALS: u64 = 50;
const PLAIN_EPOCHS: u64 = PLAIN_TRIALS * 3 * EPOCHS;
const SMART_TRIALS: u64 = 100;

/// The judged scores of one seed's searches.
struct Duel {
    plain: f64,
    /// Each new winner of the smart search, with the epochs spent until then.
    smart: Vec<(u64, f64)>,
    smart_epochs: u64,
}

pub fn run(seeds: u32) {
    let rig = Rig::example("digits");
    let mut sets = vec![("digits", json!({"path": rig.path("digits.csv"), "target": "label"}))];
    match fashion_subset(&rig) {
        Ok(data) => sets.push(("fashion", data)),
        Err(error) => println!("fashion: not measured; install Debian's dataset-fashion-mnist ({error})"),
    }
    for (name, data) in &sets {
        report(name, &each_seed(seeds, |seed| duel(data, seed, &plain_search(name, data, seed))));
    }
}

/// These take most of the time, and no learning sampler has a part in them. So `PLAIN_SEARCHES` may name a folder
/// in which they are kept between runs.
fn plain_search(name: &str, data: &Json, seed: u32) -> Vec<Json> {
    let kept =
        std::env::var_os("PLAIN_SEARCHES").map(|folder| PathBuf::from(folder).join(format!("{name}-{seed}.json")));
    if let Some(json) = kept.as_ref().and_then(|file| fs::read(file).ok()) {
        return serde_json::from_slice(&json).unwrap();
    }
    let trials = search(data, seed, &json!({"sampler": "random", "max_trials": PLAIN_TRIALS}));
    kept.iter().for_each(|file| fs::write(file, json!(trials).to_string()).unwrap());
    trials
}

fn duel(data: &Json, seed: u32, plain: &[Json]) -> Duel {
    let smart = search(data, seed, &json!({"scheduler": "asha", "racing": true, "max_trials": SMART_TRIALS}));
    let ((plain_winners, _), (winners, smart_epochs)) = (winners(plain), winners(&smart));
    let (_, plain_winner) = plain_winners.last().unwrap();
    let points: Vec<&Json> = winners.iter().map(|(_, params)| *params).chain([*plain_winner]).collect();
    let judged = search(data, seed + 1000, &json!({"sampler": "manual", "points": points, "executions_per_trial": 5}));
    // A winner that diverges on a fresh seed is worth nothing.
    let score = |params: &Json| {
        judged.iter().find(|trial| trial["params"] == *params).unwrap()["score"].as_f64().unwrap_or(0.0)
    };
    let smart = winners.iter().map(|(epochs, params)| (*epochs, score(params))).collect();
    Duel { plain: score(plain_winner), smart, smart_epochs }
}

/// Each trial that was the best when it completed, with the epochs spent until then; and the epochs of all.
fn winners(trials: &[Json]) -> (Vec<(u64, &Json)>, u64) {
    let (mut winners, mut epochs, mut best) = (Vec::new(), 0, f64::MIN);
    for trial in trials {
        epochs += trial["executions"].as_array().unwrap().iter().filter_map(|each| each["steps"].as_u64()).sum::<u64>();
        if let Some(score) = trial["score"].as_f64().filter(|score| *score > best) {
            best = score;
            winners.push((epochs, &trial["params"]));
        }
    }
    (winners, epochs)
}

fn report(name: &str, duels: &[Duel]) {
    let mean = |of: &dyn Fn(&Duel) -> f64| duels.iter().map(of).sum::<f64>() / duels.len() as f64;
    let at = |duel: &Duel, epochs: u64| {
        duel.smart.iter().rfind(|(spent, _)| *spent <= epochs).map_or(0.0, |(_, score)| *score)
    };
    let (plain, fifth) = (mean(&|duel| duel.plain), PLAIN_EPOCHS / 5);
    let result = match (1..=PLAIN_EPOCHS).find(|epochs| mean(&|duel| at(duel, *epochs)) >= plain) {
        Some(epochs) => format!("{epochs} of {PLAIN_EPOCHS} epochs, {:.3}", epochs as f64 / PLAIN_EPOCHS as f64),
        None => format!("not matched in {SMART_TRIALS} trials"),
    };
    let lead = mean(&|duel| at(duel, fifth) - duel.plain);
    let error = (mean(&|duel| (at(duel, fifth) - duel.plain - lead).powi(2)) / (duels.len() - 1) as f64).sqrt();
    println!("{name}: {result}");
    println!("  judged accuracy: plain {plain:.4}; smart leads by {lead:+.4} ± {error:.4} after {fifth} epochs");
    let (end, epochs) = (mean(&|duel| at(duel, u64::MAX)), mean(&|duel| duel.smart_epochs as f64));
    println!("  smart ends at {end:.4}, after {epochs:.0} epochs on average");
}

/// Runs a study with one worker on one thread, and gives its trials.
fn search(data: &Json, seed: u32, settings: &Json) -> Vec<Json> {
    let mut study = json!({
        "name": "demo", "seed": seed, "executions_per_trial": 3, "keep_models": 0, "max_consecutive_failures": 100,
        "objective": {"metric": "val_accuracy", "goal": "maximize"},
        "space": {
            "lr": {"type": "float", "min": 1e-4, "max": 1.0, "log": true},
            "weight_decay": {"type": "float", "min": 1e-6, "max": 0.1, "log": true},
            "layers": {"type": "int", "min": 1, "max": 3},
            "units": {"type": "int", "min": 16, "max": 128, "log": true},
            "dropout": {"type": "float", "min": 0, "max": 0.5},
            "optimizer": {"type": "choice", "values": ["adamw", "sgd"]},
            "momentum": {"type": "float", "min": 0, "max": 0.99, "when": {"optimizer": ["sgd"]}},
            "batch_size": 64,
        },
        "train": {"model": "mlp", "data": data, "max_steps": EPOCHS},
    });
    study.as_object_mut().unwrap().extend(settings.as_object().unwrap().clone());
    let rig = Rig::new();
    rig.write("study.json", &study.to_string());
    let run = |line| rig.spawn(rig.command(line).env("RAYON_NUM_THREADS", "1")).finish();
    run("tuner run study.json --workers 1").expect(0, &[]);
    run("tuner trials demo --json").json().as_array().unwrap().clone()
}

/// Maps the seeds in order, on every core.
fn each_seed<T: Send>(seeds: u32, work: impl Fn(u32) -> T + Sync) -> Vec<T> {
    let (queue, results) = (Mutex::new(0..seeds), Mutex::new(std::collections::BTreeMap::new()));
    let next = || queue.lock().unwrap().next();
    std::thread::scope(|scope| {
        for _ in 0..std::thread::available_parallelism().unwrap().get() {
            scope.spawn(|| {
                while let Some(seed) = next() {
                    let result = work(seed);
                    results.lock().unwrap().insert(seed, result);
                }
            });
        }
    });
    results.into_inner().unwrap().into_values().collect()
}

/// Writes the first images and their labels, so that no execution has to unpack the rest.
fn fashion_subset(rig: &Rig) -> std::io::Result<Json> {
    for (name, header, item) in [("train-images-idx3-ubyte", 16, 28 * 28), ("train-labels-idx1-ubyte", 8, 1)] {
        let mut bytes = vec![0; header + FASHION_IMAGES * item];
        flate2::read::GzDecoder::new(File::open(format!("{FASHION}/{name}.gz"))?).read_exact(&mut bytes)?;
        bytes[4..8].copy_from_slice(&(FASHION_IMAGES as u32).to_be_bytes());
        fs::write(rig.path(name), bytes)?;
    }
    Ok(json!({"path": rig.path("train-images-idx3-ubyte"), "labels": rig.path("train-labels-idx1-ubyte")}))
}
