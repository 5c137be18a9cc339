//! Bounds the memory that bodies hold, all together, until they are verified.

use std::sync::atomic::{AtomicUsize, Ordering};

use super::Refusal;
use crate::Verifier;

/// This much of each body is never counted, so no flood can shut out ordinary events. A
/// connection's own buffers are as large.
pub const FREE_BODY_BYTES: usize = 64 * 1024;

const MIB: usize = 1024 * 1024;
const SHARED_BYTES: usize = 128 * MIB;

/// Large bodies cannot take the last of the budget from those up to this size.
const MODEST_BODY_BYTES: usize = MIB;
const RESERVED_BYTES: usize = 16 * MIB;

static HELD_BY_PROCESS: AtomicUsize = AtomicUsize::new(0);

/// One body's share of the process's budget, which dropping it gives back.
///
/// Only bytes that have arrived count. Were declared lengths counted, a stranger could take the
/// whole budget without sending anything.
#[derive(Debug)]
pub struct Allowance {
    max_body_bytes: usize,
    held: usize,
}

impl Allowance {
    /// For one body that this verifier is to check.
    pub fn new(verifier: &Verifier) -> Self {
        Self { max_body_bytes: verifier.max_body_bytes(), held: 0 }
    }

    /// Makes room for the body to be `length` bytes so far. After a refusal, discard the body.
    pub fn hold(&mut self, length: usize) -> Result<(), Refusal> {
        if length > self.max_body_bytes {
            return Err(Refusal::TooLarge);
        }
        let more = length.saturating_sub(FREE_BODY_BYTES).saturating_sub(self.held);
        if more == 0 {
            return Ok(());
        }
        let reserve = if length <= MODEST_BODY_BYTES { RESERVED_BYTES } else { 0 };
        // A route that takes very large bodies has room for two of them.
        let budget =
            SHARED_BYTES.max(self.max_body_bytes.saturating_mul(2)).saturating_add(reserve);
        HELD_BY_PROCESS
            .try_update(Ordering::Relaxed, Ordering::Relaxed, |total| {
                total.checked_add(more).filter(|&total| total <= budget)
            })
            .map_err(|_| Refusal::Crowded)?;
        self.held += more;
        Ok(())
    }
}

impl Drop for Allowance {
    fn drop(&mut self) {
        HELD_BY_PROCESS.fetch_sub(self.held, Ordering::Relaxed);
    }
}
