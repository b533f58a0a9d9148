//! Population-based training.

use tuner_core::Trial;
use tuner_proto::v1::create_trial_response::Answer;
use tuner_proto::v1::{Assignment, FailureKind, StudyState};

use crate::support::{Rig, STUDY, assert_mentions, place, request, x};

const TOP: i64 = 12;

async fn population() -> Rig {
    let space = "space: {x: {type: float, min: 0, max: 1}, width: {type: int, min: 1, max: 99}}\nsampler: sobol";
    Rig::new(&format!("scheduler: {{type: pbt, population: 4, min_steps: 2, max_steps: {TOP}}}\n{space}")).await
}

/// Reports the steps up to the next pause. Each lowers the loss by `x`. Gives the last step and their number.
async fn train(rig: &Rig, work: &Assignment) -> (i64, i64) {
    let start = work.resume.as_ref().map_or(0, |resume| resume.checkpoint.as_ref().unwrap().step);
    let loss = work.resume.as_ref().map_or(0.0, |resume| resume.progress.unwrap().best_loss.unwrap());
    let end = work.pause_at.unwrap_or(TOP);
    for step in start + 1..=end {
        rig.step(work, Some(step), &[("loss", loss - x(work) * (step - start) as f64)]).await.unwrap();
    }
    (end, end - start)
}

/// Works until the study stops, and gives the steps. With `crashes`, each pause is first lost before its checkpoint.
async fn run(mut rig: Rig, crashes: bool) -> (Rig, i64) {
    let mut steps = 0;
    while let Answer::Assignment(mut work) = rig.ask(request("w")).await.unwrap() {
        if crashes {
            train(&rig, &work).await;
            rig = rig.restart().await;
            work = rig.work("w").await;
        }
        let (end, count) = train(&rig, &work).await;
        rig.checkpoint(&work, end).await;
        rig.report(&work, &[]).await.unwrap();
        steps += count;
    }
    (rig, steps)
}

#[tokio::test]
async fn the_worst_members_go_on_from_the_best_with_changed_values_and_no_step_is_wasted() {
    let (rig, steps) = run(population().await, false).await;
    let tally = rig.study().await.tally.unwrap();
    assert_eq!((steps, tally.completed, tally.derived, tally.pruned), (4 * TOP, 4, 5, 5));
    let last = rig.client().lineage(STUDY, Some(tally.trials)).await.unwrap();
    assert!(last.len() > 1 && last[0].parent.is_none(), "{last:?}");

    // The schedule explains the score, and the weights' shape never changes.
    let value = |trial: &Trial| trial.params["x"].as_f64().unwrap();
    let ends = last.iter().skip(1).map(|copy| copy.parent.unwrap().step).chain([TOP as u64]);
    let gain = |(trial, end): (&Trial, u64)| value(trial) * (end - trial.parent.map_or(0, |it| it.step)) as f64;
    let expected: f64 = last.iter().zip(ends).map(gain).sum();
    assert!((last.last().unwrap().score.unwrap() + expected).abs() < 1e-9);
    assert!(last.windows(2).all(|it| value(&it[0]) != value(&it[1]) && it[0].params["width"] == it[1].params["width"]));

    rig.client().set_trials_aside(STUDY, vec![last[0].number], String::new()).await.unwrap();
    assert_ne!(rig.trial(tally.trials as i32).await.set_aside, "");
}

#[tokio::test]
async fn crashes_do_not_change_a_populations_course() {
    let mut courses = Vec::new();
    for crashes in [false, true] {
        let trials = run(population().await, crashes).await.0.trials().await;
        courses.push(Vec::from_iter(trials.into_iter().map(|it| (it.params, it.parent, it.state, it.score))));
    }
    assert_eq!(courses[0], courses[1]);
}

#[tokio::test]
async fn no_member_waits_for_a_slow_one_and_a_failed_one_is_replaced() {
    let rig = population().await;
    let slow = rig.work("slow").await;
    let mut furthest = 0;
    while furthest < 6 {
        let work = rig.work("w").await;
        furthest = train(&rig, &work).await.0;
        rig.checkpoint(&work, furthest).await;
        rig.report(&work, &[]).await.unwrap();
    }
    rig.fail(&slow, FailureKind::Diverged).await;
    let copy = rig.work("slow").await;
    assert_eq!((place(&copy), copy.resume.is_some()), ((5, 1, 1), true));
}

#[tokio::test]
async fn training_that_saves_no_checkpoint_halts_the_study() {
    let rig = population().await;
    let work = rig.work("w").await;
    train(&rig, &work).await;
    rig.end(&work).await.unwrap();
    let stopped = rig.stopped("w").await;
    assert_eq!(stopped.state(), StudyState::Halted);
    assert_mentions(&stopped.reason, &["`pbt` copies checkpoints"]);
}
