//! What becomes of a claimed entry, and writing that down.

use std::collections::HashSet;
use std::sync::Arc;

use super::held::Held;
use super::{Asked, Mode, Outcome, Step, Worker};
use crate::Result;
use crate::inbox::entry::{Cells, storable};
use crate::inbox::query::{Change, Operation, Tally};
use crate::inbox::terms::SECOND;
use crate::inbox::{Entry, Query, Status};
use crate::receipt::Log;
use crate::sql::Row;

/// Endings that follow one another within this long are written together.
const RECORD_GAP: u64 = 10;

/// A claimed entry that has not started after this long is handed back, for another worker.
const STALE: u64 = SECOND;

/// A retry that is further off than this is left to the sweeps.
const SOON: u64 = 10 * SECOND;

/// How long a worker claims nothing once its handlers' database has failed.
const REST: u64 = SECOND / 2;

/// Such failures that follow one another within this long are one outage, with one line in the log.
const QUIET: u64 = 10 * SECOND;

const MAX_ERROR_CHARS: usize = 4000;
const MAX_LOGGED_CHARS: usize = 300;

/// The last change that a worker makes to an entry.
#[derive(Debug)]
pub(super) struct Ending {
    change: Change,
    /// For `on_dead`.
    dead: Option<Arc<Entry>>,
}

impl Worker {
    /// Takes the outcome of a job. That of an abandoned one counts for nothing.
    pub fn finish(&mut self, id: u64, outcome: Outcome, now: u64) {
        let Some(started_at) = self.held.get(&id).and_then(|held| held.started_at) else { return };
        let Some(held) = self.release(id) else { return };
        // A drain has to end, so there it is a failure like any other.
        if let (Outcome::Unstarted(error), Mode::Serve) = (&outcome, self.mode) {
            return self.postpone(&held, error, now);
        }
        self.handled += 1;
        self.sources[held.source]
            .note_finished(now.saturating_sub(started_at), held.entry.body.len());
        match outcome {
            Outcome::Done => {
                let due_in = Some(self.extra_retention(&held.entry).cast_signed());
                self.push_ending(Change { due_in, error: None, ..held.change(Status::Done) });
            }
            Outcome::Failed(error) | Outcome::Unstarted(error) => {
                self.fail(&held, &error, u64::MAX)
            }
            Outcome::GaveUp(error) => self.bury(&held, held.change(Status::Dead), &error),
        }
    }

    /// The fault is not the entry's, so it costs no attempt. The worker rests, or it would race
    /// through the whole queue.
    fn postpone(&mut self, held: &Held, error: &str, now: u64) {
        if now >= self.times.rest + QUIET || self.times.rest == 0 {
            let error = one_line(error);
            self.log(Log::error(format!(
                "the inbox's handlers are held up ({error}); trying again"
            )));
        }
        self.times.rest = now + REST;
        self.sources[held.source].credit = 0;
        let (due_in, error) = (Some(REST.cast_signed()), Some(kept(error)));
        self.push_ending(Change { due_in, error, ..held.unstarted(Status::Waiting) });
    }

    /// Its key must last as long as the provider may send it again.
    fn extra_retention(&self, entry: &Entry) -> u64 {
        let terms = self.inbox.terms();
        if terms.has_own_retention {
            return 0;
        }
        entry.repeats_for().saturating_mul(SECOND).saturating_sub(terms.retention).min(1 << 42)
    }

    fn fail(&mut self, held: &Held, error: &str, longest_wait: u64) {
        let failures = held.tally.failures;
        let tally = Tally { failures: failures + 1, lapses: 0, strikes: 0, ..held.tally };
        let rung = usize::try_from(failures).ok().and_then(|at| self.inbox.terms().waits.get(at));
        let Some(mut wait) = rung.copied() else {
            return self.bury(held, Change { tally, ..held.change(Status::Dead) }, error);
        };
        if self.inbox.terms().has_jitter {
            wait = wait - wait / 10 + self.next_random() % (wait / 5 + 1);
        }
        let wait = wait.min(longest_wait);
        self.log(Log::warning(held.entry.about(format_args!(
            "failed on attempt {} ({}); the next is in {} s",
            tally.attempts,
            one_line(error),
            wait as f64 / 1000.0
        ))));
        let (due_in, error) = (Some(wait.cast_signed()), Some(kept(error)));
        self.push_ending(Change { due_in, tally, error, ..held.change(Status::Waiting) });
    }

    pub(super) fn bury(&mut self, held: &Held, change: Change, error: &str) {
        let change = Change { due_in: Some(0), error: Some(kept(error)), ..change };
        self.endings.push(Ending { change, dead: Some(Arc::clone(&held.entry)) });
    }

    pub(super) fn push_ending(&mut self, change: Change) {
        self.endings.push(Ending { change, dead: None });
    }

    /// Takes an entry out of everything that knows it.
    fn release(&mut self, id: u64) -> Option<Held> {
        let held = self.held.remove(&id)?;
        let source = &mut self.sources[held.source];
        if held.started_at.is_some() {
            source.running -= 1;
        } else {
            source.ready.retain(|&other| other != id);
            self.suspects.retain(|&other| other != id);
        }
        if self.is_defendant(id) {
            self.close_trial();
        }
        Some(held)
    }

