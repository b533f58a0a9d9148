//! The oracle's promises, checked over real gRPC against an oracle in this process.

#![allow(clippy::unwrap_used)]

mod access;
mod activity;
mod artifacts;
mod backup;
mod bad_requests;
mod confirm;
mod database;
mod defined;
mod durability;
mod edits;
mod failures;
mod gangs;
mod goals;
mod json;
mod kerastuner;
mod leases;
mod monitoring;
mod odd_values;
mod places;
mod population;
mod port;
mod queries;
mod schedulers;
mod scores;
mod set_aside;
mod sharing;
mod spaces;
mod steering;
mod steps;
mod stored_specs;
mod studies;
mod support;
mod unclear;
mod versions;
mod warm_start;
mod warnings;
mod watch;
