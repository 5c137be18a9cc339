//! The SQL that both dialects share.

use super::{CLAIM_COLUMNS, Claim, Kind, Lane, PAGE, Shared, postgres, sqlite};
use crate::inbox::entry::storable;
use crate::inbox::terms::HOUR;
use crate::inbox::{Entry, Filter, Status};
use crate::sql::{Dialect, Statement, Value};

/// For how long a worker with a handler takes an entry that another ignored.
const TAKEOVER: u64 = HOUR;

/// Collects a statement's values while its text is written.
pub(super) struct Builder {
    dialect: Dialect,
    values: Vec<Value>,
    /// The time in Unix milliseconds, as SQL.
    now: &'static str,
    /// The columns `request` and `body`.
    payload: &'static str,
}

impl Builder {
    pub(super) fn postgres() -> Self {
        let (now, payload) = (postgres::NOW, "request, body");
        Self { dialect: Dialect::Postgres, values: Vec::new(), now, payload }
    }

    pub(super) fn sqlite(now: i64) -> Self {
        let (values, payload) = (vec![now.into()], sqlite::PAYLOAD);
        Self { dialect: Dialect::Sqlite, values, now: "$1", payload }
    }

    /// A query for the numbers of a lane's entries.
    pub(super) fn lane(&mut self, inbox: &str, lane: &Lane) -> String {
        let now = self.now;
        let condition = match &lane.kind {
            Kind::Waiting => format!("status = 'waiting' AND due_at <= {now}"),
            Kind::Lapsed => format!("status = 'running' AND lease_until <= {now}"),
            Kind::Ignored { topic, event_type } => format!(
                "status = 'ignored' AND due_at > {now} - {TAKEOVER} \
                 AND topic IS NOT DISTINCT FROM {} AND event_type IS NOT DISTINCT FROM {}",
                self.mark(topic.as_deref().into(), "TEXT"),
                self.mark(event_type.as_deref().into(), "TEXT"),
            ),
        };
        let (inbox, source) = (self.text(inbox), self.text(&lane.source));
        let (floor, limit) = (self.int(lane.floor), self.int(lane.limit as i64));
        // A limit that the planner cannot see makes it prefer the index's order to a sort, even
        // when its statistics date from before a flood.
        format!(
            "SELECT number FROM hookstamp_inbox
             WHERE inbox = {inbox} AND source = {source} AND {condition} AND due_at >= {floor}
             ORDER BY due_at, number LIMIT (SELECT {limit}) {}",
            self.skip_locked()
        )
    }

    /// Claims the entries that meet `condition`.
    pub(super) fn claim(mut self, claim: &Claim, condition: &str) -> Statement {
        let (token, lease) = (self.int(claim.token), self.int(claim.lease.cast_signed()));
        let (now, columns, payload) = (self.now, Entry::COLUMNS, self.payload);
        self.finish(format!(
            "UPDATE hookstamp_inbox
             SET status = 'running', token = {token}, lease_until = {now} + {lease},
                 attempts = attempts + 1,
                 lapses = lapses + CASE status WHEN 'running' THEN 1 ELSE 0 END
             WHERE {condition} RETURNING {columns}, {payload}, {CLAIM_COLUMNS}"
        ))
    }

