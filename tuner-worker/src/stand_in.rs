//! Training in a scratch study that stands in for one trial of another, and telling a person what happens.

use std::sync::Arc;

use tokio::sync::mpsc::UnboundedSender;
use tuner_core::Params;
use tuner_core::work::Assignment;

use crate::reading::Origin;

/// What a child is told in place of the scratch study's own numbers.
#[derive(Debug, Clone)]
pub struct StandIn {
    pub trial: u32,
    /// Unlike the scratch trial's, they may lack a parameter that has a default.
    pub params: Params,
    pub executions_per_trial: u32,
    /// The number and the seed of each execution, in order.
    pub executions: Vec<(u32, u32)>,
    pub observer: UnboundedSender<Observation>,
}

/// What only the worker knows of an attempt.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub enum Observation {
    /// A command is about to start.
    Command(Vec<String>),
    /// A child has ended.
    Read { origins: Vec<Origin>, named_checkpoints: u64 },
}

impl StandIn {
    pub(crate) fn adjust(&self, assignment: &Assignment) -> Assignment {
        let mut assignment = Assignment { trial: self.trial, params: self.params.clone(), ..assignment.clone() };
        if let Some(own) = self.executions.get(assignment.execution.saturating_sub(1) as usize) {
            (assignment.execution, assignment.seed) = *own;
        }
        Arc::make_mut(&mut assignment.study).executions_per_trial = self.executions_per_trial;
        assignment
    }

    pub(crate) fn tell(&self, observation: Observation) {
        // Training goes on if nobody listens.
        let _ = self.observer.send(observation);
    }
}
