//! Comparing what the oracle holds with what trainers say they ran, and what workers say it acknowledged.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use serde_json::Value as Json;

use super::cluster::{Blow, Fault};
use super::{EXECUTIONS, STEPS, TRIALS, Trainer};
use crate::support::Rig;

#[derive(Default)]
pub struct Findings {
    pub faults: BTreeMap<Fault, usize>,
    pub left_behind: usize,
    studies: usize,
    results: usize,
    checkpoints: usize,
    lost: usize,
    trained_again: usize,
    checkpoints_ignored: usize,
    wrong: usize,
    repeated_steps: usize,
}

/// An answer of the oracle, as a worker logged it.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Receipt {
    /// The trial and the execution.
    of: [u64; 2],
    attempt: u64,
    /// The step of a checkpoint. A result has none.
    step: Option<u64>,
}

impl Receipt {
    fn read(line: &str) -> Option<Self> {
        let (_, fields) = line.split_once("result stored").or_else(|| line.split_once("checkpoint stored"))?;
        let field = |name| fields.split_whitespace().find_map(|field| field.strip_prefix(name));
        // A lease starts with the numbers of its study, trial, execution and attempt.
        let mut lease = field("lease=")?.split('-').skip(1).map(|number| number.parse().unwrap());
        let step = field("step=").map(|step| step.parse().unwrap());
        Some(Self { of: [lease.next()?, lease.next()?], attempt: lease.next()?, step })
    }
}

fn number(value: &Json) -> u64 {
    value.as_u64().unwrap()
}

impl Findings {
    pub fn audit(&mut self, rig: &Rig, trainer: Trainer) {
        let receipts: BTreeSet<_> = rig.logs().lines().filter_map(Receipt::read).collect();
        let (trials, starts, steps) = (rig.trials(), rig.journal("start"), rig.journal("step"));
        let results = receipts.iter().filter(|receipt| receipt.step.is_none()).count();
        assert!(0 < results && results < receipts.len(), "the workers logged no results or no checkpoints");
        self.studies += 1;
        self.results += results;
        self.checkpoints += receipts.len() - results;
        self.wrong += trials.len().abs_diff(TRIALS);

        for trial in &trials {
            let parameter = |name| trial["params"][name].as_f64().unwrap();
            let mut sum = 0.0;
            for execution in trial["executions"].as_array().unwrap() {
                let seed = number(&execution["seed"]);
                let score = trainer.score(parameter("x"), parameter("best_step"), seed);
                sum += score;
                let ran = |entries: &[Json]| -> Vec<_> {
                    let own = entries.iter().filter(|entry| entry["seed"] == seed);
                    own.map(|entry| (number(&entry["attempt"]), number(&entry["step"]))).collect()
                };
                let (starts, steps) = (ran(&starts), ran(&steps));
                let distinct: BTreeSet<_> = steps.iter().map(|(_, step)| *step).collect();
                self.repeated_steps += steps.len() - distinct.len();
                let is_whole = distinct.into_iter().eq(1..=STEPS) && execution["steps"] == STEPS;
                self.wrong += usize::from(!is_whole || execution["score"] != score);
                // Only an oracle that has forgotten an attempt gives its number out again.
                self.lost += starts.len() - starts.iter().collect::<BTreeSet<_>>().len();

                // An earlier attempt may run on until it hears that it was superseded. No later one has that excuse.
                let of = [number(&trial["number"]), number(&execution["number"])];
                for receipt in receipts.iter().filter(|receipt| receipt.of == of) {
                    let is_later = |(attempt, _): &&(u64, u64)| *attempt > receipt.attempt;
                    if let Some(saved) = receipt.step {
                        let is_ignored = steps.iter().filter(is_later).any(|(_, step)| *step <= saved);
                        self.checkpoints_ignored += usize::from(is_ignored);
                    } else {
                        let stands = execution["state"] == "completed" && execution["attempts"] == receipt.attempt;
                        self.lost += usize::from(!stands);
                        self.trained_again += starts.iter().filter(is_later).count();
                    }
                }
            }
            self.wrong += usize::from(trial["score"] != sum / EXECUTIONS as f64);
        }
    }

    pub fn are_clean(&self) -> bool {
        self.lost + self.trained_again + self.checkpoints_ignored + self.left_behind + self.wrong == 0
    }
}

impl fmt::Display for Findings {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for ((role, blow), count) in &self.faults {
            writeln!(f, "{count:5}  {role:?}: {blow:?}")?;
        }
        let kills: usize =
            self.faults.iter().filter(|((_, blow), _)| *blow == Blow::Kill).map(|(_, count)| count).sum();
        let Self { studies, results, checkpoints, repeated_steps, .. } = self;
        writeln!(f, "{studies} studies, with {results} results and {checkpoints} checkpoints acknowledged")?;
        writeln!(f, "acknowledged results lost: {}", self.lost)?;
        writeln!(f, "acknowledged executions trained again: {}", self.trained_again)?;
        writeln!(f, "acknowledged checkpoints trained again: {}", self.checkpoints_ignored)?;
        writeln!(f, "wrong scores or budgets: {}", self.wrong)?;
        writeln!(f, "processes left behind: {}", self.left_behind)?;
        let per_kill = *repeated_steps as f64 / kills as f64;
        write!(f, "steps repeated: {repeated_steps}, or {per_kill:.2} for each of {kills} kills")
    }
}
