//! The worker, the `tuner` command and the Python package of an earlier release, against today's oracle.
//!
//! `.ci/releases` builds each release, names its folder in `OLDER_RELEASE`, and runs these.

use std::path::PathBuf;
use std::process::Command;

use serde_json::{Value as Json, json};

use crate::releases::assert_holds;
use crate::support::{LONG_TTL, Output, Process, Rig, Signal, column, wait_until};

const WORKER: &str = "tuner-worker --dir old-node --devices cpu --allow-commands";

const MODEL_STUDY: &str = "
    name: demo
    objective: {metric: val_loss, goal: minimize}
    scheduler: hyperband
    executions_per_trial: 2
    sampler: manual
    points: [{lr: 0.1}, {lr: 0.0001}, {lr: 0.0002}]
    space: {units: 4, lr: {type: float, min: 1e-4, max: 1, log: true}}
    train: {model: mlp, data: {path: table.csv, target: kind}, max_steps: 9}";

const COMMAND_STUDY: &str = "
    name: demo
    objective: {metric: loss, goal: minimize}
    max_retries: 0
    sampler: manual
    points: [{x: 5}, {x: 1}, {x: 7}]
    space: {x: {type: int, min: 1, max: 99}}
    train: {command: [python3, train.py], max_steps: 4}";

/// Waits before step 3 while there is a file `hold`, and fails at `x` while there is a file `broken-x`.
const SCRIPT: &str = r#"
import pathlib, time
import tuner_oracle as tuner

x, start = tuner.params()["x"], tuner.restore()
assert not pathlib.Path(f"broken-{x}").exists(), "it is broken"
done = int((start.path / "state").read_text()) if start else 0
print(f"x={x} starts after step {done}", flush=True)
for step in range(done + 1, tuner.execution().max_steps + 1):
    while step == 3 and pathlib.Path("hold").exists():
        time.sleep(0.01)
    tuner.report(loss=x / step, step=step, save=lambda folder: (folder / "state").write_text(str(step)))
"#;

/// Starts a program of the release, as a client of the rig's oracle.
fn start_old(rig: &Rig, line: &str) -> Process {
    let release = PathBuf::from(std::env::var_os("OLDER_RELEASE").expect("`.ci/releases` sets OLDER_RELEASE"));
    let ours =
        rig.command(&if line.starts_with("tuner predict") { line.into() } else { format!("{line} --oracle ORACLE") });
    let mut command = Command::new(release.join("bin").join(line.split(' ').next().unwrap()));
    command.args(ours.get_args()).current_dir(rig.path("")).env_clear();
    command.envs(ours.get_envs().filter_map(|(name, value)| Some((name, value?))));
    rig.spawn(command.env("PYTHONPATH", release.join("python")))
}

#[track_caller]
fn old(rig: &Rig, line: &str) -> Output {
    start_old(rig, line).finish().expect(0, &[])
}

fn with_study(study: &str) -> (Rig, Process) {
    let rig = Rig::new();
    let rows = (0..40).map(|row| format!("{},{}\n", row % 2 * 10 + row % 5, ["a", "b"][row % 2]));
    rig.write("table.csv", &format!("size,kind\n{}", String::from_iter(rows)));
    rig.write("train.py", SCRIPT);
    rig.write("study.yaml", study);
    let oracle = rig.oracle(LONG_TTL);
    (rig, oracle)
}

/// Checks that today's command prints all that the release's does, so that no script that reads it breaks.
fn assert_same_reports(rig: &Rig) {
    let today = |line: &str| rig.run(&format!("{line} --oracle ORACLE")).expect(0, &[]);
    for report in ["studies", "space demo", "trials demo", "best demo", "trace demo"] {
        let line = format!("tuner {report} --csv");
        assert_eq!(today(&line).stdout, old(rig, &line).stdout, "{line}");
    }
    for report in ["studies", "status demo", "space demo", "trials demo", "trial demo 1", "best demo", "logs demo"] {
        let line = format!("tuner {report} --json");
        assert_holds(&today(&line).json(), &old(rig, &line).json(), &line);
        assert_ne!(old(rig, &format!("tuner {report}")).stdout, "", "{report}");
    }
}

#[test]
#[ignore = "needs a build of the release"]
fn a_model_study_is_scheduled_trained_reported_and_backed_up() {
    let (rig, _oracle) = with_study(MODEL_STUDY);
    old(&rig, "tuner create study.yaml");
    old(&rig, &format!("{WORKER} --study demo")).expect(0, &["resuming after step 1"]);
    assert_eq!(column(&rig.trials(), "state"), ["completed", "pruned", "pruned"]);
    assert_eq!(rig.executions("steps"), [9, 9, 1, 0, 1, 0]);
    assert_same_reports(&rig);

    old(&rig, "tuner model demo --out model");
    rig.write("new.csv", "size\n1\n13\n");
    let predicted = old(&rig, "tuner predict model new.csv").stdout;
    assert_eq!(Vec::from_iter(predicted.lines().skip(1).map(|line| &line[..1])), ["a", "b"]);

    assert_eq!(old(&rig, "tuner backup copy --json").json()["artifacts"], rig.artifacts().len());
    assert_eq!(rig.run("tuner trials demo --dir copy --json").json(), Json::from(rig.trials()));
}

