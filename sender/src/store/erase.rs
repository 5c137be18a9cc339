//! Erasing a tenant: it is hidden at once, and its rows are removed a few at a time.
//!
//! Only ids from before the erasure go, so the name can be used again meanwhile.

use std::time::Duration;

use sqlx::Result;

use super::connection::{Access, Row, Value, integer, json, text};
use super::{Store, Transaction, fetch};
use crate::space::Space;
use crate::{clock, id};

const BATCH: i64 = 250;
/// Removing an event takes time in proportion to its size.
const BATCH_BYTES: i64 = 4 << 20;
/// An erasure ends no sooner than this, so that it finds what requests under way have added.
const SETTLE: i64 = clock::SECOND;
/// Servers refuse a key within this long of its removal.
const KEYS_LINGER: Duration = Duration::from_secs(1);

#[derive(Debug)]
pub(crate) struct Erasure {
    space: Space,
    erased_at: i64,
}

impl Store {
    /// Once this returns, the API shows nothing of the tenant, and it is sent nothing more.
    /// Returns whether there was such a tenant.
    pub(crate) async fn begin_erasure(&self, space: &Space) -> Result<bool> {
        let select = "SELECT 1 FROM hookstamp_tenants WHERE mode = $1 AND name = $2";
        let name = [space.mode().as_str(), space.tenant()].map(text);
        if fetch(&self.reads, select, &name, |_| Ok(())).await?.is_empty() {
            return Ok(self.erased_at(space).await?.is_some());
        }
        self.hide(space).await?;
        // Servers trust its keys a moment longer, and what those let in must go too.
        tokio::time::sleep(KEYS_LINGER).await;
        self.hide(space).await.map(|()| true)
    }

    pub(crate) async fn erased_at(&self, space: &Space) -> Result<Option<i64>> {
        let mut transaction = self.reads.begin(Access::Read, None).await?;
        let erased_at = transaction.erased_at(space).await?;
        transaction.commit().await.map(|()| erased_at)
    }

    pub(crate) async fn erasures(&self) -> Result<Vec<Erasure>> {
        fetch(&self.scans, "SELECT space, erased_at FROM hookstamp_erasures", &[], |row| {
            Ok(Erasure { space: Space::from_stored(row.text()?), erased_at: row.get(1)? })
        })
        .await
    }

    /// Takes one short step. Returns whether it found anything to remove.
    pub(crate) async fn erase_some(&self, erasure: &Erasure) -> Result<bool> {
        let has_settled = clock::now() > erasure.erased_at + SETTLE;
        let (own, notices) = (("space || ''", "id || ''"), ("about_space", "id"));
        if self.hide_some(erasure).await?
            || self.erase_events(erasure, own).await?
            || self.erase_events(erasure, notices).await?
            || self.erase_endpoints(erasure).await?
        {
            return Ok(true);
        }
        if has_settled {
            let Erasure { space, erased_at } = erasure;
            let totals = "DELETE FROM hookstamp_endpoint_health WHERE endpoint_id = $1
                AND NOT EXISTS (SELECT 1 FROM hookstamp_tenants WHERE mode = $2 AND name = $3)";
            let names = [space.as_str(), space.mode().as_str(), space.tenant()];
            self.execute(totals, &names.map(text)).await?;
            let end = "DELETE FROM hookstamp_erasures WHERE space = $1 AND erased_at = $2";
            self.execute(end, &[text(space.as_str()), integer(*erased_at)]).await?;
        }
        Ok(false)
    }

    /// Hides all that the space has now, and leaves it to be removed.
    async fn hide(&self, space: &Space) -> Result<()> {
        let mut transaction = self.write().await?;
        let forget = "DELETE FROM hookstamp_tenants WHERE mode = $1 AND name = $2";
        transaction.execute(forget, &[space.mode().as_str(), space.tenant()].map(text)).await?;
        // Whatever comes after this time makes the tenant anew.
        let erasure = Erasure { space: space.clone(), erased_at: clock::now() + 1 };
        let upsert = "INSERT INTO hookstamp_erasures VALUES ($1, $2)
            ON CONFLICT (space) DO UPDATE SET erased_at = excluded.erased_at";
        transaction.execute(upsert, &[text(space.as_str()), integer(erasure.erased_at)]).await?;
        transaction.commit().await?;
        while self.hide_some(&erasure).await? {}
        self.remove_health(&[space.as_str()]).await.map(drop)
    }

