//! Telling a worker that is training from one that is dead.

use std::time::Duration;

use super::*;

const ONE_TRIAL: &str = "space: {x: {type: float, min: 0, max: 1}}\nmax_trials: 1";
/// The default of `--kerastuner-timeout`.
const TIMEOUT: Duration = Duration::from_hours(24);

#[tokio::test]
async fn a_silent_worker_keeps_its_trial_beyond_the_ttl_and_across_a_restart() {
    let rig = served(ONE_TRIAL).await;
    let tuner = Tuner::new(&rig, "a");
    let trial = tuner.work().await;
    rig.pass(TIMEOUT - SHORT_TTL);
    Tuner::new(&rig, "b").assert_idle().await;
    tuner.update(&trial, 0, &[("loss", 2.0)]).await;
    rig.pass(TIMEOUT - SHORT_TTL);
    Tuner::new(&rig, "b").assert_idle().await;

    let rig = rig.restart().await;
    let (tuner, other) = (Tuner::new(&rig, "a"), Tuner::new(&rig, "b"));
    rig.pass(TIMEOUT - SHORT_TTL);
    other.assert_idle().await;
    tuner.finish(&trial, 1.0).await;
    assert_eq!(other.next().await, None);
    assert_eq!(other.best(1).await[0].trial_id, trial.trial_id);
}

#[tokio::test]
async fn the_trial_of_a_worker_whose_connection_closes_goes_to_another() {
    let rig = served(ONE_TRIAL).await;
    let lost = Tuner::new(&rig, "a").work().await;
    let other = Tuner::new(&rig, "b");
    // The TTL counts from when the oracle notices that the connection has closed.
    let taken = loop {
        rig.pass(SHORT_TTL);
        let trial = other.ask().await;
        if trial.status() != TrialStatus::Idle {
            break trial;
        }
    };
    assert_eq!(values(&taken), values(&lost));
}

#[tokio::test]
async fn time_that_the_oracles_clock_leaves_out_counts_against_no_worker() {
    let rig = Rig::configured(|config| {
        serve(config);
        config.kerastuner.timeout = Duration::from_nanos(1);
    })
    .await;
    rig.create(file(STUDY, ONE_TRIAL)).await.unwrap();
    let (tuner, other) = (Tuner::new(&rig, "a"), Tuner::new(&rig, "b"));
    tuner.work().await;
    other.assert_idle().await;
    rig.pass(Duration::from_nanos(1));
    assert_eq!(other.ask().await.status(), TrialStatus::Running);
}

#[tokio::test]
async fn a_worker_that_hangs_is_replaced_and_its_late_report_is_dropped() {
    let rig = served(ONE_TRIAL).await;
    let (hung, other) = (Tuner::new(&rig, "a"), Tuner::new(&rig, "b"));
    let lost = hung.work().await;
    rig.pass(TIMEOUT);
    let taken = other.work().await;
    assert_ne!(lost.trial_id, taken.trial_id);

    other.update(&taken, 0, &[("loss", 2.0)]).await;
    hung.finish(&lost, 1.0).await;
    other.end(&taken, TrialStatus::Completed, &Space::default()).await;
    let [best] = hung.best(2).await.try_into().unwrap();
    assert_eq!((best.trial_id, best.score.unwrap().value), (taken.trial_id, 2.0));
}

#[tokio::test]
async fn a_returning_worker_gets_its_trial_back_under_a_new_id() {
    let rig = served(ENDLESS).await;
    let before = Tuner::new(&rig, "a").work().await;
    let rig = rig.restart().await;
    let after = Tuner::new(&rig, "a").work().await;
    assert_eq!(values(&after), values(&before));
    assert_ne!(after.trial_id, before.trial_id);
}

#[tokio::test]
async fn an_ordinary_client_of_the_same_study_still_loses_its_lease_after_the_ttl() {
    let rig = served(ONE_TRIAL).await;
    rig.work("w").await;
    let rig = rig.restart().await;
    // On PostgreSQL, a new leader waits that long for any lease.
    rig.pass(if std::env::var_os("TEST_POSTGRES").is_some() { TTL } else { SHORT_TTL });
    Tuner::new(&rig, "a").work().await;
    assert_eq!(rig.trial(1).await.executions[0].attempts, 2);
}
