//! Times, as Unix milliseconds.

use std::time::{SystemTime, UNIX_EPOCH};

use time::format_description::well_known::Rfc3339;
use time::{OffsetDateTime, UtcDateTime};

pub(crate) const SECOND: i64 = 1000;
pub(crate) const MINUTE: i64 = 60 * SECOND;
pub(crate) const HOUR: i64 = 60 * MINUTE;
pub(crate) const DAY: i64 = 24 * HOUR;

pub(crate) fn now() -> i64 {
    SystemTime::now().duration_since(UNIX_EPOCH).map_or(0, |since| since.as_millis() as i64)
}

/// Such as `2026-10-13T14:09:52.004Z`.
pub(crate) fn iso(time: i64) -> String {
    let utc = UtcDateTime::from_unix_timestamp(time / SECOND).unwrap_or(UtcDateTime::UNIX_EPOCH);
    let (hour, minute, second) = utc.as_hms();
    format!("{}T{hour:02}:{minute:02}:{second:02}.{:03}Z", utc.date(), time % SECOND)
}

/// An RFC 3339 time, cut to the millisecond as the times of events are.
pub(crate) fn parse(text: &str) -> Option<i64> {
    let time = OffsetDateTime::parse(text, &Rfc3339).ok()?;
    Some((time.unix_timestamp() * SECOND + i64::from(time.millisecond())).max(0))
}
