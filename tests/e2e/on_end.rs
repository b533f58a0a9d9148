//! The command that runs when a study ends.

use crate::support::{LONG_TTL, Process, Rig, Signal, is_alive, wait_until};

const NOTE: &str = r#"echo "$TUNER_STUDY $TUNER_STATE ${TUNER_BEST_TRIAL-none} ${TUNER_BEST_SCORE-none}" >> ends"#;
/// Its first run waits for as long as it lives.
const WAIT_ONCE: &str = "mkdir begun && { sleep 1000 & echo $! > pid; wait; }";

/// A study of two trials whose `on_end` runs `script` in a shell.
fn ending_with(script: &str) -> Rig {
    let settings = "on_end: [sh, end.sh], sampler: manual, points: [{x: 5}, {x: 2}, {x: 1}], max_trials: 2";
    let rig = Rig::shell(settings, "", "echo loss=${1#--x=}.5");
    rig.write("end.sh", script);
    rig
}

fn allowing_commands(rig: &Rig, options: &str) -> Process {
    rig.oracle(&format!("{LONG_TTL} --allow-commands {options}"))
}

fn train(rig: &Rig) {
    rig.run("tuner create study.yaml --oracle ORACLE").expect(0, &[]);
    rig.worker("node").finish().expect(0, &[]);
}

fn warnings(rig: &Rig) -> String {
    let study = rig.call(async |client| client.study("demo").await);
    study.warnings.into_iter().map(|warning| warning.message).collect()
}

#[test]
fn it_runs_once_for_each_end_and_tuner_run_waits_for_it() {
    let rig = ending_with(&format!("sleep 0.2; {NOTE}; echo $TUNER_REASON > reason"));
    for _ in 0..2 {
        rig.run("tuner run study.yaml").expect(0, &[]);
        assert_eq!(rig.read("ends"), "demo finished 2 2.5\n");
    }
    assert_eq!(rig.read("reason"), "the budget is used up after 2 trials\n");
    rig.edit("study.yaml", "max_trials: 2", "max_trials: 3");
    rig.run("tuner run study.yaml").expect(0, &[]);
    assert_eq!(rig.read("ends"), "demo finished 2 2.5\ndemo finished 3 1.5\n");
}

#[test]
fn it_runs_at_a_halt_in_the_folder_of_the_study_file() {
    let rig = ending_with("");
    rig.write("sub/study.yaml", &rig.read("study.yaml"));
    rig.write("sub/train.sh", "echo other=1");
    rig.write("sub/end.sh", &format!("{NOTE}; test -e $TUNER_DIR/oracle.db && touch found"));
    rig.run("tuner run sub/study.yaml").expect(1, &["halted"]);
    assert_eq!(rig.read("sub/ends"), "demo halted none none\n");
    assert!(rig.path("sub/found").exists());
}

#[test]
fn neither_a_single_trial_nor_the_renaming_by_fresh_runs_it() {
    let rig = ending_with(NOTE);
    for command in ["try study.yaml", "run study.yaml", "reproduce demo", "run study.yaml --fresh"] {
        rig.run(&format!("tuner {command}")).expect(0, &[]);
    }
    assert_eq!(rig.read("ends"), "demo finished 2 2.5\n".repeat(2));
    // Commands run in order, so one that was left due would come before this study's.
    let _oracle = allowing_commands(&rig, "");
    rig.edit("study.yaml", "max_trials: 2", "max_trials: 3");
    train(&rig);
    wait_until("the last end", || rig.read("ends").ends_with("1.5\n"));
    assert_eq!(rig.read("ends").lines().count(), 3);
}

#[test]
fn an_oracle_refuses_the_study_unless_it_allows_commands() {
    let rig = ending_with(NOTE);
    let _oracle = rig.oracle(LONG_TTL);
    let refusal = rig.run("tuner create study.yaml --oracle ORACLE");
    assert!(refusal.code != Some(0) && refusal.stderr.contains("`--allow-commands`"), "{refusal:?}");
}

#[test]
fn it_stays_due_with_a_warning_until_an_oracle_allows_it() {
    let rig = ending_with(NOTE);
    rig.run("tuner create study.yaml").expect(0, &[]);
    let oracle = rig.oracle(LONG_TTL);
    rig.worker("node").finish().expect(0, &[]);
    wait_until("the warning", || warnings(&rig).contains("`--allow-commands`"));
    oracle.kill();
    assert_eq!(rig.read("ends"), "");
    let _oracle = allowing_commands(&rig, "");
    wait_until("the warning to go", || warnings(&rig).is_empty());
    assert_eq!(rig.read("ends"), "demo finished 2 2.5\n");
}

#[test]
fn it_delays_no_write_and_runs_again_if_the_oracle_ends_before_it() {
    for signal in [Signal::KILL, Signal::TERM] {
        let rig = ending_with(&format!("{WAIT_ONCE} && exit; {NOTE}"));
        let oracle = allowing_commands(&rig, "");
        train(&rig);
        let sleeper = rig.pid_in("pid");
        rig.run("tuner pause demo --oracle ORACLE").expect(0, &[]);
        oracle.signal(signal);
        oracle.finish();
        if signal == Signal::KILL {
            crate::support::signal(sleeper, signal);
        }
        wait_until("the first run to end", || !is_alive(sleeper));
        let _oracle = allowing_commands(&rig, "");
        wait_until("the second run", || rig.read("ends") == "demo finished 2 2.5\n");
    }
}

#[test]
fn one_that_runs_too_long_is_killed_with_its_children() {
    let rig = ending_with(WAIT_ONCE);
    let _oracle = allowing_commands(&rig, "--on-end-timeout 3s");
    train(&rig);
    wait_until("the warning", || warnings(&rig).contains("`sh` was killed after 3s"));
    wait_until("its child to die", || !is_alive(rig.pid_in("pid")));
}

#[test]
fn a_failure_is_a_warning_with_the_cause() {
    let rig = ending_with("echo no route >&2; exit 3");
    rig.run("tuner run study.yaml").expect(0, &["warning: `on_end` failed", "status: 3. Its last output: no route"]);
    rig.edit("study.yaml", "[sh, end.sh]", "[./absent]");
    rig.run("tuner run study.yaml --fresh").expect(0, &["`./absent` could not be started"]);
}

#[test]
fn it_gets_none_of_the_oracles_tokens() {
    let rig = ending_with("env > part; mv part variables");
    rig.write("token", "0123456789abcdef0123456789abcdef");
    rig.set_env("TUNER_TOKEN_FILE", rig.path("token"));
    let _oracle = allowing_commands(&rig, "");
    train(&rig);
    wait_until("the command", || rig.path("variables").exists());
    assert!(!rig.read("variables").to_lowercase().contains("token"), "{}", rig.read("variables"));
}
