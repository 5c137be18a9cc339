//! Keeps requests that anyone can send from filling the log.

use std::sync::atomic::{AtomicI64, AtomicU64, Ordering::Relaxed};

use super::{Answer, Level};
use crate::ErrorCode;

const LINES_A_MINUTE: u64 = 10;

/// Each error code has its own share, so that a flood of forgeries cannot hide a slow clock. Two
/// more are for answers with no code: handshakes, and bodies that did not arrive.
#[derive(Debug, Default)]
pub(super) struct LogLimit([Share; ErrorCode::ALL.len() + 2]);

/// Atomics and not a lock, which a `fork` could leave held.
#[derive(Debug, Default)]
struct Share {
    minute: AtomicI64,
    lines: AtomicU64,
    left_out: AtomicU64,
}

impl LogLimit {
    /// Turns off the answer's line if its kind has had its share, and says how many were lost.
    pub(super) fn apply(&self, mut answer: Answer, now: i64) -> Answer {
        let without_code = ErrorCode::ALL.len() + usize::from(answer.log.level == Level::Info);
        let share = &self.0[answer.code.map_or(without_code, |code| code as usize)];
        if share.minute.swap(now / 60, Relaxed) != now / 60 {
            share.lines.store(0, Relaxed);
        }
        let (line, log) = (share.lines.fetch_add(1, Relaxed) + 1, &mut answer.log);
        if line > LINES_A_MINUTE {
            share.left_out.fetch_add(1, Relaxed);
            log.level = Level::Off;
        } else if line == LINES_A_MINUTE {
            log.message += " (no more like this are logged for up to a minute)";
        } else if let left_out @ 1.. = share.left_out.swap(0, Relaxed) {
            log.message += &format!(" ({left_out} like this were not logged)");
        }
        answer
    }
}
