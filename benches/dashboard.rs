//! How long the dashboard and `tuner best` take to answer for a large study of ten parameters.
//!
//! An argument sets the number of trials, which is otherwise 100,000.

#![allow(clippy::unwrap_used, reason = "a benchmark fails by panicking")]
#![allow(dead_code, reason = "the oracle's benchmark uses the rest of its modules")]

mod common;
#[path = "oracle/daemon.rs"]
mod daemon;
#[path = "oracle/throughput.rs"]
mod throughput;

use std::io::{Read, Write};
use std::net::TcpStream;
use std::sync::LazyLock;
use std::time::{Duration, Instant};

use self::daemon::Daemon;

const CLIENTS: usize = 64;
const ROUNDS: usize = 5;

static TRIALS: LazyLock<u64> = LazyLock::new(|| std::env::args().find_map(|it| it.parse().ok()).unwrap_or(100_000));

enum Question {
    Page(&'static str),
    Command(&'static str),
}

const QUESTIONS: [(&str, Question); 9] = [
    ("study page, first visit", Question::Page("/studies/bench")),
    ("study page, again", Question::Page("/studies/bench")),
    ("study page, by score", Question::Page("/studies/bench?sort=score")),
    ("study page, filtered and by a parameter", Question::Page("/studies/bench?filter=x1%3C0.5&sort=-x2")),
    ("trial page", Question::Page("/studies/bench/trials/1")),
    ("studies page", Question::Page("/")),
    ("workers page", Question::Page("/workers")),
    ("tuner best --oracle", Question::Command("tuner best bench --oracle ORACLE")),
    ("tuner best --dir", Question::Command("tuner best bench --dir tuner-data")),
];

#[tokio::main(flavor = "current_thread")]
async fn main() {
    let mut daemon = Daemon::with_study("random").await;
    throughput::run(&daemon, "bench", CLIENTS, |done, _| done < *TRIALS).await;

    let mut answers = QUESTIONS.map(|_| Vec::new());
    for _ in 0..ROUNDS {
        // A new oracle has no charts from the last round.
        daemon = daemon.restart();
        for ((_, question), answers) in QUESTIONS.iter().zip(&mut answers) {
            answers.push(ask(&daemon, question));
        }
    }
    println!("with {} trials, over {ROUNDS} rounds:", *TRIALS);
    for ((name, _), mut answers) in QUESTIONS.into_iter().zip(answers) {
        answers.sort();
        let ((median, bytes), (slowest, _)) = (answers[ROUNDS / 2], answers[ROUNDS - 1]);
        let (median, slowest) = (median.as_millis(), slowest.as_millis());
        println!("{name}: median {median} ms, slowest {slowest} ms, {} kB", bytes.div_ceil(1_000));
    }
}

/// How long the answer takes, and its bytes.
fn ask(daemon: &Daemon, question: &Question) -> (Duration, usize) {
    let start = Instant::now();
    let bytes = match question {
        Question::Page(path) => {
            let page = get(&daemon.address, path);
            assert!(!page.contains("role=\"alert\""), "{page}");
            let assets = page.split('"').filter(|word| word.starts_with("/assets/"));
            page.len() + assets.map(|asset| get(&daemon.address, asset).len()).sum::<usize>()
        }
        Question::Command(line) => {
            let output = daemon.rig.command(line).output().unwrap();
            assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
            output.stdout.len()
        }
    };
    (start.elapsed(), bytes)
}

fn get(address: &str, path: &str) -> String {
    let (mut stream, mut answer) = (TcpStream::connect(address).unwrap(), String::new());
    let request = format!("GET {path} HTTP/1.1\r\nhost: {address}\r\nconnection: close\r\n\r\n");
    stream.write_all(request.as_bytes()).unwrap();
    stream.read_to_string(&mut answer).unwrap();
    assert!(answer.starts_with("HTTP/1.1 200"), "{answer}");
    answer
}
