//! The delivery queue. Each method takes many deliveries, in one statement.
//!
//! Servers that share PostgreSQL never wait for each other's deliveries: a row that is locked is
//! passed over. Its claim is being replaced, or it is being claimed.

use std::collections::{BTreeMap, HashSet};

use sqlx::Result;

use super::connection::{Row, integer, json, text, to_json};
use super::history::HEALTH_PERIOD;
use super::{Report, Route, Transaction};
use crate::space::Space;

/// A row of `hookstamp_deliveries`, which the schema describes.
#[derive(Clone, Debug)]
pub(crate) struct Delivery {
    pub(crate) event_id: String,
    pub(crate) endpoint_id: String,
    pub(crate) space: Space,
    pub(crate) correlation_id: String,
    /// How many rungs this ladder has used.
    pub(crate) attempts: i64,
    /// On the endpoint's clock: add its `paused_ms` for the time of day.
    pub(crate) started_at: i64,
    pub(crate) due_at: Option<i64>,
    pub(crate) rung_at: Option<i64>,
    /// The right to make one attempt, until `due_at`.
    pub(crate) claim: Option<i64>,
    /// The size of the event's data.
    pub(crate) bytes: usize,
}

#[derive(Debug)]
pub(crate) struct Finished {
    pub(crate) id: String,
    /// As it was claimed.
    pub(crate) delivery: Delivery,
    /// The event's public id.
    pub(crate) event_id: String,
    pub(crate) event_type: String,
    pub(crate) began_at: i64,
    pub(crate) report: Report,
    pub(crate) next: Next,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Next {
    Delivered,
    /// Climb a rung. If the receiver `asked` for the wait, a recovery does not cut it short.
    Retry {
        due_at: i64,
        started_at: i64,
        asked: bool,
    },
    /// Try again with no rung used.
    Wait {
        due_at: i64,
    },
    /// Wait, with no rung used, until the endpoint is enabled again.
    Pause,
    DeadLetter,
}

impl Delivery {
    /// The first rung of a ladder that starts at `time`.
    pub(crate) fn new(
        route: &Route,
        event_id: &str,
        correlation_id: &str,
        time: i64,
        bytes: usize,
    ) -> Self {
        Self {
            event_id: event_id.to_owned(),
            endpoint_id: route.id.clone(),
            space: route.space.clone(),
            correlation_id: correlation_id.to_owned(),
            attempts: 0,
            started_at: route.own_time(time),
            due_at: Some(time),
            rung_at: None,
            claim: None,
            bytes,
        }
    }

    fn from_row(row: &Row) -> Result<Self> {
        Ok(Self {
            event_id: row.get(0)?,
            endpoint_id: row.get(1)?,
            space: Space::from_stored(row.get(2)?),
            correlation_id: row.get(3)?,
            attempts: row.get(4)?,
            started_at: row.get(5)?,
            due_at: row.get(6)?,
            rung_at: row.get(7)?,
            claim: None,
            bytes: row.get::<Option<i64>, _>(8)?.unwrap_or(0) as usize,
        })
    }

    fn fields(&self) -> impl serde::Serialize + Send + Sync {
        let Self { event_id, endpoint_id, correlation_id, attempts, started_at, .. } = self;
        let (space, times) = (self.space.as_str(), (self.due_at, self.rung_at));
        (
            event_id,
            endpoint_id,
            space,
            correlation_id,
            attempts,
            started_at,
            times.0,
            times.1,
            self.claim,
        )
    }
}

impl Finished {
    /// What is still owed, if anything. It has the attempt's claim.
    fn remaining(&self) -> Option<Delivery> {
        let claimed = || self.delivery.clone();
        let attempts = self.report.attempt;
        Some(match self.next {
            Next::Delivered => return None,
            Next::Retry { due_at, started_at, asked } => {
                let (due_at, rung_at) = (Some(due_at), asked.then_some(due_at));
                Delivery { attempts, started_at, due_at, rung_at, ..claimed() }
            }
            Next::Wait { due_at } => Delivery { due_at: Some(due_at), ..claimed() },
            Next::Pause => Delivery { due_at: Some(self.began_at), ..claimed() },
            Next::DeadLetter => Delivery { attempts, due_at: None, rung_at: None, ..claimed() },
        })
    }
}

impl Transaction {
    /// Adds the deliveries, or replaces those that exist.
    pub(crate) async fn save_deliveries(&mut self, deliveries: &[&Delivery]) -> Result<()> {
        let rows: Vec<_> = deliveries.iter().map(|delivery| delivery.fields()).collect();
        let upsert = self.upsert_deliveries("CAST(r.value->>8 AS BIGINT)", "TRUE");
        self.execute_for(&upsert, &rows).await.map(drop)
    }

