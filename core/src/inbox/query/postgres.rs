//! The inbox in PostgreSQL. Each statement stands alone and leaves nothing in the session, so it
//! works through PgBouncer in transaction mode. Only [`LISTEN`] does not.

use std::sync::LazyLock;

use serde::Serialize;

use super::shared::Builder;
use super::{Change, Claim};
use crate::inbox::{FORMAT_VERSION, NewEntry};
use crate::sql::{Row, Statement};
use crate::{Error, Result};

/// The tables, for those who migrate by hand.
pub const TABLES: &str = "\
CREATE TABLE IF NOT EXISTS hookstamp_inbox (
    number bigserial PRIMARY KEY,
    nonce bigint NOT NULL,
    received_at bigint NOT NULL,
    due_at bigint NOT NULL,
    token bigint,
    lease_until bigint,
    generation integer NOT NULL DEFAULT 0,
    attempts integer NOT NULL DEFAULT 0,
    failures integer NOT NULL DEFAULT 0,
    lapses integer NOT NULL DEFAULT 0,
    strikes integer NOT NULL DEFAULT 0,
    inbox text COLLATE \"C\" NOT NULL,
    status text COLLATE \"C\" NOT NULL DEFAULT 'waiting',
    source text COLLATE \"C\" NOT NULL,
    key bytea UNIQUE,
    scope text,
    event_id text,
    topic text,
    event_type text,
    error text,
    request text NOT NULL,
    body bytea NOT NULL
) WITH (autovacuum_vacuum_scale_factor = 0.02, autovacuum_analyze_scale_factor = 0.02);
CREATE INDEX IF NOT EXISTS hookstamp_inbox_queue
    ON hookstamp_inbox (inbox, status, source, due_at, number);
CREATE TABLE IF NOT EXISTS hookstamp_inbox_format (version integer PRIMARY KEY);
INSERT INTO hookstamp_inbox_format SELECT 1 WHERE NOT EXISTS (SELECT FROM hookstamp_inbox_format);";

/// Makes the tables unless they exist. Any number of processes may run it at once, and where
/// the tables exist it needs no right to create them.
pub static CREATE: LazyLock<String> = LazyLock::new(|| {
    let lock = i64::from_be_bytes(*b"HkStInbx");
    format!(
        "DO $create$ BEGIN
             IF to_regclass('hookstamp_inbox_format') IS NULL THEN
                 PERFORM pg_advisory_xact_lock({lock});
                 PERFORM set_config('client_min_messages', 'warning', true);
                 BEGIN
                     CREATE TABLE hookstamp_inbox_format (version integer PRIMARY KEY);
                 EXCEPTION WHEN duplicate_table THEN
                     RETURN;
                 END;
                 {TABLES}
             END IF;
         END $create$"
    )
});

/// Gives a row if the tables exist.
pub const EXISTS: &str =
    "SELECT 1 AS found WHERE to_regclass('hookstamp_inbox_format') IS NOT NULL";

/// Gives the rows for [`check_version`].
pub const VERSION: &str = "SELECT max(version) AS version FROM hookstamp_inbox_format";

/// The channel on which workers hear of new entries.
pub const CHANNEL: &str = "hookstamp_inbox";

/// Wakes the workers. Run it after a save and not within it: a transaction that notifies holds a
/// lock on the whole cluster until it is on disk, so such commits cannot be shared.
pub const NOTIFY: &str = "NOTIFY hookstamp_inbox";

/// While saves follow one another without a pause, workers are woken this often.
pub const NOTIFY_EVERY_MS: u64 = 10;

/// Subscribes a connection to [`CHANNEL`].
pub const LISTEN: &str = "LISTEN hookstamp_inbox";

/// Behind a pooler, this differs from the process id that the driver was given on connecting.
pub const BACKEND_PID: &str = "SELECT pg_backend_pid() AS pid";

pub(super) const NOW: &str = "(date_part('epoch', statement_timestamp()) * 1000)::bigint";

/// Refuses tables of another format.
pub fn check_version(rows: &[Row]) -> Result<()> {
    match rows.first().and_then(|row| row.first()?.as_int()) {
        Some(version) if version == i64::from(FORMAT_VERSION) => Ok(()),
        found => Err(Error::argument(format!(
            "the inbox's tables have format {}, and this release reads format {FORMAT_VERSION}: \
             use the release that wrote them, or a newer one",
            found.unwrap_or_default()
        ))),
    }
}

