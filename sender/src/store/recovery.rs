//! Recovery: searching a tenant's events for those that one endpoint has not received.

use sqlx::Result;

use super::connection::{Row, integer, json, text};
use super::{Store, Transaction, fetch};
use crate::space::Space;
use crate::{clock, id, patterns};

const BATCH: usize = 250;

/// A row of `hookstamp_recoveries`.
#[derive(Debug)]
pub(crate) struct Recovery {
    pub(crate) endpoint_id: String,
    pub(crate) space: Space,
    correlation_id: String,
    pub(crate) since: i64,
    pub(crate) started_at: i64,
    after_event_id: String,
    pub(crate) queued: i64,
    pub(crate) finished_at: Option<i64>,
}

impl Recovery {
    /// The share of its time that it has searched.
    pub(crate) fn progress(&self) -> f64 {
        if self.finished_at.is_some() {
            return 1.0;
        }
        let searched = id::time(&self.after_event_id).unwrap_or(self.since) - self.since;
        (searched as f64 / (self.started_at - self.since).max(1) as f64).clamp(0.0, 1.0)
    }

    fn from_row(row: &Row) -> Result<Self> {
        Ok(Self {
            endpoint_id: row.get("endpoint_id")?,
            space: Space::from_stored(row.get("space")?),
            correlation_id: row.get("correlation_id")?,
            since: row.get("since")?,
            started_at: row.get("started_at")?,
            after_event_id: row.get("after_event_id")?,
            queued: row.get("queued")?,
            finished_at: row.get("finished_at")?,
        })
    }
}

impl Store {
    pub(crate) async fn recovery(&self, endpoint_id: &str) -> Result<Option<Recovery>> {
        let select = "SELECT * FROM hookstamp_recoveries WHERE endpoint_id = $1";
        Ok(fetch(&self.reads, select, &[text(endpoint_id)], Recovery::from_row).await?.pop())
    }

    /// One of each tenant's, so that a tenant with many waits only for itself.
    pub(crate) async fn running_recoveries(&self) -> Result<Vec<Recovery>> {
        let firsts = self.dialect.among(
            "SELECT MIN(endpoint_id) FROM hookstamp_recoveries WHERE finished_at IS NULL GROUP BY space",
        );
        let select = format!("SELECT * FROM hookstamp_recoveries WHERE endpoint_id {firsts}");
        fetch(&self.scans, &select, &[], Recovery::from_row).await
    }

    /// Searches the next few events. Returns how many deliveries it started.
    pub(crate) async fn recover_some(&self, recovery: &Recovery) -> Result<u64> {
        let Recovery { endpoint_id, space, after_event_id, started_at, .. } = recovery;
        let (mut wanted, mut next) = (Vec::new(), None);
        if let Some(endpoint) = self.endpoint(space, endpoint_id).await? {
            let select = format!(
                "SELECT id, type, only_endpoint_id IS NULL FROM hookstamp_events
                 WHERE space || '' = $1 AND id || '' > $2 AND id || '' < $3 ORDER BY id || '' {}",
                self.dialect.limit(&BATCH.to_string())
            );
            let end = id::boundary("evt", started_at + 1);
            let values = [space.as_str(), after_event_id, &end].map(text);
            let read = |row: &Row| Ok((row.text()?, row.get::<String, _>(1)?, row.get(2)?));
            let events: Vec<(_, _, bool)> = fetch(&self.scans, &select, &values, read).await?;
            next = events.get(BATCH - 1).map(|(id, ..)| id.clone());
            wanted.extend(events.into_iter().filter_map(|(id, event_type, is_for_all)| {
                (is_for_all && patterns::subscribes(&endpoint.event_types, &event_type))
                    .then_some(id)
            }));
        }

        let mut transaction = self.write().await?;
        let queued = transaction.queue_missing(recovery, &wanted).await?;
        let advance = "UPDATE hookstamp_recoveries SET queued = queued + $4,
                after_event_id = COALESCE($5, after_event_id), finished_at = $6
            WHERE endpoint_id = $1 AND after_event_id = $2 AND started_at = $3
                AND finished_at IS NULL";
        let values = [
            text(&**endpoint_id),
            text(&**after_event_id),
            integer(*started_at),
            integer(queued as i64),
            text(next.as_deref()),
            integer(next.is_none().then(clock::now)),
        ];
        if transaction.execute(advance, &values).await? == 0 {
            // Another server has taken this step, or a new recovery has taken its place.
            return transaction.roll_back().await.map(|()| 0);
        }
        transaction.commit().await.map(|()| queued)
    }
}

