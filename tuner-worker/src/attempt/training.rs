//! What happens on this slot during an attempt: preparing, running the child, and judging how it ended.

use std::io;

use anyhow::{Context, Result};
use tokio::process::Command;
use tokio_util::sync::CancellationToken;
use tracing::warn;
use tuner_core::spec::Program;
use tuner_core::work::Assignment;
use tuner_core::{Failure, FailureKind};

use super::early_exit::{Doubt, Run};
use super::ending::{self, Ending, Interruption};
use super::gang::{Gang, Unheard};
use super::prepare::{self, DamagedInGang, Prepared};
use super::supervisor::{Finals, Listener, supervise};
#[cfg(feature = "models")]
use super::trainer;
use super::uploader::Uploader;
use super::{command, reports};
use crate::disk_space::Shortage;
use crate::gpu::Need;
use crate::process::{Child, Piped, Variables};
use crate::slot::Slot;
use crate::stand_in::Observation;

pub struct Training<'a> {
    pub slot: &'a Slot,
    pub assignment: &'a Assignment,
    pub uploader: &'a Uploader<'a>,
    pub gang: &'a Gang<'a>,
    pub lease_lost: &'a CancellationToken,
}

pub struct Trained {
    pub ending: Ending,
    pub finals: Finals,
    /// Whether another attempt ran on the same GPU meanwhile.
    pub shared_gpu: bool,
    pub obstacle: Option<Obstacle>,
}

/// A fault of this node, for which an attempt is handed back, since its trial is not to blame.
pub enum Obstacle {
    /// It may pass.
    Shortage(Shortage),
    /// It lasts until somebody mends it, as this says.
    Unfit(String),
}

impl From<Ending> for Trained {
    fn from(ending: Ending) -> Self {
        Self { ending, finals: Finals::default(), shared_gpu: false, obstacle: None }
    }
}

