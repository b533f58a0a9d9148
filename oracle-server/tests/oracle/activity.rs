//! Who is about, and what crashes cost.

use tuner_core::activity::OutcomeKind;
use tuner_proto::v1::FailureKind;

use crate::support::*;

/// Moves the live attempts' times into the past, as if they had trained for `seconds` more.
async fn age(rig: &Rig, seconds: u32) {
    let moved = format!("started_at = started_at - {seconds}, saved_at = saved_at - {seconds}");
    rig.database().await.execute(&format!("UPDATE attempts SET {moved} WHERE outcome IS NULL")).await;
}

fn hours(seconds: f64) -> f64 {
    (seconds / 3600.0).round()
}

#[tokio::test]
async fn an_interrupted_attempt_loses_its_time_and_a_finished_or_diverged_one_keeps_it() {
    let rig = Rig::new(ENDLESS).await;
    let lost = rig.work("w").await;
    age(&rig, 3600).await;
    rig.heartbeat(&lost).await.unwrap();
    let rig = rig.restart().await;
    let crashing = rig.work("w").await;
    age(&rig, 2 * 3600).await;
    let finishing = rig.fail(&crashing, FailureKind::Crash).await.unwrap();
    age(&rig, 4 * 3600).await;
    rig.finish(&finishing, 1.0).await;
    let diverging = rig.work("w").await;
    age(&rig, 8 * 3600).await;
    rig.fail(&diverging, FailureKind::Diverged).await;

    let rig = rig.restart().await;
    let study = rig.study().await;
    assert_eq!((hours(study.kept_seconds), hours(study.lost_seconds)), (12.0, 3.0));
    let attempts = rig.client().attempts(STUDY, Some(1), 10).await.unwrap();
    let costs: Vec<_> = attempts.iter().map(|attempt| (attempt.outcome.unwrap(), hours(attempt.lost))).collect();
    assert_eq!(costs, [(OutcomeKind::Lost, 1.0), (OutcomeKind::Failed, 2.0), (OutcomeKind::Completed, 0.0)]);
}

#[tokio::test]
async fn a_worker_shows_its_work_until_it_leaves() {
    let rig = Rig::new(&format!("{ENDLESS}\nmax_trials: 1")).await;
    let work = rig.work("busy").await;
    rig.step(&work, Some(3), &[("loss", 1.0)]).await.unwrap();
    rig.assert_idle("idle").await;
    let shown = async || -> Vec<_> {
        let workers = rig.client().workers(Some(STUDY)).await.unwrap().into_iter();
        workers.map(|it| (it.id, it.has_left, it.is_silent, it.work.map(|work| (work.trial, work.step)))).collect()
    };
    assert_eq!(shown().await, [("busy".into(), false, false, Some((1, Some(3)))), ("idle".into(), false, false, None)]);
    rig.release("busy").await;
    assert_eq!(shown().await[0], ("busy".into(), true, false, None));
}
