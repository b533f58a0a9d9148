//! Counting an attempt's steps: repeats, the gap after a restore, and the cap.

use std::ops::Range;

use oracle_server::{Backup, Folder};
use tempfile::TempDir;
use tuner_core::limits::{STEPS_PER_REPORT, STORED_STEPS};
use tuner_core::work::{Report, SnapshotKind, Step};
use tuner_proto::Error;
use tuner_proto::v1::Assignment;

use crate::support::*;

/// The best step is 3, and each later one is worse.
fn steps(range: Range<u64>) -> Vec<Step> {
    let step =
        |step: u64| Step { step: Some(step), metrics: [("loss", step.abs_diff(3) as f64)].into(), erase: vec![] };
    range.map(step).collect()
}

/// Sends steps as a worker does that counts them, or as one that does not.
async fn send(rig: &Rig, work: &Assignment, range: Range<u64>, counts: bool) -> Result<(), Error> {
    let client = rig.client().after_steps(counts.then_some(range.start));
    client.report_steps(&work.lease, &steps(range), None).await.map(drop)
}

async fn save(rig: &Rig, work: &Assignment, step: u64, steps_before: Option<u64>) -> Result<(), Error> {
    let (client, file) = (rig.client().after_steps(steps_before), tempfile::NamedTempFile::new().unwrap());
    client.upload_snapshot(&work.lease, SnapshotKind::Checkpoint, step, file.path()).await.map(drop)
}

async fn finish(rig: &Rig, work: &Assignment, steps_before: Option<u64>) -> Result<(), Error> {
    rig.client().after_steps(steps_before).report_execution(&work.lease, Report::default(), true).await.map(drop)
}

/// An oracle that was restored to when an attempt had sent the steps 0 and 1, and saved step 1.
async fn restored() -> (Rig, Assignment, TempDir) {
    let (rig, backup) = (Rig::new("").await, tempfile::tempdir().unwrap());
    let work = rig.work("w").await;
    send(&rig, &work, 0..2, true).await.unwrap();
    save(&rig, &work, 1, Some(2)).await.unwrap();
    Backup::begin(backup.path()).await.unwrap().of_oracle(&rig.client()).await.unwrap();
    (Rig::configured_in_folder(|config| config.folder = Folder::new(backup.path())).await, work, backup)
}

#[tokio::test]
async fn after_a_restore_every_write_that_follows_a_gap_sends_the_execution_back_to_its_checkpoint() {
    for (counts, write) in [true, false].into_iter().flat_map(|counts| [0, 1, 2].map(|write| (counts, write))) {
        let (rig, work, _backup) = restored().await;
        rig.heartbeat(&work).await.unwrap();
        let refusal = match write {
            0 => send(&rig, &work, 5..6, counts).await,
            1 => save(&rig, &work, 4, counts.then_some(5)).await,
            _ => finish(&rig, &work, counts.then_some(5)).await,
        };
        assert!(matches!(&refusal, Err(Error::Superseded(cause)) if cause.contains("restored")), "{refusal:?}");
        let again = rig.work("w").await;
        assert_eq!(again.resume.clone().unwrap().checkpoint.unwrap().step, 1);
        send(&rig, &again, 2..6, false).await.unwrap();
        finish(&rig, &again, None).await.unwrap();
        assert_eq!(rig.trial(1).await.score, Some(0.0));
    }
}

#[tokio::test]
async fn after_a_restore_an_attempt_without_a_gap_or_with_a_final_score_stands() {
    let (rig, work, _backup) = restored().await;
    send(&rig, &work, 2..5, true).await.unwrap();
    let rig = rig.restart().await;
    finish(&rig, &work, Some(5)).await.unwrap();
    assert_eq!(rig.trial(1).await.score, Some(0.0));

    let (rig, work, _backup) = restored().await;
    rig.finish(&work, 7.0).await;
    assert_eq!(rig.trial(1).await.score, Some(7.0));
}

#[tokio::test]
async fn a_late_repeat_of_counted_steps_erases_nothing() {
    let rig = Rig::new("").await;
    let (work, mut first) = (rig.work("w").await, steps(0..1));
    first[0].erase.push("loss".to_owned());
    let client = rig.client().after_steps(Some(0));
    client.report_steps(&work.lease, &first, None).await.unwrap();
    send(&rig, &work, 1..5, true).await.unwrap();
    client.report_steps(&work.lease, &first, None).await.unwrap();
    finish(&rig, &work, Some(5)).await.unwrap();
    assert_eq!(rig.trial(1).await.score, Some(0.0));
}

#[tokio::test]
async fn a_flood_of_steps_is_thinned_and_keeps_its_score() {
    let rig = Rig::new("").await;
    let (work, last) = (rig.work("w").await, (STORED_STEPS + STEPS_PER_REPORT) as u64);
    for start in (0..last).step_by(STEPS_PER_REPORT) {
        send(&rig, &work, start..start + STEPS_PER_REPORT as u64, true).await.unwrap();
    }
    finish(&rig, &work, Some(last)).await.unwrap();
    let execution = &rig.trial(1).await.executions[0];
    assert_eq!((execution.score, execution.best_step, execution.steps), (Some(0.0), Some(3), 60_001));
}
