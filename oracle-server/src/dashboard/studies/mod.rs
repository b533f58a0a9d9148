//! The list of studies, and some of them on one chart.

mod list;
mod records;

pub use self::list::page;
