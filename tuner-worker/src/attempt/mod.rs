//! One attempt at an execution, in a fresh child process.

mod backlog;
mod code;
mod command;
mod early_exit;
mod ending;
mod output;
mod prepare;
mod reports;
mod saved;
mod sources;
mod supervisor;
mod traceback;
#[cfg(feature = "models")]
pub mod trainer;
mod uploader;

use std::io;

use anyhow::{Context, Result};
use tokio::process::Command;
use tokio_util::sync::CancellationToken;
use tracing::{info, warn};
use tuner_core::spec::Program;
use tuner_core::work::{Assignment, Report};
use tuner_core::{Failure, FailureKind};
use tuner_proto::Error;

use self::early_exit::{Doubt, Run};
use self::ending::{Ending, Interruption};
use self::supervisor::{Finals, Listener, supervise};
use self::uploader::Uploader;
use crate::disk_space::Shortage;
use crate::outbox::PendingResult;
use crate::process::{Child, Piped, Variables};
use crate::slot::Slot;
use crate::stand_in::Observation;

/// Trains until the child is gone, and gives what is left to tell the oracle, unless it has refused the lease.
/// An attempt that failed for lack of space on this disk is handed back, since the trial is not to blame.
pub async fn run(slot: &Slot, assignment: &Assignment) -> Result<(PendingResult, Option<Shortage>), Error> {
    let adjusted = slot.settings.stand_in.as_ref().map(|stand_in| stand_in.adjust(assignment));
    let assignment = adjusted.as_ref().unwrap_or(assignment);
    let (uploader, lease_lost) = (Uploader::new(&slot.link, assignment), CancellationToken::new());
    let mut training = std::pin::pin!(train(slot, assignment, &uploader, &lease_lost));
    let trained = tokio::select! {
        trained = &mut training => trained,
        refusal = uploader.run() => {
            lease_lost.cancel();
            // The slot is not free until the child is gone.
            let _ = training.await;
            return Err(refusal);
        }
    };
    let (mut ending, finals) = trained.unwrap_or_else(|error| {
        (Ending::Failed(Failure::new(FailureKind::Setup, format!("{error:#}"))), Finals::default())
    });
    if let Some(stand_in) = &slot.settings.stand_in {
        stand_in
            .tell(Observation::Read { origins: finals.origins.clone(), named_checkpoints: finals.named_checkpoints });
    }
    let mut shortage = None;
    if let Ending::Failed(Failure { message, .. }) = &ending {
        warn!("{message}");
        shortage = Shortage::causing(message, slot.folder.path());
        if let Some(shortage) = &shortage {
            uploader.log(&format!("tuner: {message}\ntuner: {shortage}"));
            ending = Ending::HandedBack;
        }
    }
    // With its checkpoints, the next attempt goes on from the last step that was saved, and not the last that was sent.
    let mut result = uploader.take_unsent();
    let Finals { metrics, model, after_pause, warnings, unclear, .. } = finals;
    result.files.extend(after_pause);
    // The oracle shows them to the user, once for the whole study.
    warnings.iter().for_each(|warning| info!("warning: {warning}"));
    // A pause would rest on the doubtful number.
    if unclear.is_some() && ending == Ending::Paused {
        ending = Ending::Finished;
    }
    match ending {
        Ending::Finished => {
            if uploader.stopped().is_cancelled() || unclear.is_some() || assignment.study.keep_models == 0 {
                result.files.clear();
            } else if let Some(model) = model {
                result.files = vec![model];
            }
            result.report = Some(Report { metrics, warnings, unclear, ..Report::default() });
        }
        Ending::Failed(mut failure) => {
            if failure.kind == FailureKind::Setup {
                failure.message += &format!(" (on {})", slot.request.worker.host);
                result.files.clear();
            }
            result.report = Some(Report { warnings, ..failure.into() });
        }
        Ending::Paused => {
            info!("pausing at a rung");
            result.has_paused = true;
            result.report = (!warnings.is_empty()).then(|| Report { warnings, ..Report::default() });
        }
        Ending::HandedBack => info!("handing the attempt back"),
    }
    Ok((result, shortage))
}

/// An error means that no child could be started.
async fn train(
    slot: &Slot,
    assignment: &Assignment,
    uploader: &Uploader<'_>,
    lease_lost: &CancellationToken,
) -> Result<(Ending, Finals)> {
    let mut interruption = std::pin::pin!(async {
        tokio::select! {
            () = lease_lost.cancelled() => Interruption::LeaseLost,
            () = uploader.stopped().cancelled() => Interruption::NotNeeded,
            () = slot.shutdown.cancelled() => Interruption::Shutdown,
        }
    });
    let prepared = tokio::select! {
        biased;
        _ = &mut interruption => return Ok((Ending::HandedBack, Finals::default())),
        prepared = prepare::prepare(slot, assignment) => match prepared {
            // Another oracle lacks the attempt's files, which is no fault of the study or of this node.
            Err(_) if slot.link.is_replaced() => return Ok((Ending::HandedBack, Finals::default())),
            prepared => prepared?,
        },
    };
    let train = prepared.study.train.as_ref().context("the study has no `train`")?;
    let mut variables = Variables::from([("TUNER_ATTEMPT", Some(assignment.attempt.to_string()))]);
    let (name, mut child, mut listener): (_, _, Box<dyn Listener>) = match &train.program {
        #[cfg(feature = "models")]
        Program::Model(_) => {
            ("the training process".to_owned(), trainer::command(&prepared)?, Box::new(trainer::Events::new(uploader)))
        }
        #[cfg(not(feature = "models"))]
        Program::Model(model) => anyhow::bail!("cannot train `{model}`: {}", crate::settings::NO_MODELS),
        Program::Command(spec) => {
            let (program, child) = command::command(&prepared, prepared.server.as_ref().unwrap_or(spec))?;
            variables.extend(command::variables(&prepared)?);
            variables.extend(spec.workdir.iter().filter(|_| spec.forks).map(|it| ("PWD", it.to_str().map(Into::into))));
            (format!("`{program}`"), child, Box::new(reports::Reports::new(&prepared, spec, uploader)?))
        }
    };
    child.env("CUDA_VISIBLE_DEVICES", slot.device.visible());
    let forks = prepared.study.command().is_some_and(|command| command.forks);
    let facts =
        supervise(start(slot, child, variables, forks), slot, train, &mut *listener, uploader, interruption).await;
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
    match facts.rests_on_exit_status().then(|| run.doubt()).flatten() {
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