    /// When a held entry's time is up: to finish if it has started, and otherwise to start.
    fn deadline(&self, held: &Held) -> u64 {
        match held.started_at {
            Some(started_at) => started_at + self.inbox.terms().timeout,
            None if self.is_stopping => 0,
            // A suspect waits for its trial, unless the store fails and it could wait for ever.
            None if held.is_suspect() && self.outage.is_none() => u64::MAX,
            None => held.claimed_at + STALE,
        }
    }

    pub(super) fn next_deadline(&self) -> Option<u64> {
        let deadlines = self.held.values().map(|held| self.deadline(held));
        deadlines.chain(self.trial_ends_at()).min()
    }

    pub(super) fn end_overdue(&mut self, now: u64) {
        if self.trial_ends_at().is_some_and(|end| now >= end) {
            self.close_trial();
        }
        let overdue = self.held.iter().filter(|(_, held)| now >= self.deadline(held));
        for id in overdue.map(|(&id, _)| id).collect::<Vec<_>>() {
            let Some(held) = self.release(id) else { continue };
            self.sources[held.source].credit = 0;
            if held.started_at.is_none() {
                self.push_ending(held.unstarted(Status::Waiting));
                continue;
            }
            self.notices.push_back(Step::Abandon(id));
            let terms = self.inbox.terms();
            let seconds = terms.timeout as f64 / 1000.0;
            // It comes back no later than if its claim had simply lapsed.
            self.fail(&held, &format!("the handler timed out after {seconds} s"), terms.lease);
        }
    }

    /// The query that writes endings and renews claims, or else when one is due.
    pub(super) fn record(&mut self, now: u64) -> Result<(Query, Asked), u64> {
        let renew_at = match self.held.is_empty() {
            true => u64::MAX,
            false if self.marks_wanted != self.marks_written => 0,
            false => self.times.renew,
        };
        if self.held.is_empty() {
            self.marks_written = self.marks_wanted;
        }
        let is_ending = self.is_stopping || (self.mode == Mode::Drain && self.held.is_empty());
        let record_at = match self.endings.is_empty() {
            true => u64::MAX,
            false if is_ending => 0,
            false => self.times.record,
        };
        if now < renew_at.min(record_at) {
            return Err(renew_at.min(record_at));
        }
        let endings = std::mem::take(&mut self.endings);
        let mut changes: Vec<_> = endings.iter().map(|ending| ending.change.clone()).collect();
        let (mut renewed, mut marks) = (Vec::new(), self.marks_written);
        if now >= renew_at {
            let lease = self.inbox.terms().lease.cast_signed();
            changes.extend(self.held.iter().map(|(&id, held)| Change {
                lease,
                tally: self.marked(id, held),
                ..held.change(Status::Running)
            }));
            (renewed, marks) = (self.held.keys().copied().collect(), self.marks_wanted);
        }
        self.times.record = now + RECORD_GAP;
        Ok((Query(Operation::Record(changes)), Asked::Record { endings, renewed, marks }))
    }

    pub(super) fn recorded(
        &mut self,
        rows: Vec<Row>,
        endings: &mut Vec<Ending>,
        renewed: &[u64],
        marks: u64,
        asked_at: u64,
        now: u64,
    ) -> Result<()> {
        let claim = |mut cells: Cells| Ok((cells.int()?, cells.int()?));
        let standing =
            rows.into_iter().map(Cells::of).map(claim).collect::<Result<HashSet<_>>>()?;
        self.marks_written = marks;
        for ending in endings.drain(..) {
            if standing.contains(&(ending.change.number, ending.change.token)) {
                self.ended(ending, now);
            }
        }
        for &id in renewed {
            self.times.renew = asked_at + self.inbox.terms().lease.div_ceil(3);
            let Some(held) = self.held.get_mut(&id) else { continue };
            held.renewed_at = asked_at;
            if !standing.contains(&(held.entry.number, held.token))
                && let Some(held) = self.release(id).filter(|held| held.started_at.is_some())
            {
                let what = "was taken by another worker, or deleted, while its handler ran";
                self.notices.push_back(Step::Abandon(id));
                self.log(Log::warning(held.entry.about(what)));
            }
        }
        Ok(())
    }

    fn ended(&mut self, Ending { change, dead }: Ending, now: u64) {
        self.times.is_quiet = false;
        if change.status == Status::Waiting {
            match change.due_in.map(i64::cast_unsigned) {
                // One more, since the store's clock and ours tick at different moments.
                Some(wait) if wait <= SOON => drop(self.times.retries.insert(now + wait + 1)),
                Some(_) => {}
                // It was handed back, and lies below the floor.
                None => self.times.sweep = 0,
            }
        }
        let Some(entry) = dead else { return };
        let (attempts, error) = (change.tally.attempts, change.error);
        let reason = one_line(error.as_deref().unwrap_or_default());
        self.log(Log::error(
            entry.about(format_args!("is dead after attempt {attempts}: {reason}")),
        ));
        let entry = Entry { status: Status::Dead, attempts, error, ..Arc::unwrap_or_clone(entry) };
        self.notices.push_back(Step::Dead(entry));
    }
}

fn kept(error: &str) -> String {
    storable(&error.chars().take(MAX_ERROR_CHARS).collect::<String>())
}

/// An error may quote a request, which must not start a line of the log.
pub(super) fn one_line(error: &str) -> String {
    error.chars().take(MAX_LOGGED_CHARS).map(|it| if it.is_control() { ' ' } else { it }).collect()
}