    /// Locks up to `limit` of each endpoint's due deliveries, the oldest ones.
    pub(crate) async fn due_deliveries(
        &mut self,
        endpoint_ids: &[&str],
        limit: usize,
        now: i64,
    ) -> Result<Vec<Delivery>> {
        let dialect = self.dialect();
        let search = format!(
            "WHERE endpoint_id = s.value AND due_at <= $2 ORDER BY due_at {} {}",
            dialect.limit("$3"),
            dialect.skip_locked()
        );
        let select = format!(
            "SELECT d.event_id, d.endpoint_id, d.space, d.correlation_id, d.attempts, d.started_at,
                 d.due_at, d.rung_at, (SELECT CAST(octet_length(data) AS BIGINT)
                                       FROM hookstamp_events e WHERE e.id = d.event_id)
             FROM {} {}",
            dialect.strings("$1"),
            dialect.join_each("hookstamp_deliveries", "d", &search)
        );
        let values = [json(endpoint_ids)?, integer(now), integer(limit as i64)];
        let mut due = self.fetch(&select, &values, Delivery::from_row).await?;
        due.sort_by_key(|delivery| delivery.due_at);
        Ok(due)
    }

    /// Makes up to `limit` of an endpoint's retries due now, from those that were due at `from`.
    /// Returns where to go on from, if there may be more.
    pub(crate) async fn bring_forward(
        &mut self,
        endpoint_id: &str,
        from: i64,
        limit: usize,
        now: i64,
    ) -> Result<Option<i64>> {
        let dialect = self.dialect();
        let search = format!(
            "WHERE endpoint_id = $1 AND due_at >= $2 AND claim IS NULL AND rung_at IS NULL
             ORDER BY due_at {} {}",
            dialect.limit("$3"),
            dialect.skip_locked()
        );
        let update = format!(
            "UPDATE hookstamp_deliveries SET rung_at = due_at, due_at = $4 WHERE {} RETURNING rung_at",
            dialect.found("hookstamp_deliveries", &search)
        );
        let from = from.max(now + 1);
        let values = [text(endpoint_id), integer(from), integer(limit as i64), integer(now)];
        let moved = self.fetch(&update, &values, Row::integer).await?;
        Ok(moved.iter().copied().max().filter(|_| moved.len() == limit))
    }

    /// Logs the attempts and moves their deliveries on. A delivery whose claim has been replaced,
    /// by a redelivery or by another server after it lapsed, is left as it is.
    ///
    /// Returns the endpoints that have been deleted meanwhile, of which nothing more is kept.
    pub(crate) async fn record(&mut self, finished: &[Finished]) -> Result<HashSet<String>> {
        let (mut attempts, mut delivered, mut remaining) = (Vec::new(), Vec::new(), Vec::new());
        for attempt in finished {
            let Delivery { event_id, endpoint_id, claim, .. } = &attempt.delivery;
            let report = to_json(&attempt.report)?;
            attempts.push((endpoint_id, &attempt.id, event_id, attempt.began_at, report));
            match attempt.remaining() {
                Some(delivery) => remaining.push(delivery),
                None => delivered.push((event_id, endpoint_id, claim)),
            }
        }
        let dialect = self.dialect();
        let (rows, address) = (dialect.rows(), dialect.address());
        let still_claimed = |claim_field: u8| {
            format!(
                "(SELECT {address} FROM hookstamp_deliveries
                  WHERE event_id = r.value->>0 AND endpoint_id = r.value->>1
                      AND claim = CAST(r.value->>{claim_field} AS BIGINT) {})",
                dialect.skip_locked()
            )
        };

