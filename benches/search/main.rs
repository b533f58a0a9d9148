//! How well the samplers and schedulers search. `-- synthetic` or `-- real` runs one half.

#![allow(clippy::unwrap_used, reason = "a benchmark fails by panicking")]

#[path = "../common/mod.rs"]
mod common;
mod problems;
mod real;
mod synthetic;

fn main() {
    if common::wants("synthetic") {
        synthetic::run(40);
    }
    if common::wants("real") {
        real::run(20);
    }
}
