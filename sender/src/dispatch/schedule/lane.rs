//! What the schedule knows of one endpoint.

use super::slots::Pool;
use crate::clock::SECOND;
use crate::space::Space;

/// The attempts at once that an endpoint has without earning them.
pub(super) const FIRST_WINDOW: usize = 4;
/// What one success earns, so that a quiet endpoint never waits for its own last attempt.
pub(super) const PROVEN_WINDOW: usize = 16;
/// An endpoint with more than this due waits behind those with less.
pub(super) const FEW: usize = 32;
/// How long a success, or a new event, counts as recent.
const RECENT: i64 = 2 * SECOND;

/// How an attempt went, as far as the endpoint's concurrency goes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Pace {
    Succeeded,
    /// A failure that says nothing about load.
    Refused,
    Overloaded,
    TimedOut,
}

/// The queues in which endpoints wait for a round, most urgent first.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Line {
    Prompt,
    Fresh,
    Busy,
    Backlog,
    Down,
}

#[derive(Debug)]
pub(super) struct Lane {
    pub(super) space: Space,
    /// The attempts at once that it has earned.
    pub(super) window: usize,
    pub(super) in_flight: usize,
    /// How many deliveries are due. It is a guess, except that 0 means none.
    pub(super) due: usize,
    /// The slots that its next delivery is expected to take.
    pub(super) weight: usize,
    pub(super) is_failing: bool,
    pub(super) is_down: bool,
    pub(super) line: Option<Line>,
    pub(super) touched_at: i64,
    /// Its rate limit allows nothing before this.
    pub(super) held_until: i64,
    fresh_until: i64,
    answering_until: i64,
}

impl Line {
    pub(super) const ALL: [Self; 5] =
        [Self::Prompt, Self::Fresh, Self::Busy, Self::Backlog, Self::Down];

    pub(super) fn pool(self) -> Pool {
        match self {
            Self::Prompt | Self::Busy => Pool::Answering,
            Self::Fresh => Pool::Fresh,
            Self::Backlog => Pool::Backlog,
            Self::Down => Pool::Down,
        }
    }
}

impl Lane {
    pub(super) fn new(space: Space, is_down: bool, max_window: usize) -> Self {
        Self {
            space,
            window: if is_down { 1 } else { FIRST_WINDOW.min(max_window) },
            in_flight: 0,
            due: 0,
            weight: 1,
            is_failing: is_down,
            is_down,
            line: None,
            touched_at: 0,
            held_until: 0,
            fresh_until: 0,
            answering_until: 0,
        }
    }

    pub(super) fn room(&self) -> usize {
        self.window.saturating_sub(self.in_flight).min(self.due)
    }

    pub(super) fn freshen(&mut self, now: i64) {
        self.fresh_until = now + RECENT;
    }

    /// Where it should wait, if it has something to do.
    pub(super) fn line_at(&self, now: i64) -> Option<Line> {
        let line = if now < self.answering_until {
            if self.due <= FEW { Line::Prompt } else { Line::Busy }
        } else if self.is_down {
            Line::Down
        } else if now < self.fresh_until {
            Line::Fresh
        } else {
            Line::Backlog
        };
        (self.room() > 0 && now >= self.held_until).then_some(line)
    }

    /// An attempt has ended. `depth` is how many were in flight once it had started.
    pub(super) fn adapt(&mut self, pace: Pace, depth: usize, max_window: usize, now: i64) {
        let window = match pace {
            // It grows up to fourfold in each round trip, but never far past what it has used.
            Pace::Succeeded => (self.window + 3).min(4 * depth).max(self.window).max(PROVEN_WINDOW),
            Pace::Refused => self.window.max(FIRST_WINDOW),
            Pace::Overloaded => (self.window / 2).max(FIRST_WINDOW),
            Pace::TimedOut => self.window.div_ceil(2),
        };
        self.window = window.min(max_window);
        if pace == Pace::Succeeded {
            self.answering_until = now + RECENT;
        }
    }
}
