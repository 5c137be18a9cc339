//! Storing events, many at once so that they share the wait for the disk.

use std::collections::HashSet;

use sqlx::Result;

use super::Transaction;
use super::connection::{Row, text};
use super::history::event_from_row;
use crate::event::Event;
use crate::id;

#[derive(Debug)]
pub(crate) enum Published {
    New,
    /// The idempotency key was used before, for this event.
    Repeat {
        id: String,
        created_at: i64,
    },
    /// The idempotency key was used before, for a different event.
    Conflict,
}

impl Transaction {
    /// Stores the events, without deliveries. Returns what became of each.
    pub(crate) async fn publish(&mut self, events: &[&Event]) -> Result<Vec<Published>> {
        // In one order on every server, so that two cannot deadlock over the same keys.
        let mut sorted = events.to_vec();
        sorted.sort_by_key(|event| event.idempotency_key.as_ref().map(|key| (key, &event.space)));
        let rows: Vec<_> = sorted
            .iter()
            .map(|it| {
                let (space, key, only) =
                    (it.space.as_str(), &it.idempotency_key, &it.only_endpoint_id);
                (
                    &it.id,
                    space,
                    &it.event_type,
                    it.created_at,
                    &it.correlation_id,
                    key,
                    only,
                    &it.data,
                )
            })
            .collect();
        if self.execute_for(&self.insert_events(), &rows).await? == events.len() as u64 {
            return Ok(events.iter().map(|_| Published::New).collect());
        }

        let ids: Vec<_> = events.iter().map(|event| &event.id).collect();
        let select =
            format!("SELECT id FROM hookstamp_events WHERE id {}", self.dialect().listed());
        let stored: HashSet<_> =
            self.fetch_for(&select, &ids, Row::text).await?.into_iter().collect();
        let mut outcomes = Vec::with_capacity(events.len());
        for event in events {
            let is_new = stored.contains(&event.id);
            outcomes.push(if is_new { Published::New } else { self.compare_repeat(event).await? });
        }
        Ok(outcomes)
    }

    /// Fails unless events can be stored: it needs their table, and writes to the disk.
    pub(crate) async fn prove_writable(&mut self) -> Result<()> {
        self.execute(&self.insert_events(), &[text("[]")]).await?;
        self.set("health_check", &id::new("check")).await
    }

    pub(crate) async fn events(&mut self, ids: &[&str]) -> Result<Vec<Event>> {
        let select = format!("SELECT * FROM hookstamp_events WHERE id {}", self.dialect().listed());
        self.fetch_for(&select, ids, event_from_row).await
    }

    fn insert_events(&self) -> String {
        format!(
            "INSERT INTO hookstamp_events (id, space, type, created_at, correlation_id,
                 idempotency_key, only_endpoint_id, data)
             SELECT r.value->>0, r.value->>1, r.value->>2, CAST(r.value->>3 AS BIGINT), r.value->>4,
                 r.value->>5, r.value->>6, r.value->>7
             FROM {} WHERE TRUE ON CONFLICT DO NOTHING",
            self.dialect().rows()
        )
    }

    async fn compare_repeat(&mut self, event: &Event) -> Result<Published> {
        let select = "SELECT * FROM hookstamp_events WHERE space = $1 AND idempotency_key = $2";
        let values = [text(event.space.as_str()), text(event.idempotency_key.as_deref())];
        let first = self.fetch(select, &values, event_from_row).await?.pop();
        let first = first.ok_or(sqlx::Error::RowNotFound)?;
        Ok(if first.event_type == event.event_type && first.data == event.data {
            Published::Repeat { id: first.id, created_at: first.created_at }
        } else {
            Published::Conflict
        })
    }
}
