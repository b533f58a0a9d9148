//! The promises, checked on real processes.

#![allow(clippy::unwrap_used, reason = "a test's helpers fail by panicking")]

mod chaos;
mod checkpoints;
mod cli;
mod clock;
mod code;
mod commands;
mod comparisons;
mod crashes;
mod damaged;
mod data;
mod disk;
mod early_exits;
mod endings;
mod failures;
mod gangs;
mod goals;
mod gpus;
mod hints;
mod import;
mod init;
mod limits;
mod models;
mod older_programs;
mod on_end;
mod operation;
mod parameters;
mod power_cuts;
mod proxy;
mod releases;
mod remedies;
mod reports;
mod restore;
mod schedulers;
mod scripts;
mod servers;
mod single;
mod steering;
mod support;
mod tables;
mod terminal;
mod text;
mod trace;
mod warnings;
mod worker;
