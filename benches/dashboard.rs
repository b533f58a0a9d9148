//! How long the dashboard and `tuner best` take to answer for large studies of ten parameters.
//!
//! An argument sets the number of trials, which is otherwise 100,000.

#![allow(clippy::unwrap_used, reason = "a benchmark fails by panicking")]
#![allow(dead_code, reason = "the oracle's benchmark uses the rest of its modules")]

mod common;
#[path = "oracle/daemon.rs"]
mod daemon;

use std::io::{Read, Write};
use std::net::TcpStream;
use std::sync::LazyLock;
use std::time::{Duration, Instant};

use tokio::task::JoinSet;
use tuner_proto::v1;

use self::daemon::{Daemon, claim};

const CLIENTS: u64 = 64;
const ROUNDS: usize = 5;
const STEPS: i64 = 10;

static TRIALS: LazyLock<u64> = LazyLock::new(|| std::env::args().find_map(|it| it.parse().ok()).unwrap_or(100_000));

enum Question {
    Page(&'static str),
    Command(&'static str),
}

/// The questions of each group are asked in order, of an oracle that has just started.
const QUESTIONS: [&[(&str, Question)]; 5] = [
    &[
        ("study page, first visit", Question::Page("/studies/bench")),
        ("study page, again", Question::Page("/studies/bench")),
        ("study page, by score", Question::Page("/studies/bench?sort=score")),
        ("study page, filtered and by a parameter", Question::Page(FILTERED)),
        ("study page, a filter that nothing meets", Question::Page("/studies/bench?filter=x1%3C0&page=9")),
        ("trial page", Question::Page("/studies/bench/trials/1")),
        ("comparison of trials", Question::Page("/studies/bench/compare?trial=1,2,3,4,5,6,7,8,9,10,11,12")),
        ("studies page", Question::Page("/")),
        ("workers page", Question::Page("/workers")),
        ("report", Question::Page("/studies/bench/report")),
        ("whole table as CSV", Question::Page("/studies/bench/trials.csv")),
        ("tuner best --oracle", Question::Command("tuner best bench --oracle ORACLE")),
        ("tuner best --dir", Question::Command("tuner best bench --dir tuner-data")),
    ],
    &[("study page, filtered, first visit", Question::Page(FILTERED))],
    &[("page with a front, first visit", Question::Page("/studies/front"))],
    &[("page with a front, filtered, first visit", Question::Page("/studies/front?filter=x1%3C0.5&sort=score"))],
    &[("comparison of both studies, first visit", Question::Page("/?study=bench&study=front"))],
];
const FILTERED: &str = "/studies/bench?filter=x1%3C0.5&sort=-x2&trial=1&trial=2";

#[tokio::main(flavor = "current_thread")]
async fn main() {
    let mut daemon = Daemon::with_study("random").await;
    let goals =
        "objectives: [{metric: loss, goal: minimize}, {metric: size, goal: minimize}], constraints: {size: {max: 0.8}}";
    daemon.create_with("front", "random", goals).await;
    for study in ["bench", "front"] {
        fill(&daemon, study).await;
    }

    println!("with {} trials of {STEPS} steps in each study, over {ROUNDS} rounds:", *TRIALS);
    for questions in QUESTIONS {
        let mut answers = vec![Vec::new(); questions.len()];
        for _ in 0..ROUNDS {
            // A new oracle has no charts from the last round.
            daemon = daemon.restart();
            for ((_, question), answers) in questions.iter().zip(&mut answers) {
                answers.push(ask(&daemon, question));
            }
        }
        for ((name, _), mut answers) in questions.iter().zip(answers) {
            answers.sort();
            let ((median, bytes), (slowest, _)) = (answers[ROUNDS / 2], answers[ROUNDS - 1]);
            let (median, slowest) = (median.as_millis(), slowest.as_millis());
            println!("{name}: median {median} ms, slowest {slowest} ms, {} kB", bytes.div_ceil(1_000));
        }
    }
}

async fn fill(daemon: &Daemon, study: &'static str) {
    let mut clients = JoinSet::new();
    for client in 0..CLIENTS {
        let (mut grpc, worker) = (daemon.connect().await, format!("client-{client}"));
        clients.spawn(async move {
            for _ in (client..*TRIALS).step_by(CLIENTS as usize) {
                let v1::Assignment { lease, trial, .. } = claim(&mut grpc, study, &worker).await;
                let values =
                    trial.unwrap().params.into_values().map(|value| tuner_core::Value::try_from(value).unwrap());
                let point = Vec::from_iter(values.map(|value| value.as_f64().unwrap()));
                let loss: f64 = point.iter().map(|value| (value - 0.3).powi(2)).sum();
                let step = |step: i64| {
                    let metrics = [("loss".to_owned(), loss + 1.0 / step as f64), ("size".to_owned(), 1.0 - point[0])];
                    v1::Step { step: Some(step), metrics: metrics.into(), ..Default::default() }
                };
                let steps = (1..=STEPS).map(step).collect();
                grpc.report_steps(v1::ReportStepsRequest { lease: lease.clone(), steps, ..Default::default() })
                    .await
                    .unwrap();
                grpc.report_execution(v1::ReportExecutionRequest { lease, ..Default::default() }).await.unwrap();
            }
        });
    }
    clients.join_all().await;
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
