//! Removes old history, in small transactions so that publishing is not held up.

use sqlx::Result;

use super::connection::{Row, Value, integer, json, text};
use super::{Store, fetch};
use crate::{clock, id};

const BATCH: usize = 500;
/// Removing an event takes time in proportion to its size.
const BATCH_BYTES: i64 = 4 << 20;

impl Store {
    /// Removes the events that are owed to nobody and were last attempted before `cutoff`, with
    /// their attempts. Returns how many.
    pub(crate) async fn prune(&self, cutoff: i64) -> Result<u64> {
        let yesterday = clock::now() - clock::DAY;
        let old_periods = "period_start < $1 ORDER BY period_start";
        self.remove_all("hookstamp_endpoint_health", old_periods, &[integer(yesterday)]).await?;
        let old_links = "expires_at < $1 ORDER BY expires_at";
        self.remove_all("hookstamp_api_keys", old_links, &[integer(yesterday)]).await?;
        let oldest_answer = id::boundary("ans", yesterday);
        self.remove_all("hookstamp_answers", "id < $1 ORDER BY id", &[text(&*oldest_answer)])
            .await?;

        let select = format!(
            "SELECT id, CAST(octet_length(data) AS BIGINT), {} FROM hookstamp_events e
             WHERE id > $1 AND id < $3 ORDER BY id {}",
            is_finished("$2"),
            self.dialect.limit("$4")
        );
        let (mut pruned, mut after, end) = (0, String::new(), id::boundary("evt", cutoff));
        loop {
            let values = [text(&*after), integer(cutoff), text(&*end), integer(BATCH as i64)];
            let read = |row: &Row| Ok((row.text()?, row.get::<i64, _>(1)?, row.get::<bool, _>(2)?));
            let events = fetch(&self.scans, &select, &values, read).await?;
            if events.is_empty() {
                return Ok(pruned);
            }
            let (mut ids, mut bytes) = (Vec::new(), 0);
            for (id, size, is_finished) in events {
                after.clone_from(&id);
                if is_finished {
                    ids.push(id);
                    bytes += size;
                }
                if bytes > BATCH_BYTES {
                    break;
                }
            }
            pruned += self.prune_events(ids, cutoff).await?;
        }
    }

    /// Removes what is owed to the endpoints that were deleted since `since`.
    pub(crate) async fn prune_deleted_endpoints(&self, since: i64) -> Result<()> {
        let select = "SELECT id, deleted_at FROM hookstamp_endpoints WHERE deleted_at >= $1";
        let read = |row: &Row| Ok((row.text()?, row.get::<i64, _>(1)?));
        for (id, deleted_at) in fetch(&self.scans, select, &[integer(since)], read).await? {
            // One pass for each of the two partial indexes.
            for search in [
                "endpoint_id = $1 AND due_at IS NULL ORDER BY event_id",
                "endpoint_id = $1 AND due_at IS NOT NULL ORDER BY due_at",
            ] {
                self.remove_all("hookstamp_deliveries", search, &[text(&*id)]).await?;
            }
            // The row stays for a day, in case a transaction under way still adds a delivery.
            if deleted_at < clock::now() - clock::DAY {
                let mut transaction = self.write().await?;
                transaction.remove_endpoints(&[&id]).await?;
                transaction.commit().await?;
            }
        }
        Ok(())
    }

    /// One event can have a hundred thousand attempts, so these go first, a batch at a time.
    async fn prune_events(&self, mut ids: Vec<String>, cutoff: i64) -> Result<u64> {
        let (dialect, mut pruned) = (self.dialect, 0);
        let listed = dialect.listed();
        let attempts = format!(
            "WHERE event_id {listed} AND created_at < $2 ORDER BY event_id {}",
            dialect.limit(&BATCH.to_string())
        );
        let remove_attempts = format!(
            "DELETE FROM hookstamp_attempts WHERE {}",
            dialect.found("hookstamp_attempts", &attempts)
        );
        let lock =
            format!("SELECT id FROM hookstamp_events WHERE id {listed} {}", dialect.skip_locked());
        let remove_events = format!(
            "DELETE FROM hookstamp_events AS e WHERE id {listed} AND {} RETURNING id",
            is_finished("0")
        );
        while !ids.is_empty() {
            let mut transaction = self.write().await?;
            // Once the events are locked, a redelivery has either been committed or must wait.
            let locked = transaction.fetch_for(&lock, &ids, Row::text).await?;
            let removed_attempts =
                transaction.execute(&remove_attempts, &[json(&locked)?, integer(cutoff)]).await?;
            let removed = transaction.fetch_for(&remove_events, &locked, Row::text).await?;
            transaction.commit().await?;
            pruned += removed.len() as u64;
            ids.retain(|id| removed_attempts == BATCH as u64 && !removed.contains(id));
        }
        Ok(pruned)
    }

    /// `search` is a condition, and the order of the index that serves it.
    async fn remove_all(&self, table: &str, search: &str, values: &[Value<'_>]) -> Result<()> {
        let search = format!("WHERE {search} {}", self.dialect.limit(&BATCH.to_string()));
        let delete = format!("DELETE FROM {table} WHERE {}", self.dialect.found(table, &search));
        while self.execute(&delete, values).await? == BATCH as u64 {}
        Ok(())
    }
}

/// Whether the event `e` is owed to nobody, and has had no attempt since `time`.
fn is_finished(time: &str) -> String {
    format!(
        "(SELECT 1 FROM hookstamp_deliveries WHERE event_id = e.id LIMIT 1) IS NULL
         AND (SELECT 1 FROM hookstamp_fan_outs WHERE space = e.space AND event_id = e.id) IS NULL
         AND (SELECT 1 FROM hookstamp_attempts
              WHERE event_id = e.id AND created_at >= {time} LIMIT 1) IS NULL"
    )
}
