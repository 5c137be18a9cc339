//! The outbox's part of `/metrics`.

use std::fmt;
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

use anyhow::Result;
use sqlx::postgres::PgConnectOptions;
use sqlx::{Connection, FromRow, PgConnection, raw_sql};
use tokio::time::sleep;

use super::in_time;
use crate::metrics::{Number, write_numbers};

const COUNT_EVERY: Duration = Duration::from_secs(2);
/// A count is shown for at least this many times as long as it took.
const COUNT_REST: u32 = 20;
const COUNT: &str = "SELECT (count(*) - count(error))::float8, count(error)::float8, coalesce(
    date_part('epoch', clock_timestamp() - min(created_at) FILTER (WHERE error IS NULL)), 0
) FROM hookstamp_outbox";

/// The rows that wait, those set aside, and the age in seconds of the oldest that waits.
type Count = (f64, f64, f64);

#[derive(Debug, Default)]
pub(crate) struct Figures {
    pub(super) relayed: Number,
    pub(super) failures: Number,
    /// None while the table cannot be read.
    count: Mutex<Option<Count>>,
}

impl Figures {
    pub(super) async fn keep_counting(self: Arc<Self>, options: PgConnectOptions) {
        let mut connection = None;
        loop {
            let began = Instant::now();
            let counted = in_time(count(&mut connection, &options)).await.ok();
            *self.count.lock().unwrap_or_else(PoisonError::into_inner) = counted;
            let rest = counted.map_or(Duration::ZERO, |_| began.elapsed() * COUNT_REST);
            sleep(rest.max(COUNT_EVERY)).await;
        }
    }
}

/// Keeps the connection only if it works.
async fn count(kept: &mut Option<PgConnection>, options: &PgConnectOptions) -> Result<Count> {
    let mut connection = match kept.take() {
        Some(connection) => connection,
        None => PgConnection::connect_with(options).await?,
    };
    let row = raw_sql(COUNT).fetch_one(&mut connection).await?;
    *kept = Some(connection);
    Ok(Count::from_row(&row)?)
}

impl fmt::Display for Figures {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write_numbers(
            out,
            &[
                ("outbox_relayed_total", "Rows that became events.", self.relayed.get()),
                ("outbox_errors_total", "Failed tries to relay.", self.failures.get()),
            ],
        )?;
        let count = *self.count.lock().unwrap_or_else(PoisonError::into_inner);
        let Some((waiting, set_aside, oldest)) = count else { return Ok(()) };
        write_numbers(
            out,
            &[
                ("outbox_waiting", "Rows that are still to be relayed.", waiting),
                ("outbox_set_aside", "Rows that cannot become events.", set_aside),
                ("outbox_oldest_seconds", "The age of the oldest row that waits.", oldest),
            ],
        )
    }
}
