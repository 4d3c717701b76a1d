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
    Passing, Plan, Question, Sizing, Space, choose_entry, largest_divisor, supplied_macros,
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

#[cfg(test)]
mod tests {
    use super::*;
    use crate::files::{damage::try_damaged, decode};

    #[test]
    fn damaged_kernels_and_logs_are_read_without_a_panic() {
        let kernel = "#define N 4\n#define SQUARE(x, ...) ((x) * x##1)\n#if defined(N) && N << 2 > 3 / 1\n\
            typedef struct { float3 at; int id[N]; enum { A = 2 % N, B } kind; } Ball;\n#else\n#error \"no\"\n#endif\n\
            __constant float far = 1e3f; /* \\\n */ __attribute__((reqd_work_group_size(8, 1, 1)))\n\
            __kernel void draw(__global Ball *balls) { balls[get_global_id(0)].at = (float3)(SQUARE('a')); }\n";
        let log = "input.cl:4:12: error: use of undeclared identifier 'x'\n  x = 1;\n  ^\nwarning: /tmp/a.cl:2:1: unused\n";
        for good in [kernel, log] {
            try_damaged(good.as_bytes(), |bytes| {
                let Ok(text) = decode(bytes) else { return };
                let source = Source::embedded(&[("a.cl", &text)]);
                assert!(syntax::Syntax::of(&source, "-DM=2").undefined_names().len() < text.len() + 1);
                assert!(read_log(&text, &source).len() <= text.lines().count());
            });
        }
    }

    #[test]
    fn a_damaged_launch_file_gives_an_error_or_a_launch() {
        let good = "kernel = 'k'\nsize = [64, 48]\nlocal = [8, 8]\nglobal = [64]\n[output]\nchannel = 'float'\ngamma = 2.2\n\
            [args]\nn = 40\nv = [1, 2]\nc = { type = 'float', count = 128, fill = 'ramp' }\nb = { values = [0.3, 4] }\n";
        try_damaged(good.as_bytes(), |bytes| {
            let Ok(text) = decode(bytes) else { return };
            let error = LaunchFile::parse(&text, std::path::Path::new("/nowhere")).err();
            assert!(error.and_then(|error| error.line).is_none_or(|line| line <= text.lines().count() + 1));
        });
    }
}
