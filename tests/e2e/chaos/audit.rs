//! Comparing what the oracle holds with what trainers say they ran, and what workers say it acknowledged.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use serde_json::Value as Json;

use super::cluster::{Blow, Fault};
use super::study::{EXECUTIONS, Pruning, STEPS, Study, TRIALS};
use crate::support::Rig;

#[derive(Default)]
pub struct Findings {
    pub faults: BTreeMap<Fault, usize>,
    pub left_behind: usize,
    studies: usize,
    results: usize,
    checkpoints: usize,
    pruned: usize,
    pauses: usize,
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

fn items(value: &Json) -> &[Json] {
    value.as_array().unwrap()
}

/// What the oracle, the trainers and the workers each say of one execution.
struct Accounts<'a> {
    execution: &'a Json,
    /// How each attempt ended, by its number.
    outcomes: BTreeMap<u64, &'a str>,
    /// Pairs of an attempt and a step, as is `steps`.
    starts: Vec<(u64, u64)>,
    steps: Vec<(u64, u64)>,
    receipts: Vec<&'a Receipt>,
}

impl Findings {
    pub fn audit(&mut self, rig: &Rig, study: Study) {
        let receipts: BTreeSet<_> = rig.logs().lines().filter_map(Receipt::read).collect();
        let (starts, steps) = (rig.journal("start"), rig.journal("step"));
        let results = receipts.iter().filter(|receipt| receipt.step.is_none()).count();
        assert!(0 < results && results < receipts.len(), "the workers logged no results or no checkpoints");
        self.studies += 1;
        self.results += results;
        self.checkpoints += receipts.len() - results;
        self.wrong += rig.trials().len().abs_diff(TRIALS);

        let trial = |number| rig.run(&format!("tuner trial demo {number} --json")).json();
        let trials: Vec<_> = (1..=TRIALS).map(trial).collect();
        for trial in &trials {
            for execution in items(&trial["executions"]) {
                let journaled = |entries: &[Json]| {
                    let own = entries.iter().filter(|entry| entry["seed"] == execution["seed"]);
                    own.map(|entry| (number(&entry["attempt"]), number(&entry["step"]))).collect()
                };
                let attempts = items(&trial["attempts"]).iter().filter(|it| it["execution"] == execution["number"]);
                let of = [number(&trial["number"]), number(&execution["number"])];
                let accounts = Accounts {
                    execution,
                    outcomes: attempts.map(|it| (number(&it["attempt"]), it["outcome"].as_str().unwrap())).collect(),
                    starts: journaled(&starts),
                    steps: journaled(&steps),
                    receipts: receipts.iter().filter(|receipt| receipt.of == of).collect(),
                };
                self.audit_receipts(study, &accounts);
                self.expect(is_scored_rightly(study, trial, &accounts), execution);
            }
            self.pruned += usize::from(trial["state"] == "pruned");
            self.expect(has_ended_rightly(study, trial, &trials), trial);
        }
    }

    fn expect(&mut self, is_right: bool, shown: &Json) {
        if !is_right {
            println!("wrong: {shown}");
            self.wrong += 1;
        }
    }

    fn audit_receipts(&mut self, study: Study, Accounts { execution, outcomes, starts, steps, receipts }: &Accounts) {
        self.repeated_steps += steps.len() - steps.iter().map(|(_, step)| step).collect::<BTreeSet<_>>().len();
        // Only an oracle that has forgotten an attempt gives its number out again.
        self.lost += starts.len() - starts.iter().collect::<BTreeSet<_>>().len();
        // A trial pauses at each rung in turn.
        let paused = outcomes.iter().filter(|(_, outcome)| **outcome == "paused").map(|(attempt, _)| *attempt);
        let pauses: BTreeMap<_, _> = paused.zip(study.pruning.rungs().iter().copied()).collect();
        self.pauses += pauses.len();

        for receipt in receipts {
            // An earlier attempt may run on until it hears that it was superseded. No later one has that excuse.
            let is_later = |(attempt, _): &&(u64, u64)| *attempt > receipt.attempt;
            match (receipt.step, pauses.get(&receipt.attempt)) {
                // A command can run past its rung, and all that it does there is discarded.
                (Some(saved), Some(rung)) if saved > *rung => {}
                (Some(saved), _) => {
                    let is_ignored = steps.iter().filter(is_later).any(|(_, step)| *step <= saved);
                    self.checkpoints_ignored += usize::from(is_ignored);
                }
                // The pause stands, and a promotion rightly starts another attempt.
                (None, Some(_)) => {}
                (None, None) => {
                    let outcome = outcomes.get(&receipt.attempt).filter(|it| ["completed", "pruned"].contains(it));
                    let stands = outcome.is_some_and(|outcome| execution["state"] == *outcome);
                    self.lost += usize::from(!stands || execution["attempts"] != receipt.attempt);
                    self.trained_again += starts.iter().filter(is_later).count();
                }
            }
        }
    }

