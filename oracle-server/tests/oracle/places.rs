//! Artifacts in a place of their own. A shared folder stands in for a bucket, since its objects can be looked at.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use oracle_server::{ArtifactPlace, Backup, Config, Database, Folder, Oracle, Reader, open_artifact};
use tempfile::TempDir;
use tonic::Code;
use tuner_core::work::SnapshotKind;
use tuner_proto::{Error, v1};

use crate::support::*;

fn place_of(folder: &Path) -> Option<ArtifactPlace> {
    Some(ArtifactPlace::Folder(folder.to_owned()))
}

async fn with_shared_folder() -> (Rig, TempDir) {
    let shared = tempfile::tempdir().unwrap();
    let rig = Rig::configured(|config| config.artifacts = place_of(shared.path())).await;
    rig.create(file(STUDY, ENDLESS)).await.unwrap();
    (rig, shared)
}

/// The one database's folder there.
fn own_folder(shared: &TempDir) -> PathBuf {
    fs::read_dir(shared).unwrap().next().unwrap().unwrap().path()
}

fn objects(shared: &TempDir) -> Vec<PathBuf> {
    let files = fs::read_dir(own_folder(shared)).unwrap().map(|entry| entry.unwrap().path());
    files.filter(|file| !file.ends_with("README")).collect()
}

/// Objects are deleted in the background.
async fn until_there_are(shared: &TempDir, count: usize) {
    let wait = async {
        while objects(shared).len() != count {
            tokio::time::sleep(Duration::from_millis(10)).await;
        }
    };
    tokio::time::timeout(Duration::from_secs(120), wait).await.unwrap_or_else(|_| panic!("{:?}", objects(shared)));
}

async fn best_model(rig: &Rig) -> Result<Vec<u8>, Error> {
    let (client, out) = (rig.client(), tempfile::tempdir().unwrap());
    let model = client.model(STUDY, None, None).await?;
    Ok(fs::read(client.download(&model.snapshot.artifact, out.path()).await?).unwrap())
}

#[tokio::test]
async fn an_object_goes_when_it_is_outdated_replaced_refused_or_its_study_is_deleted() {
    let (rig, shared) = with_shared_folder().await;
    let work = rig.work("w").await;
    for step in [1, 2, 3, 3] {
        rig.checkpoint(&work, step).await;
    }
    until_there_are(&shared, 2).await;
    rig.finish(&work, 1.0).await;
    rig.checkpoint(&work, 4).await;
    until_there_are(&shared, 1).await;
    assert_eq!(best_model(&rig).await.unwrap(), b"1 3");
    rig.delete().await.unwrap();
    until_there_are(&shared, 0).await;
}

#[tokio::test]
async fn a_former_leaders_late_deletion_cannot_hit_the_same_content_sent_again() {
    let (rig, shared) = with_shared_folder().await;
    let (digest, doomed) = (rig.upload(vec![7]).await, objects(&shared));
    let rig = rig.restart().await;
    until_there_are(&shared, 0).await;
    rig.upload(vec![7]).await;
    assert!(rig.has(&digest).await);
    assert_ne!(objects(&shared), doomed);
}

#[tokio::test]
async fn a_sweep_takes_what_earlier_terms_left_and_nothing_of_a_later_one() {
    let (rig, shared) = with_shared_folder().await;
    rig.run_with_model(&[("loss", 1.0)]).await;
    for name in ["1-left", "1-unfinished#1", "999-of-a-later-leader", "notes.txt"] {
        fs::write(own_folder(&shared).join(name), "").unwrap();
    }
    let rig = rig.restart().await;
    until_there_are(&shared, 3).await;
    assert!(own_folder(&shared).join("999-of-a-later-leader").exists());
    assert_eq!(best_model(&rig).await.unwrap(), b"1 1");
}

#[tokio::test]
async fn an_artifact_of_several_parts_reads_back() {
    // With its tar headers, the second is two parts exactly.
    for bytes in [(16 << 20) + 5, (32 << 20) - 1536] {
        let (rig, file) = (Rig::new(ENDLESS).await, tempfile::NamedTempFile::new().unwrap());
        let (shared, _folder) = with_shared_folder().await;
        let content: Vec<u8> = (0..251).cycle().take(bytes).collect();
        fs::write(&file, &content).unwrap();
        for rig in [rig, shared] {
            let work = rig.work("w").await;
            rig.client().upload_snapshot(&work.lease, SnapshotKind::Model, 1, file.path()).await.unwrap();
            rig.finish(&work, 1.0).await;
            assert!(best_model(&rig).await.unwrap() == content);
        }
    }
}

