//! The reports that `tuner` prints.

use std::process::Command;

use serde_json::{Value as Json, json};
use tuner_core::lifecycle::Worker;
use tuner_core::work::Request;
use tuner_proto::Client;

use crate::support::{Disk, LONG_TTL, Rig, Signal, column, wait_until};

#[track_caller]
fn shows(rig: &Rig, command: &str, parts: &[&str]) -> String {
    let text = rig.run(&format!("tuner {command}")).expect(0, &[]).stdout;
    for part in parts {
        assert!(text.contains(part), "expected `{part}` in:\n{text}");
    }
    text
}

fn status(rig: &Rig) -> Json {
    rig.run("tuner status demo --json").json()
}

#[test]
fn studies_are_listed_with_their_progress_and_the_reason_for_a_halt() {
    let rig = Rig::shell("max_trials: 2", "", "echo loss=0.25");
    rig.run("tuner run study.yaml").expect(0, &[]);
    rig.edit("study.yaml", "name: demo", "name: broken");
    rig.edit("study.yaml", "metric: loss", "metric: lost");
    rig.run("tuner run study.yaml").expect(1, &[]);
    let csv = shows(&rig, "studies --csv", &["\nbroken,halted,0,2,", "\ndemo,finished,2,2,minimize,loss,0.25,"]);
    assert!(csv.starts_with("study,state,ended,planned,goal,metric,best,stddev,reason\n"), "{csv}");
    shows(&rig, "studies", &["halted", "`lost`"]);
    assert_eq!(column(rig.run("tuner studies --json").json().as_array().unwrap(), "name"), ["broken", "demo"]);
    shows(&rig, "status broken", &["apply the file: `tuner run STUDY.yaml`"]);
    rig.run("tuner status broken --watch").expect(1, &["the study halted"]);
}

#[test]
fn status_says_why_nothing_runs() {
    let rig = Rig::scripted("max_trials: 1", "", "");
    let cause = || status(&rig)["standstill"]["cause"].clone();
    let oracle = rig.serve("1s");
    assert_eq!(cause(), "no_workers");
    shows(&rig, "status demo --oracle ORACLE", &["`tuner-worker --oracle http://127."]);
    rig.run("tuner pause demo").expect(0, &[]);
    assert_eq!(cause(), "paused");
    rig.run("tuner resume demo").expect(0, &[]);

    let (hold, worker) = (rig.hold(1, 2), rig.worker("node"));
    hold.reached();
    wait_until("the worker to count as busy", || cause().is_null());
    worker.kill();
    wait_until("the worker to count as silent", || cause() == "silent_workers");
    oracle.kill();
    assert_eq!(cause(), "no_oracle");
}

#[test]
fn a_failed_trial_gives_its_whole_reason() {
    let rig = Rig::shell("max_trials: 1, max_retries: 0", "", "echo oops >&2; exit 3");
    rig.run("tuner run study.yaml").expect(1, &[]);
    shows(&rig, "trial demo 1", &["oops\nparameters"]);
}

#[test]
fn a_watch_shows_the_workers_and_the_time_left_and_outlasts_a_restart_of_the_oracle() {
    let rig = Rig::scripted("max_trials: 3", "", "");
    let oracle = rig.serve(LONG_TTL);
    let [text, lines] = ["", "--json"].map(|json| rig.start(&format!("tuner status demo -w --oracle ORACLE {json}")));
    let (hold, worker) = (rig.hold(2, 3), rig.worker("node"));
    hold.reached();
    wait_until("the second step", || status(&rig)["workers"][0]["work"]["step"] == 2);
    let busy = status(&rig);
    assert_eq!((&busy["workers"][0]["state"], &busy["workers"][0]["work"]["trial"]), (&json!("busy"), &json!(2)));
    let [seen_at, started_at] = ["/seen_at", "/work/started_at"].map(|it| busy["workers"][0].pointer(it).unwrap());
    assert!(seen_at.as_f64() >= started_at.as_f64(), "{busy}");
    assert!(busy["seconds_left"].as_f64().unwrap() > 0.0, "{busy}");
    wait_until("the watches", || text.stdout().contains("time left") && lines.stdout().contains("\"busy\""));
    assert!(text.stdout().contains("1 busy"), "{}", text.stdout());

    oracle.kill();
    text.wait_for_log("waiting for it");
    let _oracle = rig.oracle(LONG_TTL);
    drop(hold);
    worker.finish().expect(0, &[]);
    assert!(text.finish().expect(0, &[]).stdout.contains("3 of 3 ended"));
    let last: Json = serde_json::from_str(lines.finish().expect(0, &[]).stdout.lines().last().unwrap()).unwrap();
    assert_eq!((&last["state"], &last["seconds_left"]), (&json!("finished"), &Json::Null));
}