    pub fn are_clean(&self) -> bool {
        self.lost + self.trained_again + self.checkpoints_ignored + self.left_behind + self.wrong == 0
    }
}

/// Whether an execution ended at the top or at a rung, with every step until then trained, and their score.
fn is_scored_rightly(study: Study, trial: &Json, Accounts { execution, starts, steps, .. }: &Accounts) -> bool {
    let last = number(&execution["steps"]);
    let is_whole = (1..=last).all(|wanted| steps.iter().any(|(_, step)| *step == wanted))
        && steps.iter().all(|(_, step)| (1..=STEPS).contains(step));
    let is_scored = is_whole && execution["score"] == study.score(trial, execution, last);
    match execution["state"].as_str().unwrap() {
        "completed" => is_scored && last == STEPS,
        "pruned" => is_scored && study.pruning.rungs().contains(&last) && execution["number"] == 1,
        // Racing can skip one that was interrupted. A scheduler starts no other before the first has completed.
        "skipped" => execution["score"].is_null() && (study.pruning == Pruning::Racing || starts.is_empty()),
        _ => false,
    }
}

/// Whether a trial has the mean of all its executions, or else was pruned in favour of one that is no worse.
fn has_ended_rightly(study: Study, trial: &Json, all: &[Json]) -> bool {
    let executions = items(&trial["executions"]);
    let completed = executions.iter().filter(|execution| execution["state"] == "completed");
    let scores: Vec<_> = completed.map(|execution| study.score(trial, execution, STEPS)).collect();
    let mean = scores.iter().sum::<f64>() / scores.len() as f64;
    let mut others = all.iter().filter(|other| other["number"] != trial["number"]);
    match (trial["state"].as_str().unwrap(), study.pruning) {
        ("completed", _) => scores.len() == EXECUTIONS && trial["score"] == mean,
        ("pruned", Pruning::Racing) => others.any(|other| other["score"].as_f64().is_some_and(|score| score < mean)),
        ("pruned", Pruning::Asha | Pruning::Hyperband | Pruning::Median) => {
            let rung = number(&executions[0]["steps"]);
            let at_rung = |trial: &Json| {
                let first = &trial["executions"][0];
                (number(&first["steps"]) >= rung).then(|| study.score(trial, first, rung))
            };
            scores.is_empty() && others.filter_map(at_rung).any(|score| Some(score) <= at_rung(trial))
        }
        _ => false,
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
        writeln!(f, "{} trials pruned, and {} pauses at a rung", self.pruned, self.pauses)?;
        writeln!(f, "acknowledged results lost: {}", self.lost)?;
        writeln!(f, "acknowledged executions trained again: {}", self.trained_again)?;
        writeln!(f, "acknowledged checkpoints trained again: {}", self.checkpoints_ignored)?;
        writeln!(f, "wrong scores or budgets: {}", self.wrong)?;
        writeln!(f, "processes left behind: {}", self.left_behind)?;
        let per_kill = *repeated_steps as f64 / kills as f64;
        write!(f, "steps repeated: {repeated_steps}")?;
        if kills == 0 { Ok(()) } else { write!(f, ", or {per_kill:.2} for each of {kills} kills") }
    }
}
