//! Compiles only while every public item of every release is still there, with its signature. Nothing here runs.
//!
//! `generate.py` writes the module of a release. When one does not compile, bring the item back, if need be as a
//! deprecated alias.

#![allow(warnings, clippy::all, clippy::unwrap_used, reason = "generated")]

#[rustfmt::skip]
mod v0_1_0;

/// Stands for a value of any type.
fn any<T>() -> T {
    unreachable!("this is only compiled")
}

/// The traits that users implement must not gain a required method.
struct Own;

impl tuner_worker::Hooks for Own {}

impl tuner_train::Trainable for Own {
    fn setup(_: &tuner_train::Context) -> anyhow::Result<Self> {
        any()
    }

    fn step(&mut self) -> anyhow::Result<tuner_train::Metrics> {
        any()
    }

    fn save(&self, _: &std::path::Path) -> anyhow::Result<()> {
        any()
    }

    fn load(&mut self, _: &std::path::Path) -> anyhow::Result<()> {
        any()
    }
}
