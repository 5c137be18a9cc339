//! What the duplicate store's file and the inbox's have in common.

use std::path::Path;
use std::time::{Duration, SystemTime};

use rusqlite::{Connection, OpenFlags};

use crate::error::Fault;

/// A kind of file.
pub(crate) struct Format {
    pub(crate) application_id: i32,
    pub(crate) version: u32,
    pub(crate) pragmas: &'static str,
    pub(crate) tables: &'static str,
}

impl Format {
    /// A connection that never waits: a lock held by another process is a busy fault.
    pub(crate) fn open(&self, path: &Path, may_create: bool) -> Result<Connection, Fault> {
        let mut flags = OpenFlags::default() - OpenFlags::SQLITE_OPEN_URI;
        flags.set(OpenFlags::SQLITE_OPEN_CREATE, may_create);
        if !may_create && !path.exists() {
            return Err(Fault::Missing);
        }
        let connection = Connection::open_with_flags(path, flags)?;
        connection.busy_timeout(Duration::ZERO)?;
        // Checked before anything is written, so that a wrong path harms no one's data.
        let is_new = self.is_new(&connection)?;
        if is_new && !may_create {
            return Err(Fault::Missing);
        }
        connection.execute_batch(self.pragmas)?;
        if is_new {
            let Self { tables, application_id, version, .. } = self;
            connection.execute_batch(&format!(
                "BEGIN IMMEDIATE;
                 {tables};
                 PRAGMA application_id = {application_id};
                 PRAGMA user_version = {version};
                 COMMIT"
            ))?;
        }
        Ok(connection)
    }

    /// Whether the file is empty. Anything but that or a file of this format is a fault.
    fn is_new(&self, connection: &Connection) -> Result<bool, Fault> {
        let query = "SELECT application_id, user_version, (SELECT count(*) FROM sqlite_schema)
            FROM pragma_application_id, pragma_user_version";
        let found: (i32, i32, i64) = connection.query_row(query, [], |row| row.try_into())?;
        match (found.0, found.1.cast_unsigned(), found.2) {
            (0, 0, 0) => Ok(true),
            (id, ..) if id != self.application_id => Err(Fault::ForeignDatabase),
            (_, found, _) if found == self.version => Ok(false),
            (_, found, _) => Err(Fault::OtherVersion { found, known: self.version }),
        }
    }
}

/// Runs `work` in a transaction, and keeps all of it or none.
pub(crate) fn write<T>(
    connection: &Connection,
    work: impl FnOnce() -> rusqlite::Result<T>,
) -> Result<T, Fault> {
    // Not rusqlite's `Transaction`, which compiles these statements anew each time.
    let execute = |sql| connection.prepare_cached(sql)?.execute([]);
    execute("BEGIN IMMEDIATE")?;
    let result = work().and_then(|value| execute("COMMIT").map(|_| value));
    if !connection.is_autocommit() {
        execute("ROLLBACK")?;
    }
    Ok(result?)
}

pub(crate) fn unix_milliseconds() -> i64 {
    let elapsed = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default();
    elapsed.as_millis().try_into().unwrap_or(i64::MAX)
}
