//! Dead letters, and starting a delivery's ladder again.

use serde::Serialize;
use sqlx::Result;

use super::connection::{Row, integer, json, text};
use super::{Audience, Delivery, Page, Report, Store, Transaction, fetch};
use crate::clock;
use crate::event::Event;
use crate::space::Space;

/// How many ladders one transaction starts, so that publishing is never held up for long.
const BATCH: usize = 250;

#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct DeadLetter {
    /// Our id for the event and the endpoint's, joined by a dot.
    pub(crate) id: String,
    event_id: String,
    event_type: String,
    endpoint_id: String,
    url: String,
    attempts: i64,
    last_attempt_id: String,
    failed_at: String,
    status_code: Option<u16>,
    error: Option<String>,
}

impl DeadLetter {
    fn from_row(row: &Row) -> Result<Self> {
        let event_id: String = row.get("event_id")?;
        let endpoint_id: String = row.get("endpoint_id")?;
        let report: Report = row.json("report")?;
        Ok(Self {
            id: format!("{event_id}.{endpoint_id}"),
            event_id: row.get::<Option<String>, _>("own_id")?.unwrap_or(event_id),
            event_type: row.get("type")?,
            endpoint_id,
            url: report.url,
            attempts: report.attempt,
            last_attempt_id: row.get("id")?,
            failed_at: clock::iso(row.get("created_at")?),
            status_code: report.status_code,
            error: report.error,
        })
    }
}

impl Store {
    /// `endpoint_id` must be of `space`.
    pub(crate) async fn dead_letters(
        &self,
        space: &Space,
        endpoint_id: Option<&str>,
        page: &Page,
    ) -> Result<Vec<DeadLetter>> {
        let dialect = self.dialect;
        let (before_event, before_endpoint) =
            page.before.split_once('.').unwrap_or((&page.before, ""));
        let search = match endpoint_id {
            Some(_) => {
                "endpoint_id = $1 AND event_id <= $2 AND (event_id < $2 OR endpoint_id < $3)
                ORDER BY event_id DESC"
            }
            None => {
                "space = $1 AND (event_id, endpoint_id) < ($2, $3) AND (
                    SELECT deleted_at IS NULL FROM hookstamp_endpoints WHERE id = endpoint_id)
                ORDER BY event_id DESC, endpoint_id DESC"
            }
        };
        let last_attempt = "WHERE event_id = d.event_id AND endpoint_id || '' = d.endpoint_id ORDER BY id DESC LIMIT 1";
        let select = format!(
            "SELECT a.*, e.type, e.own_id FROM (
                 SELECT event_id, endpoint_id FROM hookstamp_deliveries
                 WHERE due_at IS NULL AND {search} {}) d {} {}
             ORDER BY d.event_id DESC, d.endpoint_id DESC",
            dialect.limit("$4"),
            dialect.join_each("hookstamp_attempts", "a", last_attempt),
            dialect.join_one("hookstamp_events", "e", "d.event_id"),
        );
        let owner = endpoint_id.unwrap_or(space.as_str());
        let values = [text(owner), text(before_event), text(before_endpoint), integer(page.limit)];
        fetch(&self.reads, &select, &values, DeadLetter::from_row).await
    }

    /// Starts new ladders for an endpoint's dead letters. Returns how many, and the last
    /// of its transactions for the caller to commit.
    pub(crate) async fn replay(
        &self,
        endpoint_id: &str,
        correlation_id: &str,
    ) -> Result<(usize, Transaction)> {
        let search = format!(
            "WHERE endpoint_id = $1 AND due_at IS NULL AND event_id > $2 ORDER BY event_id {} {}",
            self.dialect.limit("$5"),
            self.dialect.lock("FOR UPDATE")
        );
        let update = format!(
            "UPDATE hookstamp_deliveries SET attempts = 0, due_at = $3, correlation_id = $4,
                 started_at = (SELECT COALESCE(paused_at, $3) - paused_ms
                               FROM hookstamp_endpoints WHERE id = $1)
             WHERE {} RETURNING event_id",
            self.dialect.found("hookstamp_deliveries", &search)
        );
        let (mut replayed, mut after) = (0, String::new());
        loop {
            let mut transaction = self.write().await?;
            let values = [
                text(endpoint_id),
                text(&*after),
                integer(clock::now()),
                text(correlation_id),
                integer(BATCH as i64),
            ];
            let ids = transaction.fetch(&update, &values, Row::text).await?;
            replayed += ids.len();
            if ids.len() < BATCH {
                return Ok((replayed, transaction));
            }
            transaction.commit().await?;
            after = ids.into_iter().max().unwrap_or_default();
        }
    }

    /// Starts a new ladder for `event` at one endpoint, or else at all that subscribe to it or are
    /// still owed it. Returns their ids, and the last of its transactions for the caller to commit.
    pub(crate) async fn redeliver(
        &self,
        event: &Event,
        endpoint_id: Option<&str>,
        correlation_id: &str,
    ) -> Result<(Vec<String>, Transaction)> {
        let mut reached = Vec::new();
        let mut after = String::new();
        loop {
            let mut transaction = self.write().await?;
            let ids = match endpoint_id.or(event.only_endpoint_id.as_deref()) {
                Some(id) => vec![id.to_owned()],
                None => transaction.recipients(event, &after).await?,
            };
            reached.extend(transaction.start_ladders(event, &ids, correlation_id).await?);
            match ids.get(BATCH - 1) {
                Some(last) => after.clone_from(last),
                None => return Ok((reached, transaction)),
            }
            transaction.commit().await?;
        }
    }
}

