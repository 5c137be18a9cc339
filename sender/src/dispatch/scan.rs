//! Searches the database for work that this server was not told about.

use std::sync::Arc;
use std::time::{Duration, Instant};

use sqlx::Result;
use tokio::sync::oneshot;
use tokio::time::{sleep, timeout};

use super::{Command, Dispatcher};
use crate::clock;
use crate::metrics::Metrics;
use crate::store::{DueEndpoint, Store};

const EVERY: Duration = Duration::from_millis(250);
const PAUSE_AFTER_ERROR: Duration = Duration::from_secs(2);
/// With very many endpoints owed something a sweep is slow, and rests this many times as long.
const SWEEP_REST: u32 = 30;
const LONGEST_REST: Duration = Duration::from_secs(30);
const QUERY_TIMEOUT: Duration = Duration::from_secs(30);

/// Follows the clock through the retries, so its work is in proportion to those that fall due.
pub(super) async fn follow_retries(dispatcher: Dispatcher, store: Store) {
    let mut since = clock::now();
    while dispatcher.is_running() {
        let now = clock::now();
        match in_time(store.due_retries(since, now)).await {
            Ok((due, until)) => {
                let _ = hand_over(&dispatcher, due).await.await;
                since = until;
                if until == now {
                    sleep(EVERY).await;
                }
            }
            Err(error) => rest_after(error).await,
        }
    }
}

/// Finds the rest: what was due at the start, lapsed claims, and other servers' events.
pub(super) async fn sweep(dispatcher: Dispatcher, store: Store, metrics: Arc<Metrics>) {
    while dispatcher.is_running() {
        match sweep_once(&dispatcher, &store, &metrics).await {
            Ok(work) => sleep((work * SWEEP_REST).clamp(EVERY, LONGEST_REST)).await,
            Err(error) => rest_after(error).await,
        }
    }
}

/// Returns the time spent on full pages. A sweep of one page is cheap, however busy the machine is.
async fn sweep_once(dispatcher: &Dispatcher, store: &Store, metrics: &Metrics) -> Result<Duration> {
    let spaces = in_time(store.fanning_out()).await?;
    if !spaces.is_empty() {
        dispatcher.send(Command::FanningOut(spaces)).await;
    }
    let (mut work, mut longest_wait, mut page) = (Duration::ZERO, 0, Some(String::new()));
    let mut receipts = Vec::new();
    while let Some(after) = page {
        let (began, now) = (Instant::now(), clock::now());
        let (due, next) = in_time(store.due_endpoints(&after, now)).await?;
        if next.is_some() {
            work += began.elapsed();
        }
        longest_wait = due.iter().map(|it| now - it.due_at).fold(longest_wait, i64::max);
        receipts.push(hand_over(dispatcher, due).await);
        page = next;
    }
    metrics.oldest_due_milliseconds.set(longest_wait as u64);
    for receipt in receipts {
        let _ = receipt.await;
    }
    Ok(work)
}

/// The receipt ends once the dispatcher has taken them in. Waiting for it keeps searches from
/// piling up behind a round that is stuck.
async fn hand_over(dispatcher: &Dispatcher, due: Vec<DueEndpoint>) -> oneshot::Receiver<()> {
    let (taken, receipt) = oneshot::channel();
    if !due.is_empty() {
        dispatcher.send(Command::Found(due, taken)).await;
    }
    receipt
}

/// A connection that has gone silent must not end the search for good.
async fn in_time<T>(query: impl Future<Output = Result<T>>) -> Result<T> {
    timeout(QUERY_TIMEOUT, query).await.map_err(|elapsed| sqlx::Error::Io(elapsed.into()))?
}

async fn rest_after(error: sqlx::Error) {
    tracing::warn!(%error, "cannot search for due deliveries");
    sleep(PAUSE_AFTER_ERROR).await;
}
