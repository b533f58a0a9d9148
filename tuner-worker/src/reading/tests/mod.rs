mod curves;
mod files;
mod forms;
mod libraries;
mod pauses;
mod support;
