//! The SQL. Expiry goes by the database's clock, which all of its clients share.

use crate::sql::{Dialect, INBOX_FILE_ID, STORE_FILE_ID, Statement};

/// The most keys that one transaction prunes.
pub(super) const PRUNE_LIMIT: u32 = 1000;

/// Unix milliseconds. `unixepoch('subsec')` is too new for the SQLite of some systems.
macro_rules! sqlite_now {
    () => {
        "CAST((julianday('now') - 2440587.5) * 86400000 AS INTEGER)"
    };
}

/// The DDL, for those who migrate by hand. Running it twice does no harm.
pub fn schema(dialect: Dialect) -> &'static str {
    match dialect {
        Dialect::Postgres => include_str!("postgresql.sql"),
        Dialect::Sqlite => include_str!("sqlite.sql"),
    }
}

/// The DDL's statement at this position. Blank lines part them.
pub(super) fn create(dialect: Dialect, position: usize) -> Option<Statement> {
    schema(dialect).split("\n\n").nth(position).map(|text| Statement::new(text, Vec::new()))
}

/// What [`version`] gives for the file of an inbox or a duplicate store.
pub(super) const OUR_OWN_FILE: i64 = -1;

/// Gives NULL where a dump of the schema left the row behind.
pub(super) fn version(dialect: Dialect) -> Statement {
    let version = match dialect {
        Dialect::Postgres => "max(version)".into(),
        Dialect::Sqlite => format!(
            "CASE WHEN (SELECT application_id FROM pragma_application_id) \
             IN ({STORE_FILE_ID}, {INBOX_FILE_ID}) THEN {OUR_OWN_FILE} ELSE max(version) END"
        ),
    };
    Statement::new(format!("SELECT {version} AS version FROM hookstamp_handled_format"), Vec::new())
}

/// One attempt at one event.
#[derive(Debug)]
pub(super) struct Claim {
    pub(super) key: Vec<u8>,
    pub(super) attempt: [u8; 8],
    pub(super) retention_ms: i64,
}

impl Claim {
    /// Gives a 1 unless the event is done.
    pub(super) fn take(&self, dialect: Dialect, wait_ms: u32) -> Statement {
        let mut values =
            vec![self.key[..].into(), self.attempt[..].into(), self.retention_ms.into()];
        let text = match dialect {
            Dialect::Postgres => {
                values.push(wait_ms.into());
                "SELECT hookstamp_handled_claim($1::bytea, $2::bytea, $3::bigint, $4::bigint)"
            }
            Dialect::Sqlite => concat!(
                "INSERT INTO hookstamp_handled (key, unfinished_by, expires_at) VALUES ($1, $2, $3 + ",
                sqlite_now!(),
                ") ON CONFLICT (key) DO UPDATE \
                 SET expires_at = excluded.expires_at, unfinished_by = excluded.unfinished_by \
                 WHERE unfinished_by IS NOT NULL OR expires_at <= ",
                sqlite_now!(),
                " RETURNING 1 AS held"
            ),
        };
        Statement::new(text, values)
    }

    /// If the claim is gone, PostgreSQL's fails and SQLite's gives no row.
    pub(super) fn finish(&self, dialect: Dialect) -> Statement {
        let text = match dialect {
            Dialect::Postgres => "SELECT hookstamp_handled_finish($1::bytea, $2::bytea)",
            Dialect::Sqlite => {
                "UPDATE hookstamp_handled SET unfinished_by = NULL \
                 WHERE key = $1 AND unfinished_by = $2 RETURNING 1 AS held"
            }
        };
        Statement::new(text, vec![self.key[..].into(), self.attempt[..].into()])
    }

    /// Gives a row for each other key that it removed.
    pub(super) fn prune(&self, dialect: Dialect) -> Statement {
        let text = match dialect {
            Dialect::Postgres => {
                "DELETE FROM hookstamp_handled WHERE key = ANY (ARRAY(\
                 SELECT key FROM hookstamp_handled WHERE expires_at < now() AND key <> $1::bytea \
                 ORDER BY expires_at LIMIT $2::integer FOR UPDATE SKIP LOCKED)) RETURNING 1"
            }
            Dialect::Sqlite => concat!(
                "DELETE FROM hookstamp_handled WHERE key IN (\
                 SELECT key FROM hookstamp_handled WHERE expires_at < ",
                sqlite_now!(),
                " AND key <> $1 LIMIT $2) RETURNING 1"
            ),
        };
        Statement::new(text, vec![self.key[..].into(), PRUNE_LIMIT.into()])
    }
}
