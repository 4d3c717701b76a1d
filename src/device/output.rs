//! Drains a worker's output, so that it never blocks, and keeps a bounded part of it.

use std::io::{BufRead, BufReader, Read};
use std::sync::Arc;
use std::thread;
use std::time::Duration;

use parking_lot::{Condvar, Mutex};

use crate::files::printable;

/// Starts a line of the worker's own log, which is followed by a level.
pub(super) const LOG_MARK: &str = "\u{1}raydiff ";
/// Ends a line that says: all before this has been written.
pub(super) const END_MARK: &str = "\u{1}raydiff-end";

const MAX_LINE_BYTES: u64 = 4096;
const PATIENCE: Duration = Duration::from_millis(500);

#[derive(Default)]
struct Kept {
    text: String,
    is_cut: bool,
    last_line: String,
    marks: u64,
    has_ended: bool,
}

pub(super) struct Drain(Arc<(Mutex<Kept>, Condvar)>);

impl Drain {
    /// Keeps the first `limit` bytes, and logs them under the worker's `name`.
    pub(super) fn start(
        stream: Option<impl Read + Send + 'static>,
        name: String,
        limit: usize,
        on_end: impl FnOnce() + Send + 'static,
    ) -> Self {
        let shared = Arc::new((Mutex::new(Kept::default()), Condvar::new()));
        let drain = Self(Arc::clone(&shared));
        thread::spawn(move || {
            let (kept, changed) = &*shared;
            if let Some(mut stream) = stream.map(BufReader::new) {
                let mut line = Vec::new();
                while (&mut stream)
                    .take(MAX_LINE_BYTES)
                    .read_until(b'\n', &mut line)
                    .is_ok_and(|length| length > 0)
                {
                    kept.lock().add(&String::from_utf8_lossy(&line), &name, limit);
                    changed.notify_all();
                    line.clear();
                }
            }
            kept.lock().has_ended = true;
            changed.notify_all();
            on_end();
        });
        drain
    }

    /// Waits briefly for the `marks`th mark or the stream's end, and returns what has been kept.
    pub(super) fn text_up_to(&self, marks: u64) -> String {
        let (kept, changed) = &*self.0;
        let mut kept = kept.lock();
        changed.wait_while_for(&mut kept, |kept| kept.marks < marks && !kept.has_ended, PATIENCE);
        kept.text.clone()
    }

    /// The last thing said, once the stream has ended.
    pub(super) fn last_words(&self) -> String {
        self.text_up_to(u64::MAX);
        self.0.0.lock().last_line.clone()
    }

    pub(super) fn clear(&self) {
        let mut kept = self.0.0.lock();
        (kept.text, kept.is_cut, kept.last_line) = (String::new(), false, String::new());
    }
}

impl Kept {
    fn add(&mut self, mut line: &str, name: &str, limit: usize) {
        if let Some(unfinished) = line.trim_end().strip_suffix(END_MARK) {
            self.marks += 1;
            line = unfinished;
        }
        let record = line.strip_prefix(LOG_MARK).and_then(|record| record.split_once(' '));
        if let Some((Ok(level), message)) =
            record.map(|(level, message)| (level.parse::<log::Level>(), message))
        {
            log::log!(target: "raydiff::worker", level, "{name}: {}", printable(message.trim_end()));
            return;
        }
        if !line.trim().is_empty() {
            self.last_line = line.trim().chars().take(300).collect();
        }
        if self.text.len() + line.len() <= limit && !self.is_cut {
            log::debug!(target: "raydiff::worker", "{name} printed: {}", printable(line.trim_end()));
            self.text.push_str(line);
        } else if !std::mem::replace(&mut self.is_cut, true) {
            self.text.push_str(&format!("[cut at the limit of {} KiB]\n", limit >> 10));
        }
    }
}