#[test]
#[ignore = "needs a build of the release"]
fn a_command_with_the_python_package_resumes_after_its_worker_and_the_oracle_are_killed() {
    let (rig, oracle) = with_study(&format!("{COMMAND_STUDY}\n    scheduler: {{type: asha, min_steps: 3}}"));
    old(&rig, "tuner create study.yaml");
    rig.write("hold", "");
    let worker = start_old(&rig, WORKER);
    rig.wait_for_checkpoint(2);
    worker.kill();
    oracle.kill();
    wait_until("the command to die", || rig.members().is_empty());
    std::fs::remove_file(rig.path("hold")).unwrap();

    let _oracle = rig.oracle(LONG_TTL);
    old(&rig, &format!("{WORKER} --study demo"));
    assert_eq!(column(&rig.trials(), "state"), ["completed", "completed", "pruned"]);
    assert_eq!(rig.executions("score"), [5.0 / 4.0, 1.0 / 4.0, 7.0 / 3.0]);
    assert!(old(&rig, "tuner logs demo --trial 1").stdout.contains("x=5 starts after step 2"));
    old(&rig, "tuner model demo --out model");
    assert_eq!(rig.read("model/state"), "4");
    assert_same_reports(&rig);
}

#[test]
#[ignore = "needs a build of the release"]
fn a_study_is_paused_given_a_point_resumed_retried_edited_and_deleted() {
    let (rig, _oracle) = with_study(COMMAND_STUDY);
    rig.write("broken-7", "");
    for line in ["create study.yaml", "pause demo", "add demo x=42"] {
        old(&rig, &format!("tuner {line}"));
    }
    assert_eq!(old(&rig, "tuner status demo --json").json()["state"], "paused");
    let (_worker, follower) = (start_old(&rig, WORKER), start_old(&rig, "tuner trace demo --follow"));
    old(&rig, "tuner resume demo");
    let ended = || {
        let status = old(&rig, "tuner wait demo --json").json();
        json!([status["completed"], status["failed"]])
    };
    assert_eq!(ended(), json!([3, 1]));
    assert_eq!(follower.finish().expect(0, &[]).stdout.lines().count(), 3 * 4);

    std::fs::remove_file(rig.path("broken-7")).unwrap();
    old(&rig, "tuner retry demo");
    assert_eq!(ended(), json!([4, 0]));
    rig.edit("study.yaml", "{x: 7}", "{x: 7}, {x: 8}");
    old(&rig, "tuner create study.yaml");
    assert_eq!(ended(), json!([5, 0]));
    old(&rig, "tuner delete demo --yes");
    assert_eq!(old(&rig, "tuner studies --json").json(), json!([]));
}

#[test]
#[ignore = "needs a build of the release"]
fn a_study_with_a_newer_key_waits_for_a_newer_worker_and_says_so() {
    if !std::env::var("OLDER_RELEASE").unwrap().ends_with("/0.1.0") {
        return println!("later releases know `train.data.encoding`");
    }
    let (rig, _oracle) = with_study(&MODEL_STUDY.replace("target: kind", "target: kind, encoding: utf-8"));
    rig.write("plain.yaml", &MODEL_STUDY.replace("name: demo", "name: plain"));
    for file in ["study.yaml", "plain.yaml"] {
        rig.run(&format!("tuner create {file} --oracle ORACLE")).expect(0, &[]);
    }
    let worker = start_old(&rig, WORKER);
    old(&rig, "tuner wait plain");
    assert_eq!(rig.trials().len(), 0, "a worker takes from every study in turn, but must leave this one");
    let status = || rig.run("tuner status demo --oracle ORACLE").expect(0, &[]).stdout;
    wait_until("the status to name the key", || status().contains("train.data.encoding"));
    assert_eq!(column(old(&rig, "tuner studies --json").json().as_array().unwrap(), "name"), ["demo", "plain"]);
    start_old(&rig, "tuner status demo").finish().expect(1, &["train.data.encoding"]);

    rig.worker("node").finish().expect(0, &[]);
    assert_eq!(column(&rig.trials(), "state"), ["completed", "pruned", "pruned"]);
    assert_eq!(column(old(&rig, "tuner studies --json").json().as_array().unwrap(), "state"), ["finished"; 2]);
    worker.signal(Signal::TERM);
    worker.finish().expect(0, &[]);
}

#[test]
#[ignore = "needs a build of the release"]
fn a_study_with_newer_values_rules_and_placeholders_is_listed() {
    let (rig, _oracle) = with_study(
        "{name: demo, objective: {metric: loss, goal: minimize}, require: [len(sizes) > 1],
          space: {max_depth: [null], sizes: [[1], [1, 2]]},
          train: {command: [sh, -c, 'echo loss=1', '{max_steps}'], style: space, max_steps: 1}}",
    );
    rig.run("tuner create study.yaml --oracle ORACLE").expect(0, &[]);
    rig.worker("node").finish().expect(0, &[]);
    assert_eq!(column(old(&rig, "tuner studies --json").json().as_array().unwrap(), "state"), ["finished"]);
}
