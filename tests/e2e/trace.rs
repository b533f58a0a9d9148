//! `tuner trace`.

use std::process::Stdio;

use serde_json::{Value as Json, json};

use crate::support::{LONG_TTL, Rig, column, wait_until};

fn rows(text: &str) -> Vec<Json> {
    text.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

fn trace(rig: &Rig, options: &str) -> String {
    rig.run(&format!("tuner trace demo {options}")).expect(0, &[]).stdout
}

fn sorted(text: &str) -> Vec<&str> {
    let mut lines: Vec<_> = text.lines().collect();
    lines.sort_unstable();
    lines
}

#[test]
fn every_step_has_its_parameters_and_the_scored_one_its_mark() {
    let rig = Rig::scripted("max_trials: 2, executions_per_trial: 2", "best_step: 2", "");
    let _oracle = rig.serve(LONG_TTL);
    rig.run("tuner trace demo --csv").expect(0, &["No such step"]);
    rig.worker("node").finish().expect(0, &[]);

    let (all, trials) = (rows(&trace(&rig, "")), rig.trials());
    assert_eq!(all.len(), 16);
    for (index, curve) in all.chunks(4).enumerate() {
        let (trial, number) = (&trials[index / 2], index % 2 + 1);
        assert_eq!(column(curve, "step"), [1, 2, 3, 4]);
        assert_eq!(column(curve, "scored"), [false, true, false, false]);
        let scored = json!({"trial": trial["number"], "execution": number, "step": 2, "scored": true,
                            "params": trial["params"], "metrics": {"loss": trial["executions"][number - 1]["score"]}});
        assert_eq!(curve[1], scored);
    }
    assert_eq!(rows(&trace(&rig, "--oracle ORACLE")), all);
    assert_eq!(rows(&trace(&rig, "--oracle ORACLE --follow")), all);
    assert_eq!(rows(&trace(&rig, "--oracle ORACLE --trial 2 --execution 1")), all[8..12]);
    rig.run("tuner trace demo --trial 3").expect(2, &["no trial 3"]);
}

#[test]
fn csv_has_a_column_for_each_parameter_and_metric_even_where_names_collide() {
    let script = r#"say '{"step": 0, "loss": 0.5, "x": -1}'; say '{"step": 5, "loss": "NaN", "trial": 2}'"#;
    let rig = Rig::shell("max_trials: 1, points: [{x: 7}]", "", script);
    rig.run("tuner run study.yaml").expect(0, &[]);
    assert_eq!(
        trace(&rig, "--csv"),
        "trial,execution,step,scored,x,loss,metrics.trial,metrics.x\n1,1,0,true,7,0.5,,-1.0\n1,1,5,false,7,NaN,2.0,\n"
    );
    assert_eq!(rows(&trace(&rig, ""))[1]["metrics"], json!({"loss": null, "trial": 2.0}));
}

#[test]
fn a_follower_prints_each_step_once_through_a_resume_and_a_restart_of_the_oracle() {
    let script = r#"
        [ -z "$TUNER_RESUME_STEP" ] && save 1 0.9
        say '{"step": 2, "loss": 0.8}'; say '{"step": 3, "loss": 0.7}'
        until [ -e go ]; do sleep 0.01; done
        [ -z "$TUNER_RESUME_STEP" ] && exit 1
        say '{"step": 4, "loss": 0.75}'"#;
    let rig = Rig::shell("max_trials: 1", "", script);
    let oracle = rig.serve(LONG_TTL);
    let options = ["--oracle ORACLE", "--dir tuner-data", "--oracle ORACLE --csv"];
    let followers = options.map(|options| rig.start(&format!("tuner trace demo --follow {options}")));
    let worker = rig.worker("node");
    rig.wait_for_checkpoint(1);
    wait_until("steps of the running execution", || followers.iter().all(|it| it.stdout().contains("0.8")));
    oracle.kill();
    followers[0].wait_for_log("waiting for it");
    let _oracle = rig.oracle(LONG_TTL);
    rig.write("go", "");
    worker.finish().expect(0, &[]);

    assert_eq!(rig.executions("attempts"), [2]);
    let stored = rows(&trace(&rig, ""));
    assert_eq!(column(&stored, "step"), [1, 2, 3, 4]);
    assert_eq!(column(&stored, "scored"), [false, false, true, false]);
    for (follower, options) in followers.into_iter().zip(options) {
        assert_eq!(sorted(&follower.finish().expect(0, &[]).stdout), sorted(&trace(&rig, options)));
    }
}

#[test]
fn a_follower_sees_pauses_and_promotions_as_the_stored_trace_does() {
    let settings = "max_trials: 6, executions_per_trial: 2, scheduler: {type: asha, min_steps: 1, factor: 2}";
    let rig = Rig::scripted(settings, "", "");
    let _oracle = rig.serve(LONG_TTL);
    let holds = [1, 2, 3, 4].map(|step| rig.hold(6, step));
    let (follower, worker) = (rig.start("tuner trace demo --follow --oracle ORACLE"), rig.worker("node"));
    wait_until("the steps of the first promotion", || !follower.stdout().is_empty());
    drop(holds);
    worker.finish().expect(0, &[]);
    assert!(column(&rig.trials(), "state").contains(&json!("pruned")));
    assert_eq!(sorted(&follower.finish().expect(0, &[]).stdout), sorted(&trace(&rig, "")));
}

#[test]
fn a_follower_ends_with_its_one_trial_or_with_its_reader() {
    let rig = Rig::scripted("max_trials: 2", "", "");
    let _oracle = rig.serve(LONG_TTL);
    let _hold = rig.hold(2, 1);
    let mut unread = rig.command("tuner trace demo --follow --oracle ORACLE").stdout(Stdio::piped()).spawn().unwrap();
    drop(unread.stdout.take());
    let _worker = rig.worker("node");
    assert_eq!(column(&rows(&trace(&rig, "--follow --trial 1 --oracle ORACLE")), "step"), [1, 2, 3, 4]);
    wait_until("the follower to end", || unread.try_wait().unwrap().is_some());
    assert!(unread.wait().unwrap().success());
}
