//! Following a study as it changes.

use std::collections::BTreeMap;

use tonic::{Code, Status, Streaming};
use tuner_proto::v1::{self, StudyState, WatchStudyResponse};

use crate::support::*;

type Watch = Streaming<WatchStudyResponse>;

async fn watch(rig: &Rig, changes_only: bool) -> Watch {
    rig.grpc().watch_study(v1::WatchStudyRequest { study: STUDY.into(), changes_only }).await.unwrap().into_inner()
}

async fn next(watch: &mut Watch) -> Result<WatchStudyResponse, Status> {
    Ok(watch.message().await?.expect("a watch never ends without a reason"))
}

/// The numbers of the trials that come before the watcher has caught up.
async fn backlog(watch: &mut Watch) -> Vec<u32> {
    let mut trials = Vec::new();
    loop {
        let message = next(watch).await.unwrap();
        trials.extend(numbers(&message.trials));
        if !message.more {
            return trials;
        }
    }
}

#[tokio::test]
async fn a_watcher_that_reads_late_still_ends_with_every_trial_as_it_is() {
    let rig = Rig::new(&format!("{ENDLESS}\nmax_trials: 60")).await;
    let mut early = watch(&rig, false).await;
    rig.drain().await;
    let mut seen = BTreeMap::new();
    loop {
        let message = next(&mut early).await.unwrap();
        seen.extend(message.trials.into_iter().map(|trial| (trial.number, trial)));
        if !message.more && message.study.unwrap().state() == StudyState::Finished {
            break;
        }
    }
    assert_eq!(seen.into_values().collect::<Vec<_>>(), rig.trials().await);
    assert_eq!(backlog(&mut watch(&rig, false).await).await, (1..=60).collect::<Vec<_>>());
}

#[tokio::test]
async fn a_watcher_can_ask_for_changes_only() {
    let rig = Rig::new(ENDLESS).await;
    rig.run(1.0).await;
    let mut watch = watch(&rig, true).await;
    assert_eq!(backlog(&mut watch).await, [0; 0]);
    rig.work("w").await;
    assert_eq!(backlog(&mut watch).await, [2]);
}

#[tokio::test]
async fn a_message_of_large_trials_fits_a_default_client() {
    let rig = with_large_trials().await;
    assert_eq!(backlog(&mut watch(&rig, false).await).await, [1, 2, 3, 4, 5, 6]);
}

#[tokio::test]
async fn a_watch_ends_with_its_study_even_if_another_takes_the_name() {
    let rig = Rig::new(ENDLESS).await;
    rig.run(1.0).await;
    let mut watch = watch(&rig, false).await;
    backlog(&mut watch).await;
    rig.delete().await.unwrap();
    rig.create(file(STUDY, "")).await.unwrap();
    assert_refused(next(&mut watch).await, Code::NotFound, "`demo`");
}

#[tokio::test]
async fn a_watcher_is_told_when_the_oracle_stops() {
    let rig = Rig::new("").await;
    let mut watch = watch(&rig, false).await;
    backlog(&mut watch).await;
    rig.stop().await;
    assert_refused(next(&mut watch).await, Code::Unavailable, "shutting down");
}

#[tokio::test]
async fn nothing_queues_up_for_a_watcher_that_has_stalled() {
    // These trials alone are more than the connection holds.
    let rig = with_large_trials().await;
    let mut stalled = watch(&rig, false).await;
    for _ in 0..3 {
        rig.run(2.0).await;
    }
    assert_eq!(backlog(&mut stalled).await, [1, 2, 3, 4, 5, 6]);
    // Each was pending, running and completed in turn, and only the last is told.
    assert_eq!(backlog(&mut stalled).await, [7, 8, 9]);
}