impl Training<'_> {
    pub async fn run(&self) -> Trained {
        let unstarted = |error| Ending::Failed(Failure::new(FailureKind::Setup, format!("{error:#}"))).into();
        let mut trained = self.train().await.unwrap_or_else(unstarted);
        let Finals { origins, named_checkpoints, .. } = &trained.finals;
        self.tell(Observation::Read { origins: origins.clone(), named_checkpoints: *named_checkpoints });
        match &trained.ending {
            Ending::Failed(Failure { message, .. }) => {
                warn!("{message}");
                if let Some(shortage) = Shortage::causing(message, self.slot.folder.path()) {
                    self.uploader.log(&format!("tuner: {message}\ntuner: {shortage}"));
                    (trained.ending, trained.obstacle) = (Ending::HandedBack, Some(Obstacle::Shortage(shortage)));
                }
            }
            Ending::Unfit(problem) => {
                self.uploader.log(&format!("tuner: {problem}"));
                trained.obstacle = Some(Obstacle::Unfit(problem.clone()));
            }
            Ending::Finished | Ending::Paused | Ending::HandedBack => {}
        }
        trained
    }

    fn tell(&self, observation: Observation) {
        if let Some(stand_in) = self.slot.settings.stand_in.as_ref().filter(|_| !self.assignment.is_follower()) {
            stand_in.tell(observation);
        }
    }

    async fn interruption(&self, heeds_gang: bool) -> Interruption {
        tokio::select! {
            () = self.lease_lost.cancelled() => Interruption::LeaseLost,
            () = self.uploader.stopped().cancelled() => Interruption::NotNeeded,
            () = self.slot.shutdown.cancelled() => Interruption::Shutdown,
            () = self.gang.must_stop().cancelled(), if heeds_gang => Interruption::Gang,
        }
    }

    /// An error means that no child could be started.
    async fn train(&self) -> Result<Trained> {
        let Self { slot, assignment, .. } = *self;
        let need = match assignment {
            // A late repeat of a request, for an attempt that has ended.
            Assignment { gang: None, study, .. } if study.nodes() > 1 => return Ok(Ending::HandedBack.into()),
            Assignment { gang: Some(_), .. } => Need::AtOnce,
            Assignment { needs_whole_gpu: true, .. } => Need::Whole,
            _ => Need::Share,
        };
        let get_ready = async { anyhow::Ok((prepare::prepare(slot, assignment).await?, slot.gpus.occupy(need).await)) };
        let (prepared, occupancy) = tokio::select! {
            biased;
            // The first member goes on, since only it can discard a checkpoint that has made the others fail.
            _ = self.interruption(assignment.is_follower()) => return Ok(Ending::HandedBack.into()),
            ready = get_ready => match ready {
                // Another oracle lacks the attempt's files, which is no fault of the study or of this node.
                Err(_) if slot.link.is_replaced() => return Ok(Ending::HandedBack.into()),
                Err(error) if error.is::<DamagedInGang>() => return Ok(self.after_damage().into()),
                ready => ready?,
            },
        };
        let (ending, finals) = self.run_child(&prepared).await?;
        Ok(Trained { ending, finals, shared_gpu: occupancy.was_shared(), obstacle: None })
    }

    /// A follower spends a retry, or damage that only it meets would repeat for ever.
    fn after_damage(&self) -> Ending {
        match self.assignment.is_follower() {
            true => Ending::Failed(Failure::new(FailureKind::Crash, DamagedInGang.to_string())),
            false => Ending::HandedBack,
        }
    }

    async fn run_child(&self, prepared: &Prepared<'_>) -> Result<(Ending, Finals)> {
        let Self { slot, assignment, uploader, .. } = *self;
        let train = prepared.study.train.as_ref().context("the study has no `train`")?;
        let request = self.interruption(true);
        let (name, facts, mut listener) = match &train.program {
            #[cfg(feature = "models")]
            Program::Model(_) => {
                let mut listener: Box<dyn Listener> = Box::new(trainer::Events::new(uploader));
                let facts = supervise(trainer::start(prepared)?, slot, train, &mut *listener, uploader, request).await;
                trainer::start_next(slot).await;
                ("the training process".to_owned(), facts, listener)
            }
            #[cfg(not(feature = "models"))]
            Program::Model(model) => anyhow::bail!("cannot train `{model}`: {}", crate::settings::NO_MODELS),
            Program::Command(spec) => {
                let (words, mut child) = command::command(prepared, prepared.server.as_ref().unwrap_or(spec))?;
                let name = format!("`{}`", words[0]);
                self.tell(Observation::Command(words));
                child.env("CUDA_VISIBLE_DEVICES", slot.device.visible());
                let mut variables = Variables::from([("TUNER_ATTEMPT", Some(assignment.attempt.to_string()))]);
                variables.extend(command::variables(prepared)?);
                variables
                    .extend(spec.workdir.iter().filter(|_| spec.forks).map(|it| ("PWD", it.to_str().map(Into::into))));
                let mut listener: Box<dyn Listener> = match assignment.is_follower() {
                    true => Box::new(Unheard),
                    false => Box::new(reports::Reports::new(prepared, spec, uploader)?),
                };
                let start = start(slot, child, variables, spec.forks);
                (name, supervise(start, slot, train, &mut *listener, uploader, request).await, listener)
            }
        };
        let facts = facts.context("cannot start a child")?;
        let (mut ending, mut finals) = (ending::decide(&name, &facts), listener.take_finals());
        let run = Run {
            study: &assignment.study,
            params: &assignment.params,
            tails: &facts.tails,
            was_signalled: facts.was_signalled,
            steps_done: listener.steps_done(),
            is_improving: listener.is_improving(),
            has_final_objective: finals.metrics.get(&assignment.study.objective.metric).is_some(),
        };
        match (facts.rests_on_exit_status() && !assignment.is_follower()).then(|| run.doubt()).flatten() {
            Some(Doubt::CutShort(what)) => ending = facts.crash(&name, &what),
            Some(Doubt::Warning(what)) => {
                uploader.log(&format!("tuner: {name} {what}"));
                finals.warnings.push(format!("{name} {what}"));
            }
            None => {}
        }
        if let (Ending::Failed(failure), Some(code)) = (&mut ending, &prepared.code)
            && let Some(cause) = code.explain(&failure.message)
        {
            failure.message += &format!("\n{cause}");
        }
        Ok((ending, finals))
    }
}

async fn start(slot: &Slot, mut command: Command, variables: Variables, forks: bool) -> io::Result<Piped> {
    let strays = slot.folder.strays();
    if forks {
        return slot.fork_server.fork(command, &variables, strays).await;
    }
    slot.fork_server.stop(strays).await;
    for (name, value) in variables {
        match value {
            Some(value) => command.env(name, value),
            None => command.env_remove(name),
        };
    }
    Child::spawn(command, strays)
}
