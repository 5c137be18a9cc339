//! Endpoints' rate limits. They are counted in the database, and so hold across servers.

use std::collections::HashMap;

use sqlx::Result;

use super::connection::{Row, json, text};
use super::{Route, Transaction};

const MICROSECONDS: i64 = 1000;
/// The time that an endpoint may make up for, since rounds do not come evenly.
const SLACK: i64 = 50 * MICROSECONDS;
/// A second and the slack, so that making up for it never passes the limit.
const PERIOD: i64 = 1000 * MICROSECONDS + SLACK;
/// Keeps a high limit from asking for a round for each attempt.
const SHORTEST_WAIT: i64 = 10;

/// An endpoint's allowance at one moment.
#[derive(Debug)]
pub(crate) struct Rate {
    now: i64,
    interval: i64,
    /// `None` while another server is spending it.
    next_at: Option<i64>,
}

impl Rate {
    fn new(limit: i64, next_at: Option<i64>, now: i64) -> Self {
        let now = now * MICROSECONDS;
        let interval = (PERIOD + limit - 1) / limit;
        Self { now, interval, next_at: next_at.map(|time| time.max(now - SLACK)) }
    }

    /// How many attempts may begin.
    pub(crate) fn allowance(&self) -> usize {
        let since = self.next_at.map(|time| self.now - time).filter(|since| *since >= 0);
        since.map_or(0, |since| (since / self.interval + 1) as usize)
    }

    /// If that used up the allowance, returns when there will be more, in Unix milliseconds.
    pub(crate) fn spend(&mut self, attempts: usize) -> Option<i64> {
        self.next_at = self.next_at.map(|time| time + attempts as i64 * self.interval);
        let ready_at = self.next_at.unwrap_or(0) / MICROSECONDS + 1;
        (self.allowance() == 0).then(|| ready_at.max(self.now / MICROSECONDS + SHORTEST_WAIT))
    }
}

impl Transaction {
    /// Locks the allowances of those routes that have a limit.
    pub(crate) async fn rates(
        &mut self,
        routes: &[&Route],
        now: i64,
    ) -> Result<HashMap<String, Rate>> {
        let limits: Vec<_> =
            routes.iter().filter_map(|it| Some((&it.id, it.rate_limit?))).collect();
        let ids: Vec<_> = limits.iter().map(|(id, _)| id).collect();
        let (listed, lock) = (self.dialect().listed(), self.dialect().skip_locked());
        let select = format!("SELECT id, next_at FROM hookstamp_rates WHERE id {listed} {lock}");
        let read = |row: &Row| Ok((row.text()?, row.get::<i64, _>(1)?));
        let times: HashMap<_, _> = self.fetch_for(&select, &ids, read).await?.into_iter().collect();
        let rate = |id, limit| Rate::new(limit, times.get(id).copied(), now);
        Ok(limits.into_iter().map(|(id, limit)| (id.clone(), rate(id, limit))).collect())
    }

    pub(crate) async fn save_rates(&mut self, rates: &HashMap<String, Rate>) -> Result<()> {
        let times: HashMap<_, _> =
            rates.iter().filter_map(|(id, rate)| Some((id, rate.next_at?))).collect();
        if times.is_empty() {
            return Ok(());
        }
        let (by_id, listed) = (self.dialect().json("$2"), self.dialect().listed());
        let update = format!(
            "UPDATE hookstamp_rates SET next_at = CAST({by_id} ->> id AS BIGINT) WHERE id {listed}"
        );
        let ids: Vec<_> = times.keys().collect();
        self.execute(&update, &[json(&ids)?, json(&times)?]).await.map(drop)
    }

    /// The endpoint must be new or locked.
    pub(super) async fn add_rate(&mut self, endpoint_id: &str) -> Result<()> {
        // A conflict clause would wait for the round that is spending it.
        let insert = "INSERT INTO hookstamp_rates SELECT $1, 0
            WHERE NOT EXISTS (SELECT 1 FROM hookstamp_rates WHERE id = $1)";
        self.execute(insert, &[text(endpoint_id)]).await.map(drop)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_second_holds_more_than_the_limit_and_most_of_it_is_used() {
        for limit in [1, 3, 50, 10_000] {
            let (mut now, mut next_at, mut starts) = (5000, Some(0), Vec::new());
            while now < 15_000 {
                let mut rate = Rate::new(limit, next_at, now);
                starts.extend(vec![now; rate.allowance()]);
                now = rate.spend(rate.allowance()).unwrap() + now % 37;
                next_at = rate.next_at;
            }
            assert!(
                starts.windows(limit as usize + 1).all(|it| it[limit as usize] - it[0] >= 1000)
            );
            assert!(starts.len() as i64 >= 9 * limit, "{limit}: {}", starts.len());
        }
    }
}
