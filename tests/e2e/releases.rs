//! Folders that earlier releases wrote, which every later one must open whole and resume.
//!
//! `tests/fixtures/VERSION/` holds the folders of an oracle and a worker, and what they showed before and after
//! they were resumed. To write this release's:
//!
//! ```sh
//! cargo test --workspace --test e2e write_fixture -- --ignored
//! ```

use std::fs::{self, File};
use std::path::{Path, PathBuf};

use flate2::Compression;
use flate2::read::GzDecoder;
use flate2::write::GzEncoder;
use serde_json::{Value as Json, json};

use crate::support::{LONG_TTL, Rig, Signal, column, is_alive, wait_until};

/// Those of the scripted model, whose every number is exact.
const STUDIES: [&str; 2] = ["demo", "ladder"];

fn fixtures() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("fixtures")
}

/// All that a user can get out of the oracle's folder, but for what changes with the time of day.
fn contents(rig: &Rig) -> Json {
    let study = |name| {
        let show = |command| rig.run(&format!("tuner {command} {name} --json")).json();
        let trace = rig.run(&format!("tuner trace {name}")).expect(0, &[]).stdout;
        let trace: Vec<Json> = trace.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
        let mut logs = show("logs");
        for attempt in logs.as_array_mut().unwrap() {
            attempt.as_object_mut().unwrap().retain(|key, _| ["trial", "outcome", "output"].contains(&key.as_str()));
        }
        let _ = fs::remove_dir_all(rig.path("model"));
        rig.run(&format!("tuner model {name} --out model"));
        let (state, model) = (&show("status")["state"], rig.read("model/state"));
        json!({"state": state, "trials": show("trials"), "trace": trace, "logs": logs, "model": model})
    };
    STUDIES.into_iter().map(|name| (name.to_owned(), study(name))).collect()
}

/// Ends the scripted studies, and gives the results and the steps that it took.
fn resume(rig: &Rig) -> Json {
    rig.worker("node").finish().expect(0, &["delivered a result", "resuming after step 2"]);
    rig.run("tuner resume ladder").expect(0, &[]);
    rig.run("tuner-worker --oracle ORACLE --study ladder --dir node").expect(0, &["resuming after step 1"]);
    let mut steps: Vec<_> =
        rig.journal("step").iter().map(|step| format!("{}: {}", step["seed"], step["step"])).collect();
    steps.sort();
    let result = |name| {
        let trials = rig.run(&format!("tuner trials {name} --json")).json();
        ["params", "state", "score"].map(|field| column(trials.as_array().unwrap(), field))
    };
    json!({"results": STUDIES.map(result), "steps": steps})
}

/// Ends the built-in model's study, and gives the classes that its model and an old one predict.
fn resume_built_in(rig: &Rig) -> Json {
    rig.run("tuner resume halted").expect(0, &[]);
    rig.run("tuner-worker --oracle ORACLE --study halted --dir node").expect(0, &["resuming after step 1"]);
    rig.write("new.csv", "size,colour\n1,red\n13,blue\n");
    let predict = |name| {
        rig.run(&format!("tuner model {name} --out {name}")).expect(0, &[]);
        let table = rig.run(&format!("tuner predict {name} new.csv")).expect(0, &[]).stdout;
        Vec::from_iter(table.lines().skip(1).map(|line| line.split(',').next().unwrap().to_owned()))
    };
    json!(["finished", "halted"].map(predict))
}

/// A later release may add keys to an object, and nothing else.
#[track_caller]
pub fn assert_holds(found: &Json, recorded: &Json, path: &str) {
    match (found, recorded) {
        (Json::Object(_), Json::Object(recorded)) => {
            recorded.iter().for_each(|(key, value)| assert_holds(&found[key], value, &format!("{path}.{key}")));
        }
        (Json::Array(found), Json::Array(recorded)) if found.len() == recorded.len() => {
            for (index, (found, recorded)) in found.iter().zip(recorded).enumerate() {
                assert_holds(found, recorded, &format!("{path}[{index}]"));
            }
        }
        _ => assert_eq!(found, recorded, "at {path}"),
    }
}

/// Opens and resumes a copy of a fixture, after `move_it` has had its turn.
fn observe(fixture: &Path, move_it: impl Fn(&Rig)) -> Json {
    let rig = Rig::new();
    let archive = File::open(fixture.join("folders.tar.gz")).unwrap();
    tar::Archive::new(GzDecoder::new(archive)).unpack(rig.path("")).unwrap();
    move_it(&rig);
    let opened = contents(&rig);
    for command in ["backup copy", "report ladder --out report.html", "trials demo --full", "compare demo ladder"] {
        rig.run(&format!("tuner {command}")).expect(0, &[]);
    }
    // Only an oracle brings a database up to date.
    rig.oracle(LONG_TTL).kill();
    assert_eq!(contents(&rig), opened);
    let _oracle = rig.oracle("300ms");
    json!({"opened": opened, "resumed": resume(&rig), "predicted": resume_built_in(&rig)})
}