#[test]
fn a_watch_ends_with_the_run_whose_oracle_it_asks() {
    let rig = Rig::scripted("max_trials: 2", "", "");
    let (first, second) = (rig.hold(1, 1), rig.hold(2, 1));
    let run = rig.start("tuner run study.yaml --devices cpu");
    first.reached();
    let address = run.stderr().split_once("the oracle is at ").unwrap().1.split_once(".\n").unwrap().0.to_owned();
    let watch = rig.start(&format!("tuner status demo --watch --oracle {address}"));
    wait_until("the first look", || watch.stdout().contains("0 of 2 ended"));
    drop(first);
    wait_until("a later look", || watch.stdout().contains("1 of 2 ended"));
    drop(second);
    run.finish().expect(0, &["tuner dashboard --dir tuner-data"]);
    assert!(watch.finish().expect(0, &[]).stdout.contains("2 of 2 ended"));
}

#[test]
fn a_watcher_that_is_frozen_or_killed_holds_up_no_worker() {
    let rig = Rig::scripted("max_trials: 3", "", "");
    let _oracle = rig.serve(LONG_TTL);
    let (hold, worker) = (rig.hold(2, 1), rig.worker("node"));
    let [frozen, killed] = [(); 2].map(|()| rig.start("tuner trace demo --follow --oracle ORACLE"));
    wait_until("the first trial's steps", || [&frozen, &killed].iter().all(|it| it.stdout().lines().count() == 4));
    frozen.signal(Signal::STOP);
    killed.kill();
    drop(hold);
    worker.finish().expect(0, &[]);
    frozen.signal(Signal::CONT);
    assert_eq!(frozen.finish().expect(0, &[]).stdout.lines().count(), 12);
}

#[test]
fn trials_are_filtered_and_sorted_alike_by_address_and_by_folder() {
    let points = "[{x: 30, a: p}, {x: 10, a: q}, {x: 95, a: p}, {x: 20, a: p}]";
    let settings = format!("max_trials: 4, max_retries: 0, points: {points}");
    let rig = Rig::scripted(&settings, "crash_from: 90, a: {type: choice, values: [p, q]}", "");
    let _oracle = rig.serve(LONG_TTL);
    rig.worker("node").finish().expect(0, &[]);
    for place in ["--oracle ORACLE", "--dir tuner-data"] {
        for (options, numbers) in [
            ("--sort best", &[2, 4, 1, 3][..]),
            ("--sort -loss", &[1, 4, 2, 3]),
            ("--sort -x --offset 1 -n 2", &[1, 4]),
            ("--sort -number --offset 1", &[3, 2, 1]),
            ("--state failed,pruned", &[3]),
            ("--where a=p --where x<=30", &[1, 4]),
            ("--where score<5", &[]),
        ] {
            let found = rig.run(&format!("tuner trials demo --json {place} {options}")).json();
            assert_eq!(column(found.as_array().unwrap(), "number"), numbers, "{options}");
        }
        rig.run(&format!("tuner trials demo {place} --sort scor")).expect(2, &["did you mean `score`?"]);
    }
    let csv = shows(&rig, "trials demo --csv --where x=10", &["\n2,completed,10."]);
    assert!(csv.starts_with("number,state,score,stddev,executions,message,x,crash_from,a\n"), "{csv}");
    rig.run("tuner trials demo --where x=11").expect(0, &["no such trials"]);
}

