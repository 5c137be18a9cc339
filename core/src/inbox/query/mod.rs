//! Everything that is asked of a store.
//!
//! The worker decides each new state; the SQL only picks rows and writes what it is told. Looking
//! and pruning are the same text in both dialects. Saving, claiming and recording are batches,
//! which PostgreSQL takes as one statement and SQLite as a statement for each entry.

pub mod postgres;
mod shared;
pub mod sqlite;

use serde::Serialize;

use super::{Filter, NewEntry, Status};
use crate::sql::Statement;
use shared::Builder;

/// One operation on a store. It is atomic, and gives rows.
#[derive(Clone, Debug)]
pub struct Query(pub(super) Operation);

#[derive(Clone, Debug)]
pub(super) enum Operation {
    Save(Vec<NewEntry>),
    /// Gives each entry, followed by [`CLAIM_COLUMNS`].
    Claim(Claim),
    /// Gives the number and token of each change whose claim still stood.
    Record(Vec<Change>),
    Shared(Shared),
}

#[derive(Clone, Debug)]
pub(super) enum Shared {
    /// Gives the source, topic and type of entries ignored lately, and the time.
    Survey {
        inbox: String,
        sources: Vec<String>,
        since: i64,
    },
    /// Gives a row for each entry that it deleted.
    Prune {
        inbox: String,
        sources: Vec<String>,
        retention: u64,
    },
    Names,
    Counts(Filter),
    Lag(Filter),
    List {
        filter: Filter,
        limit: u32,
    },
    /// These two give the number of each entry that they changed.
    Retry(Filter),
    Delete(Filter),
}

const CLAIM_COLUMNS: &str = "failures, lapses, strikes, nonce, generation";

/// How many entries one statement prunes, retries or deletes, so that none holds a lock for long.
pub(super) const PAGE: usize = 1000;

#[derive(Clone, Debug)]
pub(super) struct Claim {
    pub(super) inbox: String,
    pub(super) token: i64,
    pub(super) lease: u64,
    pub(super) lanes: Vec<Lane>,
}

/// The oldest entries of one source and kind.
#[derive(Clone, Debug)]
pub(super) struct Lane {
    pub(super) source: String,
    pub(super) kind: Kind,
    /// Entries due before this are not looked at, which skips the index's dead wood.
    pub(super) floor: i64,
    pub(super) limit: usize,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Kind {
    Waiting,
    Lapsed,
    Ignored { topic: Option<String>, event_type: Option<String> },
}

/// What a worker writes to an entry that it has claimed.
#[derive(Clone, Debug, Serialize)]
pub(super) struct Change {
    pub(super) number: i64,
    pub(super) token: i64,
    pub(super) status: Status,
    /// From now. None keeps the entry's place in the queue.
    pub(super) due_in: Option<i64>,
    pub(super) lease: i64,
    #[serde(flatten)]
    pub(super) tally: Tally,
    pub(super) error: Option<String>,
}

/// An entry's history, in numbers.
#[derive(Clone, Copy, Debug, Serialize)]
pub(super) struct Tally {
    pub(super) attempts: i64,
    /// The rungs of the ladder that it has used.
    pub(super) failures: i64,
    /// The claims that lapsed since its handler last ended.
    pub(super) lapses: i64,
    /// The evidence that it is what kills its workers.
    pub(super) strikes: i64,
}

impl Query {
    /// Saves the entries whose keys are new. Once it has run, all of them are on disk.
    pub fn save(entries: Vec<NewEntry>) -> Self {
        Self(Operation::Save(entries))
    }

    /// Whether it changes nothing.
    pub fn is_read_only(&self) -> bool {
        use Shared::{Counts, Lag, List, Names, Survey};
        matches!(
            self.0,
            Operation::Shared(Survey { .. } | Names | Counts(_) | Lag(_) | List { .. })
        )
    }

    /// Whether a user was promised its effect, so that it must be synced to disk. Such a query
    /// may also give workers something to do. Losing a worker's own costs at most a second run.
    pub fn is_promised(&self) -> bool {
        matches!(
            self.0,
            Operation::Save(_) | Operation::Shared(Shared::Retry(_) | Shared::Delete(_))
        )
    }

    /// The one statement to run, outside any transaction.
    pub fn postgres(&self) -> Statement {
        match &self.0 {
            Operation::Save(entries) => postgres::save(entries),
            Operation::Claim(claim) => postgres::claim(claim),
            Operation::Record(changes) => postgres::record(changes),
            Operation::Shared(shared) => Builder::postgres().shared(shared),
        }
    }

    /// The statements to run in one transaction, whose rows are joined. `now` is Unix milliseconds.
    pub fn sqlite(&self, now: i64) -> Vec<Statement> {
        match &self.0 {
            Operation::Save(entries) => {
                entries.iter().flat_map(|it| sqlite::save(it, now)).collect()
            }
            Operation::Claim(claim) => sqlite::claim(claim, now),
            Operation::Record(changes) => {
                changes.iter().map(|it| sqlite::record(it, now)).collect()
            }
            Operation::Shared(shared) => vec![Builder::sqlite(now).shared(shared)],
        }
    }
}

impl From<Shared> for Query {
    fn from(shared: Shared) -> Self {
        Self(Operation::Shared(shared))
    }
}
