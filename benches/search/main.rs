//! How well the samplers and schedulers search. `-- synthetic` or `-- real` runs one half.

#![allow(clippy::unwrap_used, reason = "a benchmark fails by panicking")]

mod problems;
mod real;
#[allow(dead_code, unused_imports, reason = "the tests use the rest")]
#[path = "../../tests/e2e/support/mod.rs"]
mod support;
mod synthetic;

fn main() {
    let is_named = |half: &str| std::env::args().any(|argument| argument == half);
    if !is_named("real") {
        synthetic::run(40);
    }
    if !is_named("synthetic") {
        real::run(20);
    }
}
