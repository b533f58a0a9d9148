//! Finding and sharing GPUs, with a script in the place of `nvidia-smi`.

use std::os::unix::fs::PermissionsExt;
use std::process::Command;

use crate::support::{LONG_TTL, Rig, column};

fn with_driver<'a>(rig: &Rig, command: &'a mut Command, script: &str) -> &'a mut Command {
    rig.write("bin/nvidia-smi", &format!("#!/bin/sh\n{script}\n"));
    std::fs::set_permissions(rig.path("bin/nvidia-smi"), PermissionsExt::from_mode(0o755)).unwrap();
    let path = format!("{}:{}", rig.path("bin").display(), std::env::var("PATH").unwrap());
    command.env("PATH", path).env_remove("CUDA_VISIBLE_DEVICES")
}

/// Makes `command` see two GPUs.
pub fn with_two_gpus<'a>(rig: &Rig, command: &'a mut Command) -> &'a mut Command {
    let script = "echo 'GPU 0: A (UUID: GPU-a)'; echo 'GPU 1: B (UUID: GPU-b)'";
    with_driver(rig, command, script).env("CUDA_VISIBLE_DEVICES", "GPU-b,GPU-a")
}

#[test]
fn a_missing_gpu_ends_the_worker_at_once() {
    let rig = Rig::scripted("max_trials: 1", "", "");
    rig.run("tuner-worker --oracle ORACLE --dir node --devices cuda:0").expect(1, &["no GPU is visible"]);
    rig.run("tuner run study.yaml --devices cuda:0").expect(1, &["no GPU is visible"]);
    assert!(rig.journal("start").is_empty());
}

#[test]
fn a_build_without_cuda_warns_of_unused_gpus_and_refuses_to_pretend() {
    if tuner_train::HAS_CUDA {
        return;
    }
    let rig = Rig::scripted("max_trials: 1", "", "");
    let run = |line| rig.spawn(with_two_gpus(&rig, &mut rig.command(line))).finish();
    run("tuner run study.yaml --devices cuda:1").expect(1, &["--features cuda"]);
    run("tuner run study.yaml").expect(0, &["leaving 2 GPU(s) unused"]);
}

#[test]
fn a_broken_driver_is_an_error_unless_the_cpu_is_asked_for() {
    let rig = Rig::shell("max_trials: 1", "", "echo loss=1");
    let script = "echo 'Failed to initialize NVML: Driver/library version mismatch'; exit 18";
    let run = |line| rig.spawn(with_driver(&rig, &mut rig.command(line), script)).finish();
    run("tuner run study.yaml").expect(1, &["version mismatch", "--devices cpu"]);
    run("tuner run study.yaml --devices cpu").expect(0, &[]);
}

#[test]
fn each_mig_instance_is_a_slot() {
    let script = r#"touch "on-$CUDA_VISIBLE_DEVICES"; until [ -e on-MIG-x ] && [ -e on-MIG-y ]; do sleep 0.01; done; echo loss=1"#;
    let rig = Rig::shell("max_trials: 2", "", script);
    let listing =
        "echo 'GPU 0: A (UUID: GPU-a)'; for id in x y; do echo \"  MIG 1g.5gb Device 0: (UUID: MIG-$id)\"; done";
    let run = rig.spawn(with_driver(&rig, &mut rig.command("tuner run study.yaml"), listing));
    run.finish().expect(0, &["Training on cuda:0,cuda:1;"]);
}

#[test]
fn a_trial_that_ran_out_of_memory_beside_another_is_tried_again_alone() {
    // Trial 1 needs the whole GPU. The first attempts wait for each other, so that they are sure to meet.
    let script = r#"
        touch "running-$TUNER_TRIAL" "began-$TUNER_TRIAL"; trap 'rm "running-$TUNER_TRIAL"' EXIT
        until [ -e began-1 ] && [ -e began-2 ]; do sleep 0.01; done
        if [ "$TUNER_TRIAL" = 2 ]; then until [ -e failed ]; do sleep 0.01; done; sleep 0.3; fi
        if [ "$TUNER_TRIAL" = 1 ] && [ -e running-2 ]; then touch failed; echo "CUDA out of memory" >&2; exit 1; fi
        echo loss=1"#;
    let rig = Rig::shell("max_trials: 2, max_retries: 0", "", script);
    let mut run = rig.command("tuner run study.yaml --devices cuda:0,cuda:0");
    rig.spawn(with_two_gpus(&rig, &mut run)).finish().expect(0, &[]);
    assert_eq!(
        (column(&rig.trials(), "state"), rig.executions("attempts")),
        (vec!["completed".into(); 2], vec![2.into(), 1.into()])
    );
}

#[test]
fn a_driver_that_is_too_old_ends_its_worker_and_costs_the_study_nothing() {
    let rig = Rig::scripted("max_trials: 1, max_retries: 0", "", "");
    let _oracle = rig.serve(LONG_TTL);
    rig.spawn(rig.worker_command("old").env("TEST_FAULT", "driver")).finish().expect(1, &["upgrade the driver"]);
    rig.run("tuner status demo").prints(&["blocked", "upgrade the driver"]);
    rig.worker("new").finish().expect(0, &["finished"]);
    assert_eq!(rig.executions("state"), ["completed"]);
}

#[test]
fn a_gang_that_is_tried_on_one_machine_spreads_over_its_gpus() {
    let script = r#"echo "$CUDA_VISIBLE_DEVICES" > "on-$RANK"; until [ -s on-1 ]; do sleep 0.01; done; echo loss=1"#;
    let rig = Rig::shell("max_trials: 1", "nodes: 2", script);
    let run = |line| rig.spawn(with_two_gpus(&rig, &mut rig.command(line))).finish();
    run("tuner try study.yaml").expect(0, &[]);
    assert_ne!(rig.read("on-0"), rig.read("on-1"));
    run("tuner run study.yaml --devices cuda:0").expect(0, &["will share a GPU"]);
}
