//! How fast a worker reads what a command prints, and in how much memory. `OUTPUT_MB` sets the size.

#![allow(clippy::unwrap_used, reason = "a benchmark fails by panicking")]

mod common;

use std::fs::File;
use std::io::{BufWriter, Write};
use std::time::Instant;

use common::support::Rig;
use common::{peak_mib, wants};

/// The two files' times bracket the output. `cat` ends when all but the last pipeful has been read.
const SCRIPT: &str = r#"touch began; cat output; touch ended; echo; say '{"loss": 0.5}'"#;
const PLAIN_PATTERN: &str = r"metrics: {pattern: 'round (?<step>\d+) has a loss of (?<loss>\S+)'}";
/// It would take a backtracking engine for ever.
const NESTED_PATTERN: &str = r"metrics: {pattern: '^(?:\w+\s?)+(?:.*)*: (?<loss>\d+)$'}";
/// Its automaton has too many states to cache.
const HARD_PATTERN: &str = r"metrics: {pattern: '(?:[01]+)+[01]*1[01]{20}x(?<loss>\d+)'}";

/// The piece of output with some number.
type Piece = fn(u64) -> String;

fn main() {
    let megabytes = std::env::var("OUTPUT_MB").map_or(300, |size| size.parse().unwrap());
    let kinds: [(&str, &str, Piece); 11] = [
        ("chatter", "", |n| format!("INFO loader.py read shard {n} from the cache, and found it in good order\n")),
        ("prose", "", |_| "The loader has read a shard from the cache, and found it in good order\n".into()),
        ("pairs", "", |n| format!("step={n} loss={:.6} lr=0.000300\n", loss(n))),
        ("wide", "", |n| {
            let others: String = (0..9).map(|index| format!(" norm{index}={:.4}", loss(n + index))).collect();
            format!("step={n} loss={:.6}{others}\n", loss(n))
        }),
        ("keras", "", |n| {
            format!("Epoch {}/99999999\n63/63 - 0s - 2ms/step - accuracy: 0.9125 - loss: {:.4}\n", n + 1, loss(n))
        }),
        ("bar", "", |n| {
            format!("\rEpoch 0:  45%|████▌     | {n}/99999999 [00:01<00:02, 88.1it/s, loss={:.3}]", loss(n))
        }),
        ("json", "", |n| format!("{{\"step\": {n}, \"loss\": {:.6}, \"lr\": 0.0003}}\n", loss(n))),
        ("endless", "", |n| format!("token{n} ")),
        ("pattern", PLAIN_PATTERN, |n| format!("round {n} has a loss of {:.6} so far\n", loss(n))),
        ("nested", NESTED_PATTERN, |n| format!("INFO the loader has read shard {n} from the cache, in good order\n")),
        ("hard-pattern", HARD_PATTERN, |_| format!("{:0128b}x\n", rand::random::<u128>())),
    ];
    println!("{megabytes} MB of   MB/s  peak MiB  delivered after");
    for (name, train, piece) in kinds.into_iter().filter(|(name, ..)| wants(name)) {
        measure(name, train, piece, megabytes);
    }
}

fn loss(number: u64) -> f64 {
    1.0 / ((number + 2) as f64).ln() + (number % 97) as f64 / 1000.0
}

fn measure(name: &str, train: &str, piece: Piece, megabytes: usize) {
    let rig = Rig::shell("max_trials: 1, max_retries: 0", train, SCRIPT);
    let (mut file, mut bytes) = (BufWriter::new(File::create(rig.path("output")).unwrap()), 0);
    for piece in (0..).map(piece) {
        file.write_all(piece.as_bytes()).unwrap();
        bytes += piece.len();
        if bytes >= megabytes * 1_000_000 {
            break;
        }
    }
    file.into_inner().unwrap().sync_all().unwrap();

    // Without a study of its own, the worker stays, so that its peak includes the delivery.
    let (_oracle, start) = (rig.serve("30s"), Instant::now());
    let worker = rig.start("tuner-worker --oracle ORACLE --allow-commands --devices cpu --dir node");
    rig.command("tuner wait demo").output().unwrap();
    let (delivered, peak) = (start.elapsed().as_secs_f64(), peak_mib(&worker));
    let [began, ended] = ["began", "ended"].map(|name| rig.path(name).metadata().unwrap().modified().unwrap());
    let speed = bytes as f64 / 1e6 / ended.duration_since(began).unwrap().as_secs_f64();
    let state = &rig.executions("state")[0];
    println!("{name:12} {speed:5.0} {peak:9.1} {delivered:14.1} s  {}", state.as_str().unwrap());
}