#[tokio::test]
async fn a_disk_that_is_not_mounted_is_an_outage_and_a_lost_object_is_damage() {
    let (rig, shared) = with_shared_folder().await;
    rig.run_with_model(&[("loss", 1.0)]).await;
    let (mounted, away) = (own_folder(&shared), rig.folder().path().join("away"));
    fs::rename(&mounted, &away).unwrap();
    assert!(matches!(best_model(&rig).await, Err(Error::Unavailable { cause, .. }) if cause.contains("mounted")));
    assert!(matches!(rig.client().upload_data(&away.join("README")).await, Err(Error::Unavailable { .. })));
    assert!(!mounted.exists());
    rig.run(2.0).await;

    fs::rename(&away, &mounted).unwrap();
    fs::remove_file(&objects(&shared)[0]).unwrap();
    assert!(matches!(best_model(&rig).await, Err(Error::Damaged(_))));
}

#[tokio::test]
async fn the_place_is_remembered_and_may_be_mounted_elsewhere() {
    let (rig, shared) = with_shared_folder().await;
    rig.run_with_model(&[("loss", 1.0)]).await;
    let rig = rig.restart_with(|config| config.artifacts = None).await;
    assert_eq!(best_model(&rig).await.unwrap(), b"1 1");

    let (elsewhere, own) = (tempfile::tempdir().unwrap(), own_folder(&shared));
    fs::rename(&own, elsewhere.path().join(own.file_name().unwrap())).unwrap();
    let rig = rig.restart_with(|config| config.artifacts = place_of(elsewhere.path())).await;
    assert_eq!(best_model(&rig).await.unwrap(), b"1 1");
}

#[tokio::test]
async fn a_folder_is_copied_to_a_shared_place_where_readers_and_backups_find_its_artifacts() {
    let (rig, [shared, copy, backup]) = (Rig::in_folder(ENDLESS).await, [(); 3].map(|()| tempfile::tempdir().unwrap()));
    rig.run_with_model(&[("loss", 1.0)]).await;
    let (work, trials) = (rig.work("w").await, rig.trials().await);
    let (from, to) = (Database::Folder(rig.folder()), Folder::new(copy.path()));
    let (target, place) = (Database::Folder(to.clone()), place_of(shared.path()));
    let refusal = async || from.copy_to(&target, place.as_ref()).await.unwrap_err().to_string();
    assert_mentions(&refusal().await, &["an oracle is running"]);

    let mut config = Config::new(rig.folder());
    let _kept = rig.stop().await;
    config.artifacts = place.clone();
    assert_mentions(
        &Oracle::start(config.clone()).await.unwrap_err().to_string(),
        &["its own artifacts", "tuner copy"],
    );
    let summary = from.copy_to(&target, place.as_ref()).await.unwrap();
    assert_eq!((summary.studies, summary.artifacts, objects(&shared).len()), (1, 1, 1));
    assert_mentions(&refusal().await, &["has studies already"]);

    let clone = tempfile::tempdir().unwrap();
    fs::copy(copy.path().join("oracle.db"), clone.path().join("oracle.db")).unwrap();
    let refusal = Oracle::start(Config::new(Folder::new(clone.path()))).await.unwrap_err();
    assert_mentions(&refusal.to_string(), &["is a copy of", "tuner backup"]);

    (config.folder, config.artifacts) = (to.clone(), place_of(backup.path()));
    assert_mentions(&Oracle::start(config).await.unwrap_err().to_string(), &["README", "the same place"]);
    let reader = Reader::open(&to).await.unwrap();
    let model = reader.model(STUDY, None, None).await.unwrap().snapshot.artifact;
    assert_eq!(open_artifact(&to, &reader, &model.sha256).await.unwrap().metadata().unwrap().len(), model.bytes);
    Backup::begin(backup.path()).await.unwrap().of_folder(&reader, &to).await.unwrap();

    let moved = Rig::configured_in_folder(|config| config.folder = to).await;
    assert_eq!(moved.trials().await, trials);
    moved.finish(&work, 2.0).await;
    drop(shared);
    let restored = Rig::configured_in_folder(|config| config.folder = Folder::new(backup.path())).await;
    assert_eq!(best_model(&restored).await.unwrap(), b"1 1");
}

#[tokio::test]
async fn a_copy_gives_out_no_id_of_a_deleted_study_again() {
    let (rig, copy) = (Rig::new(ENDLESS).await, tempfile::tempdir().unwrap());
    rig.create(file("gone", ENDLESS)).await.unwrap();
    rig.client().delete_study("gone").await.unwrap();
    Backup::begin(copy.path()).await.unwrap().of_oracle(&rig.client()).await.unwrap();
    let mut config = Config::new(Folder::new(copy.path().join("new")));
    let server = crate::database::use_servers(&mut config).await;
    let target = config.database.clone().map_or(Database::Folder(config.folder.clone()), Database::Postgres);
    Database::Folder(Folder::new(copy.path())).copy_to(&target, config.artifacts.as_ref()).await.unwrap();

    let moved = Rig::start(config, server, copy).await;
    moved.create(file("next", ENDLESS)).await.unwrap();
    assert_eq!(moved.count("SELECT max(id) FROM studies").await, 3);
    let request = v1::GetStudyRequest { study: "gone".into() };
    assert_refused(moved.grpc().get_study(request).await, Code::NotFound, "no study");
}
