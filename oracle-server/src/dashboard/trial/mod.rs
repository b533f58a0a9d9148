//! One trial: its parameters, executions, curves and attempts.

mod attempts;
mod curves;
mod page;

pub use self::page::page;
