//! What a search makes of learning curves, and what it chooses under `scheduler: auto`.

use std::sync::Arc;

use tuner_core::Params;
use tuner_core::sampler::{Choice, Observation, Outcome, Search};
use tuner_core::spec::StudySpec;

use crate::support::{assert_mentions, file, spec};

const TOP: u64 = 48;
const SPACE: &str = "space: {size: {type: float, min: 0, max: 1}, rate: {type: float, min: 0, max: 1}}";

/// Larger models start more slowly and end better. The two orders cross near step 10.
fn loss(point: &Params, step: u64) -> f64 {
    let [size, rate] = ["size", "rate"].map(|name| point[name].as_f64().unwrap());
    1.0 - 0.5 * size + (0.4 + 1.6 * size) / (step as f64).sqrt() + (rate - 0.6).powi(2)
}

fn study(seed: u32, keys: &str) -> Arc<StudySpec> {
    Arc::new(spec(&format!("seed: {seed}\n{SPACE}\n{keys}")))
}

fn auto(seed: u32, keys: &str) -> Arc<StudySpec> {
    study(seed, &format!("scheduler: {{type: auto, max_steps: {TOP}, {keys}}}"))
}

/// One worker's trials, each with the step that it has reached.
struct Run {
    spec: Arc<StudySpec>,
    search: Search,
    trials: Vec<(Params, u64)>,
}

impl Run {
    fn new(spec: Arc<StudySpec>) -> Self {
        Self { search: Search::new(spec.clone()), spec, trials: Vec::new() }
    }

    fn tell(&mut self, index: usize) {
        let (point, step) = self.trials[index].clone();
        let score = loss(&point, step);
        let outcome = match step {
            TOP => Outcome::Completed { mean: score, stddev: None, count: self.spec.executions_per_trial as _ },
            _ => Outcome::Pruned { step, score },
        };
        let marks = self.spec.rung_steps().filter(|rung| *rung <= step).map(|rung| (rung, loss(&point, rung)));
        let mut trial = Observation::new(index as u32 + 1, point.clone(), outcome);
        (trial.marks, trial.is_paused) = (marks.collect(), step < TOP);
        trial.metrics = [("recall", step as f64 / (step + 4) as f64)].into_iter().collect();
        self.search.learn(trial);
    }

    /// Trains what the search chooses up to its next rung, if it chooses anything.
    fn advance(&mut self, may_start: bool) -> bool {
        let index = match self.search.choose(may_start) {
            Choice::Start(point) => {
                self.trials.push((point, 0));
                self.trials.len() - 1
            }
            Choice::Continue(number) => number as usize - 1,
            _ => return false,
        };
        let reached = &mut self.trials[index].1;
        assert!(*reached < TOP, "a completed trial was chosen");
        *reached = self.spec.rung_steps().find(|rung| rung > reached).unwrap_or(TOP);
        self.tell(index);
        true
    }

    fn spent(&self) -> u64 {
        let executions = |step: u64| if step == TOP { self.spec.executions_per_trial.into() } else { 1 };
        self.trials.iter().map(|(_, step)| step * executions(*step)).sum()
    }

    fn spend(mut self, steps: u64) -> Self {
        while self.spent() < steps {
            assert!(self.advance(true));
        }
        self
    }

    /// How far the best completed trial is from the best possible one.
    fn regret(&self) -> f64 {
        let completed = self.trials.iter().filter(|(_, step)| *step == TOP);
        let least = 0.5 + 2.0 / (TOP as f64).sqrt();
        completed.map(|(point, _)| loss(point, TOP) - least).fold(f64::INFINITY, f64::min)
    }
}

#[test]
fn the_schedulers_top_is_that_of_the_training() {
    for train in ["{command: [train]}", "{model: mlp, data: {path: a.csv, target: y}}"] {
        let spec = spec(&format!("scheduler: {{type: auto, max_steps: 50}}\ntrain: {train}"));
        assert_eq!(spec.train.unwrap().max_steps, Some(50), "{train}");
    }
}

#[test]
fn a_misplaced_budget_and_a_top_without_rungs_are_named() {
    for (keys, cause) in
        [("total_steps: 50", "a key of the scheduler"), ("scheduler: {type: auto, max_steps: 1}", "`max_steps` is 1")]
    {
        assert_mentions(StudySpec::parse(&file(keys)).unwrap_err(), &["line 3", cause]);
    }
}

#[test]
fn a_slow_starter_that_ends_best_is_found() {
    for seed in 0..3 {
        let regret = Run::new(auto(seed, "")).spend(10 * TOP).regret();
        // The best point at the first rung ends 0.27 behind.
        assert!(regret < 0.03, "seed {seed} came within {regret}");
    }
}

