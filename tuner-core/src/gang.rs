//! A gang: the slots that train one attempt together, each on another worker.
//!
//! Its first member holds the attempt's lease, and alone reports steps, checkpoints and the result.

use serde::{Deserialize, Serialize};

use crate::Failure;
use crate::activity::Member;

/// What a slot must tell in order to join a gang.
#[derive(Debug, Clone, PartialEq)]
pub struct Node {
    /// The same for all the slots of one worker.
    pub id: String,
    /// Where the others can reach it, should it be the first member.
    pub rendezvous: Rendezvous,
}

/// Where the commands of a gang meet.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Rendezvous {
    pub host: String,
    pub port: u16,
}

/// A slot's place in a gang.
#[derive(Debug, Clone, PartialEq)]
pub struct Membership {
    /// From 0.
    pub rank: u32,
    pub rendezvous: Rendezvous,
}

/// How a member's own part has ended.
#[derive(Debug, Clone, PartialEq)]
pub enum PartEnding {
    /// Its command has run to its end, or was stopped because the gang was.
    Completed,
    Failed(Failure),
    /// It cannot go on, through no fault of the trial.
    HandedBack,
}

/// How a gang stands.
#[derive(Debug, Clone, PartialEq)]
pub struct GangStatus {
    /// Whether the commands that still run should be ended.
    pub must_stop: bool,
    /// By rank. Empty once the attempt has ended.
    pub members: Vec<Member>,
}
