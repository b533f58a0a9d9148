//! How well the samplers and schedulers search. `-- synthetic` or `-- real` runs one half.

#![allow(clippy::unwrap_used, reason = "a benchmark fails by panicking")]

mod real;
#[allow(dead_code, unused_imports, reason = "the tests use the rest")]
#[path = "../../tests/e2e/support/mod.rs"]
mod support;

const SEEDS: u32 = 20;

fn main() {
    let is_named = |half: &str| std::env::args().any(|argument| argument == half);
    if !is_named("synthetic") {
        real::run(SEEDS);
    }
}