        let exists = "(SELECT deleted_at IS NULL FROM hookstamp_endpoints WHERE id = r.value->>0)";
        // A commit whose answer was lost is sent again, hence the conflict clause.
        let log = format!(
            "INSERT INTO hookstamp_attempts (endpoint_id, id, event_id, created_at, report)
             SELECT r.value->>0, r.value->>1, r.value->>2, CAST(r.value->>3 AS BIGINT), r.value->>4
             FROM {rows} WHERE {exists} ON CONFLICT DO NOTHING"
        );
        let mut deleted = HashSet::new();
        if self.execute_for(&log, &attempts).await? < attempts.len() as u64 {
            let ids: Vec<_> = attempts.iter().map(|(id, ..)| [id]).collect();
            let select = format!("SELECT r.value->>0 FROM {rows} WHERE {exists} IS NOT TRUE");
            deleted.extend(self.fetch_for(&select, &ids, Row::text).await?);
        }
        let done = dialect.among(&format!("SELECT {} FROM {rows}", still_claimed(2)));
        let remove = format!("DELETE FROM hookstamp_deliveries WHERE {address} {done}");
        self.execute_for(&remove, &delivered).await?;
        let reschedule =
            self.upsert_deliveries("NULL", &format!("{} IS NOT NULL", still_claimed(8)));
        let remaining: Vec<_> = remaining.iter().map(Delivery::fields).collect();
        self.execute_for(&reschedule, &remaining).await.map(|_| deleted)
    }

    /// Adds the attempts to the counts of their endpoints and spaces. Every server writes the same
    /// rows, so they are taken in order, and late in a round.
    pub(crate) async fn count(&mut self, finished: &[&Finished]) -> Result<()> {
        let mut periods = BTreeMap::<_, (i64, i64)>::new();
        for attempt in finished {
            let start = attempt.began_at - attempt.began_at % HEALTH_PERIOD;
            for owner in [&attempt.delivery.endpoint_id, attempt.delivery.space.as_str()] {
                let (attempts, successes) = periods.entry((owner, start)).or_default();
                *attempts += 1;
                *successes += i64::from(attempt.next == Next::Delivered);
            }
        }
        let rows: Vec<_> =
            periods.into_iter().map(|((id, start), (all, good))| (id, start, all, good)).collect();
        let upsert = format!(
            "INSERT INTO hookstamp_endpoint_health AS h
             SELECT r.value->>0, CAST(r.value->>1 AS BIGINT), CAST(r.value->>2 AS BIGINT),
                 CAST(r.value->>3 AS BIGINT)
             FROM {} WHERE TRUE
             ON CONFLICT (endpoint_id, period_start) DO UPDATE SET
                 attempts = h.attempts + excluded.attempts,
                 successes = h.successes + excluded.successes",
            self.dialect().rows()
        );
        self.execute_for(&upsert, &rows).await.map(drop)
    }

    /// Writes those rows of `Delivery::fields` in `$1` that meet `condition`.
    fn upsert_deliveries(&self, claim: &str, condition: &str) -> String {
        format!(
            "INSERT INTO hookstamp_deliveries (event_id, endpoint_id, space, correlation_id,
                 attempts, started_at, due_at, rung_at, claim)
             SELECT r.value->>0, r.value->>1, r.value->>2, r.value->>3, CAST(r.value->>4 AS BIGINT),
                 CAST(r.value->>5 AS BIGINT), CAST(r.value->>6 AS BIGINT),
                 CAST(r.value->>7 AS BIGINT), {claim}
             FROM {} WHERE {condition}
             ON CONFLICT (event_id, endpoint_id) DO UPDATE SET
                 correlation_id = excluded.correlation_id, attempts = excluded.attempts,
                 started_at = excluded.started_at, due_at = excluded.due_at,
                 rung_at = excluded.rung_at, claim = excluded.claim",
            self.dialect().rows()
        )
    }
}
