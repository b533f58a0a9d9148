//! Oracles on a real PostgreSQL and a real bucket. `tests/servers` starts those, and runs these tests.

mod copying;
mod failover;
mod faults;
mod group;
mod relay;
mod settings;
