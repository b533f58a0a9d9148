//! A person who steers the study while it runs.

use rand::RngExt;
use rand_chacha::ChaCha8Rng;
use serde_json::json;
use tuner_core::space::Domain;
use tuner_core::spec::StudySpec;
use tuner_core::{Params, Value};

use super::oracle::Call;
use super::setting::STEPS;
use crate::engine::Steering;

/// Every space has at least this many points.
const LARGEST_BUDGET: u32 = 12;

pub fn act(spec: &StudySpec, rng: &mut ChaCha8Rng) -> Call {
    // It may not exist.
    let trial = rng.random_range(1..=spec.max_trials.unwrap());
    match rng.random_range(0..13) {
        0 => Call::Steer(Steering::Pause),
        1..=3 => Call::Steer(Steering::Resume),
        4 => Call::Steer(Steering::Retry(Vec::new())),
        5 => {
            let x = match spec.space.get("x").unwrap().domain {
                Domain::Float { .. } => Value::Float(rng.random()),
                _ => Value::Int(rng.random_range(1..=LARGEST_BUDGET).into()),
            };
            Call::Steer(Steering::AddPoints(vec![Params::from([("x".to_owned(), x)])], Vec::new()))
        }
        6 => Call::Steer(Steering::Stop(trial)),
        // The checker could not tell which confirmations and copies are stopped with it.
        7 if spec.confirm.is_none() && !spec.is_population_based() => {
            Call::Steer(Steering::SetAside(vec![trial], "a bug".to_owned()))
        }
        8 => Call::Steer(Steering::BringBack(vec![trial])),
        9 => Call::Tag(trial),
        _ => Call::Edit(edited(spec, rng).into()),
    }
}

fn edited(spec: &StudySpec, rng: &mut ChaCha8Rng) -> StudySpec {
    let mut file = json!(spec);
    file["max_trials"] = json!(spec.max_trials.map(|budget| LARGEST_BUDGET.min(budget + 1)));
    match rng.random_range(0..4) {
        0 => {
            let least = if file["space"]["x"]["type"] == "int" { LARGEST_BUDGET } else { 1 };
            file["space"]["x"]["max"] = json!(least * rng.random_range(1..=3));
        }
        1 if spec.scheduler.is_some() => {
            file["scheduler"]["max_steps"] = json!(STEPS);
            file.pointer_mut("/train/max_steps").into_iter().for_each(|top| *top = json!(STEPS));
        }
        2 if !spec.is_population_based() => file["executions_per_trial"] = json!(3),
        3 if !spec.constraints.is_empty() => file["constraints"]["attempt"]["max"] = json!(rng.random_range(1..=3)),
        _ => {}
    }
    StudySpec::parse(&file.to_string()).unwrap()
}
