//! When to check the format and to prune.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64};

const INTERVAL_MS: u64 = 1000;

/// What a process remembers of one database between transactions.
#[derive(Debug, Default)]
pub struct Upkeep {
    is_format_known: AtomicBool,
    due_ms: AtomicU64,
}

impl Upkeep {
    /// Whether this transaction is the one to prune.
    pub(super) fn take_turn(&self, now_ms: u64) -> bool {
        let postpone = |due_ms| (due_ms <= now_ms).then_some(now_ms + INTERVAL_MS);
        self.due_ms.try_update(Relaxed, Relaxed, postpone).is_ok()
    }

    /// Has the next transaction prune, so that pruning keeps up with any rate of events.
    pub(super) fn hurry(&self) {
        self.due_ms.store(0, Relaxed);
    }

    pub(super) fn is_format_known(&self) -> bool {
        self.is_format_known.load(Relaxed)
    }

    pub(super) fn set_format_known(&self, is_known: bool) {
        self.is_format_known.store(is_known, Relaxed);
    }
}
