//! A study's code travels with it, and each trial knows which code it ran.

use std::fs::{self, File};
use std::os::unix::fs::{PermissionsExt, symlink};
use std::process::Command;

use serde_json::{Value as Json, json};

use crate::support::{LONG_TTL, Rig, column, wait_until};

pub const RUN: &str = "tuner run project/study.yaml";
const CREATE: &str = "tuner create project/study.yaml";

/// A study in the folder `project` that runs `script`, with its parameter as `$1`. `settings` are top-level keys.
pub fn project(settings: &str, script: &str) -> Rig {
    let rig = Rig::new();
    let study = format!(
        "{{name: demo, objective: {{metric: loss, goal: minimize}}, space: {{x: {{type: int, min: 1, max: 99}}}},
          train: {{command: [sh, train.sh, '{{x}}'], code: .}}, {settings}}}"
    );
    rig.write("project/study.yaml", &study);
    rig.write("project/train.sh", &format!("set -e\n{script}\n"));
    rig
}

fn runnable(rig: &Rig, name: &str, script: &str) {
    rig.write(name, &format!("#!/bin/sh\n{script}\n"));
    fs::set_permissions(rig.path(name), fs::Permissions::from_mode(0o755)).unwrap();
}

fn hashes(rig: &Rig) -> Vec<Json> {
    column(&column(&rig.trials(), "code"), "sha256")
}

fn git(rig: &Rig, line: &str) -> String {
    let mut git = Command::new("git");
    git.args(["-c", "user.name=test", "-c", "user.email=test@example.com"]).args(line.split(' '));
    let output = git.env_clear().current_dir(rig.path("project")).output().unwrap();
    assert!(output.status.success(), "{output:?}");
    String::from_utf8(output.stdout).unwrap().trim().to_owned()
}

#[test]
fn a_worker_with_an_empty_folder_trains_each_attempt_in_a_copy_of_its_own() {
    let rig = project("max_trials: 3", "test ! -e mark; touch mark; bin/score");
    runnable(&rig, "project/bin/score", "echo loss=$(cat shared/value)");
    rig.write("elsewhere/value", "7");
    symlink("../elsewhere", rig.path("project/shared")).unwrap();
    symlink("nowhere", rig.path("project/broken")).unwrap();
    symlink(".", rig.path("project/circle")).unwrap();
    let _oracle = rig.oracle(LONG_TTL);
    rig.run(CREATE).expect(0, &["3 files", "left out: `broken`, `circle`"]);
    for folder in ["project", "elsewhere"] {
        fs::remove_dir_all(rig.path(folder)).unwrap();
    }
    rig.worker("node").finish().expect(0, &[]);
    assert_eq!(column(&rig.trials(), "score"), [7.0; 3]);
    assert_eq!(rig.executions("attempts"), [1; 3]);
}

