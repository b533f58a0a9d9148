//! The study of a seed.

use rand::RngExt;
use rand_chacha::ChaCha8Rng;
use serde_json::json;
use tuner_core::spec::StudySpec;

use super::setting::{MOST_NODES, SOURCE, STEPS, STUDY};

pub fn draw(seed: u64, rng: &mut ChaCha8Rng) -> StudySpec {
    let kind = ["none", "asha", "hyperband", "median", "auto", "pbt"][(seed % 6) as usize];
    let mut scheduler = json!({"type": kind, "min_steps": 1, "max_steps": rng.random_range(STEPS - 1..=STEPS)});
    match kind {
        "asha" | "hyperband" | "auto" => scheduler["factor"] = json!(2),
        "median" => scheduler["min_trials"] = json!(2),
        _ => {}
    }
    // Copies would use up a finite space.
    let spaces = [("random", "float", 1), ("tpe", "float", 1), ("random", "int", 12), ("grid", "int", 20)];
    let (sampler, number, max) = spaces[rng.random_range(0..if kind == "pbt" { 2 } else { 4 })];
    let mut file = json!({
        "name": STUDY,
        "objective": {"metric": "loss", "goal": "minimize"},
        "seed": seed,
        "space": {"x": {"type": number, "min": u8::from(number == "int"), "max": max}},
        "sampler": sampler,
        "warm_start": (sampler == "tpe" && rng.random()).then_some(SOURCE),
        "scheduler": scheduler,
        "max_trials": rng.random_range(2..=12),
        "max_parallel_trials": rng.random_range(2..=16),
        "max_retries": rng.random_range(0..=2),
        "max_consecutive_failures": 1000,
        "on_end": ["never run"],
        "max_duration": rng.random_bool(0.3).then(|| rng.random_range(20..400)),
    });
    if kind != "pbt" {
        let executions = rng.random_range(1..=3);
        file["executions_per_trial"] = json!(executions);
        file["constraints"] = json!(rng.random_bool(0.3).then(|| json!({"attempt": {"max": 2}})));
        if kind == "none" && rng.random() {
            file["objectives"] = json!([file["objective"], {"metric": "attempt", "goal": "maximize"}]);
        } else {
            file["racing"] = json!(executions > 1 && rng.random_bool(0.3));
            file["confirm"] = json!(rng.random_bool(0.4).then(|| json!({"top": 2, "executions": 2})));
        }
    }
    if seed / 6 % 5 == 4 {
        file["train"] = json!({"command": ["never run"], "nodes": rng.random_range(2..=MOST_NODES)});
    }
    StudySpec::parse(&file.to_string()).unwrap()
}
