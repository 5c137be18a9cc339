//! An entry that a worker has claimed, and the job that it makes of it.

use std::sync::Arc;

use crate::Result;
use crate::inbox::entry::Cells;
use crate::inbox::query::{Change, Tally};
use crate::inbox::terms::Terms;
use crate::inbox::{Entry, Status};
use crate::receipt::Ticket;
use crate::sql::Row;

/// One run of a handler.
#[derive(Clone, Debug)]
pub struct Job {
    /// What to call it when telling the worker how it ended.
    pub id: u64,
    /// The number that [`Inbox::on`](crate::inbox::Inbox::on) gave.
    pub handler: usize,
    /// The event. Its `attempts` counts this one.
    pub entry: Arc<Entry>,
    life: Life,
    key_retention: u64,
}

/// Tells one life of an entry from all others. A deliberate retry begins a new one.
#[derive(Clone, Copy, Debug)]
pub(super) struct Life {
    nonce: i64,
    generation: i64,
}

impl Job {
    /// The key that commits with the handler's writes. Every attempt has the same one.
    pub fn ticket(&self) -> Result<Ticket> {
        let Life { nonce, generation } = self.life;
        let key = format!("{nonce} {} {generation}", self.entry.number);
        Ticket::lasting("hookstamp inbox entry", &key, self.key_retention)
    }
}

#[derive(Debug)]
pub(super) struct Held {
    pub(super) entry: Arc<Entry>,
    pub(super) tally: Tally,
    pub(super) token: i64,
    pub(super) life: Life,
    /// Its position among the worker's sources.
    pub(super) source: usize,
    pub(super) handler: usize,
    pub(super) claimed_at: u64,
    /// When the query was sent that last gave it a lease.
    pub(super) renewed_at: u64,
    pub(super) started_at: Option<u64>,
}

impl Held {
    pub(super) fn read(row: Row, token: i64, asked_at: u64, now: u64) -> Result<Self> {
        let mut cells = Cells::of(row);
        let entry = Entry::read(&mut cells)?;
        let (failures, lapses, strikes) = (cells.int()?, cells.int()?, cells.int()?);
        Ok(Self {
            tally: Tally { attempts: entry.attempts, failures, lapses, strikes },
            entry: Arc::new(entry),
            token,
            life: Life { nonce: cells.int()?, generation: cells.int()? },
            source: 0,
            handler: 0,
            claimed_at: now,
            renewed_at: asked_at,
            started_at: None,
        })
    }

    pub(super) fn job(&self, id: u64, terms: &Terms) -> Job {
        let (entry, key_retention) = (Arc::clone(&self.entry), terms.key_retention);
        Job { id, handler: self.handler, entry, life: self.life, key_retention }
    }

    /// The change that gives it `status`, and leaves all else as it is.
    pub(super) fn change(&self, status: Status) -> Change {
        Change {
            number: self.entry.number,
            token: self.token,
            status,
            due_in: None,
            lease: 0,
            tally: self.tally,
            error: self.entry.error.clone(),
        }
    }

    /// The same for an entry whose handler was never started, which is no attempt.
    pub(super) fn unstarted(&self, status: Status) -> Change {
        let tally = Tally { attempts: self.tally.attempts - 1, ..self.tally };
        Change { tally, ..self.change(status) }
    }
}