#[test]
fn the_uninformed_trials_cost_less_than_one_whole_trial() {
    let run = Run::new(auto(0, "")).spend(40);
    assert_eq!(Vec::from_iter(run.trials.iter().map(|(_, step)| *step)), [4; 10]);
}

#[test]
fn even_a_small_budget_of_steps_ends_with_a_completed_trial() {
    for total in [TOP, TOP + 20, 2 * TOP, 3 * TOP] {
        let run = Run::new(auto(0, &format!("total_steps: {total}"))).spend(total);
        assert!(run.regret().is_finite(), "{total} steps went to {:?}", run.trials);
    }
}

#[test]
fn the_last_steps_go_to_a_later_trial_though_each_has_several_executions() {
    let keys =
        format!("executions_per_trial: 3\nscheduler: {{type: auto, max_steps: {TOP}, total_steps: {}}}", 6 * TOP);
    let run = Run::new(study(0, &keys)).spend(6 * TOP);
    assert_eq!(run.trials.iter().filter(|(_, step)| *step == TOP).count(), 2, "{:?}", run.trials);
}

#[test]
fn a_constraint_that_no_first_rung_can_meet_stops_no_promotion() {
    let keys = format!("constraints: {{recall: {{min: 0.7}}}}\nscheduler: {{type: auto, max_steps: {TOP}}}");
    for seed in 0..3 {
        let run = Run::new(study(seed, &keys)).spend(8 * TOP);
        assert!(run.trials[10..].iter().any(|(_, step)| *step == TOP), "seed {seed}: {:?}", run.trials);
    }
}

#[test]
fn a_rung_just_below_the_top_keeps_no_trial_from_completing() {
    let regret = Run::new(auto(0, "min_steps: 5, factor: 3")).spend(10 * TOP).regret();
    assert!(regret < 0.03, "came within {regret}");
}

#[test]
fn once_no_trial_may_start_only_the_promising_ones_go_on() {
    let mut run = Run::new(auto(0, ""));
    while run.advance(run.trials.len() < 20) {}
    let completed = run.trials.iter().filter(|(_, step)| *step == TOP).count();
    assert!((1..=10).contains(&completed), "{:?}", run.trials);
    let best = run.trials.iter().min_by(|a, b| loss(&a.0, TOP).total_cmp(&loss(&b.0, TOP))).unwrap();
    assert_eq!(best.1, TOP);
}

#[test]
fn two_workers_never_go_on_with_the_same_trial() {
    let mut run = Run::new(auto(0, "")).spend(40);
    let choices: Vec<_> = std::iter::repeat_with(|| run.search.choose(false)).take(12).collect();
    let continued: Vec<_> = choices.iter().filter(|choice| matches!(choice, Choice::Continue(_))).collect();
    assert!(!continued.is_empty() && choices.ends_with(&[Choice::Nothing]), "{choices:?}");
    assert!(continued.iter().enumerate().all(|(index, choice)| !continued[..index].contains(choice)), "{choices:?}");
}

#[test]
fn a_search_that_is_built_again_before_each_choice_takes_the_same_course() {
    let mut restarted = Run::new(auto(1, ""));
    while restarted.spent() < 5 * TOP {
        restarted.search = Search::new(restarted.spec.clone());
        (0..restarted.trials.len()).rev().for_each(|index| restarted.tell(index));
        restarted.advance(true);
    }
    assert_eq!(restarted.trials, Run::new(auto(1, "")).spend(5 * TOP).trials);
}

#[test]
fn a_pruned_trials_early_score_is_not_taken_for_its_last() {
    for sampler in ["gp", "tpe"] {
        let spec = study(0, &format!("sampler: {sampler}\nscheduler: {{type: asha, min_steps: 2, max_steps: {TOP}}}"));
        let mut run = Run::new(spec);
        // By their last scores the small models, which all completed, would seem far better than the large ones.
        for (index, point) in crate::support::search(&study(1, "sampler: sobol")).take(32).enumerate() {
            let is_spared = point["size"].as_f64() < Some(0.4) || index % 4 == 0;
            run.trials.push((point, if is_spared { TOP } else { 2 }));
            run.tell(index);
        }
        let size = |_| {
            let point = run.search.suggest().unwrap();
            point["size"].as_f64().unwrap()
        };
        let largest = (0..3).map(size).fold(0.0, f64::max);
        assert!(largest > 0.7, "{sampler} went no further than {largest}");
    }
}
