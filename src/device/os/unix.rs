//! Worker processes on Unix.

use std::io;
use std::os::fd::{AsFd, AsRawFd, OwnedFd};
use std::os::unix::net::UnixStream;
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::path::PathBuf;
use std::process::{Child, Command, ExitStatus, Stdio};

pub(super) type Incoming = UnixStream;
pub(super) type Outgoing = UnixStream;

/// The running program, even after an upgrade has replaced its file.
pub(super) fn own_program() -> io::Result<PathBuf> {
    let running = PathBuf::from("/proc/self/exe");
    std::env::current_exe().map(|path| if path.exists() { path } else { running })
}

/// Starts a worker with a socket for its standard input, since kernels print to standard output.
pub(super) fn spawn(mut command: Command) -> io::Result<(Child, Incoming, Outgoing)> {
    let (ours, theirs) = UnixStream::pair()?;
    let outgoing = ours.try_clone()?;
    // A group of its own, so that the compilers and linkers that a driver starts are ended with it.
    command.stdin(OwnedFd::from(theirs)).stdout(Stdio::piped()).stderr(Stdio::piped()).process_group(0);
    Ok((command.spawn()?, ours, outgoing))
}

/// The worker's end of the socket, moved out of reach of drivers and their child processes.
pub(super) fn connect_to_parent() -> io::Result<(Incoming, Outgoing)> {
    let socket = UnixStream::from(io::stdin().as_fd().try_clone_to_owned()?);
    let nothing = std::fs::File::open("/dev/null")?;
    // SAFETY: these change only this process: its standard input and its core dumps.
    unsafe {
        libc::dup2(nothing.as_raw_fd(), libc::STDIN_FILENO);
        // Kernels are expected to crash here, and a core dump would hold up the news.
        libc::setrlimit(libc::RLIMIT_CORE, &libc::rlimit { rlim_cur: 0, rlim_max: 0 });
    }
    Ok((socket.try_clone()?, socket))
}

/// The child must not have been waited for yet, or its id could be another process's by now.
pub(super) fn kill(child: &mut Child) {
    // SAFETY: the child leads its own group, and an unreaped child's id is not reused.
    unsafe { libc::killpg(child.id() as libc::pid_t, libc::SIGKILL) };
}

pub(super) fn flush_c_streams() {
    // SAFETY: a null stream means all of them.
    unsafe { libc::fflush(std::ptr::null_mut()) };
}

/// Ends the worker without running drivers' exit handlers, which may hang on a running kernel.
pub(super) fn exit_at_once(status: i32) -> ! {
    // SAFETY: `_exit` may be called at any moment, from any thread.
    unsafe { libc::_exit(status) }
}

pub(super) fn describe_end(status: ExitStatus) -> String {
    match status.signal() {
        None => format!("exited with status {}", status.code().unwrap_or(-1)),
        Some(libc::SIGKILL) => "was killed (SIGKILL, perhaps for lack of memory)".into(),
        Some(libc::SIGSEGV) => "crashed (SIGSEGV, a bad memory access)".into(),
        Some(libc::SIGBUS) => "crashed (SIGBUS, a bad memory access)".into(),
        Some(libc::SIGABRT) => "crashed (SIGABRT, it aborted)".into(),
        Some(libc::SIGILL) => "crashed (SIGILL, an illegal instruction)".into(),
        Some(libc::SIGFPE) => "crashed (SIGFPE, an arithmetic fault)".into(),
        Some(libc::SIGTRAP) => "crashed (SIGTRAP)".into(),
        Some(signal) => format!("was ended by signal {signal}"),
    }
}
