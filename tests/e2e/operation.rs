//! The programs as an operator runs them: with tokens, TLS, logs and backups. Certificates come from `openssl`.

use std::process::Command;

use serde_json::Value as Json;

use crate::support::{LONG_TTL, Process, Rig, Signal, column, wait_until};

const TOKEN: &str = "hush-hush-writer";
const NEW_KEY: &str = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes";
const OWN_NAME: &str = "-addext subjectAltName=DNS:localhost";

fn guarded() -> Rig {
    let rig = Rig::scripted("max_trials: 1", "", "checkpoint_every: 1");
    rig.write("token", &format!("{TOKEN}\r\n"));
    rig.write("read-token", "hush-hush-reader");
    rig
}

fn openssl(rig: &Rig, line: &str) {
    rig.spawn(Command::new("openssl").args(line.split_whitespace()).current_dir(rig.path(""))).finish().expect(0, &[]);
}

/// Writes `NAME.crt` and `NAME.key`.
fn certificate(rig: &Rig, name: &str, options: &str) {
    openssl(rig, &format!("{NEW_KEY} -subj /CN={name} -out {name}.crt -keyout {name}.key {options}"));
}

/// Starts an oracle with the certificate `name`, and gives its port.
fn with_tls(rig: &Rig, name: &str) -> (Process, String) {
    let tls = format!("--tls-cert {name}.crt --tls-key {name}.key");
    let oracle = rig.start(&format!("oracle-server --listen 127.0.0.1:0 --token-file token {tls}"));
    oracle.wait_for_log("dir=");
    let port = oracle.stderr().split_once("127.0.0.1:").unwrap().1.split(' ').next().unwrap().to_owned();
    (oracle, port)
}

#[test]
fn an_oracle_that_would_be_unsafe_or_unusable_says_why_and_does_not_start() {
    let rig = guarded();
    certificate(&rig, "one", "");
    certificate(&rig, "other", "");
    rig.write("blank", "\n");
    for (options, words) in [
        ("--listen 0.0.0.0:0", "guard it with `--token-file`, or allow that with `--insecure`"),
        ("--listen ORACLE --insecure --kerastuner demo=0.0.0.0:0", "`--kerastuner-insecure`"),
        ("--token-file blank", "visible ASCII"),
        ("--token-file token --read-token-file token", "the same token"),
        ("--read-token-file read-token", "--token-file"),
        ("--tls-cert one.crt", "--tls-key"),
        ("--tls-cert one.key --tls-key one.key", "expected certificates"),
        ("--tls-cert one.crt --tls-key one.crt", "expected a private key"),
        ("--tls-cert one.crt --tls-key other.key", "not the key of the first certificate"),
    ] {
        rig.run(&format!("oracle-server {options}")).expect(2, &[words]);
    }
}

#[test]
fn a_study_runs_over_tls_and_a_client_that_cannot_trust_the_oracle_says_why() {
    let rig = guarded();
    certificate(&rig, "ca", "");
    certificate(&rig, "other", "");
    certificate(&rig, "oracle", &format!("-CA ca.crt -CAkey ca.key -addext basicConstraints=CA:FALSE {OWN_NAME}"));
    let (_oracle, port) = with_tls(&rig, "oracle");
    let oracle = format!("--oracle localhost:{port} --tls-ca ca.crt --token-file token");
    rig.run(&format!("tuner create study.yaml {oracle}")).expect(0, &[]);
    rig.run(&format!("tuner-worker --study demo --dir node {oracle}")).expect(0, &[]);
    rig.run(&format!("tuner model demo --out model {oracle}")).expect(0, &[]);
    assert!(rig.read("model/state").ends_with(" 4"));

    for (options, words) in [
        (format!("https://localhost:{port}"), "name the right one with `--tls-ca`"),
        (format!("localhost:{port} --tls-ca other.crt"), "name the right one with `--tls-ca`"),
        (format!("127.0.0.1:{port} --tls-ca ca.crt"), "not valid for name"),
        (format!("localhost:{port}"), "use `https://`"),
    ] {
        for program in ["tuner status demo", "tuner-worker --dir node"] {
            rig.run(&format!("{program} --token-file token --oracle {options}")).expect(1, &[words]);
        }
    }
    let mut with_system_trust =
        rig.command(&format!("tuner studies --token-file token --oracle https://localhost:{port}"));
    rig.spawn(with_system_trust.env("SSL_CERT_FILE", "ca.crt")).finish().expect(0, &[]);
    // The folder's owner needs neither option.
    rig.run("tuner delete demo --yes").expect(0, &[]);
}

#[test]
fn a_self_signed_certificate_vouches_for_itself_until_it_expires() {
    let rig = guarded();
    certificate(&rig, "oracle", OWN_NAME);
    let ask = || {
        let (_oracle, port) = with_tls(&rig, "oracle");
        rig.run(&format!("tuner studies --oracle localhost:{port} --tls-ca oracle.crt --token-file token"))
    };
    ask().expect(0, &[]);
    openssl(&rig, "x509 -in oracle.crt -key oracle.key -days 0 -out oracle.crt");
    wait_until("it to expire", || ask().stderr.contains("expired"));

    let _plain = rig.oracle(LONG_TTL);
    rig.run("tuner studies --oracle ORACLE --tls-ca oracle.crt").expect(1, &["it speaks plain HTTP"]);
}

