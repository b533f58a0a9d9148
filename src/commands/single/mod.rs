//! The commands that train a single trial outside its study.

pub mod reproduce;
mod scratch;
pub mod try_study;
