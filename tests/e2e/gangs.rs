//! One execution on several workers.

use crate::support::{LONG_TTL, Rig, Signal, column, is_alive, wait_until};

/// Rank 0 trains four steps, waiting before the third for the file `go`. The other runs until it is stopped.
const TRAINING: &str = r#"
    echo $$ > "pid-$TUNER_ATTEMPT-$RANK"
    [ "$RANK" = 0 ] || exec sleep 600
    step=$(cat "${TUNER_RESUME_FROM:-/dev/null}")
    while step=$((step + 1)); [ $step -le 4 ]; do
        until [ $step != 3 ] || [ -e go ]; do sleep 0.01; done
        echo $step >> steps
        save $step $((10 - step))
    done"#;

fn attempts(rig: &Rig) -> Vec<serde_json::Value> {
    rig.run("tuner trial demo 1 --json").json()["attempts"].as_array().unwrap().clone()
}

#[test]
fn each_member_is_told_its_rank_and_where_to_meet_and_only_the_first_reports() {
    let script = r#"
        echo "$PET_NNODES $PET_NODE_RANK $PET_RDZV_ENDPOINT $PET_MASTER_ADDR:$MASTER_PORT $TUNER_SEED" > "told-$RANK"
        echo "loss=$((RANK + 1))"
        until [ -s told-1 ]; do sleep 0.01; done"#;
    let rig = Rig::shell("max_trials: 1", "nodes: 2", script);
    let _oracle = rig.serve(LONG_TTL);
    let lone = rig.spawn(rig.worker_command("a").args(["--devices", "cpu,cpu", "--address", "node-a"]));
    lone.wait_for_log("each execution needs 2 workers at once, and only 1 can train it");
    rig.run("tuner status demo")
        .prints(&["for 1 more worker, since each execution needs 2 at once", "--allow-commands"]);
    assert_eq!(rig.run("tuner status demo --json").json()["standstill"]["cause"], "too_few_workers");

    rig.spawn(rig.worker_command("b").args(["--address", "node-b"])).finish().expect(0, &["finished"]);
    lone.finish().expect(0, &["finished"]);
    let [first, second] = ["told-0", "told-1"].map(|file| rig.read(file));
    let [nodes, rank, endpoint, master, _] = first.split(' ').collect::<Vec<_>>()[..] else { panic!("{first}") };
    assert!((nodes, rank, endpoint) == ("2", "0", master) && endpoint.starts_with("node-"), "{first}");
    assert_eq!(second, first.replacen("2 0", "2 1", 1));
    assert_eq!(rig.executions("score"), [1.0]);
}

#[test]
fn when_either_members_worker_dies_all_stop_and_the_execution_goes_on_elsewhere() {
    for victim in [0, 1] {
        let rig = Rig::shell("max_trials: 1, max_retries: 0", "nodes: 2", TRAINING);
        let _oracle = rig.serve("3s");
        let mut workers = vec![rig.worker("a"), rig.worker("b")];
        rig.wait_for_checkpoint(2);
        let last = attempts(&rig).pop().unwrap();
        let children = [0, 1].map(|rank| rig.pid_in(&format!("pid-{}-{rank}", last["attempt"])));
        let is_a = last["members"][victim]["worker"] == std::fs::read_to_string(rig.slot("a").join("id")).unwrap();
        workers.swap_remove(usize::from(!is_a)).kill();
        wait_until("both commands to end", || !children.into_iter().any(is_alive));
        rig.write("go", "");
        workers.push(rig.worker("c"));
        workers.into_iter().for_each(|worker| _ = worker.finish().expect(0, &["finished"]));
        assert_eq!((rig.read("steps").as_str(), rig.executions("score")), ("1\n2\n3\n4\n", vec![6.0.into()]));
        assert_eq!(attempts(&rig)[0]["outcome"], "lost");
    }
}

#[test]
fn a_member_that_is_told_to_leave_spends_no_retry() {
    let rig = Rig::shell("max_trials: 1, max_retries: 0", "nodes: 2", TRAINING);
    let _oracle = rig.serve(LONG_TTL);
    let second = rig.worker("a");
    second.wait_for_log("only 1 can");
    let first = rig.worker("b");
    rig.wait_for_checkpoint(2);
    second.signal(Signal::TERM);
    second.finish().expect(0, &[]);
    first.wait_for_log("only 1 can");
    rig.write("go", "");
    rig.worker("a").finish().expect(0, &["finished"]);
    assert_eq!(column(&attempts(&rig), "outcome"), ["handed_back", "completed"]);
}

#[test]
fn a_members_crash_stops_the_first_and_is_shown_with_its_rank_and_output() {
    let script = r#"[ "$RANK" = 0 ] && exec sleep 600; echo "no such shard" >&2; exit 3"#;
    let rig = Rig::shell("max_trials: 1, max_retries: 1", "nodes: 2", script);
    rig.run("tuner run study.yaml").expect(1, &[]);
    assert_eq!(column(&attempts(&rig), "outcome"), ["failed"; 2]);
    rig.run("tuner trial demo 1").prints(&["rank 1 on ", "exited with status 3", "no such shard", "cpu (failed)"]);
    rig.run("tuner logs demo --trial 1").prints(&["no such shard"]);
}

#[test]
fn a_gang_pauses_and_goes_on_under_a_scheduler_and_can_be_tried_on_one_machine() {
    let settings =
        "max_trials: 6, sampler: random, max_retries: 0, scheduler: {type: hyperband, min_steps: 2, factor: 2}";
    let rig = Rig::shell(settings, "nodes: 2, max_steps: 4", TRAINING);
    rig.write("go", "");
    rig.run("tuner run study.yaml").expect(0, &["Training on cpu,cpu"]);
    let (states, attempts) = (rig.executions("state"), rig.executions("attempts"));
    assert!(attempts.contains(&2.into()) && states.contains(&"pruned".into()), "{states:?} {attempts:?}");
    rig.run("tuner try study.yaml").expect(0, &[]);
}

#[test]
fn slots_of_one_machine_get_ports_of_their_own_unless_the_study_names_one() {
    let script = r#"echo "$PET_MASTER_PORT $MASTER_PORT $RANK" > "port-$TUNER_TRIAL"
        until [ -s port-1 ] && [ -s port-2 ]; do sleep 0.01; done; echo loss=1"#;
    let rig = Rig::shell("max_trials: 2", "env: {MASTER_PORT: 7}", script);
    rig.run("tuner run study.yaml --devices cpu,cpu").expect(0, &[]);
    let [a, b] = ["port-1", "port-2"].map(|file| rig.read(file).strip_suffix(" 7 \n").unwrap().parse::<u16>().unwrap());
    assert_ne!(a, b);
}

#[test]
fn options_that_would_override_the_rendezvous_are_warned_of() {
    let rig = Rig::shell("", "nodes: 2", "");
    rig.edit("study.yaml", "[sh, train.sh]", "[torchrun, --nproc_per_node=2, --standalone, train.py]");
    rig.run("tuner check study.yaml").expect(0, &["`--standalone` overrides"]);
    rig.script("", "", "nodes: 2");
    rig.run("tuner check study.yaml").expect(2, &["`train.nodes`", "only with `command`"]);
}
