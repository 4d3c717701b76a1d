//! The parent's hold on one worker process: requests, deadlines, and its end.

use std::io;
use std::process::{Child, Command, ExitStatus};
use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::sync::{Arc, Weak};
use std::thread;
use std::time::Duration;

use parking_lot::Mutex;
use serde::de::DeserializeOwned;

use super::os;
use super::output::Drain;
use super::serve::WORKER_ARGUMENT;
use crate::job::{self, Failure, Output, Request, Stage};

const MAX_PRINTED_BYTES: usize = 64 << 10;
const MAX_COMPLAINT_BYTES: usize = 512 << 10;

pub(super) struct Worker {
    process: Arc<Process>,
    incoming: os::Incoming,
    outgoing: os::Outgoing,
    buffer: Vec<u8>,
    /// Tells the watchdog how long the request in flight may take, or that none is.
    deadline: Sender<Option<Duration>>,
    printed: Drain,
    complaints: Drain,
    marks: u64,
}

struct Process(Mutex<Life>);

struct Life {
    /// Taken when it is waited for.
    child: Option<Child>,
    has_overrun: bool,
}

/// A hold, from any thread, on whichever worker was last started with it.
pub(crate) struct Leash {
    held: Mutex<(Weak<Process>, bool)>,
    on_end: Arc<dyn Fn() + Send + Sync>,
}

impl Leash {
    /// `on_end` is called when a worker ends, even an idle one.
    pub(crate) fn new(on_end: impl Fn() + Send + Sync + 'static) -> Self {
        Self { held: Mutex::default(), on_end: Arc::new(on_end) }
    }

    pub(crate) fn kill(&self) {
        if let Some(process) = self.held.lock().0.upgrade() {
            process.kill();
        }
    }

    /// Also kills any worker that is started later.
    pub(crate) fn kill_for_good(&self) {
        self.held.lock().1 = true;
        self.kill();
    }

    fn attach(&self, process: &Arc<Process>) {
        let (held, is_final) = &mut *self.held.lock();
        *held = Arc::downgrade(process);
        if *is_final {
            process.kill();
        }
    }
}

impl Process {
    fn kill(&self) {
        self.0.lock().child.as_mut().map(os::kill);
    }

    /// Killing a process that is already dying leaves its status as it was.
    fn end(&self) -> Option<ExitStatus> {
        let mut child = self.0.lock().child.take()?;
        os::kill(&mut child);
        child.wait().ok()
    }
}

impl Worker {
    /// With a `library`, the worker's loader sees that driver alone.
    pub(super) fn start(library: Option<&str>, leash: &Leash) -> Result<Self, Failure> {
        let cannot_start =
            |error| Failure::new(Stage::Crash, format!("cannot start a worker process: {error}"));
        let mut command = Command::new(os::own_program().map_err(cannot_start)?);
        command.arg(WORKER_ARGUMENT);
        if let Some(library) = library {
            // One variable restricts ocl-icd, and the two together restrict the Khronos loader.
            command.env("OCL_ICD_VENDORS", library).env("OCL_ICD_FILENAMES", library);
        }
        let (mut child, incoming, outgoing) = os::spawn(command).map_err(cannot_start)?;
        let name =
            format!("{} [{}]", crate::files::name_of(library.unwrap_or("loader").as_ref()), child.id());
        log::debug!("started the worker for {name}");
        let printed = Drain::start(child.stdout.take(), name.clone(), MAX_PRINTED_BYTES, || {});
        let on_end = Arc::clone(&leash.on_end);
        let complaints = Drain::start(child.stderr.take(), name, MAX_COMPLAINT_BYTES, move || on_end());
        let process = Arc::new(Process(Mutex::new(Life { child: Some(child), has_overrun: false })));
        leash.attach(&process);
        let deadline = start_watchdog(Arc::clone(&process));
        Ok(Self { process, incoming, outgoing, buffer: Vec::new(), deadline, printed, complaints, marks: 0 })
    }

    /// `doing` finishes the sentence "the driver crashed while …".
    pub(super) fn ask<T: DeserializeOwned>(
        &mut self,
        request: &Request,
        limit: Duration,
        doing: &str,
    ) -> Result<T, Failure> {
        // The watchdog is gone only after it has killed the worker, which the exchange then finds.
        let _ = self.deadline.send(Some(limit));
        let reply = job::send(&mut self.outgoing, request)
            .and_then(|()| job::receive(&mut self.incoming, &mut self.buffer));
        let _ = self.deadline.send(None);
        reply.unwrap_or_else(|error| Err(self.post_mortem(&error, limit, doing)))
    }

    fn post_mortem(&self, error: &io::Error, limit: Duration, doing: &str) -> Failure {
        let status = self.process.end();
        if self.process.0.lock().has_overrun {
            let seconds = limit.as_secs_f64();
            return Failure::new(
                Stage::Timeout,
                format!("timed out: still {doing} after {seconds} s, so it was stopped"),
            );
        }
        let end = match error.kind() {
            io::ErrorKind::InvalidData => "sent a garbled reply".into(),
            _ => status.map_or("has ended".into(), os::describe_end),
        };
        let last_words = Some(self.complaints.last_words()).filter(|words| !words.is_empty());
        let quote = last_words.map(|words| format!(". It last said: {words}")).unwrap_or_default();
        Failure::new(Stage::Crash, format!("the driver's process {end} while {doing}{quote}"))
    }

    /// All that has been printed since `clear_output`, whether the worker lives or not.
    pub(super) fn output(&mut self) -> Output {
        self.marks += 1;
        if let Err(failure) =
            self.ask::<()>(&Request::MarkOutput, Duration::from_secs(5), "flushing its output")
        {
            log::debug!("{failure}");
        }
        Output {
            printed: self.printed.text_up_to(self.marks),
            complaints: self.complaints.text_up_to(self.marks),
        }
    }

    pub(super) fn clear_output(&self) {
        self.printed.clear();
        self.complaints.clear();
    }
}

impl Drop for Worker {
    fn drop(&mut self) {
        self.process.end();
    }
}

/// Killing the worker also frees a thread that is blocked in reading from it or writing to it.
fn start_watchdog(process: Arc<Process>) -> Sender<Option<Duration>> {
    let (sender, deadlines) = mpsc::channel();
    thread::spawn(move || {
        let mut limit = None;
        loop {
            match deadlines.recv_timeout(limit.unwrap_or(Duration::MAX)) {
                Ok(next) => limit = next,
                Err(RecvTimeoutError::Disconnected) => return,
                Err(RecvTimeoutError::Timeout) => {
                    process.0.lock().has_overrun = true;
                    return process.kill();
                }
            }
        }
    });
    sender
}
