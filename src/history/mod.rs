//! `tuner import` of the trials that another tuner has run.

mod kerastuner;
mod optuna;
mod past;
mod send;

pub use self::send::{import, is_at};
