//! Past a limit the refusal is clear, and takes little memory.

use std::fs::{self, File};
use std::io::Write;
use std::process::Command;

use flate2::write::GzEncoder;

use crate::support::{Output, Rig};

const MIB: usize = 1 << 20;

pub fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

/// Runs `tuner check` with 256 MiB of memory.
fn check(rig: &Rig) -> Output {
    let mut command = Command::new("bash");
    command.args(["-c", "ulimit -d 262144 && exec -a tuner \"$0\" check study.yaml"]);
    // Each thread's stack counts, and their number would follow the machine's cores.
    command.arg(rig.command("tuner").get_program()).env("TOKIO_WORKER_THREADS", "2").current_dir(rig.path(""));
    rig.spawn(&mut command).finish()
}

#[test]
fn a_study_file_that_would_fill_the_memory_is_refused() {
    let laughs = (0..30).map(|level| format!("a{}: &a{0} [*a{level}, *a{level}]\n", level + 1));
    let long_key = format!("{{\"space\": {{\"{}\": [{}0]}}, ", "k".repeat(MIB / 2), "0,".repeat(100_000));
    for (file, words) in [
        (format!("a0: &a0 lol\n{}", String::from_iter(laughs)), "with its aliases written out"),
        (long_key + r#""name": "a", "objective": {"metric": "m", "goal": "min"}}"#, "a key may have 256 bytes"),
        ("#".repeat(9 * MIB), "may have 1048576 bytes"),
    ] {
        let rig = Rig::new();
        rig.write("study.yaml", &file);
        check(&rig).expect(2, &[words]);
    }
}

#[test]
fn a_data_file_that_would_fill_the_memory_is_refused() {
    let rig = Rig::example("penguins");
    let path = rig.path("penguins.csv");
    File::create(&path).unwrap().set_len(1 << 40).unwrap();
    check(&rig).expect(2, &["over 1 GiB"]);
    for (piece, mebibytes, words) in
        [("\0\0", 1025, "over 1 GiB"), (",,", 17, "a line of over 16 MiB"), ("1\n", 20, "over 10000000 lines")]
    {
        fs::write(&path, gzip(piece.repeat(MIB / 2).as_bytes()).repeat(mebibytes)).unwrap();
        check(&rig).expect(2, &[words]);
    }
}

#[test]
fn a_grid_of_a_quintillion_points_starts_at_once() {
    let rig = Rig::shell("max_trials: 2, sampler: grid", "", "echo loss=1");
    let range = "{type: int, min: 1, max: 1000000000}";
    rig.edit("study.yaml", "x: {type: int, min: 1, max: 99}", &format!("x: {range}, y: {range}"));
    assert_eq!(rig.run("tuner check study.yaml --json").json()["points"], 10_u64.pow(18));
    assert_eq!(rig.run("tuner run study.yaml --dry-run --json").json()[1]["y"], 2);
    rig.run("tuner run study.yaml").expect(0, &["2 completed"]);
}

#[test]
fn the_highest_step_costs_a_scheduler_no_more_than_the_first() {
    for scheduler in ["asha", "median"] {
        let script = "echo step=1 loss=2; echo step=9000000000000000000 loss=1";
        let rig = Rig::shell(&format!("max_trials: 1, scheduler: {scheduler}"), "", script);
        rig.run("tuner run study.yaml").expect(0, &[]);
        assert_eq!(rig.executions("best_step"), [9_000_000_000_000_000_000_u64]);
    }
}
