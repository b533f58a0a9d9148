//! Backups, of an oracle that is being written to.

use std::fs;
use std::path::Path;

use oracle_server::{Backup, BackupError, Config, Folder, Oracle, Reader, StartError, Unusable};
use tokio::sync::watch;
use tuner_core::Digest;
use tuner_core::work::SnapshotKind;
use tuner_proto::BackupPiece;

use crate::support::{ENDLESS, Rig, STUDY, file};

/// Trains a trial whose checkpoints are its own, and that beats all before it. Gives its model.
async fn train(rig: &Rig, worker: &str, bytes: usize) -> Digest {
    let (work, file) = (rig.work(worker).await, tempfile::NamedTempFile::new().unwrap());
    let (client, number) = (rig.client(), work.trial.as_ref().unwrap().number);
    let mut model = None;
    for step in 1..=3 {
        fs::write(&file, format!("{number} {step}{}", " ".repeat(bytes))).unwrap();
        model = Some(client.upload_snapshot(&work.lease, SnapshotKind::Checkpoint, step, file.path()).await.unwrap());
    }
    rig.finish(&work, -f64::from(number)).await;
    model.unwrap().sha256
}

/// Starts an oracle in a backup, and checks that it is whole. Gives the number of its completed trials.
async fn restore(path: &Path) -> i64 {
    let rig = Rig::configured_in_folder(|config| config.folder = Folder::new(path)).await;
    for digest in rig.database().await.column::<String>("SELECT sha256 FROM snapshots").await {
        assert!(rig.folder().artifact(&digest.parse().unwrap()).exists(), "{digest}");
    }
    let completed = rig.count("SELECT count(*) FROM trials WHERE state = 'completed'").await;
    assert_eq!(rig.count("SELECT completed FROM studies").await, completed);

    let (client, out) = (rig.client(), tempfile::tempdir().unwrap());
    let model = client.model(STUDY, None, None).await.unwrap();
    let content = fs::read_to_string(client.download(&model.snapshot.artifact, out.path()).await.unwrap()).unwrap();
    assert_eq!(content, format!("{} 3", model.trial.number));
    train(&rig, "newcomer", 0).await;
    rig.stop().await;
    completed
}

#[tokio::test]
async fn a_backup_under_load_is_whole_and_holds_all_that_was_acknowledged_before_it() {
    let rig = Rig::new(&format!("keep_models: 1\nsampler: random\n{ENDLESS}")).await;
    let (finished, reader) = (watch::Sender::new(0), Reader::open(&rig.folder()).await);
    let load = async |worker: &str| {
        loop {
            train(&rig, worker, 0).await;
            finished.send_modify(|count| *count += 1);
        }
    };
    let backups = async {
        for is_remote in [true, false].repeat(3) {
            finished.subscribe().changed().await.unwrap();
            let (acknowledged, destination) = (*finished.borrow(), tempfile::tempdir().unwrap());
            let backup = Backup::begin(destination.path()).await.unwrap();
            let summary = match &reader {
                Ok(reader) if !is_remote => backup.of_folder(reader, &rig.folder()).await,
                Ok(_) | Err(StartError::Database { cause: Unusable::OnServer(_), .. }) => {
                    backup.of_oracle(&rig.client()).await
                }
                Err(error) => panic!("{error}"),
            };
            assert_eq!(summary.unwrap().damaged, []);
            assert!(restore(destination.path()).await >= acknowledged);
        }
    };
    tokio::select! {
        () = backups => {}
        _ = async { tokio::join!(load("a"), load("b"), load("c")) } => {}
    }
}

#[tokio::test]
async fn artifacts_outlive_their_study_until_a_backup_has_them() {
    let rig = Rig::new(ENDLESS).await;
    // More than the connection holds, so that the backup cannot end before it is read.
    let model = train(&rig, "w", 8 << 20).await;
    let mut pieces = rig.client().backup().await.unwrap();
    pieces.next().await.unwrap();
    rig.delete().await.unwrap();
    assert!(rig.has(&model).await);

    while pieces.next().await.unwrap().unwrap() != BackupPiece::End {}
    rig.create(file("next", ENDLESS)).await.unwrap();
    assert!(!rig.has(&model).await);
}

#[tokio::test]
async fn a_damaged_or_lost_artifact_is_named_and_the_rest_is_saved() {
    let rig = Rig::in_folder(ENDLESS).await;
    let (mut bad, good) = ([train(&rig, "w", 0).await, train(&rig, "w", 0).await], train(&rig, "w", 0).await);
    fs::write(rig.folder().artifact(&bad[0]), "rot").unwrap();
    fs::remove_file(rig.folder().artifact(&bad[1])).unwrap();
    let destination = tempfile::tempdir().unwrap();
    let backup = Backup::begin(destination.path()).await.unwrap();
    let mut summary = backup.of_oracle(&rig.client()).await.unwrap();
    bad.sort_by_key(ToString::to_string);
    summary.damaged.sort_by_key(ToString::to_string);
    assert_eq!((summary.artifacts, summary.damaged), (1, bad.to_vec()));
    assert!(Folder::new(destination.path()).artifact(&good).exists());
}

#[tokio::test]
async fn an_unfinished_backup_opens_nowhere_and_only_that_is_written_over() {
    let (rig, destination) = (Rig::new(ENDLESS).await, tempfile::tempdir().unwrap());
    let is_occupied = async |path: &Path| matches!(Backup::begin(path).await, Err(BackupError::Occupied(_)));
    train(&rig, "w", 0).await;
    assert!(is_occupied(rig.folder().path()).await);
    assert!(is_occupied(&rig.folder().path().join("oracle.lock")).await);

    let unfinished = Backup::begin(destination.path()).await.unwrap();
    assert!(is_occupied(destination.path()).await);
    drop(unfinished);
    let started = Oracle::start(Config::new(Folder::new(destination.path()))).await;
    assert!(matches!(started, Err(StartError::Database { cause: Unusable::UnfinishedBackup, .. })), "{started:?}");

    Backup::begin(destination.path()).await.unwrap().of_oracle(&rig.client()).await.unwrap();
    assert!(is_occupied(destination.path()).await);
    assert_eq!(restore(destination.path()).await, 1);
}