#[test]
fn one_trial_shows_its_crash_and_where_it_went_on() {
    let script = r#"[ -z "$TUNER_RESUME_STEP" ] && { save 1 0.5; echo oops >&2; exit 3; }; save 2 0.25"#;
    let rig = Rig::shell("max_trials: 1, points: [{x: 7}]", "", script);
    rig.run("tuner run study.yaml").expect(0, &[]);
    shows(&rig, "trial demo 1", &["loss 0.25", "x=7", "failed: crash", "step 1", "exited with status 3", "oops"]);
    let mut trial = rig.run("tuner trial demo 1 --json").json();
    let attempts = trial.as_object_mut().unwrap().shift_remove("attempts").unwrap();
    assert_eq!(column(attempts.as_array().unwrap(), "outcome"), ["failed", "completed"]);
    assert_eq!((&attempts[1]["resumed_from"], &attempts[1]["lost_seconds"]), (&json!(1), &json!(0.0)));
    assert_eq!(rig.trials(), [trial]);
    rig.run("tuner trial demo 2").expect(2, &["no trial 2"]);
}

#[test]
fn best_doubts_a_lead_within_seed_noise_and_a_value_on_the_edge() {
    let best = |points: &str| {
        let settings = format!("max_trials: 2, executions_per_trial: 2, points: {points}");
        let rig = Rig::shell(&settings, "", r#"echo loss=$((${1#--x=} + TUNER_EXECUTION))"#);
        rig.run("tuner run study.yaml").expect(0, &[]);
        rig
    };
    let doubts = ["Trial 2 is within seed noise of trial 1", "`x` lies on the lower edge"];
    let close = best("[{x: 2}, {x: 1}]");
    shows(&close, "best demo -n 1", &doubts);
    assert_eq!(close.run("tuner best demo -n 1 --json").expect(0, &doubts).json().as_array().unwrap().len(), 1);
    assert_eq!(shows(&best("[{x: 40}, {x: 60}]"), "best demo", &["41.50 ± 0.71"]).lines().count(), 3);
}

#[test]
fn users_text_drives_neither_a_terminal_nor_a_spreadsheet() {
    let script = r#"
        say '{"step": 1, "loss": 1, "@metric": 2}'; printf '=log\033]0;title\007\302\2332J\n' >&2
        [ "$TUNER_TRIAL" = 1 ]"#;
    let rig = Rig::shell("max_trials: 2, max_retries: 0, sampler: grid", "", script);
    let space = r#"{"+name": {type: choice, values: ["=1+1\e[2J\r", "-2\u009b2J\u202e"]}}"#;
    rig.edit("study.yaml", "{x: {type: int, min: 1, max: 99}}", space);
    let tables = ["studies", "space demo", "trials demo", "best demo", "trace demo"];
    let others = ["run study.yaml", "status demo", "trial demo 1", "trial demo 2", "logs demo"];
    let formats = others.map(|it| (it, &["", "--json"][..])).into_iter();
    for (command, formats) in formats.chain(tables.map(|it| (it, &["", "--json", "--csv"][..]))) {
        for format in formats {
            let output = rig.run(&format!("tuner {command} {format}")).expect(0, &[]);
            let text = output.stdout + &output.stderr;
            let is_harmful = |it: char| (it.is_control() && it != '\n') || it == '\u{202e}';
            assert!(!text.contains(is_harmful), "{command} {format}: {text:?}");
        }
    }
    shows(&rig, "trace demo --csv", &[",'+name,'@metric,", r",'=1+1\u{1b}[2J\r,", r",'-2\u{9b}2J\u{202e},"]);
    let values = column(&column(&rig.trials(), "params"), "+name");
    assert!(values.contains(&json!("=1+1\u{1b}[2J\r")), "{values:?}");
}

#[test]
fn bash_completes_commands_and_their_options() {
    let rig = Rig::new();
    let script = shows(&rig, "completions bash", &[]);
    let complete = |line: &str| {
        let call = format!(
            r#"COMP_WORDS=({line}); COMP_CWORD=$((${{#COMP_WORDS[@]}} - 1))
               _tuner tuner "${{COMP_WORDS[-1]}}" "${{COMP_WORDS[-2]}}"; echo "${{COMPREPLY[@]}}""#
        );
        rig.write("complete.sh", &format!("{script}\n{call}"));
        rig.spawn(Command::new("bash").arg(rig.path("complete.sh"))).finish().expect(0, &[]).stdout
    };
    assert_eq!([complete("tuner tra"), complete("tuner trace demo --fo")], ["trace\n", "--follow\n"]);
}

#[test]
fn status_says_why_a_worker_that_has_left_could_not_take_the_study() {
    let rig = Rig::scripted("max_trials: 1", "", "");
    rig.edit("study.yaml", "model: scripted", "model: resnet");
    let _oracle = rig.serve(LONG_TTL);
    rig.worker("node").finish().expect(1, &["`resnet`"]);
    for place in ["--oracle ORACLE", "--dir tuner-data"] {
        let parts = ["for a worker; start one with", "not given to `", "`resnet`, which this worker does not have"];
        shows(&rig, &format!("status demo {place}"), &parts);
    }
    assert!(status(&rig)["workers"][0]["refusal"].as_str().unwrap().contains("`resnet`"));
}

#[tokio::test]
async fn status_shows_a_blocked_slot_while_others_train() {
    let rig = Rig::scripted("max_trials: 1", "", "");
    let _oracle = rig.serve(LONG_TTL);
    let (hold, _worker) = (rig.hold(1, 1), rig.worker("node"));
    hold.reached();
    let client = Client::new(&rig.address().try_into().unwrap());
    let worker = Worker { id: "stuck".into(), host: "node7".into(), device: "cuda:1".into() };
    client.create_trial(Request { study: Some("demo".into()), worker, ..Request::default() }).await.unwrap();
    client.report_blocked("stuck", "process 12 cannot be killed").await.unwrap();

    let text = shows(&rig, "status demo", &["blocked     `node7 cuda:1`: process 12 cannot be killed\n", "1 busy"]);
    assert!(!text.contains("waiting"), "{text}");
    let problems = column(status(&rig)["workers"].as_array().unwrap(), "problem");
    assert!(problems.contains(&json!("process 12 cannot be killed")), "{problems:?}");
    client.release_worker("stuck").await.unwrap();
    assert!(!shows(&rig, "status demo", &[]).contains("blocked"));
}

#[test]
fn status_shows_an_oracle_that_cannot_write_or_is_frozen() {
    let rig = Rig::scripted("max_trials: 1", "", "");
    let disk = Disk::under(&rig, "tuner-data");
    let oracle = rig.serve(LONG_TTL);
    let problem = |place: &str| rig.run(&format!("tuner status demo --json {place}")).json()["oracle_problem"].take();
    wait_until("a sound oracle", || problem("").is_null());
    disk.fill(oracle.id(), 0);
    rig.run("tuner pause demo").expect(1, &["its disk is full"]);
    for place in ["--oracle ORACLE", "--dir tuner-data"] {
        wait_until("the problem", || problem(place).as_str().is_some_and(|it| it.contains("its disk is full")));
    }
    disk.free(oracle.id());
    oracle.signal(Signal::STOP);
    shows(&rig, "status demo", &["\noracle      no answer in 3s", "0 of 1 ended"]);
}

#[test]
fn a_study_that_cannot_be_read_is_listed_as_halted_and_can_be_deleted() {
    for place in ["--oracle ORACLE", "--dir tuner-data"] {
        let rig = Rig::scripted("max_trials: 1", "", "");
        rig.run("tuner create study.yaml").expect(0, &[]);
        rig.edit(
            "study.yaml",
            "demo, objective: {metric: loss, goal: minimize",
            "odd, objective: {metric: m, goal: max",
        );
        rig.run("tuner create study.yaml").expect(0, &[]);
        for file in ["oracle.db", "oracle.db-wal"].map(|name| rig.path("tuner-data").join(name)) {
            let Ok(mut bytes) = std::fs::read(&file) else { continue };
            while let Some(start) = bytes.windows(10).position(|it| it == b"\"maximize\"") {
                bytes[start..start + 10].copy_from_slice(b"\"sideways\"");
            }
            std::fs::write(file, bytes).unwrap();
        }
        let _oracle = place.contains("ORACLE").then(|| rig.oracle(LONG_TTL));
        let studies = || rig.run(&format!("tuner studies --json {place}")).json().as_array().unwrap().clone();
        assert_eq!(column(&studies(), "state"), ["running", "halted"]);
        shows(&rig, &format!("studies --csv {place}"), &["\nodd,halted,", "cannot read the study", "sideways"]);
        rig.run(&format!("tuner delete odd {place}")).expect(0, &["Deleted `odd`"]);
        assert_eq!(column(&studies(), "name"), ["demo"]);
    }
}
