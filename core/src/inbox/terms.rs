//! An inbox's settings, checked and in milliseconds.

use std::ops::RangeInclusive;

use super::checked_name;
use crate::{Attempt, Error, Result, RetryPolicy};

pub(super) const SECOND: u64 = 1000;
pub(super) const HOUR: u64 = 3600 * SECOND;
const DAY: u64 = 24 * HOUR;

/// For ever, yet small enough for a store's clock arithmetic.
const CENTURY: u64 = 100 * 365 * DAY;

const CONCURRENCY: RangeInclusive<usize> = 1..=10_000;

/// How long the key of a committed handler outlasts the ladder, for workers that are switched off.
const KEY_MARGIN: u64 = 30 * DAY;

/// An inbox's settings. Times are in seconds, and none means the default.
#[derive(Clone, Copy, Debug, Default)]
pub struct Options<'a> {
    /// Sets this inbox apart from others in the same store. PostgreSQL needs one.
    pub name: Option<&'a str>,
    /// Whether the entries are kept in PostgreSQL, and not in a SQLite file.
    pub is_postgres: bool,
    /// The waits after each failure. The default is Bona Fide's ladder, with jitter.
    pub retry: Option<&'a [f64]>,
    /// How long a claim lasts unless it is renewed: 30 seconds.
    pub lease: Option<f64>,
    /// How long a handler may run: 15 minutes.
    pub timeout: Option<f64>,
    /// How long a finished entry is kept: 7 days, or as long as its provider retries.
    pub retention: Option<f64>,
    /// How many handlers a worker runs at once: 10.
    pub concurrency: Option<usize>,
    /// The size of the pool that handlers take their transactions from. `concurrency` stays
    /// one below it, so that a handler which also uses the pool itself can always get a connection.
    pub connections: Option<usize>,
}

#[derive(Debug)]
pub(super) struct Terms {
    pub(super) name: String,
    pub(super) waits: Vec<u64>,
    pub(super) has_jitter: bool,
    pub(super) lease: u64,
    pub(super) timeout: u64,
    pub(super) retention: u64,
    pub(super) has_own_retention: bool,
    pub(super) concurrency: usize,
    pub(super) key_retention: u64,
}

impl Terms {
    pub(super) fn new(options: &Options<'_>) -> Result<Self> {
        if options.is_postgres && options.name.is_none() {
            return Err(Error::argument(
                "an inbox in PostgreSQL needs a name, such as \"billing\", so that two services \
                 that share a database each get their own events",
            ));
        }
        let concurrency = options.concurrency.unwrap_or(10);
        if !CONCURRENCY.contains(&concurrency) {
            let most = CONCURRENCY.end();
            return Err(Error::argument(format!("concurrency must be from 1 to {most}")));
        }
        let waits = match options.retry {
            Some(waits) => waits.iter().copied().map(wait).collect::<Result<_>>()?,
            None => waits_of(RetryPolicy::named("bona-fide")?)?,
        };
        let lease = positive("lease", options.lease, 30 * SECOND)?;
        let timeout = positive("timeout", options.timeout, HOUR / 4)?;
        let ladder = waits
            .iter()
            .fold(timeout + lease, |sum: u64, wait| sum.saturating_add(2 * wait + timeout + lease));
        Ok(Self {
            name: checked_name("name", options.name.unwrap_or("default"))?.to_owned(),
            waits,
            has_jitter: options.retry.is_none(),
            lease,
            timeout,
            retention: positive("retention", options.retention, 7 * DAY)?,
            has_own_retention: options.retention.is_some(),
            concurrency: concurrency.min(options.connections.unwrap_or(usize::MAX).max(2) - 1),
            key_retention: ladder.saturating_add(KEY_MARGIN).min(CENTURY),
        })
    }
}

/// The waits that `policy` gives to attempts that fail at once.
fn waits_of(policy: RetryPolicy) -> Result<Vec<u64>> {
    let mut waits = Vec::new();
    let mut attempt =
        Attempt { attempts: 1, status: None, retry_after: None, started_at: 0, now: 0 };
    while let Some(at) = policy.decide(&attempt)?.retry_at() {
        waits.push(at.abs_diff(attempt.now) * SECOND);
        attempt = Attempt { attempts: attempt.attempts + 1, now: at, ..attempt };
    }
    Ok(waits)
}

fn wait(seconds: f64) -> Result<u64> {
    if seconds >= 0.0 {
        return Ok(milliseconds(seconds));
    }
    Err(Error::argument(format!("each wait in retry must be 0 or more seconds; got {seconds}")))
}

fn positive(name: &str, seconds: Option<f64>, default: u64) -> Result<u64> {
    match seconds {
        None => Ok(default),
        Some(seconds) if seconds > 0.0 => Ok(milliseconds(seconds)),
        Some(seconds) => Err(Error::argument(format!(
            "{name} must be a positive number of seconds; got {seconds}"
        ))),
    }
}

fn milliseconds(seconds: f64) -> u64 {
    ((seconds * 1000.0).ceil() as u64).min(CENTURY)
}
