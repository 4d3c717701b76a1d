//! Holds off Ctrl-C and its like while a save's draft exists, so that none is left behind.

use std::sync::atomic::{AtomicI32, Ordering};

use libc::{SIG_IGN, SIGHUP, SIGINT, SIGTERM, SIGXFSZ, c_int, sighandler_t};
use parking_lot::{Mutex, MutexGuard};

static ONE_AT_A_TIME: Mutex<()> = Mutex::new(());
static ARRIVED: AtomicI32 = AtomicI32::new(0);

/// A signal that arrives while this lives takes effect when it is dropped.
pub(super) struct Postponed {
    earlier_handlers: [(c_int, sighandler_t); 4],
    _turn: MutexGuard<'static, ()>,
}

extern "C" fn remember(signal: c_int) {
    ARRIVED.store(signal, Ordering::SeqCst);
}

fn replace_handler(signal: c_int, handler: sighandler_t) -> sighandler_t {
    // SAFETY: the handler is one that the signal had before, or only stores to an atomic.
    unsafe { libc::signal(signal, handler) }
}

impl Postponed {
    pub(super) fn begin() -> Self {
        let _turn = ONE_AT_A_TIME.lock();
        let earlier_handlers = [SIGHUP, SIGINT, SIGTERM, SIGXFSZ].map(|signal| {
            let earlier = replace_handler(signal, remember as *const () as sighandler_t);
            // Ignoring SIGXFSZ turns a limit on file sizes into an ordinary error.
            if earlier == SIG_IGN || signal == SIGXFSZ {
                replace_handler(signal, SIG_IGN);
            }
            (signal, earlier)
        });
        Self { earlier_handlers, _turn }
    }

    pub(super) fn has_arrived(&self) -> bool {
        ARRIVED.load(Ordering::SeqCst) != 0
    }
}

impl Drop for Postponed {
    fn drop(&mut self) {
        for (signal, handler) in self.earlier_handlers {
            replace_handler(signal, handler);
        }
        if let signal @ 1.. = ARRIVED.swap(0, Ordering::SeqCst) {
            // SAFETY: this touches no memory.
            unsafe { libc::raise(signal) };
        }
    }
}
