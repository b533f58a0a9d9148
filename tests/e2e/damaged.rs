//! A damaged database, which is named as such and left as it is.

use std::collections::BTreeMap;
use std::fs;
use std::path::PathBuf;

use crate::support::{LONG_TTL, Rig, Signal, column};

const DATABASE: &str = "tuner-data/oracle.db";
const PAGE: usize = 4096;

/// One trial is done, and another is due. The oracle has folded its log into the database.
fn half_a_study() -> Rig {
    let rig = Rig::scripted("max_trials: 1", "", "");
    let oracle = rig.serve(LONG_TTL);
    rig.worker("node").finish().expect(0, &[]);
    rig.edit("study.yaml", "max_trials: 1", "max_trials: 2");
    rig.run("tuner create study.yaml").expect(0, &[]);
    oracle.signal(Signal::TERM);
    oracle.finish().expect(0, &[]);
    rig
}

/// The database, its log and the artifacts.
fn files(rig: &Rig) -> BTreeMap<PathBuf, Vec<u8>> {
    let paths = rig.artifacts().into_iter().chain([rig.path(DATABASE), rig.path("tuner-data/oracle.db-wal")]);
    paths.filter_map(|path| Some((path.clone(), fs::read(path).ok()?))).collect()
}

fn overwritten(sound: &[u8], from: usize, length: usize) -> Vec<u8> {
    let mut bytes = sound.to_vec();
    bytes[from..from + length].fill(0xa5);
    bytes
}

#[test]
fn a_damaged_database_is_named_and_left_untouched_and_a_sound_copy_goes_on() {
    let rig = half_a_study();
    let sound = fs::read(rig.path(DATABASE)).unwrap();
    let cut_short = [0, 1, 50, PAGE, sound.len() / 2, sound.len() - PAGE].map(|length| sound[..length].to_vec());
    let bad_pages = (0..12).map(|page| overwritten(&sound, page * PAGE, PAGE));
    for (index, damaged) in cut_short.into_iter().chain(bad_pages).enumerate() {
        fs::write(rig.path(DATABASE), damaged).unwrap();
        let before = files(&rig);
        for (line, status) in [("oracle-server --listen ORACLE", 2), ("tuner run study.yaml", 1)] {
            rig.run(line).expect(status, &["oracle.db", "damaged", "restore a backup"]);
            assert!(files(&rig) == before, "`{line}` changed the folder after damage {index}");
        }
    }
    fs::write(rig.path(DATABASE), sound).unwrap();
    rig.run("tuner run study.yaml").expect(0, &[]);
    assert_eq!(rig.starts(), [1, 1]);
}

#[test]
fn the_log_of_a_crash_is_not_folded_into_a_damaged_database() {
    let rig = half_a_study();
    let oracle = rig.oracle(LONG_TTL);
    rig.run("tuner pause demo").expect(0, &[]);
    oracle.kill();
    let sound = fs::read(rig.path(DATABASE)).unwrap();
    fs::write(rig.path(DATABASE), overwritten(&sound, sound.len() / 2, sound.len() / 4)).unwrap();
    let before = files(&rig);
    rig.run("oracle-server --listen ORACLE").expect(2, &["damaged"]);
    assert!(files(&rig) == before);
}

#[test]
fn an_oracle_that_meets_damage_writes_no_more_and_its_workers_go_on_with_a_sound_copy() {
    let rig = half_a_study();
    let (sound, oracle) = (fs::read(rig.path(DATABASE)).unwrap(), rig.oracle(LONG_TTL));
    fs::write(rig.path(DATABASE), overwritten(&sound, PAGE, sound.len() - PAGE)).unwrap();
    let worker = rig.worker("node");
    worker.wait_for_log("the oracle's database is damaged");
    oracle.wait_for_log("the oracle's database is damaged");
    let before = files(&rig);
    // This needs only pages that the oracle has in memory.
    rig.run("tuner pause demo --oracle ORACLE").expect(1, &["damaged"]);
    oracle.kill();
    assert!(files(&rig) == before);

    fs::write(rig.path(DATABASE), sound).unwrap();
    let _oracle = rig.oracle(LONG_TTL);
    worker.finish().expect(0, &[]);
    assert_eq!(column(&rig.trials(), "state"), ["completed"; 2]);
}
