//! Worker processes on Windows.

use std::ffi::{c_int, c_void};
use std::io::{self, PipeReader, PipeWriter, Read, Write};
use std::os::windows::io::{AsHandle, AsRawHandle, FromRawHandle, RawHandle};
use std::os::windows::process::CommandExt;
use std::path::PathBuf;
use std::process::{Child, Command, ExitStatus, Stdio};
use std::ptr;

use windows_sys::Win32::Foundation::{
    DUPLICATE_SAME_ACCESS, DuplicateHandle, STATUS_ACCESS_VIOLATION, STATUS_HEAP_CORRUPTION,
    STATUS_ILLEGAL_INSTRUCTION, STATUS_INTEGER_DIVIDE_BY_ZERO, STATUS_STACK_BUFFER_OVERRUN,
    STATUS_STACK_OVERFLOW,
};
use windows_sys::Win32::System::Diagnostics::Debug::{
    SEM_FAILCRITICALERRORS, SEM_NOGPFAULTERRORBOX, SetErrorMode,
};
use windows_sys::Win32::System::Threading::{CREATE_NO_WINDOW, GetCurrentProcess, TerminateProcess};

pub(super) type Incoming = PipeReader;
pub(super) type Outgoing = PipeWriter;

unsafe extern "C" {
    fn fflush(stream: *mut c_void) -> c_int;
}

pub(super) fn own_program() -> io::Result<PathBuf> {
    std::env::current_exe()
}

/// Requests go to the worker's standard input. Kernels print to its standard output, so replies come
/// by a pipe of their own, whose handle is the first thing that the worker reads.
pub(super) fn spawn(mut command: Command) -> io::Result<(Child, Incoming, Outgoing)> {
    let ((their_requests, mut requests), (replies, their_replies)) = (io::pipe()?, io::pipe()?);
    command.stdin(their_requests).stdout(Stdio::piped()).stderr(Stdio::piped());
    let child = command.creation_flags(CREATE_NO_WINDOW).spawn()?;
    let mut handle = ptr::null_mut();
    // SAFETY: the pipe and the child are alive. The copy belongs to the child, and to no other
    // worker that is starting at this moment, as an inherited handle could.
    let is_copied = unsafe {
        let (from, to) = (GetCurrentProcess(), child.as_raw_handle());
        DuplicateHandle(from, their_replies.as_raw_handle(), to, &mut handle, 0, 0, DUPLICATE_SAME_ACCESS)
    };
    if is_copied == 0 {
        // The worker ends by itself when `requests` is closed.
        return Err(io::Error::last_os_error());
    }
    requests.write_all(&(handle as usize).to_le_bytes())?;
    Ok((child, replies, requests))
}

pub(super) fn connect_to_parent() -> io::Result<(Incoming, Outgoing)> {
    let mut requests = PipeReader::from(io::stdin().as_handle().try_clone_to_owned()?);
    let mut handle = [0; size_of::<usize>()];
    requests.read_exact(&mut handle)?;
    // SAFETY: this changes only how this process ends. Kernels are expected to crash here, and a
    // dialog about it would hold up the news.
    unsafe { SetErrorMode(SEM_FAILCRITICALERRORS | SEM_NOGPFAULTERRORBOX) };
    // SAFETY: `spawn` made this handle for this process alone.
    Ok((requests, unsafe { PipeWriter::from_raw_handle(usize::from_le_bytes(handle) as RawHandle) }))
}

pub(super) fn kill(child: &mut Child) {
    // It fails only for a process that has ended already.
    _ = child.kill();
}

pub(super) fn flush_c_streams() {
    // SAFETY: a null stream means all of them.
    unsafe { fflush(ptr::null_mut()) };
}

/// Ends the worker without unloading drivers, which may hang on a running kernel.
pub(super) fn exit_at_once(status: i32) -> ! {
    // SAFETY: a process may end itself at any moment, from any thread.
    unsafe { TerminateProcess(GetCurrentProcess(), status as u32) };
    std::process::abort()
}

pub(super) fn describe_end(status: ExitStatus) -> String {
    match status.code().unwrap_or(-1) {
        STATUS_ACCESS_VIOLATION => "crashed (an access violation)".into(),
        STATUS_HEAP_CORRUPTION => "crashed (its heap was overwritten)".into(),
        STATUS_ILLEGAL_INSTRUCTION => "crashed (an illegal instruction)".into(),
        STATUS_INTEGER_DIVIDE_BY_ZERO => "crashed (a division by zero)".into(),
        STATUS_STACK_BUFFER_OVERRUN => "crashed (it aborted, or its stack was overwritten)".into(),
        STATUS_STACK_OVERFLOW => "crashed (a stack overflow)".into(),
        code if code < 0 => format!("crashed (exception {code:#010X})"),
        code => format!("exited with status {code}"),
    }
}