    pub(super) fn shared(mut self, operation: &Shared) -> Statement {
        let now = self.now;
        let text = match operation {
            Shared::Survey { inbox, sources, since } => format!(
                "SELECT DISTINCT source, topic, event_type, {now} AS now FROM hookstamp_inbox
                 WHERE {} AND status = 'ignored' AND due_at > {now} - {TAKEOVER} AND due_at >= {}",
                self.sources(inbox, sources),
                self.int(*since),
            ),
            // An entry whose topic could not be read may be one that a handler asked for.
            Shared::Prune { inbox, sources, retention } => format!(
                "DELETE FROM hookstamp_inbox WHERE number IN (
                     SELECT number FROM hookstamp_inbox
                     WHERE {} AND status IN ('done', 'ignored') AND due_at <= {now} - {}
                         AND (status = 'done' OR topic IS NOT NULL)
                     LIMIT {PAGE} {}
                 ) RETURNING number",
                self.sources(inbox, sources),
                self.int(retention.cast_signed()),
                self.skip_locked(),
            ),
            Shared::Names => "SELECT DISTINCT inbox FROM hookstamp_inbox ORDER BY inbox".to_owned(),
            Shared::Counts(filter) => format!(
                "SELECT status, count(*) AS entries FROM hookstamp_inbox WHERE {} GROUP BY status",
                self.filter(filter)
            ),
            Shared::Lag(filter) => format!(
                "SELECT coalesce({now} - min(due_at), 0) AS lag FROM hookstamp_inbox
                 WHERE {} AND status IN ('waiting', 'running') AND due_at <= {now}
                     AND (status = 'waiting' OR lease_until <= {now})",
                self.filter(filter)
            ),
            Shared::List { filter, limit } => {
                let newest = self.newest(filter, "TRUE", i64::from(*limit));
                format!("SELECT {}, {} FROM {newest}", Entry::COLUMNS, self.payload)
            }
            // A waiting entry is only brought forward. It keeps its key, since an attempt that
            // was cut short may have committed.
            Shared::Retry(filter) => {
                // A done entry's writes would be made again, so a broad filter must not take one.
                let is_meant = filter.names_entry() || filter.status == Some(Status::Done);
                let may_retry = if is_meant {
                    "status <> 'running'"
                } else {
                    "status NOT IN ('running', 'done')"
                };
                format!(
                    "UPDATE hookstamp_inbox
                 SET generation = generation + CASE status WHEN 'waiting' THEN 0 ELSE 1 END,
                     attempts = CASE status WHEN 'waiting' THEN attempts ELSE 0 END,
                     error = CASE status WHEN 'waiting' THEN error END,
                     status = 'waiting', due_at = {now}, token = NULL,
                     failures = 0, lapses = 0, strikes = 0
                 WHERE number IN (SELECT number FROM {}) AND {may_retry} RETURNING number",
                    self.newest(filter, may_retry, PAGE as i64)
                )
            }
            Shared::Delete(filter) => format!(
                "DELETE FROM hookstamp_inbox WHERE number IN (SELECT number FROM {} {})
                 RETURNING number",
                self.newest(filter, "TRUE", PAGE as i64),
                if self.dialect == Dialect::Postgres { "FOR UPDATE" } else { "" },
            ),
        };
        self.finish(text)
    }

    /// What follows FROM, for the newest entries that match.
    fn newest(&mut self, filter: &Filter, condition: &str, limit: i64) -> String {
        // Left alone, SQLite would sort every entry of a common status for each page.
        let is_rare = matches!(filter.status, Some(Status::Dead | Status::Running));
        let hint = if self.dialect == Dialect::Sqlite && !is_rare { "NOT INDEXED" } else { "" };
        let (filter, limit) = (self.filter(filter), self.int(limit));
        format!(
            "hookstamp_inbox {hint} WHERE {filter} AND {condition} ORDER BY number DESC LIMIT {limit}"
        )
    }

    fn filter(&mut self, filter: &Filter) -> String {
        let texts = [
            ("inbox", Some(filter.name.as_str())),
            ("status", filter.status.map(Status::as_str)),
            ("source", filter.source.as_deref()),
            ("scope", filter.scope.as_deref()),
            ("topic", filter.topic.as_deref()),
            ("event_id", filter.id.as_deref()),
        ];
        let mut conditions = Vec::new();
        for (column, text) in texts {
            conditions.extend(text.map(|text| format!("{column} = {}", self.text(text))));
        }
        for (sign, number) in [("=", filter.number), ("<", filter.before)] {
            conditions.extend(number.map(|number| format!("number {sign} {}", self.int(number))));
        }
        conditions.join(" AND ")
    }

    fn sources(&mut self, inbox: &str, sources: &[String]) -> String {
        let marks: Vec<_> = sources.iter().map(|source| self.text(source)).collect();
        format!("inbox = {} AND source IN ({})", self.text(inbox), marks.join(", "))
    }

    fn skip_locked(&self) -> &'static str {
        if self.dialect == Dialect::Postgres { "FOR UPDATE SKIP LOCKED" } else { "" }
    }

    fn text(&mut self, text: &str) -> String {
        self.mark(storable(text).into(), "TEXT")
    }

    fn int(&mut self, number: i64) -> String {
        self.mark(number.into(), "BIGINT")
    }

    fn mark(&mut self, value: Value, kind: &str) -> String {
        self.values.push(value);
        format!("CAST(${} AS {kind})", self.values.len())
    }

    fn finish(self, text: String) -> Statement {
        Statement::new(text, self.values)
    }
}