#[test]
fn only_code_is_in_a_snapshot() {
    let rig = project("max_trials: 1", r#"find . -type f | sort > "$TEST_FOLDER/found"; echo loss=1"#);
    rig.write(".gitignore", "*\n");
    rig.write("project/.gitignore", "\u{feff}*.log\r\n*.txt\r\n");
    rig.write("project/.tunerignore", "!kept.txt\nnotes.md\n");
    rig.write("project/lib/.gitignore", "local.py\n");
    for name in
        "a.log b.txt kept.txt notes.md lib/local.py lib/net.py lib/__pycache__/net.pyc env/pyvenv.cfg key".split(' ')
    {
        rig.write(&format!("project/{name}"), "text");
    }
    let run = || {
        let mut run = rig.command("tuner run project/study.yaml --dir project/results");
        rig.spawn(run.env("TUNER_TOKEN_FILE", "project/key")).finish().expect(0, &[])
    };
    run();
    assert_eq!(
        rig.read("found"),
        "./.gitignore\n./.tunerignore\n./kept.txt\n./lib/.gitignore\n./lib/net.py\n./train.sh\n"
    );

    rig.edit("project/study.yaml", "max_trials: 1", "max_trials: 2");
    rig.write("project/lib/net.py", "text");
    assert!(!run().stderr.contains("changed"));
    let trials = rig.run("tuner trials demo --dir project/results --json").json();
    assert_eq!(trials[0]["code"], trials[1]["code"]);

    fs::write(rig.path("project/.gitignore"), b"# donn\xe9es\n*.txt\n").unwrap();
    rig.run("tuner check project/study.yaml").expect(2, &[".gitignore is not UTF-8"]);
}

#[test]
fn a_snapshot_records_its_commit_and_has_what_git_tracks() {
    let rig = project("max_trials: 1", "test ! -e data/key; echo loss=$(cat data/added)");
    rig.write("project/.gitignore", "data/\n");
    rig.write("project/.tunerignore", "key\n");
    rig.write("project/data/key", "");
    rig.write("project/data/added", "3");
    for line in ["init -q", "add -f train.sh .gitignore .tunerignore data", "commit -qm first"] {
        git(&rig, line);
    }
    rig.run(RUN).expect(0, &[]);
    rig.write("project/data/added", "4");
    rig.edit("project/study.yaml", "max_trials: 1", "max_trials: 2");
    rig.run(RUN).expect(0, &[]);
    let code = column(&rig.trials(), "code");
    assert_eq!(column(&code, "commit"), [git(&rig, "rev-parse HEAD").as_str(); 2]);
    assert_eq!(column(&code, "dirty"), [false, true]);
}

#[test]
fn an_oversized_snapshot_is_refused_with_its_largest_files() {
    let rig = project("max_trials: 1", "test -e weights.bin; echo loss=1");
    File::create(rig.path("project/weights.bin")).unwrap().set_len(101 << 20).unwrap();
    rig.run(RUN).expect(2, &["line 2: `train.code`", "largest files are `weights.bin` (101.0 MiB), `train.sh`"]);
    rig.edit("project/study.yaml", "code: .", "code: {path: ., link: weights.bin}");
    rig.run(RUN).expect(0, &[]);
}

#[test]
fn a_path_that_is_left_out_is_linked_or_explained() {
    let rig = project("max_trials: 1, max_retries: 0", "cat data/value ../more");
    rig.write("project/.gitignore", "data/\n.venv/\n");
    rig.write("project/data/value", "loss=2\n");
    rig.write("more", "");
    runnable(&rig, "project/.venv/bin/shell", r#"exec sh "$@""#);
    rig.edit("project/study.yaml", "[sh,", "[.venv/bin/shell,");
    let attempt = || rig.run("tuner try project/study.yaml");
    attempt().expect(1, &["linked, not sent: `.venv`", "leaves out `data`", "link: [data]"]);
    rig.edit("project/study.yaml", "code: .", "code: ., data: {path: data}");
    attempt().expect(1, &["has nothing from outside"]);
    rig.edit("project/study.yaml", "code: .", "code: {path: ., link: [../more]}");
    attempt().expect(0, &[]);

    let _oracle = rig.oracle(LONG_TTL);
    rig.run(CREATE).expect(0, &[]);
    fs::rename(rig.path("project"), rig.path("moved")).unwrap();
    rig.worker("node").finish().expect(1, &[".venv does not travel with `train.code`, and this node lacks it"]);
    rig.run("tuner resume demo").expect(0, &[]);
    rig.spawn(rig.worker_command("node").args(["--workdir", "moved"])).finish().expect(0, &[]);
}

#[test]
fn a_trial_keeps_its_code_and_the_oracle_keeps_that_for_it() {
    let wait = r#"[ $TUNER_EXECUTION = 1 ] || [ -e "$TEST_FOLDER/go" ] || { touch "$TEST_FOLDER/waits"; sleep 999; }"#;
    let rig = project("max_trials: 2, executions_per_trial: 2", &format!("{wait}\necho loss=1"));
    let run = rig.start(RUN);
    wait_until("the second execution", || rig.path("waits").exists());
    run.kill();
    rig.write("go", "");
    rig.edit("project/train.sh", "loss=1", "loss=2");
    rig.write("project/new.py", "");
    rig.run(RUN).expect(0, &["edited `train.sh`; added `new.py`", "from trial 2 on", "their earlier code: 1."]);
    assert_eq!(rig.executions("score"), [1.0, 1.0, 2.0, 2.0]);
    assert_ne!(hashes(&rig)[0], hashes(&rig)[1]);

    for loss in ["loss=3", "loss=4"] {
        rig.write("project/train.sh", loss);
        rig.run(CREATE).expect(0, &["from trial 3 on"]);
    }
    assert_eq!(rig.artifacts().len(), 3, "those of the two trials, and the latest");
    rig.run("tuner backup copy").expect(0, &[]);
    rig.run("tuner delete demo").expect(0, &[]);
    assert!(rig.artifacts().is_empty());
    assert_eq!(rig.run("tuner reproduce demo --trial 1 --dir copy --json").json()["same"], true);
}

#[test]
fn a_failed_trial_starts_over_with_mended_code() {
    let save = r#"touch "$TUNER_CHECKPOINT_DIR/one"; echo '{"step": 1, "loss": 5, "checkpoint": "one"}' > "$TUNER_METRICS_FILE""#;
    let rig = project("max_trials: 1, max_retries: 0", &format!("{save}; exit 3"));
    rig.run(RUN).expect(1, &[]);
    rig.write("project/train.sh", "echo loss=${TUNER_RESUME_STEP:-0}");
    rig.run(CREATE).expect(0, &[]);
    rig.run("tuner retry demo").expect(0, &[]);
    rig.run(RUN).expect(0, &[]);
    assert_eq!(rig.executions("score"), [0.0]);
}

#[test]
fn run_refuses_code_that_was_sent_after_it_started() {
    let wait = r#"touch "$TEST_FOLDER/waits"; until [ -e "$TEST_FOLDER/go" ]; do sleep 0.05; done; echo loss=1"#;
    let rig = project("max_trials: 2", wait);
    let run = rig.start(RUN);
    wait_until("the first trial", || rig.path("waits").exists());
    rig.write("project/train.sh", r#"touch "$TEST_FOLDER/ran""#);
    rig.run(CREATE).expect(0, &[]);
    rig.write("go", "");
    run.finish().expect(1, &["not allowed to run code that was sent after it started"]);
    assert!(!rig.path("ran").exists());
}

#[test]
fn without_code_a_changed_script_is_noticed() {
    let rig = project("max_trials: 1", "echo loss=1");
    rig.edit("project/study.yaml", ", code: .", "");
    assert!(!rig.run(RUN).expect(0, &[]).stderr.contains("changed"));
    rig.write("project/train.sh", "echo loss=1; echo '#' >> train.sh\n");
    rig.run("tuner reproduce demo").expect(0, &["its code was not recorded", "`train.sh` has changed"]);
    rig.edit("project/study.yaml", "max_trials: 1", "max_trials: 2");
    let log = rig.run(RUN).expect(0, &[]).stderr;
    assert_eq!(log.matches("`train.sh` has changed").count(), 2, "at the start, and during the search: {log}");
    assert_eq!(hashes(&rig), [Json::Null, Json::Null]);
}

#[test]
fn what_init_writes_runs_with_ignored_and_large_files() {
    let rig = Rig::new();
    rig.write("project/.gitignore", "data/\nruns/\n");
    rig.write(
        "project/fit.sh",
        "set -e; test -e big.bin; test ! -e 'runs/old'; touch runs/new; cat data/first ../second",
    );
    for (name, text) in [("project/data/first", "val_loss="), ("second", "3\n"), ("project/runs/old", "")] {
        rig.write(name, text);
    }
    File::create(rig.path("project/big.bin")).unwrap().set_len(101 << 20).unwrap();
    let within = |line| rig.spawn(rig.command(line).current_dir(rig.path("project"))).finish();
    assert!(within("tuner init -- sh fit.sh").expect(0, &[]).stdout.ends_with("  tuner try study.yaml\n"));
    assert_eq!(within("tuner try study.yaml --json").json()["score"], json!(3.0));
    assert!(!rig.path("project/runs/new").exists());
}

#[test]
fn an_ignored_folder_for_results_is_each_attempts_own() {
    let rig = project("max_trials: 2", "test ! -e $2/last; touch $2/last; echo loss=$1");
    rig.write("project/.gitignore", "runs/\n");
    rig.write("project/runs/last", "");
    rig.edit("project/study.yaml", "'{x}'", "'{x}', runs");
    rig.run(RUN).expect(0, &["unless under `link`: `runs`"]);
    assert_eq!(column(&rig.trials(), "state"), ["completed"; 2]);
}

#[test]
fn absolute_paths_into_the_code_lead_to_its_copy() {
    let rig = project("max_trials: 1", r#"cat "${LIB_PATH#*:}/name" "$1""#);
    rig.write("project/lib/name", "lo");
    rig.write("project/c.json", r#"{"x": 1}"#);
    rig.write("project/value", "ss=4\n");
    let top = rig.path("project").canonicalize().unwrap().display().to_string();
    let command = format!("[sh, -c, 'sh {top}/train.sh {top}/value', '{{config}}'], config: {top}/c.json");
    rig.edit("project/study.yaml", "[sh, train.sh, '{x}']", &format!("{command}, env: {{LIB_PATH: '/usr:{top}/lib'}}"));
    let _oracle = rig.oracle(LONG_TTL);
    rig.run(CREATE).expect(0, &[]);
    fs::remove_dir_all(rig.path("project")).unwrap();
    rig.worker("node").finish().expect(0, &[]);
    assert_eq!(rig.executions("score"), [4.0]);
}
