//! How an attempt ends, decided from what is known once its child is gone.

use std::time::Duration;

use humantime::format_duration;
use tuner_core::{Failure, FailureKind};

use super::output::Tail;
use crate::process::Exit;

/// What Rust, C++, Python, PyTorch on a GPU and on the CPU, TensorFlow and JAX print when an allocation fails.
const OUT_OF_MEMORY: [&str; 8] = [
    "memory allocation of",
    "std::bad_alloc",
    "MemoryError",
    "out of memory",
    "DefaultCPUAllocator: can't allocate memory",
    "DefaultCPUAllocator: not enough memory",
    "ResourceExhaustedError",
    "RESOURCE_EXHAUSTED",
];

/// What CUDA says of a library that was built for a newer driver, or for another GPU.
const WRONG_BUILD: [&str; 2] = ["PTX was compiled with an unsupported toolchain", "no kernel image is available"];

#[derive(Debug, Clone, PartialEq)]
pub enum Ending {
    Finished,
    Failed(Failure),
    /// It stopped at the step where the scheduler is to pause it.
    Paused,
    /// It stopped early through no fault of its own.
    HandedBack,
    /// Why this slot can train nothing, and how to mend it.
    #[cfg_attr(not(feature = "models"), expect(dead_code, reason = "only a model can tell"))]
    Unfit(String),
}

/// Why the worker asked a child to end.
#[derive(Debug, Clone, Copy)]
pub enum Interruption {
    Shutdown,
    /// The attempt no longer owns its execution.
    LeaseLost,
    /// Another member of its gang has ended.
    Gang,
    /// Further steps would not count, because of the scheduler or of `patience`.
    NotNeeded,
    Timeout(Duration),
    Stall(Duration),
}

/// All that is known of a child that is gone.
#[derive(Debug, Clone)]
pub struct Facts {
    /// The ending that its own reports call for.
    pub reported: Option<Ending>,
    pub interruption: Option<Interruption>,
    pub exit: Exit,
    /// It was sent SIGTERM or SIGINT while it ran, so even status 0 may have come early.
    pub was_signalled: bool,
    /// Status 0 is enough to show that it has finished, and that all its metrics were written.
    pub trusts_exit_status: bool,
    /// The ends of stdout and of stderr. They are kept apart, so that much output cannot push a traceback out.
    pub tails: [Tail; 2],
}

impl Facts {
    /// Whether nothing but its status of 0 says that it has finished.
    pub fn rests_on_exit_status(&self) -> bool {
        self.reported.is_none() && self.interruption.is_none() && self.has_succeeded()
    }

    fn has_succeeded(&self) -> bool {
        self.exit == Exit::Code(0) && self.trusts_exit_status
    }

    pub fn last_output(&self) -> &str {
        let [stdout, stderr] = &self.tails;
        if stderr.text.is_empty() { stdout.last_lines() } else { stderr.last_lines() }
    }

    /// A crash, of which `what` follows the child's name.
    pub fn crash(&self, name: &str, what: &str) -> Ending {
        self.failure(failure_kind(&self.exit, self.last_output()), name, what)
    }

    fn failure(&self, kind: FailureKind, name: &str, what: &str) -> Ending {
        let last_output = self.last_output();
        let heading = if last_output.is_empty() { "" } else { ". Its last output:\n" };
        Ending::Failed(Failure::new(kind, format!("{name} {what}{heading}{last_output}")))
    }
}

/// The first row that matches decides. Messages call the child `name`.
pub fn decide(name: &str, facts: &Facts) -> Ending {
    use Interruption::{Gang, LeaseLost, NotNeeded, Shutdown, Stall, Timeout};

    let (kind, what) = match (facts.reported.clone(), facts.interruption) {
        (Some(result @ (Ending::Finished | Ending::Failed(_) | Ending::Unfit(_))), _) => return result,
        (_, Some(Shutdown | LeaseLost)) => return Ending::HandedBack,
        (Some(Ending::Paused), _) => return Ending::Paused,
        (_, Some(NotNeeded)) => return Ending::Finished,
        (None, None) if facts.has_succeeded() => return Ending::Finished,
        // A worker that was frozen can meet a time limit, or hear of its gang, after its child has ended.
        (None, Some(Timeout(_) | Stall(_) | Gang)) if facts.has_succeeded() && !facts.was_signalled => {
            return Ending::Finished;
        }
        (_, Some(Gang)) => return Ending::HandedBack,
        (_, Some(Timeout(limit))) => {
            (FailureKind::TimeLimit, format!("ran past its `timeout` of {}", format_duration(limit)))
        }
        (_, Some(Stall(limit))) => {
            let what = format!("showed no progress for its `stall_timeout` of {}", format_duration(limit));
            (FailureKind::TimeLimit, what)
        }
        (Some(Ending::HandedBack), None) => (FailureKind::Crash, "was told to end, but not by the worker".to_owned()),
        (None, None) => return facts.crash(name, &facts.exit.to_string()),
    };
    facts.failure(kind, name, &what)
}