#[test]
fn the_read_only_token_shows_a_study_and_cannot_steer_train_or_copy_it() {
    let rig = guarded();
    let _oracle = rig.oracle(&format!("{LONG_TTL} --token-file token --read-token-file read-token"));
    rig.run("tuner create study.yaml").expect(0, &[]);
    let run = |line| rig.run(&format!("{line} --oracle ORACLE --token-file read-token"));
    assert_eq!(run("tuner status demo --json").json()["state"], "running");
    for line in ["tuner pause demo", "tuner-worker --dir node", "tuner backup copy"] {
        run(line).expect(1, &["read-only"]);
    }
}

#[test]
fn a_change_of_token_loses_no_result() {
    let rig = guarded();
    let (oracle, hold) = (rig.oracle(&format!("{LONG_TTL} --token-file token")), rig.hold(1, 1));
    rig.run("tuner create study.yaml").expect(0, &[]);
    let start_worker = || rig.start("tuner-worker --oracle ORACLE --study demo --dir node --token-file token");
    let worker = start_worker();
    hold.reached();
    oracle.kill();
    rig.write("token", "another");
    let _oracle = rig.oracle(&format!("{LONG_TTL} --token-file token"));
    drop(hold);
    worker.wait_for_log("this is not the oracle's token");
    wait_until("the result to reach the outbox", || rig.has_pending_result("node"));
    worker.kill();
    start_worker().finish().expect(0, &["delivered a result"]);
    assert_eq!(rig.starts(), [1]);
}

#[test]
fn a_new_token_and_certificate_take_effect_without_a_restart() {
    let rig = guarded();
    certificate(&rig, "oracle", OWN_NAME);
    let (oracle, port) = with_tls(&rig, "oracle");
    let copy = |from, to| rig.write(to, &rig.read(from));
    let give = |token, authority| (copy("token", token), copy("oracle.crt", authority));
    let options = |token, authority| format!("--oracle localhost:{port} --token-file {token} --tls-ca {authority}");
    give("old-token", "old.crt");
    give("node-token", "node.crt");
    let worker = rig.start(&format!("tuner-worker --study demo --dir node {}", options("node-token", "node.crt")));
    worker.wait_for_log("waiting: there is no study");

    // Neither a file that is half written nor a pair that does not match replaces what works.
    certificate(&rig, "new", OWN_NAME);
    rig.write("token", "");
    copy("new.crt", "oracle.crt");
    oracle.wait_for_log("keeping the certificate from before");
    oracle.wait_for_log("keeping the token from before");
    rig.run(&format!("tuner studies {}", options("old-token", "old.crt"))).expect(0, &[]);

    copy("new.key", "oracle.key");
    rig.write("token", "another");
    oracle.wait_for_log("using the new certificate");
    worker.wait_for_log("this is not the oracle's token");
    rig.run(&format!("tuner studies {}", options("old-token", "new.crt"))).expect(1, &["not the oracle's token"]);
    rig.run(&format!("tuner studies {}", options("token", "old.crt"))).expect(1, &["--tls-ca"]);
    give("node-token", "node.crt");
    rig.run("tuner create study.yaml").expect(0, &[]);
    worker.finish().expect(0, &["the study has finished"]);
}

#[test]
fn json_logs_name_the_study_trial_and_execution_and_never_the_token() {
    let rig = guarded();
    // Only to learn an address.
    rig.oracle(LONG_TTL).kill();
    let start = |line: &str| {
        let mut command = rig.command(&format!("{line} --log-format json --token-file token"));
        rig.spawn(command.env("TUNER_LOG", "trace"))
    };
    let oracle = start("oracle-server --listen ORACLE");
    oracle.wait_for_log("listening on");
    rig.run("tuner create study.yaml --oracle ORACLE --token-file token").expect(0, &[]);
    let worker = start("tuner-worker --oracle ORACLE --study demo --dir node").finish();
    oracle.signal(Signal::TERM);
    for (output, message) in [(oracle.finish(), "attempt started"), (worker, "training")] {
        let log = output.expect(0, &[]).stderr;
        assert!(!log.contains(TOKEN));
        let lines: Vec<Json> = log.lines().map(|line| serde_json::from_str(line).expect(line)).collect();
        let line = lines.iter().find(|line| line["message"] == message).unwrap();
        assert!(line["study"] == "demo" && line["trial"] == 1 && line["execution"] == 1, "{line}");
    }
}

#[test]
fn a_backup_taken_in_the_middle_of_an_execution_resumes_it() {
    let rig = guarded();
    let (oracle, hold) = (rig.serve(LONG_TTL), rig.hold(1, 3));
    let worker = rig.worker("node");
    rig.wait_for_checkpoint(2);
    assert_eq!(rig.run("tuner backup remote --oracle ORACLE --json").json()["artifacts"], rig.artifacts().len());
    assert_eq!(rig.run("tuner backup local --json").json()["artifacts"], rig.artifacts().len());
    rig.run("tuner backup local").expect(2, &["a new or an empty folder"]);
    worker.kill();
    oracle.kill();
    drop(hold);

    for backup in ["remote", "local"] {
        let _oracle = rig.oracle(&format!("300ms --dir {backup}"));
        rig.worker(&format!("{backup}-node")).finish().expect(0, &["resuming after step 2"]);
        let trials = rig.run(&format!("tuner trials demo --dir {backup} --json")).json();
        assert_eq!(column(trials.as_array().unwrap(), "state"), ["completed"]);
    }
}
