//! Runs the core's statements on one connection.

use std::path::Path;

use hookstamp::inbox::{FORMAT_VERSION, Query, sqlite};
use hookstamp::sql::{Row, Statement, Style, Value};
use rusqlite::types::{ToSqlOutput, ValueRef};

use crate::error::Fault;
use crate::file::{self, Format};

const FORMAT: Format = Format {
    application_id: hookstamp::sql::INBOX_FILE_ID,
    version: FORMAT_VERSION,
    // Only `fullfsync` makes macOS flush the disk's own cache.
    pragmas: "PRAGMA journal_mode = WAL;
        PRAGMA synchronous = FULL;
        PRAGMA fullfsync = ON;
        PRAGMA temp_store = MEMORY;
        PRAGMA wal_autocheckpoint = 4096;
        PRAGMA journal_size_limit = 33554432",
    tables: sqlite::TABLES,
};

pub(super) struct Connection {
    inner: rusqlite::Connection,
    syncs_commits: bool,
}

impl Connection {
    pub(super) fn open(path: &Path, may_create: bool) -> Result<Self, Fault> {
        let inner = FORMAT.open(path, may_create)?;
        inner.set_prepared_statement_cache_capacity(32);
        Ok(Self { inner, syncs_commits: true })
    }

    pub(super) fn run(
        &mut self,
        query: &Query,
        clock: impl Fn() -> i64,
    ) -> Result<Vec<Row>, Fault> {
        if query.is_read_only() {
            return Ok(self.rows(&query.sqlite(clock()))?);
        }
        let is_promised = query.is_promised();
        if self.syncs_commits != is_promised {
            let level = if is_promised { "FULL" } else { "NORMAL" };
            self.inner.pragma_update(None, "synchronous", level)?;
            self.syncs_commits = is_promised;
        }
        file::write(&self.inner, || {
            let changes = self.inner.total_changes();
            let rows = self.rows(&query.sqlite(clock()))?;
            // A repeat writes nothing, and so would sync nothing. Yet its first copy may have been
            // written by a process that was killed before its own sync.
            if is_promised && self.inner.total_changes() == changes {
                self.inner.pragma_update(None, "application_id", FORMAT.application_id)?;
            }
            Ok(rows)
        })
    }

    /// Changes whenever another connection has committed.
    pub(super) fn data_version(&self) -> Result<i64, Fault> {
        Ok(self.inner.prepare_cached("PRAGMA data_version")?.query_row([], |row| row.get(0))?)
    }

    fn rows(&self, statements: &[Statement]) -> rusqlite::Result<Vec<Row>> {
        let mut all = Vec::new();
        for statement in statements {
            let (text, values) = statement.render(Style::Question);
            let mut prepared = self.inner.prepare_cached(&text)?;
            let columns = prepared.column_count();
            let mut rows =
                prepared.query(rusqlite::params_from_iter(values.into_iter().map(argument)))?;
            while let Some(row) = rows.next()? {
                all.push((0..columns).map(|column| cell(row.get_ref_unwrap(column))).collect());
            }
        }
        Ok(all)
    }
}

fn argument(value: &Value) -> ToSqlOutput<'_> {
    ToSqlOutput::Borrowed(match value {
        Value::Int(number) => ValueRef::Integer(*number),
        Value::Text(text) => ValueRef::Text(text.as_bytes()),
        Value::Bytes(bytes) => ValueRef::Blob(bytes),
        Value::Null | Value::Array(_) => ValueRef::Null,
    })
}

fn cell(value: ValueRef<'_>) -> Value {
    match value {
        ValueRef::Integer(number) => number.into(),
        ValueRef::Text(text) => String::from_utf8_lossy(text).into_owned().into(),
        ValueRef::Blob(bytes) => bytes.into(),
        ValueRef::Null | ValueRef::Real(_) => Value::Null,
    }
}
