//! Checkpoints, models and data.

use tonic::{Code, Status};
use tuner_proto::v1::upload_artifact_request::{Data, Owner, Part};
use tuner_proto::v1::{self, Assignment, FailureKind};

use crate::support::{ENDLESS, Rig, STUDY, TTL, assert_refused, file, place};

fn hash(bytes: &str) -> String {
    use sha2::Digest;
    tuner_core::Digest::from(<[u8; 32]>::from(sha2::Sha256::digest(bytes))).to_string()
}

async fn send(rig: &Rig, parts: Vec<Part>) -> Result<(), Status> {
    let messages = parts.into_iter().map(|part| v1::UploadArtifactRequest { part: Some(part) });
    rig.grpc().upload_artifact(tokio_stream::iter(messages)).await.map(drop)
}

fn whole(purpose: Part, bytes: &'static str) -> Vec<Part> {
    vec![purpose, Part::Chunk(bytes.into()), Part::Sha256(hash(bytes))]
}

fn checkpoint(work: &Assignment, step: i64) -> Part {
    Part::Checkpoint(Owner { lease: work.lease.clone(), step, ..Default::default() })
}

async fn has<const N: usize>(rig: &Rig, contents: [&str; N]) -> [bool; N] {
    let mut found = [false; N];
    for (found, bytes) in found.iter_mut().zip(contents) {
        *found = rig.has(&hash(bytes).parse().unwrap()).await;
    }
    found
}

#[tokio::test]
async fn resuming_supersedes_the_steps_after_the_checkpoint_even_after_a_restart() {
    let rig = Rig::new(ENDLESS).await;
    let first = rig.work("w").await;
    for (step, loss) in [(7, 0.5), (8, 0.1), (9, 0.1)] {
        rig.step(&first, Some(step), &[("loss", loss)]).await.unwrap();
    }
    send(&rig, whole(checkpoint(&first, 7), "seven")).await.unwrap();
    let rig = rig.restart().await;
    let second = rig.work("w").await;
    assert_eq!(second.resume.clone().unwrap().checkpoint.unwrap().step, 7);
    assert_refused(send(&rig, whole(checkpoint(&first, 9), "nine")).await, Code::Aborted, "superseded");
    rig.report(&second, &[]).await.unwrap();
    assert_eq!(rig.trial(1).await.score, Some(0.5));
    assert_eq!(has(&rig, ["seven", "nine"]).await, [true, false], "the best checkpoint is the model");
}

#[tokio::test]
async fn an_upload_that_is_cut_short_or_altered_stores_nothing() {
    let rig = Rig::new(ENDLESS).await;
    let work = rig.work("w").await;
    let start = || vec![checkpoint(&work, 1), Part::Chunk("one".into())];
    assert_refused(send(&rig, start()).await, Code::InvalidArgument, "last `sha256`");
    let altered = [start(), vec![Part::Sha256(hash("two"))]].concat();
    assert_refused(send(&rig, altered).await, Code::InvalidArgument, "the chunks give");
    assert_eq!(has(&rig, ["one"]).await, [false]);
    assert_eq!(rig.work("w").await.resume, None);
}

#[tokio::test]
async fn two_checkpoints_are_kept_and_shared_bytes_outlive_one_owner() {
    let rig = Rig::new(ENDLESS).await;
    let (a, b) = (rig.work("a").await, rig.work("b").await);
    send(&rig, whole(checkpoint(&b, 1), "one")).await.unwrap();
    for (step, bytes) in [(1, "one"), (2, "two"), (3, "three"), (4, "four"), (4, "four")] {
        send(&rig, whole(checkpoint(&a, step), bytes)).await.unwrap();
    }
    assert_eq!(has(&rig, ["one", "two", "three", "four"]).await, [true, false, true, true]);
    rig.delete().await.unwrap();
    assert_eq!(has(&rig, ["one", "three", "four"]).await, [false; 3]);
}

#[tokio::test]
async fn only_a_checkpoint_at_a_new_highest_step_forgives_failures() {
    let rig = Rig::new(&format!("max_retries: 1\n{ENDLESS}")).await;
    let mut work = rig.work("w").await;
    for step in [1, 2, 3] {
        send(&rig, whole(checkpoint(&work, step), "state")).await.unwrap();
        work = rig.fail(&work, FailureKind::Crash).await.unwrap();
    }
    send(&rig, whole(checkpoint(&work, 3), "state")).await.unwrap();
    assert_eq!(rig.fail(&work, FailureKind::Crash).await, None);
}

