//! OpenCL C as data. Nothing here calls a driver.

mod log;
mod source;

pub(crate) use log::{Level, LogEntry, read_log};
pub(crate) use source::{Place, Source};
