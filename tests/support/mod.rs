//! Runs the real binary in a folder of its own, where it sees only the drivers that a test names.
//!
//! ```ignore
//! let Some(sandbox) = Sandbox::with(&[Pocl, Intel]) else { return };
//! let json = sandbox.run("compare field --size 32x18 --json").expect_status(0).json();
//! ```

// Each test binary uses its own part of this, and a failed `unwrap` is a failed test.
#![allow(dead_code, unused_imports, clippy::unwrap_used)]

mod desktop;
mod drivers;
mod pictures;
mod process;
mod sandbox;
mod window;

use std::io::Write;
use std::time::{Duration, Instant};

pub(crate) use drivers::Driver::{self, Intel, Oclgrind, Pocl};
pub(crate) use pictures::{Exr, Png};
pub(crate) use process::{Finished, Running, is_running, signal};
pub(crate) use sandbox::Sandbox;
pub(crate) use window::{SETTINGS, Window};

pub(crate) const BINARY: &str = env!("CARGO_BIN_EXE_raydiff");
pub(crate) const ROOT: &str = env!("CARGO_MANIFEST_DIR");

/// Only a test that is going to fail waits this long.
const PATIENCE: Duration = Duration::from_secs(180);

/// Polls until `look` finds something, or says what it last saw instead.
#[track_caller]
pub(crate) fn wait_for<T>(mut look: impl FnMut() -> Result<T, String>) -> T {
    let started = Instant::now();
    loop {
        match look() {
            Ok(found) => return found,
            Err(seen) => assert!(started.elapsed() < PATIENCE, "gave up waiting: {seen}"),
        }
        std::thread::sleep(
            Duration::from_millis(5).max(started.elapsed() / 20).min(Duration::from_millis(200)),
        );
    }
}

#[track_caller]
pub(crate) fn wait_until(what: &str, mut is_so: impl FnMut() -> bool) {
    wait_for(|| if is_so() { Ok(()) } else { Err(format!("until {what}")) });
}

/// Passes `found` on. If there is none, the test is reported as skipped, which in CI is a failure.
pub(crate) fn require<T>(what: &str, found: Option<T>) -> Option<T> {
    if found.is_none() {
        let missing = format!("{what} is missing; scripts/test installs it");
        assert!(std::env::var("CI").unwrap_or_default().is_empty(), "{missing}");
        // `eprintln!` would be hidden for a test that passes.
        let test = std::thread::current();
        _ = writeln!(std::io::stderr(), "SKIPPED {}: {missing}", test.name().unwrap_or("a test"));
    }
    found
}

#[track_caller]
pub(crate) fn assert_contains(text: &str, part: &str) {
    assert!(text.contains(part), "`{part}` is not in:\n{text}");
}

/// The fenced blocks of one language in one of the project's Markdown files.
pub(crate) fn code_blocks(page: &str, language: &str) -> Vec<String> {
    let text = std::fs::read_to_string(format!("{ROOT}/{page}")).unwrap();
    let blocks = text.split("```").skip(1).step_by(2);
    blocks.filter_map(|block| Some(block.strip_prefix(language)?.strip_prefix('\n')?.to_owned())).collect()
}