impl Transaction {
    /// Starts new ladders for those of these dead letters that `space` has. Returns the endpoint
    /// of each.
    pub(crate) async fn replay_chosen(
        &mut self,
        space: &Space,
        ids: &[String],
        correlation_id: &str,
    ) -> Result<Vec<String>> {
        let mut keys: Vec<_> = ids.iter().filter_map(|id| id.split_once('.')).collect();
        keys.sort_unstable();
        let (dialect, address) = (self.dialect(), self.dialect().address());
        let chosen = dialect.among(&format!(
            "SELECT (SELECT {address} FROM hookstamp_deliveries
                     WHERE event_id = r.value->>0 AND endpoint_id = r.value->>1 {}) FROM {}",
            dialect.lock("FOR UPDATE"),
            dialect.rows()
        ));
        let endpoint = "FROM hookstamp_endpoints WHERE id = endpoint_id";
        let update = format!(
            "UPDATE hookstamp_deliveries SET attempts = 0, due_at = $3, correlation_id = $4,
                 started_at = (SELECT COALESCE(paused_at, $3) - paused_ms {endpoint})
             WHERE {address} {chosen} AND due_at + 0 IS NULL
                 AND (SELECT space = $2 AND deleted_at IS NULL {endpoint})
             RETURNING endpoint_id"
        );
        let values =
            [json(&keys)?, text(space.as_str()), integer(clock::now()), text(correlation_id)];
        self.fetch(&update, &values, Row::text).await
    }

    /// Starts a ladder for a stored event at those of the endpoints that exist. Returns their ids.
    pub(crate) async fn start_ladders(
        &mut self,
        event: &Event,
        endpoint_ids: &[String],
        correlation_id: &str,
    ) -> Result<Vec<String>> {
        // The lock keeps pruning away from the event.
        let hold = format!(
            "SELECT id FROM hookstamp_events WHERE id = $1 {}",
            self.dialect().lock("FOR SHARE")
        );
        if self.fetch(&hold, &[text(&*event.id)], Row::text).await?.is_empty() {
            return Ok(Vec::new());
        }
        let ids: Vec<_> = endpoint_ids.iter().map(String::as_str).collect();
        let (routes, now) = (self.routes(&ids).await?, clock::now());
        let deliveries: Vec<_> = (routes.iter())
            .map(|route| Delivery::new(route, &event.id, correlation_id, now, event.data.len()))
            .collect();
        self.save_deliveries(&Vec::from_iter(&deliveries)).await?;
        Ok(routes.into_iter().map(|route| route.id).collect())
    }

    /// The next batch of the endpoints that subscribe to `event` or are still owed it.
    async fn recipients(&mut self, event: &Event, after: &str) -> Result<Vec<String>> {
        let owed = format!(
            "SELECT endpoint_id FROM hookstamp_deliveries WHERE event_id = $1 AND endpoint_id > $2
             ORDER BY endpoint_id {}",
            self.dialect().limit("$3")
        );
        let values = [text(&*event.id), text(after), integer(BATCH as i64)];
        let mut ids = self.fetch(&owed, &values, Row::text).await?;
        let audience = Audience { space: &event.space, event_type: &event.event_type, after };
        let subscribers = self.subscribers(&[audience], BATCH).await?;
        ids.extend(subscribers.into_iter().flatten().map(|route| route.id));
        ids.sort();
        ids.dedup();
        ids.truncate(BATCH);
        Ok(ids)
    }
}
