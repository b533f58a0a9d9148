//! Handing out trials, and taking their results.

use tuner_proto::v1::{StudyState, TrialState};

use super::*;

#[tokio::test]
async fn the_best_trials_come_first_under_the_ids_they_were_trained_with() {
    let rig = served(&format!("{ENDLESS}\nmax_trials: 4")).await;
    let tuner = Tuner::new(&rig, "a");
    let mut trained = Vec::new();
    for loss in [2.0, f64::NAN, 1.0] {
        let trial = tuner.work().await;
        assert!(trial.trial_id.chars().all(|each| each.is_ascii_alphanumeric() || each == '-'), "{}", trial.trial_id);
        tuner.finish(&trial, loss).await;
        trained.push((trial.trial_id.clone(), values(&trial), loss as f32));
    }
    tuner.work().await;

    let rig = rig.restart().await;
    let tuner = Tuner::new(&rig, "reader");
    let shown = |trial: &kt::Trial| (trial.trial_id.clone(), values(trial), trial.score.unwrap().value);
    let best: Vec<_> = tuner.best(i64::MAX).await.iter().map(shown).collect();
    assert_eq!(best, [trained[2].clone(), trained[0].clone()]);
    assert_eq!((tuner.best(1).await.len(), tuner.best(-1).await.len()), (1, 0));
    assert_mentions(&rig.trial(2).await.message, &["diverged"]);
}

#[tokio::test]
async fn workers_wait_for_a_study_that_is_created_later() {
    let rig = Rig::configured(serve).await;
    let tuner = Tuner::new(&rig, "a");
    tuner.assert_idle().await;
    assert_eq!((tuner.best(1).await, tuner.space().await), Default::default());
    let (trial, created) = tokio::join!(tuner.work(), rig.create(file(STUDY, "space: {n: 3}")));
    created.unwrap();
    assert_eq!(values(&trial), "n=3");
}

#[tokio::test]
async fn a_trial_shows_only_the_metrics_that_were_reported_under_its_id() {
    let rig = served(ENDLESS).await;
    let tuner = Tuner::new(&rig, "a");
    let first = tuner.work().await;
    assert!(metric_names(&tuner.get(&first).await).is_empty());
    for (step, loss) in [(0, 3.0), (1, 1.0), (2, 2.0)] {
        tuner.update(&first, step, &[("loss", loss)]).await;
    }
    assert_eq!(metric_names(&tuner.get(&first).await), ["loss"]);

    let second = tuner.work().await;
    assert!(metric_names(&tuner.get(&second).await).is_empty());
    tuner.update(&second, 3, &[("loss", 5.0)]).await;
    tuner.update(&second, 4, &[("loss", 6.0)]).await;
    assert!(metric_names(&tuner.get(&first).await).is_empty());
    tuner.end(&second, TrialStatus::Completed, &Space::default()).await;
    assert_eq!(tuner.get(&second).await.score, Some(kt::trial::Score { value: 5.0, step: 3 }));
}

#[tokio::test]
async fn an_invalid_trial_is_retried_and_a_failed_one_is_not() {
    let rig = served("sampler: grid\nspace: {n: {type: int, min: 1, max: 2}}\nmax_retries: 1").await;
    let tuner = Tuner::new(&rig, "a");
    for (point, status) in [("n=1", TrialStatus::Invalid), ("n=1", TrialStatus::Invalid), ("n=2", TrialStatus::Failed)]
    {
        let trial = tuner.work().await;
        assert_eq!(values(&trial), point);
        // Sent twice, it still counts once.
        tuner.end(&trial, status, &Space::default()).await;
        tuner.end(&trial, status, &Space::default()).await;
    }
    assert_eq!(tuner.next().await, None);
    assert_mentions(&rig.trial(1).await.message, &["INVALID"]);
    assert_mentions(&rig.trial(2).await.message, &["FAILED"]);
}

#[tokio::test]
async fn a_missing_objective_halts_the_study_and_costs_no_training() {
    let rig = served(ENDLESS).await;
    let tuner = Tuner::new(&rig, "a");
    let trial = tuner.work().await;
    tuner.update(&trial, 0, &[("val_loss", 0.5)]).await;
    tuner.end(&trial, TrialStatus::Completed, &Space::default()).await;
    assert_eq!(tuner.next().await, None);
    let study = rig.study().await;
    assert_eq!(study.state(), StudyState::Halted);
    assert_mentions(&study.reason, &["`loss`", "val_loss"]);

    rig.update(file(STUDY, ENDLESS).replace("loss", "val_loss")).await.unwrap();
    assert_eq!(tuner.best(1).await[0].trial_id, trial.trial_id);
}

#[tokio::test]
async fn each_execution_is_a_trial_of_its_own_and_the_best_one_names_the_weights() {
    let rig = served(&format!("{ENDLESS}\nmax_trials: 1\nexecutions_per_trial: 3")).await;
    let tuner = Tuner::new(&rig, "a");
    let mut trained = Vec::new();
    for loss in [2.0, 1.0, 6.0] {
        let trial = tuner.work().await;
        tuner.finish(&trial, loss).await;
        trained.push(trial);
    }
    assert_eq!(tuner.next().await, None);
    let [best] = tuner.best(3).await.try_into().unwrap();
    assert!(trained.iter().all(|trial| values(trial) == values(&best)));
    assert_eq!((&best.trial_id, best.score.unwrap().value), (&trained[1].trial_id, 3.0));
}

#[tokio::test]
async fn metrics_that_cannot_be_stored_do_not_cost_the_result() {
    let rig = served(ENDLESS).await;
    let tuner = Tuner::new(&rig, "a");
    let trial = tuner.work().await;
    let names: Vec<_> = (0..1500).map(|index| format!("class_{index}")).collect();
    let mut reported: Vec<_> = names.iter().map(|name| (name.as_str(), 0.0)).collect();
    reported.extend([("loss", 0.25), ("", 1.0), ("a\nb", 1.0)]);
    tuner.update(&trial, -1, &reported).await;
    tuner.end(&trial, TrialStatus::Completed, &Space::default()).await;
    assert_eq!(rig.trial(1).await.score, Some(0.25));
}

#[tokio::test]
async fn a_report_waits_for_a_failing_database_instead_of_ending_its_worker() {
    let rig = served(ENDLESS).await;
    let tuner = Tuner::new(&rig, "a");
    let trial = tuner.work().await;
    let mut database = rig.database().await;
    database.reject("UPDATE ON attempts", "true", "disk on fire").await;
    let mut report = Box::pin(tuner.finish(&trial, 1.0));
    // However long this lasts, the report cannot be done.
    assert!(tokio::time::timeout(5 * SHORT_TTL, &mut report).await.is_err());
    database.mend().await;
    report.await;
    assert_eq!(rig.trial(1).await.state(), TrialState::Completed);
}
