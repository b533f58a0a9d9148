//! Which edits a study takes once it has trials.

use tuner_core::lifecycle::{Ending, Measured};
use tuner_core::score::Verdict;
use tuner_core::spec::{SpecError, StudySpec};
use tuner_core::{ExecutionState, StudyState, Tally};

use crate::bench::{Bench, measured, scored};
use crate::support::{assert_mentions, file, spec};

const STUDY: &str = "max_trials: 5
executions_per_trial: 2
seed: 1
space: {x: {type: int, min: 1, max: 9}}
train: {model: mlp, max_steps: 3, timeout: 1h}";

fn edited(from: &str, to: &str) -> StudySpec {
    assert!(file(STUDY).contains(from));
    StudySpec::parse(&file(STUDY).replace(from, to)).unwrap()
}

fn with_a_score() -> Bench {
    let mut bench = Bench::new(STUDY);
    bench.run("a", scored(1.0));
    bench
}

#[test]
fn the_budget_and_the_supervision_may_change() {
    let mut bench = with_a_score();
    for (from, to) in [("max_trials: 5", "max_trials: 8"), ("1h", "2h"), ("seed: 1", "seed: 1\nmax_retries: 9")] {
        bench.study.update(edited(from, to), Vec::new()).unwrap();
        assert_eq!(**bench.study.spec(), edited(from, to));
    }
}

#[test]
fn a_change_of_meaning_is_refused_and_named() {
    let mut bench = with_a_score();
    for (from, to, parts) in [
        ("seed: 1", "seed: 2", ["`seed`", "was 1 and is now 2"]),
        ("per_trial: 2", "per_trial: 1", ["`executions_per_trial`", "is now 1"]),
        ("{x:", "{y:", ["`space.x`", "removed"]),
        ("{x:", "{y: {type: bool}, x:", ["`space.y`", "needs a `default`"]),
        ("minimize", "maximize", ["`objective.goal`", "is now maximize"]),
        ("max_steps: 3", "max_steps: 2", ["`train.max_steps`", "was 3 and is now 2"]),
    ] {
        assert_mentions(bench.study.update(edited(from, to), Vec::new()).unwrap_err(), &parts);
    }
    assert_eq!(bench.study.spec().to_json(), edited("", "").to_json());
}

fn edit_after_a_score(old: &str, new: &str) -> Result<StudySpec, SpecError> {
    spec(old).edited(spec(new), Tally { trials: 1, completed: 1, completed_executions: 1, ..Tally::default() })
}

#[test]
fn a_space_may_change_in_any_way_that_leaves_each_stored_trial_its_parameters() {
    let old = "space: {lr: {type: float, min: 0.1, max: 1}, opt: [sgd, adam], m: {type: bool, when: {opt: sgd}}}";
    let edit = |from, to| edit_after_a_score(old, &old.replace(from, to));
    for (from, to) in [
        ("max: 1}", "max: 9, log: true}"),
        ("{type: float, min: 0.1, max: 1}", "0.3"),
        ("[sgd, adam]", "[sgd]"),
        ("adam], m: {type: bool, when: {opt: sgd}}", "adam, lion], m: {type: bool, when: {opt: [sgd, lion]}}"),
        ("adam], ", "adam, lion], beta: {type: bool, when: {opt: lion}}, "),
        ("[sgd, adam], m: {type: bool, when: {opt: sgd}}", "adam"),
    ] {
        edit(from, to).unwrap_or_else(|error| panic!("{to}: {error}"));
    }
    for (from, to, part) in [
        ("{opt: sgd}", "{opt: [sgd, adam]}", "`space.m.when`"),
        ("{opt: sgd}", "{opt: adam}", "`space.m.when`"),
        (", when: {opt: sgd}", "", "`space.m.when`"),
        (", m: {type: bool, when: {opt: sgd}}", "", "removed"),
        ("adam], ", "adam], beta: {type: bool, when: {opt: adam}}, ", "needs a `default`"),
    ] {
        assert_mentions(edit(from, to).unwrap_err(), &[part]);
    }
}

