//! A person who steers the study while it runs.

use rand::RngExt;
use rand_chacha::ChaCha8Rng;
use tuner_core::space::Domain;
use tuner_core::spec::StudySpec;
use tuner_core::{Params, Value};

use super::oracle::Call;
use crate::engine::Steering;

/// Every space has at least this many points.
const LARGEST_BUDGET: u32 = 12;

pub fn act(spec: &StudySpec, rng: &mut ChaCha8Rng) -> Call {
    match rng.random_range(0..7) {
        0 => Call::Steer(Steering::Pause),
        1..=3 => Call::Steer(Steering::Resume),
        4 => Call::Steer(Steering::Retry(Vec::new())),
        5 => {
            let x = match spec.space.get("x").unwrap().domain {
                Domain::Float { .. } => Value::Float(rng.random()),
                _ => Value::Int(rng.random_range(1..=LARGEST_BUDGET).into()),
            };
            Call::Steer(Steering::AddPoints(vec![Params::from([("x".to_owned(), x)])]))
        }
        _ => {
            let mut spec = spec.clone();
            spec.max_trials = spec.max_trials.map(|budget| LARGEST_BUDGET.min(budget + 1));
            Call::Edit(spec.into())
        }
    }
}
