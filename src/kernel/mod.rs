//! A user's OpenCL C as data: its source, its syntax, its launch file, and how to call it. Nothing here calls a driver.

mod binding;
mod launch;
mod log;
pub(crate) mod options;
mod scalar;
mod source;
pub(crate) mod syntax;

use serde::{Deserialize, Serialize};

pub(crate) use binding::{
    Argument, Contents, Field, Inputs, Layout, LayoutProbe, Meaning, Moment, Motion, Output, Parameter,
    Passing, Plan, Question, Sizing, Space, choose_entry, supplied_macros,
};
pub(crate) use launch::{
    BufferSpec, Channel, Colors, Fill, Format, Given, LaunchFile, MAX_BUFFER_BYTES, Order, OutputSpec, Rows,
    word_for,
};
pub(crate) use log::{Level, LogEntry, read_log};
pub(crate) use scalar::Scalar;
pub(crate) use source::{Place, Source};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Kernel {
    pub(crate) source: Source,
    pub(crate) launch: LaunchFile,
    pub(crate) conditions: Conditions,
    /// Text for the compiler in place of the source's, where a check has added to it. The launch is still guessed from the source.
    pub(crate) stand_in: Option<String>,
}

/// What a correct kernel's picture does not depend on. The checks vary these.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Conditions {
    /// The byte that the shown buffer starts out full of, where it would be cleared.
    pub(crate) poison: u8,
    /// The byte that lies before and after every buffer.
    pub(crate) guard: u8,
    /// Moves every buffer by the least alignment that the device promises.
    pub(crate) is_shifted: bool,
    /// Has Oclgrind look for races and uninitialised values, and leaves out the guard zones that would blind it.
    pub(crate) watch: Option<Watch>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Watch {
    /// Otherwise for races. Stray accesses and divergent barriers are always reported.
    pub(crate) is_for_uninitialised: bool,
    /// Only the first and the last work-group run.
    pub(crate) is_partial: bool,
}
