//! A semaphore for each key that is in use, so that a tenant waits only for itself.

use std::collections::HashMap;
use std::hash::Hash;
use std::sync::{Arc, Mutex, PoisonError, Weak};

use tokio::sync::{OwnedSemaphorePermit, Semaphore};

pub(crate) type Pass = OwnedSemaphorePermit;

#[derive(Debug)]
pub(crate) struct Gates<K> {
    width: u32,
    open: Mutex<HashMap<K, Weak<Semaphore>>>,
}

impl<K: Eq + Hash> Gates<K> {
    pub(crate) fn new(width: u32) -> Self {
        Self { width, open: Mutex::default() }
    }

    /// Waits for `amount` of the key's width, or for all of it if that is less.
    pub(crate) async fn enter(&self, key: K, amount: u32) -> Pass {
        let entering = self.gate(key).acquire_many_owned(amount.min(self.width));
        entering.await.expect("a gate is never closed")
    }

    fn gate(&self, key: K) -> Arc<Semaphore> {
        let mut open = self.open.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(gate) = open.get(&key).and_then(Weak::upgrade) {
            return gate;
        }
        if open.len() == open.capacity() {
            open.retain(|_, gate| gate.strong_count() > 0);
        }
        let gate = Arc::new(Semaphore::new(self.width as usize));
        open.insert(key, Arc::downgrade(&gate));
        gate
    }
}