/// Fails a trial that has a checkpoint of step 7 with these bytes.
async fn fail_after_checkpoint(rig: &Rig, kind: FailureKind, bytes: &'static str) {
    let work = rig.work("w").await;
    send(rig, whole(checkpoint(&work, 7), bytes)).await.unwrap();
    assert_eq!(rig.fail(&work, kind).await, None);
}

#[tokio::test]
async fn a_retry_goes_on_from_the_checkpoint_unless_it_diverged_and_keeps_the_finished_models() {
    let rig = Rig::new(&format!("max_retries: 0\nexecutions_per_trial: 2\n{ENDLESS}")).await;
    let first = rig.work("w").await;
    send(&rig, whole(checkpoint(&first, 9), "model")).await.unwrap();
    let second = rig.finish(&first, 1.0).await.unwrap();
    send(&rig, whole(checkpoint(&second, 7), "sound")).await.unwrap();
    rig.fail(&second, FailureKind::Crash).await;
    fail_after_checkpoint(&rig, FailureKind::Diverged, "not finite").await;
    rig.client().retry_trials(STUDY, Vec::new()).await.unwrap();
    let resumed = |work: Assignment| (place(&work), work.resume.map(|resume| resume.checkpoint.unwrap().step));
    assert_eq!(resumed(rig.work("a").await), ((1, 2, 2), Some(7)));
    assert_eq!(resumed(rig.work("b").await), ((2, 1, 2), None));
    assert_eq!(has(&rig, ["model", "sound", "not finite"]).await, [true, true, false]);
}

#[tokio::test]
async fn the_latest_failed_trials_keep_their_files_within_the_limit_until_the_training_changes() {
    let study = |command| format!("max_retries: 0\nkeep_failed_up_to: 8B\ntrain: {{command: [{command}]}}\n{ENDLESS}");
    let (rig, files) = (Rig::new(&study("old")).await, ["one.", "two.", "tri.", "far too large"]);
    for bytes in files {
        fail_after_checkpoint(&rig, FailureKind::Crash, bytes).await;
    }
    assert_eq!(has(&rig, files).await, [false, true, true, false]);
    rig.update(file(STUDY, &study("new"))).await.unwrap();
    assert_eq!(has(&rig, files).await, [false; 4]);
}

#[tokio::test]
async fn only_the_best_completed_trials_keep_their_models() {
    let (rig, models) = (Rig::new(&format!("keep_models: 2\n{ENDLESS}")).await, ["a", "b", "c", "d", "e"]);
    fail_after_checkpoint(&rig, FailureKind::Diverged, "x").await;
    for (bytes, loss) in models.into_iter().zip([3.0, 1.0, 4.0, 2.0, 2.0]) {
        let work = rig.work("w").await;
        send(&rig, whole(checkpoint(&work, 1), bytes)).await.unwrap();
        rig.finish(&work, loss).await;
    }
    assert_eq!(has(&rig, models).await, [false, true, false, true, false]);
}

#[tokio::test]
async fn a_study_can_pin_only_data_that_the_oracle_has() {
    let rig = Rig::new(ENDLESS).await;
    let pinned = format!("pinned: {{path: {{sha256: '{}', bytes: 4}}}}", hash("rows"));
    let study = || file("other", &format!("train: {{model: m, max_steps: 1, data: {{path: a.csv}}, {pinned}}}"));
    assert_refused(rig.create(study()).await, Code::FailedPrecondition, "UploadArtifact");
    send(&rig, whole(Part::Data(Data {}), "rows")).await.unwrap();
    rig.create(study()).await.unwrap();
    assert_eq!(has(&rig.restart().await, ["rows"]).await, [true]);
}

#[tokio::test]
async fn a_download_takes_nothing_but_a_hash() {
    let rig = Rig::new(ENDLESS).await;
    for (sha256, code, words) in
        [("../oracle.db".to_owned(), Code::InvalidArgument, "hash"), (hash(""), Code::NotFound, "no artifact")]
    {
        assert_refused(rig.grpc().download_artifact(v1::DownloadArtifactRequest { sha256 }).await, code, words);
    }
}

#[tokio::test]
async fn a_checkpoint_that_comes_after_its_pause_took_effect_is_not_acknowledged() {
    let rig = Rig::new(&format!("{ENDLESS}\nscheduler: {{type: hyperband, max_steps: 9}}")).await;
    let late = rig.work("w").await;
    assert_eq!(rig.step(&late, Some(1), &[("loss", 1.0)]).await.unwrap(), v1::Decision::Pause);
    rig.pass(2 * TTL);
    rig.work("other").await;
    assert_eq!(rig.trial(1).await.state(), v1::TrialState::Paused);
    assert_refused(send(&rig, whole(checkpoint(&late, 1), "one")).await, Code::Aborted, "superseded");
}
