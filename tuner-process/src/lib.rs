//! What the three programs share as processes: logging, signals and their folders.

mod folder;
mod logging;
mod owner;

use std::io;

use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};
use tokio::signal::unix::{SignalKind, signal};
use tokio_util::sync::CancellationToken;

#[doc(hidden)]
pub use self::folder::create_folder_durably;
#[doc(hidden)]
pub use self::logging::{Logging, init_logging};
#[doc(hidden)]
pub use self::owner::Owner;

/// Lets this process open as many files as it may. The usual 1,024 are there for old programs that use `select`.
#[doc(hidden)]
pub fn raise_file_limit() {
    let maximum = getrlimit(Resource::Nofile).maximum;
    let _ = setrlimit(Resource::Nofile, Rlimit { current: maximum, maximum });
}

/// A token that SIGTERM or Ctrl-C cancels. A further Ctrl-C ends the process at once, which loses nothing that a
/// crash would not. A further SIGTERM does not, since a scheduler and its job script may each send one.
///
/// From here on, a write past `ulimit -f` fails as on a full disk, and no longer ends the process.
#[doc(hidden)]
pub fn shutdown_token() -> io::Result<CancellationToken> {
    // The handler outlives its stream.
    drop(signal(SignalKind::from_raw(rustix::process::Signal::XFSZ.as_raw()))?);
    let (mut terminate, mut interrupt) = (signal(SignalKind::terminate())?, signal(SignalKind::interrupt())?);
    let token = CancellationToken::new();
    let shutdown = token.clone();
    tokio::spawn(async move {
        loop {
            tokio::select! {
                _ = terminate.recv() => {}
                _ = interrupt.recv() => {
                    if shutdown.is_cancelled() {
                        std::process::exit(1);
                    }
                }
            }
            shutdown.cancel();
        }
    });
    Ok(token)
}
