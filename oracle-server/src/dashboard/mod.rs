//! The dashboard: pages of HTML and SVG, which a small script fetches again to keep them live.
//!
//! Nothing is kept for a watcher: what a page shows is in its address. Each page is read and drawn on a blocking
//! thread, with a connection of its own and only a few at a time, so that no number of watchers can delay a worker.

mod analysis;
mod assets;
mod cache;
mod chart;
mod compare;
mod curves;
mod files;
mod focus;
mod page;
mod pages;
mod report;
mod request;
mod routes;
mod shared;
mod steering;
mod studies;
mod study;
mod text;
mod timeline;
mod trial;
mod view;
mod workers;

pub use self::page::study_path;
pub(crate) use self::pages::Pages;
pub(crate) use self::request::MaySteer;
pub(crate) use self::shared::Host;
