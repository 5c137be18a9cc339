//! Searching for work that a server was not told about, and measuring how much there is.

use sqlx::Result;

use super::connection::{Row, integer, json, text};
use super::{Store, fetch};
use crate::space::Space;

const PAGE: usize = 1000;

/// An enabled endpoint with a delivery that is due.
#[derive(Debug)]
pub(crate) struct DueEndpoint {
    pub(crate) id: String,
    pub(crate) space: Space,
    pub(crate) is_down: bool,
    pub(crate) due_at: i64,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Backlog {
    pub(crate) waiting: i64,
    pub(crate) dead: i64,
    pub(crate) fan_outs: i64,
}

impl Store {
    /// Looks at a page of the endpoints that are owed anything, with one step through the index for
    /// each. Returns those that are due, and where the next page starts.
    pub(crate) async fn due_endpoints(
        &self,
        after: &str,
        now: i64,
    ) -> Result<(Vec<DueEndpoint>, Option<String>)> {
        let select = format!(
            "WITH RECURSIVE owed (id, place) AS (
                 SELECT CAST($1 AS TEXT), 0
                 UNION ALL
                 SELECT (SELECT endpoint_id FROM hookstamp_deliveries
                         WHERE due_at IS NOT NULL AND endpoint_id > owed.id
                         ORDER BY endpoint_id, due_at LIMIT 1), place + 1
                 FROM owed WHERE id IS NOT NULL AND place < {PAGE}
             ), found AS MATERIALIZED (
                 SELECT id, place = {PAGE} AS is_last, (
                     SELECT due_at FROM hookstamp_deliveries
                     WHERE endpoint_id = owed.id AND due_at IS NOT NULL
                     ORDER BY due_at LIMIT 1) AS due_at
                 FROM owed WHERE place > 0 AND id IS NOT NULL)
             SELECT id, due_at, is_last FROM found WHERE due_at <= $2 OR is_last"
        );
        let read = |row: &Row| Ok((row.text()?, row.get::<i64, _>(1)?, row.get::<bool, _>(2)?));
        let rows = fetch(&self.scans, &select, &[text(after), integer(now)], read).await?;
        let next = rows.iter().find(|(.., is_last)| *is_last).map(|(id, ..)| id.clone());
        let due = rows.into_iter().filter(|(_, at, _)| *at <= now).map(|(id, at, _)| (id, at));
        Ok((self.enabled(due.collect()).await?, next))
    }

    /// The endpoints with a retry that fell due after `since`, and the time up to which it looked.
    pub(crate) async fn due_retries(
        &self,
        since: i64,
        now: i64,
    ) -> Result<(Vec<DueEndpoint>, i64)> {
        let select = format!(
            "SELECT endpoint_id, due_at FROM hookstamp_deliveries
             WHERE attempts > 0 AND due_at > $1 AND due_at <= $2 ORDER BY due_at {}",
            self.dialect.limit("$3")
        );
        let values = [since, now, PAGE as i64].map(integer);
        let read = |row: &Row| Ok((row.text()?, row.get::<i64, _>(1)?));
        let mut due = fetch(&self.scans, &select, &values, read).await?;
        // A full page may have ended in the middle of a millisecond.
        let until = due.get(PAGE - 1).map_or(now, |(_, last)| (last - 1).max(since + 1));
        due.sort();
        due.dedup_by(|later, first| later.0 == first.0);
        Ok((self.enabled(due).await?, until))
    }

    /// The spaces that have a fan-out under way.
    pub(crate) async fn fanning_out(&self) -> Result<Vec<Space>> {
        let select = "WITH RECURSIVE busy (space) AS (
                SELECT CAST('' AS TEXT)
                UNION ALL
                SELECT (SELECT space FROM hookstamp_fan_outs WHERE space > busy.space
                        ORDER BY space LIMIT 1)
                FROM busy WHERE space IS NOT NULL)
            SELECT space FROM busy WHERE space <> ''";
        fetch(&self.scans, select, &[], |row| row.text().map(Space::from_stored)).await
    }

    /// This reads every waiting delivery's index entry, so it is not for every request.
    pub(crate) async fn backlog(&self) -> Result<Backlog> {
        let select = "SELECT (SELECT COUNT(*) FROM hookstamp_deliveries WHERE due_at IS NOT NULL),
            (SELECT COUNT(*) FROM hookstamp_deliveries WHERE due_at IS NULL),
            (SELECT COUNT(*) FROM hookstamp_fan_outs)";
        let read = |row: &Row| {
            Ok(Backlog { waiting: row.get(0)?, dead: row.get(1)?, fan_outs: row.get(2)? })
        };
        fetch(&self.reads, select, &[], read).await?.pop().ok_or(sqlx::Error::RowNotFound)
    }

    async fn enabled(&self, due: Vec<(String, i64)>) -> Result<Vec<DueEndpoint>> {
        if due.is_empty() {
            return Ok(Vec::new());
        }
        let select = format!(
            "SELECT p.id, p.space, p.failing_since IS NOT NULL AND p.failing_event_id IS NULL,
                 CAST(r.value->>1 AS BIGINT)
             FROM {} {} WHERE p.paused_at IS NULL AND p.deleted_at IS NULL",
            self.dialect.rows(),
            self.dialect.join_one("hookstamp_endpoints", "p", "r.value->>0")
        );
        fetch(&self.scans, &select, &[json(&due)?], |row| {
            let space = Space::from_stored(row.get(1)?);
            Ok(DueEndpoint { id: row.text()?, space, is_down: row.get(2)?, due_at: row.get(3)? })
        })
        .await
    }
}
