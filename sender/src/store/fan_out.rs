//! Finding an event's subscribers, and the events that have too many for one transaction.

use sqlx::Result;

use super::connection::{integer, json, text};
use super::endpoints::ROUTE;
use super::{Route, Transaction};
use crate::event::Event;
use crate::patterns;
use crate::space::Space;

/// The subscribers to one type in one space whose ids sort after `after`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Audience<'a> {
    pub(crate) space: &'a Space,
    pub(crate) event_type: &'a str,
    pub(crate) after: &'a str,
}

/// An event that has subscribers without a delivery yet.
#[derive(Debug)]
pub(crate) struct FanOut {
    pub(crate) event_id: String,
    pub(crate) event_type: String,
    pub(crate) correlation_id: String,
    pub(crate) created_at: i64,
    pub(crate) bytes: usize,
    pub(crate) after_endpoint_id: String,
    pub(crate) last_endpoint_id: String,
}

impl Transaction {
    /// The first `limit` endpoints of each audience, in the order of their ids.
    pub(crate) async fn subscribers(
        &mut self,
        audiences: &[Audience<'_>],
        limit: usize,
    ) -> Result<Vec<Vec<Route>>> {
        let mut found = vec![Vec::new(); audiences.len()];
        if audiences.is_empty() {
            return Ok(found);
        }
        let searches: Vec<_> = (audiences.iter().enumerate())
            .flat_map(|(index, it)| {
                let patterns = patterns::matching(it.event_type).into_iter();
                patterns.map(move |name| (index, it.space.as_str(), name, it.after))
            })
            .collect();
        let dialect = self.dialect();
        let search = format!(
            "WHERE space = r.value->>1 AND event_type = r.value->>2 AND endpoint_id > r.value->>3
             ORDER BY endpoint_id {}",
            dialect.limit("$2")
        );
        let select = format!(
            "SELECT {ROUTE}, CAST(r.value->>0 AS BIGINT) AS audience FROM {} {} {}",
            dialect.rows(),
            dialect.join_each("hookstamp_subscriptions", "s", &search),
            dialect.join_one("hookstamp_endpoints", "p", "s.endpoint_id"),
        );
        let values = [json(&searches)?, integer(limit as i64)];
        let read = |row: &_| Ok((Route::from_row(row)?, row.get::<i64, _>("audience")?));
        for (route, index) in self.fetch(&select, &values, read).await? {
            found[index as usize].push(route);
        }
        for routes in &mut found {
            routes.sort_by(|one, other| one.id.cmp(&other.id));
            routes.dedup_by(|one, other| one.id == other.id);
            routes.truncate(limit);
        }
        Ok(found)
    }

    /// Leaves the making of these events' deliveries to later rounds.
    pub(crate) async fn defer(&mut self, events: &[&Event]) -> Result<()> {
        let insert = format!(
            "INSERT INTO hookstamp_fan_outs SELECT r.value->>0, r.value->>1, '', COALESCE((
                 SELECT id FROM hookstamp_endpoints WHERE space = r.value->>0 AND deleted_at IS NULL
                 ORDER BY id DESC LIMIT 1), '')
             FROM {}",
            self.dialect().rows()
        );
        let rows: Vec<_> = events.iter().map(|it| (it.space.as_str(), &it.id)).collect();
        self.execute_for(&insert, &rows).await.map(drop)
    }

    /// Locks the oldest fan-outs of a space that no other server is working on.
    pub(crate) async fn fan_outs(&mut self, space: &Space, limit: usize) -> Result<Vec<FanOut>> {
        let dialect = self.dialect();
        let select = format!(
            "SELECT f.*, e.type, e.correlation_id, e.created_at,
                 CAST(octet_length(e.data) AS BIGINT) AS bytes
             FROM (SELECT * FROM hookstamp_fan_outs WHERE space = $1 ORDER BY event_id {} {}) f {}
             ORDER BY f.event_id",
            dialect.limit("$2"),
            dialect.skip_locked(),
            dialect.join_one("hookstamp_events", "e", "f.event_id"),
        );
        self.fetch(&select, &[text(space.as_str()), integer(limit as i64)], |row| {
            Ok(FanOut {
                event_id: row.get("event_id")?,
                event_type: row.get("type")?,
                correlation_id: row.get("correlation_id")?,
                created_at: row.get("created_at")?,
                bytes: row.get::<i64, _>("bytes")? as usize,
                after_endpoint_id: row.get("after_endpoint_id")?,
                last_endpoint_id: row.get("last_endpoint_id")?,
            })
        })
        .await
    }

    pub(crate) async fn advance_fan_out(
        &mut self,
        space: &Space,
        event_id: &str,
        to: &str,
    ) -> Result<()> {
        let update = "UPDATE hookstamp_fan_outs SET after_endpoint_id = $3
            WHERE space = $1 AND event_id = $2";
        self.execute(update, &[space.as_str(), event_id, to].map(text)).await.map(drop)
    }

    pub(crate) async fn end_fan_outs(&mut self, space: &Space, event_ids: &[&str]) -> Result<()> {
        let (dialect, address) = (self.dialect(), self.dialect().address());
        let ended = dialect.among(&format!(
            "SELECT (SELECT {address} FROM hookstamp_fan_outs
                     WHERE space = r.value->>0 AND event_id = r.value->>1) FROM {}",
            dialect.rows()
        ));
        let rows: Vec<_> = event_ids.iter().map(|id| (space.as_str(), id)).collect();
        let delete = format!("DELETE FROM hookstamp_fan_outs WHERE {address} {ended}");
        self.execute_for(&delete, &rows).await.map(drop)
    }
}