impl Transaction {
    /// One that is under way is replaced, and what it had left to search is searched too.
    pub(crate) async fn begin_recovery(
        &mut self,
        space: &Space,
        endpoint_id: &str,
        since: i64,
        correlation_id: &str,
    ) -> Result<Recovery> {
        let from = id::boundary("evt", since.max(self.erased_at(space).await?.unwrap_or(0)));
        let earlier = |column| {
            format!(
                "{column} = CASE WHEN r.finished_at IS NULL AND r.{column} < excluded.{column}
                     THEN r.{column} ELSE excluded.{column} END"
            )
        };
        let upsert = format!(
            "INSERT INTO hookstamp_recoveries AS r VALUES ($1, $2, $3, $4, $5, $6, 0, NULL)
             ON CONFLICT (endpoint_id) DO UPDATE SET correlation_id = $3, started_at = $5,
                 queued = 0, finished_at = NULL, {}, {}
             RETURNING *",
            earlier("since"),
            earlier("after_event_id")
        );
        let mut values = Vec::from([endpoint_id, space.as_str(), correlation_id].map(text));
        values.extend([integer(since), integer(clock::now()), text(&*from)]);
        self.fetch(&upsert, &values, Recovery::from_row)
            .await?
            .pop()
            .ok_or(sqlx::Error::RowNotFound)
    }

    /// Starts a ladder for each event that is neither delivered nor in flight.
    async fn queue_missing(&mut self, recovery: &Recovery, event_ids: &[String]) -> Result<u64> {
        let dialect = self.dialect();
        // The lock keeps pruning away from the events.
        let (listed, lock) = (dialect.listed(), dialect.lock("FOR SHARE"));
        let hold = format!("SELECT id FROM hookstamp_events WHERE id {listed} {lock}");
        let event_ids = self.fetch_for(&hold, event_ids, Row::text).await?;
        if event_ids.is_empty() {
            return Ok(0);
        }
        let (events, address) = (dialect.strings("$1"), dialect.address());
        let own_time =
            "(SELECT COALESCE(paused_at, $4) - paused_ms FROM hookstamp_endpoints WHERE id = $2)";
        let unclaimed = dialect.among(&format!(
            "SELECT (SELECT {address} FROM hookstamp_deliveries
                     WHERE event_id = s.value AND endpoint_id = $2 AND claim IS NULL {}) FROM {events}",
            dialect.skip_locked()
        ));
        let restart = format!(
            "UPDATE hookstamp_deliveries SET attempts = 0, due_at = $4, rung_at = NULL,
                 correlation_id = $3, started_at = {own_time}
             WHERE {address} {unclaimed}"
        );
        // An event that has had an attempt and is no longer owed was delivered.
        let add = format!(
            "INSERT INTO hookstamp_deliveries
                 (event_id, endpoint_id, space, correlation_id, started_at, due_at)
             SELECT s.value, $2, $5, $3, {own_time}, $4 FROM {events}
             WHERE (SELECT 1 FROM hookstamp_attempts
                    WHERE event_id = s.value AND endpoint_id || '' = $2 LIMIT 1) IS NULL
                 AND (SELECT 1 FROM hookstamp_deliveries
                      WHERE event_id = s.value AND endpoint_id = $2) IS NULL
             ON CONFLICT DO NOTHING"
        );
        let values = [
            json(&event_ids)?,
            text(&*recovery.endpoint_id),
            text(&*recovery.correlation_id),
            integer(clock::now()),
            text(recovery.space.as_str()),
        ];
        Ok(self.execute(&restart, &values[..4]).await? + self.execute(&add, &values).await?)
    }
}