#[test]
fn the_folders_of_every_release_open_whole_and_resume_to_the_same_end() {
    check_all(|_| {});
}

pub fn check_all(move_it: impl Fn(&Rig)) {
    assert!(fixtures().join(env!("CARGO_PKG_VERSION")).is_dir(), "this release has no fixture; see this file's top");
    for fixture in fs::read_dir(fixtures()).unwrap().map(|entry| entry.unwrap().path()) {
        let recorded: Json = serde_json::from_slice(&fs::read(fixture.join("recorded.json")).unwrap()).unwrap();
        assert_holds(&observe(&fixture, &move_it), &recorded, &fixture.display().to_string());
    }
}

/// Leaves a built-in model, its data, and its checkpoint at a rung, behind a trial that has halted the study.
fn built_in_studies(rig: &Rig) {
    let row =
        |row: usize| format!("{},{},{}\n", row % 2 * 10 + row % 5, ["red", "blue"][row / 2 % 2], ["a", "b"][row % 2]);
    rig.write("table.csv", &format!("size,colour,kind\n{}", String::from_iter((0..40).map(row))));
    for (name, settings, status) in [
        ("finished", "points: [{lr: 0.1}]", 0),
        ("halted", "points: [{lr: 0.1}, {lr: 1e30}], scheduler: hyperband, on_error: abort", 1),
    ] {
        let study = format!(
            "{{name: {name}, objective: {{metric: val_loss, goal: minimize}}, sampler: manual, {settings},
              space: {{units: 4, lr: {{type: choice, values: [0.1, 1e30]}}}},
              train: {{model: mlp, data: {{path: table.csv, target: kind}}, max_steps: 9}}}}"
        );
        rig.write("table.yaml", &study);
        rig.run("tuner run table.yaml --workers 1").expect(status, &[]);
    }
}

/// Leaves executions that are completed, failed, interrupted, in an outbox, and paused at a rung.
fn interrupted_studies() -> Rig {
    let points = "sampler: manual, points: [{x: 5}, {x: 95}, {x: 1}, {x: 7}, {x: 9}]";
    let rig = Rig::scripted(&format!("max_retries: 0, {points}"), "crash_from: 90", "checkpoint_every: 1");
    built_in_studies(&rig);
    let oracle = rig.serve(LONG_TTL);
    let (third, fourth) = (rig.hold(3, 3), rig.hold(4, 2));
    let lost = rig.worker("lost");
    third.reached();
    wait_until("the third trial's checkpoint", || rig.executions("checkpoint_step")[2] == 2);
    lost.kill();
    wait_until("its trainer to die", || !is_alive(third.reached()));
    drop(third);
    let stranded = rig.worker("node");
    wait_until("the fourth trial", || rig.journal("held").len() == 2);

    rig.script(&format!("scheduler: hyperband, {points}").replace("{x: 95}, ", ""), "", "");
    rig.edit("study.yaml", "name: demo", "name: ladder");
    rig.run("tuner create study.yaml").expect(0, &[]);
    let hold = rig.hold(6, 1);
    let climber = rig.start("tuner-worker --oracle ORACLE --study ladder --dir climber");
    hold.reached();
    rig.run("tuner pause ladder").expect(0, &[]);
    drop(hold);
    climber.wait_for_log("the study is paused");
    climber.signal(Signal::TERM);
    climber.finish().expect(0, &[]);

    oracle.kill();
    drop(fourth);
    wait_until("the result to reach the outbox", || rig.has_pending_result("node"));
    stranded.kill();
    rig
}

#[test]
#[ignore = "replaces this release's fixture"]
fn write_fixture() {
    let (rig, fixture) = (interrupted_studies(), fixtures().join(env!("CARGO_PKG_VERSION")));
    fs::create_dir_all(&fixture).unwrap();
    let file = File::create(fixture.join("folders.tar.gz")).unwrap();
    let mut archive = tar::Builder::new(GzEncoder::new(file, Compression::best()));
    archive.mode(tar::HeaderMode::Deterministic);
    for folder in ["tuner-data", "node"] {
        archive.append_dir_all(folder, rig.path(folder)).unwrap();
    }
    archive.into_inner().unwrap().finish().unwrap();

    let recorded = observe(&fixture, |_| {});
    let states = |name: &str| column(recorded["opened"][name]["trials"].as_array().unwrap(), "state");
    assert_eq!(states("demo"), ["completed", "failed", "running", "running"]);
    assert_eq!(states("ladder"), ["paused", "paused"]);
    assert_ne!(recorded["opened"]["demo"]["model"], "");
    assert_eq!(recorded["predicted"], json!([["a", "b"], ["a", "b"]]));
    fs::write(fixture.join("recorded.json"), format!("{recorded:#}\n")).unwrap();
}
