//! What follows an attempt.

use hookstamp::{Attempt, RetryDecision, RetryPolicy};

use crate::clock::SECOND;
use crate::store::{Delivery, Next, Route};

const GONE: u16 = 410;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Ladder {
    /// In seconds, in place of every scheme's own.
    pub(crate) waits: Option<&'static [u32]>,
    pub(crate) time_scale: f64,
}

impl Ladder {
    pub(super) fn next(
        self,
        route: &Route,
        delivery: &Delivery,
        status: Option<u16>,
        retry_after: Option<&str>,
        now: i64,
    ) -> Next {
        if status == Some(GONE) {
            return Next::Pause;
        }
        let attempt = Attempt {
            attempts: delivery.attempts + 1,
            status: status.map(i64::from),
            retry_after,
            started_at: (delivery.started_at + route.paused_ms) / SECOND,
            now: now / SECOND,
        };
        let policy = RetryPolicy::named(route.wire.ladder());
        let policy = policy.map(|own| self.waits.map_or(own, |waits| own.with_waits(waits)));
        let scaled = |at: i64| (((at - attempt.now) * SECOND) as f64 / self.time_scale) as i64;
        let early_for = delivery.rung_at.filter(|rung_at| *rung_at > now);
        match (policy.and_then(|policy| policy.decide(&attempt)), early_for) {
            (Ok(RetryDecision::Delivered), _) => Next::Delivered,
            // It was brought forward after an outage, and goes back to the rung that it waited for.
            (Ok(RetryDecision::Retry { at }), Some(rung_at)) if retry_after.is_some() => {
                Next::Wait { due_at: rung_at.max(now + scaled(at)) }
            }
            (_, Some(due_at)) => Next::Wait { due_at },
            (Ok(RetryDecision::Retry { at }), None) => {
                // The time that --time-scale skips counts toward the ladder's limit.
                let started_at = delivery.started_at - ((at - attempt.now) * SECOND - scaled(at));
                Next::Retry { due_at: now + scaled(at), started_at, asked: retry_after.is_some() }
            }
            (Ok(RetryDecision::GiveUp), None) => Next::DeadLetter,
            (Err(error), None) => {
                tracing::error!(event = delivery.event_id, %error, "cannot schedule a retry");
                Next::DeadLetter
            }
        }
    }
}
