//! Every worker trains on the bytes that the study was created with.

use std::fs::{self, File};

use crate::support::{LONG_TTL, Rig};

fn with_data() -> Rig {
    let rig = Rig::scripted("max_trials: 1", "", "data: {path: data}");
    rig.write("data/part.txt", "first");
    rig
}

#[test]
fn data_may_move_between_runs_but_not_change() {
    let rig = with_data();
    rig.run("tuner run study.yaml").expect(0, &[]);
    fs::rename(rig.path("data"), rig.path("moved")).unwrap();
    rig.script("max_trials: 2", "", "data: {path: moved}");
    rig.run("tuner run study.yaml").expect(0, &["2 completed"]);
    rig.write("moved/part.txt", "second");
    rig.run("tuner run study.yaml").expect(2, &["line 3: `train.data.path`: its content has changed"]);
    assert_eq!(rig.artifacts().len(), 3, "two models, and only the first data");
}

#[test]
fn damaged_data_in_the_oracle_is_named_with_its_mend() {
    let rig = with_data();
    let _oracle = rig.serve(LONG_TTL);
    fs::write(&rig.artifacts()[0], "rot").unwrap();
    rig.worker("node").finish().expect(1, &["`train.data.path`; `tuner create` sends it again"]);
    rig.run("tuner create study.yaml").expect(0, &[]);
    rig.worker("node").finish().expect(0, &[]);
}

#[test]
fn a_damaged_copy_on_a_worker_is_fetched_again() {
    let rig = with_data();
    rig.run("tuner run study.yaml").expect(0, &[]);
    let only_entry = |folder: std::path::PathBuf| fs::read_dir(folder).unwrap().next().unwrap().unwrap().path();
    let copy = only_entry(only_entry(rig.path("tuner-data/worker")).join("data")).join("data/part.txt");
    fs::write(&copy, "wrong").unwrap();
    rig.edit("study.yaml", "max_trials: 1", "max_trials: 2");
    rig.run("tuner run study.yaml").expect(0, &[]);
    assert_eq!(fs::read_to_string(copy).unwrap(), "first");
}

#[test]
fn large_data_stays_at_its_path_and_a_different_copy_is_refused() {
    let rig = with_data();
    File::create(rig.path("data/large.bin")).unwrap().set_len(257 << 20).unwrap();
    let _oracle = rig.serve(LONG_TTL);
    assert!(rig.artifacts().is_empty());
    rig.write("data/part.txt", "other");
    rig.worker("node").finish().expect(1, &["is not the data that the study was created with"]);
    rig.write("data/part.txt", "first");
    rig.run("tuner create study.yaml").expect(0, &[]);
    rig.worker("node").finish().expect(0, &[]);
}
