//! Checkpoints, models and data.

use tonic::{Code, Status};
use tuner_proto::v1::upload_artifact_request::{Data, Owner, Part};
use tuner_proto::v1::{self, Assignment, FailureKind};

use crate::support::{ENDLESS, Rig, assert_refused, file};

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
    Part::Checkpoint(Owner { steps_before: None, lease: work.lease.clone(), step })
}

fn has(rig: &Rig, bytes: &str) -> bool {
    rig.folder().artifact(&hash(bytes).parse().unwrap()).exists()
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
    assert!(has(&rig, "seven") && !has(&rig, "nine"), "the best checkpoint is the model");
}

#[tokio::test]
async fn an_upload_that_is_cut_short_or_altered_stores_nothing() {
    let rig = Rig::new(ENDLESS).await;
    let work = rig.work("w").await;
    let start = || vec![checkpoint(&work, 1), Part::Chunk("one".into())];
    assert_refused(send(&rig, start()).await, Code::InvalidArgument, "last `sha256`");
    let altered = [start(), vec![Part::Sha256(hash("two"))]].concat();
    assert_refused(send(&rig, altered).await, Code::InvalidArgument, "the chunks give");
    assert!(!has(&rig, "one"));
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
    assert_eq!(["one", "two", "three", "four"].map(|bytes| has(&rig, bytes)), [true, false, true, true]);
    rig.delete().await.unwrap();
    assert_eq!(["one", "three", "four"].map(|bytes| has(&rig, bytes)), [false; 3]);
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
    assert!(!has(&rig, "state"));
}

#[tokio::test]
async fn a_study_can_pin_only_data_that_the_oracle_has() {
    let rig = Rig::new(ENDLESS).await;
    let pinned = format!("pinned: {{path: {{sha256: '{}', bytes: 4}}}}", hash("rows"));
    let study = || file("other", &format!("train: {{model: m, max_steps: 1, data: {{path: a.csv}}, {pinned}}}"));
    assert_refused(rig.create(study()).await, Code::FailedPrecondition, "UploadArtifact");
    send(&rig, whole(Part::Data(Data {}), "rows")).await.unwrap();
    rig.create(study()).await.unwrap();
    assert!(has(&rig.restart().await, "rows"));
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
