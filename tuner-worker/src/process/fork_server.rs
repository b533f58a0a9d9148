//! A command that is started once for a slot, and forks a process for each attempt.
//!
//! Its stdin is a socket to the worker. A line of JSON on it asks for a fork, and holds the attempt's environment
//! variables, with null for those to remove and its folder as `PWD`. When the fork has ended, the server answers as a keeper would, with its own
//! process id added. Forks write to the server's output and stay in its process group, so the server must survive SIGTERM.
//! It must be the keeper's own child, since any other is taken for something that a fork has left behind.
//!
//! A model's child is a server for a single attempt, which it trains itself. It is started ahead, and asked by the path of its job.

use std::collections::BTreeMap;
use std::io;

use serde::Serialize;
use tokio::process::Command;
use tokio::sync::Mutex;

use super::child::{Child, Piped};
use super::strays::Strays;

/// Environment variables to set or, with `None`, to remove.
pub type Variables = BTreeMap<&'static str, Option<String>>;

/// A slot's fork server, while it waits for the next attempt.
#[derive(Debug, Default)]
pub struct ForkServer(Mutex<Option<Piped>>);

impl ForkServer {
    /// Asks for a fork. The server is started anew unless the one that waits was started by the very same command.
    pub async fn fork(&self, command: Command, request: &impl Serialize, strays: &Strays) -> io::Result<Piped> {
        let server = identity(&command);
        let waiting = self.0.lock().await.take_if(|piped| piped.child.server == server && piped.child.is_alive());
        self.stop(strays).await;
        let mut piped = waiting.map_or_else(|| start(command, strays), Ok)?;
        piped.child.send(format!("{}\n", serde_json::to_string(request)?).as_bytes()).await;
        Ok(piped)
    }

    /// Starts the server that the next attempt is likely to need. If that fails, the attempt will find out why.
    #[cfg(feature = "models")]
    pub async fn start_ahead(&self, command: Command, strays: &Strays) {
        *self.0.lock().await = start(command, strays).ok();
    }

    pub async fn keep(&self, server: Piped) {
        *self.0.lock().await = Some(server);
    }

    pub async fn stop(&self, strays: &Strays) {
        if let Some(Piped { child, .. }) = self.0.lock().await.take() {
            let _ = child.kill(strays).await;
        }
    }
}

fn identity(command: &Command) -> Option<String> {
    Some(format!("{:?}", command.as_std()))
}

fn start(command: Command, strays: &Strays) -> io::Result<Piped> {
    let server = identity(&command);
    let mut piped = Child::spawn(command, strays)?;
    piped.child.server = server;
    Ok(piped)
}
