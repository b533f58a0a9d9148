//! Editing and steering a study that has results, from the command line.

use crate::goals::{listed, with_script};
use crate::support::{Rig, wait_until};

const KEYS: &str = "objective: {metric: loss, goal: minimize}\nsampler: grid\nspace: {x: {type: int, min: 1, max: 5}}";

fn finished() -> Rig {
    let rig = with_script(KEYS, "echo loss=$((10 - $1))");
    rig.run("tuner run study.yaml").prints(&["set `max: 7` for `x` in the study file"]);
    rig
}

#[test]
fn a_range_and_a_command_change_and_every_trial_stays_what_it_was() {
    let rig = finished();
    rig.edit("study.yaml", "max: 5", "max: 7");
    rig.edit("study.yaml", "[sh,", "[sh, -e,");
    rig.run("tuner run study.yaml").expect(2, &["`train.command`", "--same-training"]);
    rig.run("tuner run study.yaml --same-training").expect(0, &["kept 5 finished trials", "7 completed"]);
    rig.edit("study.yaml", "{type: int, min: 1, max: 7}", "2");
    rig.run("tuner run study.yaml").expect(0, &["7 completed"]);
    rig.run("tuner status demo").prints(&["in trial 7: x=7"]);
    rig.run("tuner reproduce demo").prints(&["Every score is the same"]);
}

#[test]
fn trials_are_set_aside_noted_and_trained_again() {
    let rig = finished();
    rig.run("tuner set-aside demo --trial 2,4-9999999").expect(2, &["no trial 6"]);
    rig.run("tuner set-aside demo --trial 2,4-5 --reason leak")
        .expect(0, &["Set 3 trials aside"])
        .prints(&["in trial 3"]);
    rig.run("tuner trials demo").prints(&["set aside: leak"]);
    rig.run("tuner set-aside demo --undo").expect(0, &["Brought 3 trials back"]).prints(&["in trial 5"]);

    rig.run("tuner note demo --trial 5 overfits --tag keep").expect(0, &[]);
    rig.run("tuner note demo --tag baseline").expect(0, &[]);
    rig.run("tuner trial demo 5").prints(&["tags        keep\nnote        overfits"]);
    assert_eq!(rig.run("tuner status demo --json").json()["tags"][0], "baseline");

    rig.run("tuner add demo x=5").expect(0, &["trial 5 has these values, so nothing is added"]);
    rig.run("tuner add demo x=5 --again").expect(0, &[]);
    rig.run("tuner run study.yaml").expect(0, &["6 completed"]);
    assert_eq!(listed(&rig, "tuner best demo -n 2 --json", "number"), [5, 6]);
}

#[test]
fn a_stopped_trial_frees_its_worker() {
    let script = "echo epoch=1 loss=$1\nwhile [ $1 = 1 ]; do touch stuck; echo epoch=2 loss=1; sleep 0.1; done";
    let rig = with_script(KEYS, script);
    let run = rig.start("tuner run study.yaml");
    wait_until("the first trial", || rig.path("stuck").exists());
    rig.run("tuner stop demo --trial 1").expect(0, &["stopped by hand"]);
    run.finish().expect(0, &["4 completed, 1 pruned"]);
}
