//! The outbox: a table in the application's PostgreSQL, whose committed rows the sender relays.
//!
//! A writer runs [`probe`], then whatever [`preparation`] gives, then [`Entry::insert`], all in the
//! application's own transaction.

mod entry;

pub use entry::{Entry, check_event_id, check_event_type, check_tenant};

use crate::sql::{Row, Statement};
use crate::{Error, Result};

/// The version of the table's format, which its comment states.
pub const FORMAT_VERSION: u32 = 1;
/// The DDL, as one statement. Running it twice does no harm.
pub const SCHEMA: &str = include_str!("postgresql.sql");
/// Where the table's trigger notifies a relay that sleeps.
pub const CHANNEL: &str = "hookstamp_outbox";
/// With the table's oid, the advisory lock that a relay holds while it sleeps.
pub const SLEEP_LOCK: i32 = i32::from_be_bytes(*b"HkOb");

/// Gives the table's comment, or NULL if there is no table. It cannot spoil a transaction.
pub const PROBE: &str = "SELECT CASE WHEN to_regclass('hookstamp_outbox') IS NOT NULL THEN \
    coalesce(obj_description(to_regclass('hookstamp_outbox'), 'pg_class'), '') END AS comment";

/// [`PROBE`], for a driver.
pub fn probe() -> Statement {
    Statement::new(PROBE, Vec::new())
}

/// What must run before the table can be used, given the rows of the [`probe`].
pub fn preparation(probed: &[Row]) -> Result<Option<Statement>> {
    let Some(comment) = probed.first().and_then(|row| row.first()) else {
        return Err(Error::argument("the database's driver did not return the rows"));
    };
    let Some(comment) = comment.as_text() else {
        return Ok(Some(Statement::new(SCHEMA, Vec::new())));
    };
    // A dump may have left the comment behind.
    match comment.strip_prefix("Hookstamp outbox, format ").and_then(|it| it.parse::<u32>().ok()) {
        Some(version) if version > FORMAT_VERSION => Err(Error::argument(format!(
            "hookstamp_outbox is in format {version}, and this Hookstamp knows only format \
             {FORMAT_VERSION}: upgrade it"
        ))),
        _ => Ok(None),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_schema_agrees_with_the_constants() {
        assert!(SCHEMA.contains(&format!("'Hookstamp outbox, format {FORMAT_VERSION}'")));
        assert!(SCHEMA.contains(&format!("lock_shared({SLEEP_LOCK}, ")));
        assert!(SCHEMA.contains(&format!("NOTIFY {CHANNEL};")));
    }
}