    /// Removes keys and saved answers, and marks endpoints as deleted. Returns whether it found any.
    async fn hide_some(&self, Erasure { space, erased_at }: &Erasure) -> Result<bool> {
        let (dialect, mut found) = (self.dialect, 0);
        let (limit, lock) = (dialect.limit("$3"), dialect.lock("FOR UPDATE"));
        let values = |prefix| {
            let end = id::boundary(prefix, *erased_at);
            [text(space.as_str()), Value::Text(Some(end.into())), integer(BATCH)]
        };
        let mut transaction = self.write().await?;
        for (table, prefix) in [("hookstamp_api_keys", "key"), ("hookstamp_answers", "ans")] {
            let search = format!("WHERE space = $1 AND id || '' < $2 {limit} {lock}");
            let delete = format!("DELETE FROM {table} WHERE {}", dialect.found(table, &search));
            found += transaction.execute(&delete, &values(prefix)).await?;
        }
        if found > 0 {
            transaction.count_revocation().await?;
        }
        let select = format!(
            "SELECT id FROM hookstamp_endpoints WHERE space = $1 AND id < $2 AND deleted_at IS NULL
             ORDER BY id {limit} {lock}"
        );
        let ids = transaction.fetch(&select, &values("ep"), Row::text).await?;
        transaction.delete_endpoints(&ids).await?;
        transaction.commit().await.map(|()| found > 0 || !ids.is_empty())
    }

    /// `index` is the two columns of the index that finds the events.
    async fn erase_events(&self, erasure: &Erasure, index: (&str, &str)) -> Result<bool> {
        let (dialect, (space, id)) = (self.dialect, index);
        let select = format!(
            "SELECT id, CAST(octet_length(data) AS BIGINT) FROM hookstamp_events
             WHERE {space} = $1 AND {id} < $2 ORDER BY {id} {}",
            dialect.limit("$3")
        );
        let end = id::boundary("evt", erasure.erased_at);
        let values = [text(erasure.space.as_str()), text(&*end), integer(BATCH)];
        let read = |row: &Row| Ok((row.text()?, row.get::<i64, _>(1)?));
        let (mut ids, mut bytes) = (Vec::new(), 0);
        for (id, size) in fetch(&self.scans, &select, &values, read).await? {
            ids.push(id);
            bytes += size;
            if bytes > BATCH_BYTES {
                break;
            }
        }
        if ids.is_empty() {
            return Ok(false);
        }
        let mut transaction = self.write().await?;
        let event_ids: Vec<_> = ids.iter().map(String::as_str).collect();
        transaction.end_fan_outs(&erasure.space, &event_ids).await?;
        // One event can have a hundred thousand of these, and goes only after them.
        if transaction.remove_some("hookstamp_deliveries", "event_id", &event_ids).await?
            && transaction.remove_some("hookstamp_attempts", "event_id", &event_ids).await?
        {
            transaction.remove_some("hookstamp_events", "id", &event_ids).await?;
        }
        transaction.commit().await.map(|()| true)
    }

    async fn erase_endpoints(&self, Erasure { space, erased_at }: &Erasure) -> Result<bool> {
        let select = format!(
            "SELECT id FROM hookstamp_endpoints
             WHERE deleted_at > 0 AND space = $1 AND id || '' < $2 ORDER BY deleted_at {}",
            self.dialect.limit("$3")
        );
        let end = id::boundary("ep", *erased_at);
        let values = [text(space.as_str()), text(&*end), integer(BATCH)];
        let ids = fetch(&self.scans, &select, &values, Row::text).await?;
        let ids: Vec<_> = ids.iter().map(String::as_str).collect();
        if ids.is_empty() {
            return Ok(false);
        }
        if self.remove_health(&ids).await? {
            let mut transaction = self.write().await?;
            if transaction.remove_some("hookstamp_attempts", "endpoint_id", &ids).await? {
                transaction.remove_endpoints(&ids).await?;
            }
            transaction.commit().await?;
        }
        Ok(true)
    }

    /// A transaction of its own, because rounds lock these rows after all others.
    async fn remove_health(&self, ids: &[&str]) -> Result<bool> {
        let mut transaction = self.write().await?;
        let is_done =
            transaction.remove_some("hookstamp_endpoint_health", "endpoint_id", ids).await?;
        transaction.commit().await.map(|()| is_done)
    }
}

impl Transaction {
    /// When the space was erased, if its rows are still being removed.
    pub(super) async fn erased_at(&mut self, space: &Space) -> Result<Option<i64>> {
        let select = "SELECT erased_at FROM hookstamp_erasures WHERE space = $1";
        Ok(self.fetch(select, &[text(space.as_str())], Row::integer).await?.pop())
    }

    /// Removes the rows of up to a batch of endpoints that were deleted.
    pub(super) async fn remove_endpoints(&mut self, ids: &[&str]) -> Result<()> {
        self.remove_some("hookstamp_rates", "id", ids).await?;
        self.remove_some("hookstamp_recoveries", "endpoint_id", ids).await?;
        self.remove_some("hookstamp_endpoints", "id", ids).await.map(drop)
    }

    /// Removes a few rows whose indexed `column` is among `ids`. Returns whether that was all.
    async fn remove_some(&mut self, table: &str, column: &str, ids: &[&str]) -> Result<bool> {
        let (dialect, most) = (self.dialect(), 2 * BATCH);
        let search = format!(
            "WHERE {column} {} ORDER BY {column} {} {}",
            dialect.listed(),
            dialect.limit("$2"),
            dialect.lock("FOR UPDATE")
        );
        let delete = format!("DELETE FROM {table} WHERE {}", dialect.found(table, &search));
        Ok(self.execute(&delete, &[json(ids)?, integer(most)]).await? < most as u64)
    }
}
