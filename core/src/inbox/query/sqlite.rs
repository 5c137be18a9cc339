//! The inbox in a SQLite file.

use super::shared::Builder;
use super::{Change, Claim};
use crate::inbox::NewEntry;
use crate::sql::Statement;

/// The tables. Bodies have their own, since SQLite rewrites a whole row to change any of it.
pub const TABLES: &str = "
CREATE TABLE IF NOT EXISTS hookstamp_inbox (
    number INTEGER PRIMARY KEY AUTOINCREMENT,
    inbox TEXT NOT NULL,
    source TEXT NOT NULL,
    key BLOB UNIQUE,
    nonce INTEGER NOT NULL,
    scope TEXT,
    event_id TEXT,
    topic TEXT,
    event_type TEXT,
    received_at INTEGER NOT NULL,
    due_at INTEGER NOT NULL,
    status TEXT NOT NULL DEFAULT 'waiting',
    token INTEGER,
    lease_until INTEGER,
    generation INTEGER NOT NULL DEFAULT 0,
    attempts INTEGER NOT NULL DEFAULT 0,
    failures INTEGER NOT NULL DEFAULT 0,
    lapses INTEGER NOT NULL DEFAULT 0,
    strikes INTEGER NOT NULL DEFAULT 0,
    error TEXT
) STRICT;
CREATE INDEX IF NOT EXISTS hookstamp_inbox_queue ON hookstamp_inbox (inbox, status, source, due_at);
CREATE TABLE IF NOT EXISTS hookstamp_inbox_bodies (
    entry INTEGER PRIMARY KEY,
    request TEXT NOT NULL,
    body BLOB NOT NULL
) STRICT;
CREATE TRIGGER IF NOT EXISTS hookstamp_inbox_deleted AFTER DELETE ON hookstamp_inbox BEGIN
    DELETE FROM hookstamp_inbox_bodies WHERE entry = old.number;
END";

pub(super) const PAYLOAD: &str = "(SELECT request FROM hookstamp_inbox_bodies WHERE entry = number), \
    (SELECT body FROM hookstamp_inbox_bodies WHERE entry = number)";

const SAVE: &str = "INSERT INTO hookstamp_inbox \
    (inbox, source, key, nonce, scope, event_id, topic, event_type, received_at, due_at) \
    VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $9) ON CONFLICT (key) DO NOTHING";

const SAVE_BODY: &str =
    "INSERT INTO hookstamp_inbox_bodies SELECT last_insert_rowid(), $1, $2 WHERE changes() = 1";

const RECORD: &str = "UPDATE hookstamp_inbox \
    SET status = $3, due_at = coalesce($4, due_at), lease_until = $5, \
    attempts = $6, failures = $7, lapses = $8, strikes = $9, error = $10 \
    WHERE number = $1 AND token = $2 AND +status IN ('running', $3) RETURNING number, token";

pub(super) fn save(entry: &NewEntry, now: i64) -> [Statement; 2] {
    let values = vec![
        entry.inbox.name().into(),
        entry.source.as_str().into(),
        entry.key.map(Vec::from).into(),
        entry.nonce.into(),
        entry.scope.as_deref().into(),
        entry.id.as_deref().into(),
        entry.topic.as_deref().into(),
        entry.event_type.as_deref().into(),
        now.into(),
    ];
    let payload = vec![(*entry.request).into(), entry.body.as_slice().into()];
    [Statement::new(SAVE, values), Statement::new(SAVE_BODY, payload)]
}

pub(super) fn claim(claim: &Claim, now: i64) -> Vec<Statement> {
    let statement = |lane| {
        let mut builder = Builder::sqlite(now);
        let condition = format!("number IN ({})", builder.lane(&claim.inbox, lane));
        builder.claim(claim, &condition)
    };
    claim.lanes.iter().map(statement).collect()
}

pub(super) fn record(change: &Change, now: i64) -> Statement {
    let values = vec![
        change.number.into(),
        change.token.into(),
        change.status.as_str().into(),
        change.due_in.map(|wait| now + wait).into(),
        (now + change.lease).into(),
        change.tally.attempts.into(),
        change.tally.failures.into(),
        change.tally.lapses.into(),
        change.tally.strikes.into(),
        change.error.as_deref().into(),
    ];
    Statement::new(RECORD, values)
}