#[test]
fn more_folds_are_another_score() {
    let folds = "executions_per_trial: 3\ntrain: {command: [fit, '--fold={execution}']}";
    assert_mentions(edit_after_a_score(folds, &folds.replace('3', "5")).unwrap_err(), &["`executions_per_trial`"]);
    assert_mentions(edit_after_a_score(&folds.replace('3', "1"), folds).unwrap_err(), &["`executions_per_trial`"]);
    let named = folds.replace("--fold={execution}", "--out=run-{execution}");
    assert_eq!(edit_after_a_score(&named, &named.replace('3', "5")).unwrap().executions_per_trial, 5);
}

#[test]
fn a_study_keeps_its_first_rung_when_the_default_moves() {
    for (old, new) in
        [("auto, max_steps: 50", "auto, max_steps: 500"), ("asha, max_steps: 90, min_steps: 1", "asha, max_steps: 90")]
    {
        let [old, new] = [old, new].map(|keys| format!("scheduler: {{type: {keys}}}"));
        let first = |spec: StudySpec| spec.scheduler.unwrap().min_steps;
        assert_eq!(first(edit_after_a_score(&old, &new).unwrap()), first(spec(&old)));
    }
}

#[test]
fn a_new_way_to_train_takes_back_the_attempts_of_the_old_one() {
    let mut bench = Bench::new(STUDY);
    let old = bench.work("a");
    bench.study.update(edited("max_steps: 3", "max_steps: 2"), Vec::new()).unwrap();
    assert_eq!(bench.study.live(old), None);
    assert_eq!(bench.work("b").execution, old.execution);
}

/// Both executions of one trial end without the objective, and are judged anew under its mended name.
fn mended(verdicts: [Verdict; 2]) -> Bench {
    let mut bench = Bench::new(&STUDY.replace("max_trials: 5", "max_trials: 1"));
    for attempt in [bench.work("a"), bench.work("b")] {
        bench.study.end(attempt.execution, Ending::Finished(measured(Verdict::Missing)));
    }
    let with_metrics = |verdict| Measured { metrics: [("accuracy", 0.5)].into(), ..measured(verdict) };
    let unscored: Vec<(_, Measured)> = bench.study.unscored().into_iter().zip(verdicts.map(with_metrics)).collect();
    bench.study.update(edited("metric: loss", "metric: val_loss"), unscored).unwrap();
    bench
}

#[test]
fn mending_the_objective_keeps_a_score_beside_a_diverged_execution() {
    let mut bench = mended([Verdict::Diverged, Verdict::Scored { score: 1.0, step: None }]);
    let states: Vec<_> = bench.trial(1).executions.iter().map(|execution| execution.state).collect();
    assert_eq!(states, [ExecutionState::Failed, ExecutionState::Completed]);
}

#[test]
fn a_mended_objective_that_scores_any_execution_lifts_the_halt() {
    let bench = mended([Verdict::Missing, Verdict::Scored { score: 1.0, step: None }]);
    assert_eq!(bench.study.status().state, StudyState::Running);
}

#[test]
fn a_name_that_is_still_wrong_halts_again_without_training() {
    let bench = mended([Verdict::Missing; 2]);
    assert_eq!((bench.study.status().state, bench.study.unscored().len()), (StudyState::Halted, 2));
}

#[test]
fn a_narrower_range_drops_an_added_point_and_a_listed_one_only_if_asked() {
    let range = |max: f64| format!("space: {{x: {{type: float, min: 0, max: {max}}}}}");
    let narrower = |max: f64| spec(&range(max)).space.get("x").unwrap().clone();
    let mut study = spec(&format!("{}\npoints: [{{x: 0.1}}, {{x: 0.5}}, {{x: 0.9}}]", range(1.0)));
    study.added_points = study.points[2..].to_vec();
    let without_added = study.with_parameters(vec![("x".into(), narrower(0.6))]).unwrap();
    assert_eq!((without_added.points.as_slice(), without_added.added_points.len()), (&study.points[..2], 0));
    assert!(study.with_parameters(vec![("x".into(), narrower(0.2))]).is_err());
    assert_eq!(study.with_range("x".into(), narrower(0.2)).unwrap().points, study.points[..1]);
}
