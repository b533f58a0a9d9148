//! A command that `tuner` suggests works as it is printed.

use std::fs;
use std::os::unix::fs::symlink;
use std::process::Command;

use crate::support::{Output, Process, Rig, Signal};

const TOKEN: &str = "hush-hush";

/// Starts a line in a shell that finds the three programs.
fn shell(rig: &Rig, line: &str) -> Process {
    if fs::create_dir(rig.path("bin")).is_ok() {
        for name in ["tuner", "tuner-worker", "oracle-server"] {
            symlink(rig.command(name).get_program(), rig.path("bin").join(name)).unwrap();
        }
    }
    let path = format!("{}:{}", rig.path("bin").display(), std::env::var("PATH").unwrap());
    let mut command = Command::new("sh");
    command.args(["-c", &format!("exec {line}")]).current_dir(rig.path("")).env_clear();
    command.env("PATH", path).env("HOME", rig.path("home")).env("TEST_FOLDER", rig.path(""));
    rig.spawn(command.env("CUDA_VISIBLE_DEVICES", ""))
}

#[track_caller]
fn run(rig: &Rig, line: &str) -> Output {
    shell(rig, line).finish().expect(0, &[])
}

/// The suggested command that begins with `start`.
#[track_caller]
fn hint(output: &Output, start: &str) -> String {
    let text = format!("{}{}", output.stdout, output.stderr);
    assert!(!text.contains(TOKEN), "{text}");
    text.split('`').find(|part| part.starts_with(start)).unwrap_or_else(|| panic!("no `{start}` in {text}")).to_owned()
}

/// The port of an oracle that has been started.
fn port(oracle: &Process) -> String {
    oracle.wait_for_log("dir=");
    oracle.stderr().split_once("127.0.0.1:").unwrap().1.split(' ').next().unwrap().to_owned()
}

#[test]
fn hints_lead_to_the_same_folder() {
    let rig = Rig::scripted("max_trials: 1", "", "");
    rig.edit("study.yaml", "name: demo", "name: -a;b");
    let status = || run(&rig, "env TUNER_DIR=\"it's here\" tuner status -- '-a;b'");
    run(&rig, "tuner create study.yaml --dir \"it's here\"");
    run(&rig, "tuner pause --dir \"it's here\" -- '-a;b'");
    assert!(run(&rig, &hint(&status(), "tuner resume")).stdout.contains("running"));

    let oracle = shell(&rig, &(hint(&status(), "oracle-server") + " --listen 127.0.0.1:0"));
    port(&oracle);
    run(&rig, &hint(&status(), "tuner-worker"));
    assert!(status().stdout.contains("1 of 1 ended: 1 completed"));
    assert!(!rig.path("tuner-data").exists());
}

#[test]
fn hints_lead_to_the_same_oracle_with_its_token_and_certificate() {
    let rig = Rig::shell("max_trials: 1", "", "echo loss=1");
    rig.write("my keys/token", TOKEN);
    let key = "-newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=own -addext subjectAltName=DNS:localhost";
    run(&rig, &format!("openssl req -x509 {key} -out 'my keys/crt' -keyout key"));
    let guard = "--token-file 'my keys/token' --tls-cert 'my keys/crt' --tls-key key";
    let oracle = shell(&rig, &format!("oracle-server --listen 127.0.0.1:0 {guard}"));
    let place = format!("--oracle localhost:{} --token-file 'my keys/token' --tls-ca 'my keys/crt'", port(&oracle));
    let tuner = |command: &str| run(&rig, &format!("tuner {command} {place}"));

    run(&rig, &(hint(&tuner("studies"), "tuner create") + " study.yaml"));
    let by_folder = run(&rig, "tuner status demo").stdout;
    assert!(by_folder.contains("` and the oracle's `--token-file`"), "{by_folder}");
    tuner("pause demo");
    run(&rig, &hint(&tuner("status demo"), "tuner resume"));
    run(&rig, &hint(&tuner("status demo"), "tuner-worker"));
    assert_eq!(run(&rig, &hint(&tuner("trace demo"), "tuner trials")).json()[0]["score"], 1.0);
}

#[test]
fn the_hints_of_a_run_lead_to_its_folder() {
    let rig = Rig::shell("max_trials: 1, max_retries: 0", "", "[ -e mended ] && echo loss=1");
    let failed = shell(&rig, "tuner run study.yaml --dir='-my runs'");
    let failed = failed.finish().expect(1, &["no trial completed"]);
    assert!(run(&rig, &hint(&failed, "tuner trials")).stdout.contains("failed"));

    rig.write("mended", "");
    let status = run(&rig, &hint(&run(&rig, "tuner retry demo --dir='-my runs'"), "tuner status"));
    let finished = run(&rig, &(hint(&status, "tuner run") + " study.yaml"));
    let dashboard = shell(&rig, &hint(&finished, "tuner dashboard"));
    dashboard.wait_for_log("Open that address");
    dashboard.signal(Signal::TERM);
    dashboard.finish().expect(0, &[]);
    assert!(!rig.path("tuner-data").exists());
}