fn failure_kind(exit: &Exit, output: &str) -> FailureKind {
    match exit {
        Exit::OutOfMemory => FailureKind::OutOfMemory,
        Exit::Unstarted(_) => FailureKind::Setup,
        _ if WRONG_BUILD.iter().any(|words| output.contains(words)) => FailureKind::Setup,
        _ if OUT_OF_MEMORY.iter().any(|words| output.contains(words)) => FailureKind::OutOfMemory,
        _ => FailureKind::Crash,
    }
}

#[cfg(test)]
mod tests {
    use Ending::{Finished, HandedBack, Paused};
    use FailureKind::{Crash, Diverged, OutOfMemory, Setup, TimeLimit};
    use Interruption::{LeaseLost, NotNeeded, Shutdown, Stall, Timeout};

    use super::*;

    const LIMIT: Duration = Duration::from_secs(5);
    const OLD_GPU: &str = "RuntimeError: CUDA error: no kernel image is available for execution on the device";
    const TORCH_CPU: &str = "RuntimeError: [enforce fail at alloc_cpu.cpp:117] err == 0. DefaultCPUAllocator: can't \
                             allocate memory: you tried to allocate 40000000000 bytes. Error code 12";

    /// A command that nobody interrupted.
    fn exited(exit: Exit) -> Facts {
        let tails = Default::default();
        Facts { reported: None, interruption: None, exit, was_signalled: false, trusts_exit_status: true, tails }
    }

    /// A command that was sent SIGTERM, and answered with status 0.
    fn obeyed(interruption: Interruption) -> Facts {
        Facts { interruption: Some(interruption), was_signalled: true, ..exited(Exit::Code(0)) }
    }

    fn reported(ending: Ending, facts: Facts) -> Facts {
        Facts { reported: Some(ending), ..facts }
    }

    fn failed(kind: FailureKind, what: &str) -> Ending {
        Ending::Failed(Failure::new(kind, format!("it {what}")))
    }

    #[test]
    fn each_way_to_end_has_its_outcome() {
        let timed_out = failed(TimeLimit, "ran past its `timeout` of 5s");
        let printed = |output: &str| {
            let stderr = Tail { text: output.to_owned(), ..Tail::default() };
            Facts { tails: [Tail::default(), stderr], ..exited(Exit::Code(1)) }
        };
        let table = [
            (exited(Exit::Code(0)), Finished),
            (exited(Exit::Code(3)), failed(Crash, "exited with status 3")),
            (exited(Exit::Signal(9)), failed(Crash, "was killed by signal 9 (SIGKILL)")),
            (exited(Exit::OutOfMemory), failed(OutOfMemory, "ran out of memory, and the kernel killed it")),
            (exited(Exit::Unstarted("no file".into())), failed(Setup, "could not be started: no file")),
            (printed("oops"), failed(Crash, "exited with status 1. Its last output:\noops")),
            (printed(TORCH_CPU), failed(OutOfMemory, &format!("exited with status 1. Its last output:\n{TORCH_CPU}"))),
            (printed(OLD_GPU), failed(Setup, &format!("exited with status 1. Its last output:\n{OLD_GPU}"))),
            (Facts { trusts_exit_status: false, ..exited(Exit::Code(0)) }, failed(Crash, "exited with status 0")),
            // The worker asked it to end.
            (obeyed(Shutdown), HandedBack),
            (obeyed(LeaseLost), HandedBack),
            (obeyed(Interruption::Gang), HandedBack),
            (Facts { exit: Exit::Signal(9), ..obeyed(NotNeeded) }, Finished),
            (obeyed(Timeout(LIMIT)), timed_out.clone()),
            (obeyed(Stall(LIMIT)), failed(TimeLimit, "showed no progress for its `stall_timeout` of 5s")),
            // It had ended before the request. In a shutdown, a scheduler may have signalled it directly.
            (Facts { was_signalled: false, ..obeyed(Timeout(LIMIT)) }, Finished),
            (Facts { was_signalled: false, ..obeyed(Stall(LIMIT)) }, Finished),
            (Facts { was_signalled: false, ..obeyed(Shutdown) }, HandedBack),
            (Facts { was_signalled: false, exit: Exit::Signal(9), ..obeyed(Timeout(LIMIT)) }, timed_out.clone()),
            // Its reports say how it ends.
            (reported(Finished, exited(Exit::Signal(11))), Finished),
            (reported(Finished, obeyed(Shutdown)), Finished),
            (reported(Finished, obeyed(Timeout(LIMIT))), Finished),
            (reported(failed(Diverged, "diverged"), obeyed(Shutdown)), failed(Diverged, "diverged")),
            (reported(Paused, exited(Exit::Code(1))), Paused),
            (reported(Paused, obeyed(NotNeeded)), Paused),
            (reported(Paused, obeyed(Timeout(LIMIT))), Paused),
            (reported(Paused, obeyed(Shutdown)), HandedBack),
            (reported(HandedBack, obeyed(Shutdown)), HandedBack),
            (reported(HandedBack, obeyed(Timeout(LIMIT))), timed_out),
            (reported(HandedBack, exited(Exit::Code(0))), failed(Crash, "was told to end, but not by the worker")),
        ];
        for (facts, expected) in table {
            assert_eq!(decide("it", &facts), expected, "{facts:?}");
        }
    }
}
