//! The file's format, and the four steps as SQL.

use std::path::Path;

use hookstamp::receipt::{ClaimState, FORMAT_VERSION, Step, Ticket};
use rusqlite::{Connection, Params};

use crate::error::Fault;
use crate::file::{self, Format};
use crate::pruning::Pruner;

const FORMAT: Format = Format {
    application_id: hookstamp::sql::STORE_FILE_ID,
    version: FORMAT_VERSION,
    // Each step rewrites a whole page for one small row, and most of its time goes to syncing
    // those pages at checkpoints. Hence small pages, and a checkpoint every 8 MiB.
    pragmas: "PRAGMA page_size = 1024;
        PRAGMA journal_mode = WAL;
        PRAGMA wal_autocheckpoint = 8192;
        PRAGMA synchronous = NORMAL;
        PRAGMA journal_size_limit = 16777216",
    tables: TABLE,
};

// `owner` is the claim's token, or null once the event is done. `expires` is in Unix milliseconds.
const TABLE: &str = "CREATE TABLE IF NOT EXISTS receipts (
    key BLOB PRIMARY KEY,
    owner INTEGER,
    expires INTEGER NOT NULL
) WITHOUT ROWID";

const CLAIM: &str = "INSERT INTO receipts VALUES (?1, ?2, ?3)
    ON CONFLICT DO UPDATE SET owner = ?2, expires = ?3 WHERE expires < ?4 OR owner = ?2";
const IS_DONE: &str = "SELECT owner IS NULL FROM receipts WHERE key = ?1";
const DONE: &str = "INSERT INTO receipts VALUES (?1, NULL, ?2)
    ON CONFLICT DO UPDATE SET owner = NULL, expires = ?2";
const RELEASE: &str = "DELETE FROM receipts WHERE key = ?1 AND owner = ?2";
const FORGET: &str = "DELETE FROM receipts WHERE key = ?1";

/// One connection. It never waits: a lock held by another process is a busy fault.
pub(crate) struct Database {
    connection: Connection,
    pruner: Pruner,
}

/// An open transaction.
pub(crate) struct Writer<'a> {
    connection: &'a Connection,
    pruner: &'a mut Pruner,
    now: i64,
}

impl Database {
    pub(crate) fn open(path: &Path) -> Result<Self, Fault> {
        Ok(Self { connection: FORMAT.open(path, true)?, pruner: Pruner::default() })
    }

    /// Runs `work` in a transaction, and keeps all of it or none.
    pub(crate) fn write<T>(
        &mut self,
        work: impl FnOnce(&mut Writer<'_>) -> rusqlite::Result<T>,
    ) -> Result<T, Fault> {
        let Self { connection, pruner } = self;
        file::write(connection, || {
            work(&mut Writer { connection, pruner, now: file::unix_milliseconds() })
        })
    }
}

impl Writer<'_> {
    pub(crate) fn run(
        &mut self,
        step: Step,
        ticket: &Ticket,
    ) -> rusqlite::Result<Option<ClaimState>> {
        let key = ticket.digest();
        match step {
            Step::Claim => return self.claim(ticket).map(Some),
            Step::Done => self.execute(DONE, (key, self.after(ticket.retention_ms()))),
            Step::Release => self.execute(RELEASE, (key, ticket.owner().cast_signed())),
            Step::Forget => self.execute(FORGET, [key]),
        }?;
        Ok(None)
    }

    fn claim(&mut self, ticket: &Ticket) -> rusqlite::Result<ClaimState> {
        let (key, owner) = (ticket.digest(), ticket.owner().cast_signed());
        let expires = self.after(ticket.lease_ms());
        if self.execute(CLAIM, (key, owner, expires, self.now))? == 1 {
            self.pruner.on_new_record(self.connection, key, self.now)?;
            return Ok(ClaimState::New);
        }
        let is_done =
            self.connection.prepare_cached(IS_DONE)?.query_row([key], |row| row.get(0))?;
        Ok(if is_done { ClaimState::Done } else { ClaimState::Busy })
    }

    fn execute(&self, sql: &str, parameters: impl Params) -> rusqlite::Result<usize> {
        self.connection.prepare_cached(sql)?.execute(parameters)
    }

    fn after(&self, milliseconds: u64) -> i64 {
        self.now.saturating_add_unsigned(milliseconds)
    }
}
