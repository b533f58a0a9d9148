//! How well the samplers and schedulers search. `-- synthetic`, `-- batches` or `-- real` runs one part.

#![allow(clippy::unwrap_used, reason = "a benchmark fails by panicking")]

mod batches;
#[path = "../common/mod.rs"]
mod common;
mod problems;
mod real;
mod synthetic;

fn main() {
    if common::wants("synthetic") {
        synthetic::run(40);
    }
    if common::wants("batches") {
        batches::run(10);
    }
    if common::wants("real") {
        real::run(20);
    }
}
