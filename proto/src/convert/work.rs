//! The messages of the work RPCs.

use std::sync::Arc;
use std::time::Duration;

use prost::Message;
use tuner_core::lifecycle::Worker;
use tuner_core::limits;
use tuner_core::spec::StudySpec;
use tuner_core::work::{Abilities, Answer, Assignment, AttemptLog, Decision, LogChunk, Request, Step};

use super::trial::{decode_params, encode_params};
use super::{Invalid, checked_metrics, each, name, optional_name, present, twin_enum};
use crate::v1::{self, create_trial_response};

const LONGEST_WAIT_SECONDS: f64 = 60.0;

twin_enum!(Decision, "decision": Continue, Stop, Pause);

fn seconds(field: &'static str, seconds: f64) -> Result<Duration, Invalid> {
    Duration::try_from_secs_f64(seconds)
        .map_err(|_| Invalid::new(field, format!("expected 0 or more, found {seconds}")))
}

fn at_most<T>(field: &'static str, items: Vec<T>, most: usize) -> Result<Vec<T>, Invalid> {
    match items.len() {
        count if count > most => Err(Invalid::new(field, format!("expected at most {most}, found {count}"))),
        _ => Ok(items),
    }
}

fn names(field: &'static str, names: Vec<String>, most: usize) -> Result<Vec<String>, Invalid> {
    at_most(field, names, most)?.into_iter().map(|each| name(field, each)).collect()
}

/// The steps of one report.
pub fn steps(steps: Vec<v1::Step>) -> Result<Vec<Step>, Invalid> {
    each(at_most("steps", steps, limits::STEPS_PER_REPORT)?)
}

impl v1::upload_artifact_request::Owner {
    /// The steps in `steps_after_pause`.
    #[doc(hidden)]
    pub fn later_steps(&self) -> Result<Vec<Step>, Invalid> {
        let list = v1::StepList::decode(&*self.steps_after_pause);
        steps(list.map_err(|error| Invalid::new("steps_after_pause", error))?.steps)
    }
}

impl From<Request> for v1::CreateTrialRequest {
    fn from(request: Request) -> Self {
        Self {
            study: request.study.unwrap_or_default(),
            worker_id: request.worker.id,
            request_id: request.id.unwrap_or_default(),
            wait_seconds: request.wait.as_secs_f64(),
            abilities: request.abilities.map(|Abilities { models, commands, features }| v1::Abilities {
                models,
                commands,
                features,
            }),
            host: request.worker.host,
            device: request.worker.device,
            node: request.node.map(Into::into),
        }
    }
}

impl TryFrom<v1::CreateTrialRequest> for Request {
    type Error = Invalid;

    fn try_from(request: v1::CreateTrialRequest) -> Result<Self, Invalid> {
        Ok(Self {
            study: match request.abilities {
                Some(_) => optional_name("study", request.study)?,
                None => Some(name("study", request.study)?),
            },
            worker: Worker {
                id: name("worker_id", request.worker_id)?,
                host: optional_name("host", request.host)?.unwrap_or_default(),
                device: optional_name("device", request.device)?.unwrap_or_default(),
            },
            id: optional_name("request_id", request.request_id)?,
            abilities: request.abilities.map(TryInto::try_into).transpose()?,
            wait: seconds("wait_seconds", request.wait_seconds.clamp(f64::MIN, LONGEST_WAIT_SECONDS))?,
            node: request.node.map(TryInto::try_into).transpose()?,
        })
    }
}

impl TryFrom<v1::Abilities> for Abilities {
    type Error = Invalid;

    fn try_from(v1::Abilities { models, commands, features }: v1::Abilities) -> Result<Self, Invalid> {
        let features = names("features", features, limits::MODELS)?;
        Ok(Self { models: names("models", models, limits::MODELS)?, commands, features })
    }
}

impl From<Answer> for v1::CreateTrialResponse {
    fn from(answer: Answer) -> Self {
        use create_trial_response::Answer as Wire;
        let answer = match answer {
            Answer::Work(assignment) => Wire::Assignment((*assignment).into()),
            Answer::Idle { reason } => Wire::Idle(v1::Idle { reason }),
            Answer::Stopped { reason, study } => {
                Wire::Stopped(v1::Stopped { reason, state: v1::StudyState::from(study).into() })
            }
        };
        Self { answer: Some(answer) }
    }
}

impl TryFrom<create_trial_response::Answer> for Answer {
    type Error = Invalid;

