//! A started program, and how it ended.

use std::fs::{self, File};
use std::io::{Read, Seek};
use std::process::{Child, Command, ExitStatus};

use super::{assert_contains, wait_for};

/// Killed when dropped, so that a failed test leaves nothing running.
pub(crate) struct Running {
    child: Child,
    command: String,
    outputs: [File; 2],
}

pub(crate) struct Finished {
    command: String,
    pub(crate) status: ExitStatus,
    pub(crate) stdout: String,
    pub(crate) stderr: String,
}

impl Running {
    pub(crate) fn start(command: &mut Command) -> Self {
        let outputs = [(); 2].map(|()| tempfile::tempfile().unwrap());
        command.stdout(outputs[0].try_clone().unwrap()).stderr(outputs[1].try_clone().unwrap());
        let arguments: Vec<_> = command.get_args().collect();
        let described = format!("{} {arguments:?}", command.get_program().display());
        let child = command.spawn().unwrap_or_else(|error| panic!("{described}: {error}"));
        Self { child, command: described, outputs }
    }

    pub(crate) fn id(&self) -> u32 {
        self.child.id()
    }

    #[track_caller]
    pub(crate) fn finish(&mut self) -> Finished {
        let status = wait_for(|| self.child.try_wait().unwrap().ok_or(format!("{} runs on", self.command)));
        let [stdout, stderr] = self.outputs.each_mut().map(|file| {
            let mut bytes = Vec::new();
            file.rewind().and_then(|()| file.read_to_end(&mut bytes)).unwrap();
            String::from_utf8_lossy(&bytes).into_owned()
        });
        Finished { command: self.command.clone(), status, stdout, stderr }
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        _ = self.child.kill();
        if std::thread::panicking() && self.child.wait().is_ok() {
            eprintln!("{}", self.finish());
        }
        _ = self.child.wait();
    }
}

impl Finished {
    #[track_caller]
    pub(crate) fn expect_status(self, status: i32) -> Self {
        assert!(self.status.code() == Some(status), "expected status {status} of {self}");
        self
    }

    /// Expects that nothing could be done, for a reason that has all of `parts`.
    #[track_caller]
    pub(crate) fn expect_refusal(self, parts: &[&str]) {
        let refused = self.expect_status(2);
        parts.iter().for_each(|part| assert_contains(&refused.stderr, part));
    }

    /// Standard output, which must be one JSON document and nothing else.
    #[track_caller]
    pub(crate) fn json(&self) -> serde_json::Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|error| panic!("{error}, from {self}"))
    }
}

impl std::fmt::Display for Finished {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let Self { command, status, stdout, stderr } = self;
        write!(f, "{command}\n{status}\n--- stdout\n{stdout:.20000}\n--- stderr\n{stderr:.20000}")
    }
}

#[expect(unsafe_code)]
pub(crate) fn signal(process: u32, signal: libc::c_int) {
    // SAFETY: this touches no memory.
    unsafe { libc::kill(process as libc::pid_t, signal) };
}

/// A process that has ended and not been waited for is a zombie.
pub(crate) fn is_running(process: u32) -> bool {
    fs::read_to_string(format!("/proc/{process}/status")).is_ok_and(|status| !status.contains("(zombie)"))
}
