//! Finds the event that kills its workers, and blames no other.
//!
//! When a worker dies, every entry that it held lapses, and nothing says which was the cause. So a
//! lapse alone costs an entry nothing. One that has lapsed twice is a suspect, and is put on
//! trial: the worker stops starting others, writes a strike against it, and runs it alone. If the
//! handler ends, the strike is wiped. If the worker dies, the strike stays.
//!
//! A trial must not hold the others up for long. It does not wait for handlers that have outlasted
//! its patience, though a strike then counts half. If the suspect itself outlasts it, the strike
//! is withdrawn and work goes on. Patience doubles with each lapse, which catches slow killers.

use super::Worker;
use super::held::Held;
use super::source::room;
use crate::inbox::Status;
use crate::inbox::query::Tally;
use crate::inbox::terms::SECOND;

const LAPSES_OF_A_SUSPECT: i64 = 2;
const FIRST_PATIENCE: u64 = 2 * SECOND;

/// What a death counts for when the suspect ran alone, and when it ran beside slow handlers.
const STRIKE: i64 = 2;
const HALF_STRIKE: i64 = 1;

/// Workers are also killed for reasons of their own, so one death alone proves little.
const MOST_TRIALS: i64 = 4;

#[derive(Debug)]
pub(super) struct Trial {
    defendant: u64,
    strike: i64,
    patience: u64,
    began_at: Option<u64>,
}

impl Trial {
    pub(super) fn waiting_defendant(&self) -> Option<u64> {
        self.began_at.is_none().then_some(self.defendant)
    }

    pub(super) fn begin(&mut self, now: u64) {
        self.began_at = Some(now);
    }
}

impl Held {
    pub(super) fn is_suspect(&self) -> bool {
        self.tally.lapses >= LAPSES_OF_A_SUSPECT
    }
}

impl Worker {
    /// The first suspect whose source has a free slot.
    pub(super) fn next_suspect(&self) -> Option<u64> {
        let has_room =
            |id: &u64| room(&self.sources, self.held[id].source, self.inbox.concurrency()) > 0;
        self.suspects.iter().copied().find(has_room)
    }

    /// Opens a trial if one can begin. Gives the time until which it waits for running handlers.
    pub(super) fn open_trial(&mut self, now: u64) -> Option<u64> {
        let defendant = self.next_suspect().filter(|_| self.trial.is_none())?;
        let doublings = (self.held[&defendant].tally.lapses - LAPSES_OF_A_SUSPECT).min(20);
        let patience = FIRST_PATIENCE << doublings;
        let latest_start = self.held.values().filter_map(|held| held.started_at).max();
        if let Some(due) = latest_start.map(|at| at + patience).filter(|&due| now < due) {
            return Some(due);
        }
        let strike = if latest_start.is_none() { STRIKE } else { HALF_STRIKE };
        self.suspects.retain(|&id| id != defendant);
        self.trial = Some(Trial { defendant, strike, patience, began_at: None });
        self.marks_wanted += 1;
        None
    }

    pub(super) fn close_trial(&mut self) {
        self.trial = None;
        self.marks_wanted += 1;
    }

    pub(super) fn is_defendant(&self, id: u64) -> bool {
        self.trial.as_ref().is_some_and(|trial| trial.defendant == id)
    }

    pub(super) fn trial_ends_at(&self) -> Option<u64> {
        self.trial.as_ref().and_then(|trial| Some(trial.began_at? + trial.patience))
    }

    /// The tally that should be found in the store if this worker dies now.
    pub(super) fn marked(&self, id: u64, held: &Held) -> Tally {
        let tally = held.tally;
        match &self.trial {
            None => tally,
            Some(trial) if trial.defendant == id => {
                Tally { strikes: tally.strikes + trial.strike, ..tally }
            }
            // The next claim adds the lapse that this takes away: that death would be explained.
            Some(_) => Tally { lapses: tally.lapses - 1, ..tally },
        }
    }

    /// It gets as many attempts as the ladder has left, but always a trial and never many.
    pub(super) fn is_convicted(&self, held: &Held) -> bool {
        let attempts_left = self.inbox.terms().waits.len() as i64 + 1 - held.tally.failures;
        held.tally.strikes >= STRIKE * (attempts_left - LAPSES_OF_A_SUSPECT).clamp(1, MOST_TRIALS)
    }

    pub(super) fn convict(&mut self, held: &Held) {
        let error = "its worker died each time that it ran, also when it ran alone: the handler \
                     may crash the process or use up its memory";
        self.bury(held, held.unstarted(Status::Dead), error);
    }
}