/// A batch travels as one JSON text and one run of bytes, which every driver passes on as it is.
pub(super) fn save(entries: &[NewEntry]) -> Statement {
    // Numbers are given in the order of arrival. Rows go in in the order of their keys, so that
    // two batches with the same events cannot deadlock.
    static TEXT: LazyLock<String> = LazyLock::new(|| {
        format!(
            "WITH new AS MATERIALIZED (
                 SELECT nextval('hookstamp_inbox_number_seq') AS number, *
                 FROM json_to_recordset($1::text::json) AS given (
                     inbox text, source text, key text, nonce bigint, scope text, event_id text,
                     topic text, event_type text, request text, start integer, length integer)
                 WHERE CASE current_setting('synchronous_commit')
                     WHEN 'off' THEN set_config('synchronous_commit', 'on', true) = 'on'
                     ELSE true END
             )
             INSERT INTO hookstamp_inbox (number, inbox, source, key, nonce, scope, event_id,
                 topic, event_type, request, body, received_at, due_at)
             SELECT number, inbox, source, decode(key, 'hex'), nonce, scope, event_id, topic,
                 event_type, request, substr($2::bytea, start, length), {NOW}, {NOW}
             FROM new ORDER BY key COLLATE \"C\", number
             ON CONFLICT (key) DO NOTHING"
        )
    });
    let mut bodies = Vec::with_capacity(entries.iter().map(|entry| entry.body.len()).sum());
    let mut rows = Vec::with_capacity(entries.len());
    for entry in entries {
        rows.push(NewRow::new(entry, bodies.len() + 1));
        bodies.extend_from_slice(&entry.body);
    }
    Statement::new(TEXT.as_str(), vec![json(&rows).into(), bodies.into()])
}

pub(super) fn claim(claim: &Claim) -> Statement {
    let mut builder = Builder::postgres();
    let lanes =
        claim.lanes.iter().map(|lane| format!("ARRAY({})", builder.lane(&claim.inbox, lane)));
    let numbers = lanes.collect::<Vec<_>>().join(" || ");
    // A claim that a crash of the server undoes is simply made again, so it waits for no disk.
    let unsynced = "(SELECT set_config('synchronous_commit', 'off', true)) = 'off'";
    builder.claim(claim, &format!("number = ANY ({numbers}) AND {unsynced}"))
}

pub(super) fn record(changes: &[Change]) -> Statement {
    // The list of numbers keeps the planner to the primary key, whatever it expects of the JSON.
    static TEXT: LazyLock<String> = LazyLock::new(|| {
        format!(
            "WITH change AS MATERIALIZED (
                 SELECT * FROM json_to_recordset($1::text::json) AS given (
                     number bigint, token bigint, status text, due_in bigint, lease bigint,
                     attempts integer, failures integer, lapses integer, strikes integer, error text)
             )
             UPDATE hookstamp_inbox AS entry
             SET status = change.status, due_at = coalesce({NOW} + change.due_in, entry.due_at),
                 lease_until = {NOW} + change.lease, attempts = change.attempts,
                 failures = change.failures, lapses = change.lapses, strikes = change.strikes,
                 error = change.error
             FROM change
             WHERE entry.number = ANY (ARRAY(SELECT number FROM change))
                 AND entry.number = change.number AND entry.token = change.token
                 AND (entry.status = 'running' OR entry.status = change.status COLLATE \"C\")
             RETURNING entry.number, entry.token"
        )
    });
    Statement::new(TEXT.as_str(), vec![json(changes).into()])
}

fn json(rows: &[impl Serialize]) -> String {
    serde_json::to_string(rows).expect("rows hold only text and numbers")
}

#[derive(Serialize)]
struct NewRow<'a> {
    inbox: &'a str,
    source: &'a str,
    key: Option<String>,
    nonce: i64,
    scope: Option<&'a str>,
    event_id: Option<&'a str>,
    topic: Option<&'a str>,
    event_type: Option<&'a str>,
    request: &'a str,
    start: usize,
    length: usize,
}

impl<'a> NewRow<'a> {
    fn new(entry: &'a NewEntry, start: usize) -> Self {
        Self {
            inbox: entry.inbox.name(),
            source: &entry.source,
            key: entry.key.map(hex::encode),
            nonce: entry.nonce,
            scope: entry.scope.as_deref(),
            event_id: entry.id.as_deref(),
            topic: entry.topic.as_deref(),
            event_type: entry.event_type.as_deref(),
            request: &entry.request,
            start,
            length: entry.body.len(),
        }
    }
}
