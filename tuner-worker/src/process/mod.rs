//! Child processes that die with the worker, and take all their descendants along.
//!
//! A parent-death signal reaches only one level, and a process group misses whatever starts a session of
//! its own, as torchrun's ranks do. So a small [`keeper`] process stands between the worker and each child.
//! It adopts every orphan, and kills them all when the child ends or its socket to the worker closes.
//! If the keeper is killed or does not finish, the worker looks for the [`Strays`] itself.

mod child;
mod command;
mod exit;
mod fork_server;
pub mod keeper;
pub mod oom;
mod procfs;
mod strays;

pub use self::child::{Child, Piped};
pub use self::command::{command, default_env, server_command};
pub use self::exit::Exit;
pub use self::fork_server::{ForkServer, Variables};
pub use self::strays::Strays;
