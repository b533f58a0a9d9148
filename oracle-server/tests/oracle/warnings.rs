//! What a study warns of, and what it keeps quiet about.

use tuner_core::work::Report;
use tuner_core::{Params, Value};
use tuner_proto::v1::create_trial_response::Answer;

use crate::support::*;

const GRID: &str = "sampler: grid\nspace: {a: {type: int, min: 1, max: 4}, b: {type: int, min: 1, max: 3}}";

async fn warnings(rig: &Rig) -> Vec<String> {
    rig.study().await.warnings.into_iter().map(|warning| warning.message).collect()
}

/// Trains a study of `objective` to its end, and gives every warning that it had on the way, and those that are left.
async fn train(objective: &str, rest: &str, curve: impl Fn(f64, f64) -> Vec<f64>) -> (Vec<String>, Vec<String>) {
    let (rig, mut seen) = (Rig::new("").await, Vec::new());
    let goal = if objective == "loss" { "minimize" } else { "maximize" };
    rig.update(file(STUDY, rest).replace("loss, goal: minimize", &format!("{objective}, goal: {goal}"))).await.unwrap();
    while let Ok(Answer::Assignment(work)) = rig.ask(request("w")).await {
        let params = work.trial.clone().unwrap().params.into_iter();
        let params: Params = params.map(|(name, value)| (name, Value::try_from(value).unwrap())).collect();
        for (step, value) in (1..).zip(curve(params["a"].as_f64().unwrap(), params["b"].as_f64().unwrap())) {
            rig.step(&work, Some(step), &[(objective, value)]).await.unwrap();
        }
        rig.send(&work, Report::default()).await;
        seen.extend(warnings(&rig).await);
    }
    (seen, warnings(&rig).await)
}

fn losses(x: f64) -> Vec<f64> {
    (1..=3).map(|step| (x + 0.3 / f64::from(step)).sqrt()).collect()
}

#[tokio::test]
async fn reported_warnings_are_kept_once_and_go_when_an_edit_may_have_mended_them() {
    let warned = |line: u32, metrics: &[(&str, f64)]| Report {
        metrics: metrics.iter().copied().collect(),
        warnings: vec![format!("line {line} is odd")],
        ..Report::default()
    };
    let rig = Rig::new(ENDLESS).await;
    rig.send(&rig.work("w").await, warned(1, &[])).await;
    assert_eq!(warnings(&rig).await, ["line 1 is odd"]);
    assert_eq!(rig.update(file(STUDY, ENDLESS)).await.unwrap().warnings, []);

    rig.send(&rig.work("w").await, warned(2, &[("loss", 1.0)])).await;
    let rig = rig.restart().await;
    rig.send(&rig.work("w").await, warned(3, &[("loss", 2.0)])).await;
    let kept = rig.update(file(STUDY, ENDLESS)).await.unwrap().warnings;
    assert_eq!(Vec::from_iter(kept.iter().map(|it| (it.message.as_str(), it.trial))), [("line 2 is odd", Some(1))]);
}

#[tokio::test]
async fn equal_first_scores_are_warned_of_across_a_restart_until_one_differs() {
    let mut rig = Rig::new(ENDLESS).await;
    for _ in 0..3 {
        assert_eq!(warnings(&rig).await, [""; 0]);
        rig = rig.restart().await;
        rig.run(0.318_277).await;
    }
    assert_mentions(&warnings(&rig).await[0], &["identical results", "`x`"]);
    rig.run(0.2).await;
    assert_eq!(warnings(&rig).await, [""; 0]);
}

#[tokio::test]
async fn trials_that_all_tie_get_one_warning() {
    let random = "max_trials: 6\nspace: {a: {type: float, min: 0, max: 1}, b: {type: float, min: 0, max: 1}}";
    let paused = format!("{random}\nscheduler: {{type: hyperband, max_steps: 3}}");
    for (rest, curve) in [(random, losses(1.0)), (random, vec![1.0]), (&paused, losses(1.0))] {
        let (_, left) = train("loss", rest, |_, _| curve.clone()).await;
        assert!(left.len() == 1 && left[0].contains("all have the same score"), "{left:?}");
    }
}

#[tokio::test]
async fn trials_that_find_the_first_ones_checkpoint_are_warned_of() {
    let is_first = std::cell::Cell::new(true);
    let (_, left) =
        train("loss", GRID, |_, _| if is_first.replace(false) { losses(1.0) } else { vec![1.318_277] }).await;
    assert_mentions(&left[0], &["same score"]);
}

#[tokio::test]
async fn parameters_without_effect_are_named_under_any_sampler() {
    let random =
        "sampler: random\nmax_trials: 20\nspace: {a: {type: int, min: 1, max: 4}, b: {type: float, min: 0, max: 1}";
    let (one, two) = (format!("{random}}}"), format!("{random}, c: {{type: float, min: 0, max: 1}}}}"));
    for (rest, names) in [(GRID, "only in `b`, such"), (&one, "only in `b`, such"), (&two, "only in `b`, `c`, such")] {
        let (_, left) = train("loss", rest, |a, _| losses(a)).await;
        assert!(left.len() == 1 && left[0].contains(names), "{left:?}");
    }
}

#[tokio::test]
async fn ties_that_have_a_harmless_cause_raise_no_alarm() {
    let coarse = train("accuracy", GRID, |a, b| vec![(25.0 + a + f64::from(a + b > 4.0) * a / 3.0).floor() / 30.0]);
    let limit = train("loss", GRID, |a, b| losses(a + b.min(2.0) / 7.0));
    let pruned = format!("{GRID}\nscheduler: {{type: asha, max_steps: 4}}");
    let late = train("loss", &pruned, |a, b| [losses(a), vec![a / 10.0 + b / 1000.0]].concat());
    for (seen, _) in [coarse.await, limit.await, late.await] {
        assert_eq!(seen, [""; 0]);
    }
}

#[tokio::test]
async fn steps_that_do_not_fit_are_named_after_the_first_execution() {
    let (asha, patience) =
        ("scheduler: {type: asha, min_steps: 10, max_steps: 30}", "train: {command: [x], patience: 2}");
    let table: [(&str, &[i64], &str); 8] = [
        (asha, &[], "the scheduler never gets a step"),
        (patience, &[], "`patience` never gets a step"),
        (patience, &[0], "only one step"),
        (asha, &[100, 200], "past every rung"),
        (asha, &[20, 40, 80], "far beyond `max_steps`"),
        (asha, &[1, 2, 3], "far short of the first rung"),
        (asha, &[0, 15, 31], ""),
        ("", &[], ""),
    ];
    for (rest, steps, said) in table {
        let rig = Rig::new(&format!("executions_per_trial: 2\n{rest}")).await;
        let work = rig.work("w").await;
        for step in steps {
            rig.step(&work, Some(*step), &[("loss", 1.0)]).await.unwrap();
        }
        rig.finish(&work, 1.0).await;
        let warnings = warnings(&rig).await.concat();
        assert!(warnings.contains(said) && warnings.is_empty() == said.is_empty(), "{steps:?}: {warnings}");
    }
}
