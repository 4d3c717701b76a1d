//! Slow work, kept off the window's thread.

use std::sync::{Arc, mpsc};
use std::thread;

use egui::Context;

type Delivery<Owner> = Box<dyn FnOnce(&mut Owner) + Send>;

/// Brings other threads' results to their `Owner`.
pub(super) struct Background<Owner> {
    courier: Courier<Owner>,
    deliveries: mpsc::Receiver<Delivery<Owner>>,
}

pub(super) struct Courier<Owner> {
    sender: mpsc::Sender<Delivery<Owner>>,
    ctx: Context,
}

impl<Owner: 'static> Background<Owner> {
    pub(super) fn new(ctx: &Context) -> Self {
        let (sender, deliveries) = mpsc::channel();
        Self { courier: Courier { sender, ctx: ctx.clone() }, deliveries }
    }

    pub(super) fn courier(&self) -> Courier<Owner> {
        Courier { sender: self.courier.sender.clone(), ctx: self.courier.ctx.clone() }
    }

    pub(super) fn next(&self) -> Option<Delivery<Owner>> {
        self.deliveries.try_recv().ok()
    }

    /// Does `work` on another thread, and `then` on this one.
    pub(super) fn run<T: Send + 'static>(
        &self,
        work: impl FnOnce() -> T + Send + 'static,
        then: impl FnOnce(&mut Owner, T) + Send + 'static,
    ) {
        let courier = self.courier();
        thread::spawn(move || {
            let result = work();
            courier.send(|owner| then(owner, result));
        });
    }
}

impl<Owner> Courier<Owner> {
    pub(super) fn send(&self, delivery: impl FnOnce(&mut Owner) + Send + 'static) {
        // Once the window has closed, nobody is waiting.
        _ = self.sender.send(Box::new(delivery));
        self.ctx.request_repaint();
    }
}

/// A value that follows its key. One is computed at a time, so keys that pass quickly cost nothing.
pub(super) struct Cached<Key, Value> {
    ready: Option<(Key, Value)>,
    pending: Option<(Key, mpsc::Receiver<Value>)>,
}

impl<Key, Value> Default for Cached<Key, Value> {
    fn default() -> Self {
        Self { ready: None, pending: None }
    }
}

impl<Key: Clone + PartialEq + Send + 'static, Value: Send + 'static> Cached<Key, Value> {
    /// The newest value with its key, which is an earlier one than `key` until the work is done.
    pub(super) fn follow(
        &mut self,
        ctx: &Context,
        key: Key,
        compute: impl FnOnce(Key) -> Value + Send + 'static,
    ) -> Option<&(Key, Value)> {
        if let Some((pending, arrival)) = self.pending.take() {
            match arrival.try_recv() {
                Ok(value) => self.ready = Some((pending, value)),
                // The work panicked. Trying the same key again would only do so again.
                Err(mpsc::TryRecvError::Disconnected) if pending != key => {}
                Err(_) => self.pending = Some((pending, arrival)),
            }
        }
        if self.pending.is_none() && self.ready.as_ref().is_none_or(|(ready, _)| *ready != key) {
            let (sender, arrival) = mpsc::channel();
            self.pending = Some((key.clone(), arrival));
            let ctx = ctx.clone();
            thread::spawn(move || sender.send(compute(key)).map(|()| ctx.request_repaint()).ok());
        }
        self.ready.as_ref()
    }
}

/// A key that stands for one allocation, so that large values compare in no time.
pub(super) struct Same<T>(pub(super) Arc<T>);

impl<T> Same<T> {
    pub(super) fn of(value: &Arc<T>) -> Self {
        Self(Arc::clone(value))
    }
}

impl<T> Clone for Same<T> {
    fn clone(&self) -> Self {
        Self::of(&self.0)
    }
}

impl<T> PartialEq for Same<T> {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}
