//! The inbox in a SQLite file. The rules and the SQL are the core's; this runs them.

mod commits;
mod connection;
mod listener;
#[cfg(feature = "postgres")]
mod postgres;

use std::path::Path;
use std::sync::Arc;
use std::time::Instant;

use hookstamp::inbox::{NewEntry, Query};
use hookstamp::sql::Row;

use crate::StoreError;
use crate::connections::{Slot, deadline};
use crate::error::Fault;
use crate::file::unix_milliseconds;
use commits::Commits;
use connection::Connection;
pub use listener::Watch;
#[cfg(feature = "postgres")]
pub use postgres::PostgresInbox;

/// An open inbox file. Clones share its connections.
///
/// Each call blocks while another process writes, for the store's timeout at most.
#[derive(Clone, Debug)]
pub struct SqliteInbox(Arc<Shared>);

#[derive(Debug)]
struct Shared {
    writer: Slot<Connection>,
    /// Apart, so that a long listing holds up no request.
    reader: Slot<Connection>,
    commits: Commits,
}

impl SqliteInbox {
    /// Opens the inbox, creating the file if need be. It must be on a local disk.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, StoreError> {
        Self::with(path.as_ref(), |path| Connection::open(path, true))
    }

    /// Opens an inbox that exists, and never creates anything.
    pub fn open_existing(path: impl AsRef<Path>) -> Result<Self, StoreError> {
        Self::with(path.as_ref(), |path| Connection::open(path, false))
    }

    fn with(path: &Path, open: fn(&Path) -> Result<Connection, Fault>) -> Result<Self, StoreError> {
        let (writer, reader) = (Slot::new(path, open)?, Slot::new(path, open)?);
        writer.when_free(deadline(), |_| Ok(()))?;
        Ok(Self(Arc::new(Shared { writer, reader, commits: Commits::default() })))
    }

    /// Returns once the entries are synced to disk. Threads that call it together share a commit.
    pub fn save(&self, entries: Vec<NewEntry>) -> Result<(), StoreError> {
        let deadline = deadline();
        self.0.commits.join(entries, |all| {
            self.run_until(deadline, &Query::save(all), unix_milliseconds).map(drop)
        })
    }

    /// Runs a query, and gives its rows.
    pub fn run(&self, query: &Query) -> Result<Vec<Row>, StoreError> {
        self.run_until(deadline(), query, unix_milliseconds)
    }

    /// [`SqliteInbox::run`] on another clock, in Unix milliseconds, for simulations.
    #[doc(hidden)]
    pub fn run_at(&self, query: &Query, now: i64) -> Result<Vec<Row>, StoreError> {
        self.run_until(deadline(), query, || now)
    }

    /// Calls `report`, on a thread of its own, whenever a process on this host may have saved.
    pub fn watch(&self, report: impl Fn() + Send + 'static) -> Result<Watch, StoreError> {
        Watch::new(self.0.writer.path(), report)
    }

    fn run_until(
        &self,
        deadline: Instant,
        query: &Query,
        clock: impl Fn() -> i64,
    ) -> Result<Vec<Row>, StoreError> {
        let slot = if query.is_read_only() { &self.0.reader } else { &self.0.writer };
        let rows = slot.when_free(deadline, |connection| connection.run(query, &clock))?;
        if query.is_promised() {
            listener::ring(slot.path());
        }
        Ok(rows)
    }
}