    fn try_from(answer: create_trial_response::Answer) -> Result<Self, Invalid> {
        use create_trial_response::Answer as Wire;
        Ok(match answer {
            Wire::Assignment(assignment) => Self::Work(Box::new(assignment.try_into()?)),
            Wire::Idle(v1::Idle { reason }) => Self::Idle { reason },
            Wire::Stopped(stopped) => Self::Stopped { study: stopped.state().try_into()?, reason: stopped.reason },
        })
    }
}

impl From<Assignment> for v1::Assignment {
    fn from(assignment: Assignment) -> Self {
        let study = &assignment.study;
        Self {
            lease: assignment.lease,
            trial: Some(v1::Trial {
                number: assignment.trial,
                params: encode_params(assignment.params),
                ..Default::default()
            }),
            execution: Some(v1::Execution {
                number: assignment.execution,
                seed: assignment.seed,
                attempts: assignment.attempt,
                ..Default::default()
            }),
            heartbeat_seconds: assignment.heartbeat.as_secs_f64(),
            study: study.name.clone(),
            spec: study.train.as_ref().map(|_| study.for_workers().to_json()).unwrap_or_default(),
            oracle_id: assignment.oracle,
            resume: assignment.resume.map(Into::into),
            pause_at: assignment.pause_at.map(u64::cast_signed),
            gang: assignment.gang.map(Into::into),
            needs_whole_gpu: assignment.needs_whole_gpu,
        }
    }
}

impl TryFrom<v1::Assignment> for Assignment {
    type Error = Invalid;

    fn try_from(assignment: v1::Assignment) -> Result<Self, Invalid> {
        let study = StudySpec::from_json(&assignment.spec).map_err(|error| Invalid::new("spec", error))?;
        let (trial, execution) = (assignment.trial.unwrap_or_default(), assignment.execution.unwrap_or_default());
        let mut params = decode_params(trial.params)?;
        study.space.arrange(&mut params);
        Ok(Self {
            lease: assignment.lease,
            oracle: assignment.oracle_id,
            heartbeat: seconds("heartbeat_seconds", assignment.heartbeat_seconds.clamp(0.01, 3600.0))?,
            study: Arc::new(study),
            trial: trial.number,
            params,
            execution: execution.number,
            seed: execution.seed,
            attempt: execution.attempts,
            resume: assignment.resume.map(TryInto::try_into).transpose()?,
            pause_at: assignment.pause_at.map(super::step).transpose()?,
            gang: assignment.gang.map(TryInto::try_into).transpose()?,
            needs_whole_gpu: assignment.needs_whole_gpu,
        })
    }
}

impl From<Step> for v1::Step {
    fn from(step: Step) -> Self {
        Self { step: step.step.map(u64::cast_signed), metrics: step.metrics.into_iter().collect(), erase: step.erase }
    }
}

impl TryFrom<v1::Step> for Step {
    type Error = Invalid;

    fn try_from(step: v1::Step) -> Result<Self, Invalid> {
        Ok(Self {
            step: step.step.map(super::step).transpose()?,
            metrics: checked_metrics(step.metrics)?,
            erase: names("erase", step.erase, limits::METRICS_PER_REPORT)?,
        })
    }
}

impl From<LogChunk> for v1::LogChunk {
    fn from(chunk: LogChunk) -> Self {
        Self { offset: chunk.offset.cast_signed(), bytes: chunk.bytes.into() }
    }
}

impl TryFrom<v1::LogChunk> for LogChunk {
    type Error = Invalid;

    fn try_from(chunk: v1::LogChunk) -> Result<Self, Invalid> {
        if !(0..i64::MAX / 2).contains(&chunk.offset) || chunk.bytes.len() as u64 > limits::LOG_BYTES {
            return Err(Invalid::new(
                "log",
                format!("expected an offset of 0 or more, and at most {} bytes", limits::LOG_BYTES),
            ));
        }
        Ok(Self { offset: chunk.offset.cast_unsigned(), bytes: chunk.bytes.into() })
    }
}

impl From<AttemptLog> for v1::AttemptLog {
    fn from(AttemptLog { trial, execution, attempt, host, device, outcome, message, output }: AttemptLog) -> Self {
        Self { trial, execution, attempt, host, device, outcome, message: message.unwrap_or_default(), output }
    }
}

impl From<v1::AttemptLog> for AttemptLog {
    fn from(
        v1::AttemptLog { trial, execution, attempt, host, device, outcome, message, output }: v1::AttemptLog,
    ) -> Self {
        Self { trial, execution, attempt, host, device, outcome, message: present(message), output }
    }
}
