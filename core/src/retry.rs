//! When to try a failed delivery again.

use std::time::UNIX_EPOCH;

use crate::{Error, ErrorCode, Result, Scheme, unix_seconds};

const MINUTE: u32 = 60;
const HOUR: u32 = 60 * MINUTE;
const DAY: u32 = 24 * HOUR;

const STANDARD: RetryPolicy = RetryPolicy {
    scheme: "standard",
    waits: &[5, 5 * MINUTE, 30 * MINUTE, 2 * HOUR, 5 * HOUR, 10 * HOUR, 14 * HOUR, 20 * HOUR, DAY],
    give_up_after: Some(3 * DAY),
};

const POLICIES: [RetryPolicy; 3] = [
    STANDARD,
    RetryPolicy { scheme: "bona-fide", ..STANDARD },
    RetryPolicy {
        scheme: "endorsed-sign",
        waits: &[MINUTE, 5 * MINUTE, 15 * MINUTE, HOUR, 6 * HOUR],
        give_up_after: None,
    },
];

/// A scheme's retry ladder. It reads no clock and keeps no state, so it fits any job queue.
///
/// ```
/// use hookstamp::{Attempt, RetryDecision, RetryPolicy};
///
/// let policy = RetryPolicy::named("endorsed-sign")?;
/// let attempt =
///     Attempt { attempts: 1, status: Some(503), retry_after: None, started_at: 1000, now: 1002 };
/// assert_eq!(policy.decide(&attempt)?, RetryDecision::Retry { at: 1062 });
/// # Ok::<(), hookstamp::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct RetryPolicy {
    scheme: &'static str,
    waits: &'static [u32],
    give_up_after: Option<u32>,
}

/// The attempt that has just ended. Times are Unix seconds.
#[derive(Clone, Copy, Debug)]
pub struct Attempt<'a> {
    /// How many attempts have been made, this one included.
    pub attempts: i64,
    /// The answer's HTTP status, or `None` if there was no answer.
    pub status: Option<i64>,
    /// The answer's `Retry-After` header: seconds or an HTTP date. Other text is ignored.
    pub retry_after: Option<&'a str>,
    /// When the event was published, or last redelivered.
    pub started_at: i64,
    /// When the attempt ended.
    pub now: i64,
}

/// What to do after an attempt.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RetryDecision {
    /// The receiver has the event.
    Delivered,
    /// Try again.
    Retry {
        /// When, in Unix seconds.
        at: i64,
    },
    /// The ladder is used up.
    GiveUp,
}

impl RetryPolicy {
    /// How long a receiver has to answer.
    pub const TIMEOUT_SECONDS: u32 = 10;
    /// The longest wait that a receiver can ask for with `Retry-After`.
    pub const MAX_RETRY_AFTER_SECONDS: u32 = 6 * HOUR;

    /// The policy of `standard`, `bona-fide` or `endorsed-sign`.
    pub fn named(scheme: &str) -> Result<Self> {
        let scheme = Scheme::named(scheme)?;
        POLICIES.into_iter().find(|policy| policy.scheme == scheme.name()).ok_or_else(|| {
            let known = POLICIES.map(|policy| policy.scheme).join(", ");
            invalid(format!("scheme {} has no retry ladder; use one of {known}", scheme.name()))
        })
    }

    /// The same policy with a ladder of your own, in seconds, and no time limit.
    #[must_use]
    pub fn with_waits(self, waits: &'static [u32]) -> Self {
        Self { waits, give_up_after: None, ..self }
    }

    /// The name of the scheme.
    pub fn scheme(&self) -> &'static str {
        self.scheme
    }

    /// The seconds to wait after the first failed attempt, the second, and so on.
    pub fn waits(&self) -> &'static [u32] {
        self.waits
    }

    /// The seconds from the event to its last attempt, if the scheme limits them.
    pub fn give_up_after(&self) -> Option<u32> {
        self.give_up_after
    }

    /// Decides what follows `attempt`. Only a 2xx status is a delivery.
    ///
    /// `Retry-After` can lengthen a wait and never shortens it. An attempt that would fall after
    /// the scheme's time limit is brought forward to that limit.
    pub fn decide(&self, attempt: &Attempt<'_>) -> Result<RetryDecision> {
        attempt.check()?;
        if matches!(attempt.status, Some(200..=299)) {
            return Ok(RetryDecision::Delivered);
        }
        let deadline =
            self.give_up_after.map_or(i64::MAX, |limit| attempt.started_at + i64::from(limit));
        let rung = usize::try_from(attempt.attempts - 1).ok().and_then(|at| self.waits.get(at));
        Ok(match rung {
            Some(&wait) if attempt.now < deadline => {
                let asked = attempt.asked_wait().unwrap_or(0);
                let wait = asked.min(Self::MAX_RETRY_AFTER_SECONDS.into()).max(wait.into());
                RetryDecision::Retry { at: deadline.min(attempt.now + wait) }
            }
            _ => RetryDecision::GiveUp,
        })
    }
}

impl Default for RetryPolicy {
    fn default() -> Self {
        STANDARD
    }
}

impl Attempt<'_> {
    fn check(&self) -> Result<()> {
        if self.attempts < 1 {
            return Err(invalid("attempts counts the one that just ended, so it is 1 or more"));
        }
        if let Some(status) = self.status.filter(|status| !(100..=999).contains(status)) {
            return Err(invalid(format!(
                "{status} is not an HTTP status; give none when there was no answer"
            )));
        }
        unix_seconds(self.started_at as f64)?;
        unix_seconds(self.now as f64)?;
        Ok(())
    }

    /// The seconds that `Retry-After` asks for (RFC 9110, section 10.2.3).
    fn asked_wait(&self) -> Option<i64> {
        let text = self.retry_after?.trim();
        if !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit()) {
            return Some(text.parse().unwrap_or(i64::MAX));
        }
        let date = httpdate::parse_http_date(text).ok()?.duration_since(UNIX_EPOCH).ok()?;
        Some(i64::try_from(date.as_secs()).ok()? - self.now)
    }
}

impl RetryDecision {
    /// `delivered`, `retry` or `give_up`.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Delivered => "delivered",
            Self::Retry { .. } => "retry",
            Self::GiveUp => "give_up",
        }
    }

    /// When to try again, in Unix seconds.
    pub fn retry_at(self) -> Option<i64> {
        match self {
            Self::Retry { at } => Some(at),
            Self::Delivered | Self::GiveUp => None,
        }
    }
}

fn invalid(message: impl Into<String>) -> Error {
    Error::new(ErrorCode::InvalidArgument, message.into())
}
