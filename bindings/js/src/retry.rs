//! What is behind the `RetryPolicy` class.

use hookstamp::{Attempt, RetryPolicy, unix_seconds};
use hookstamp_js_export::{export, record};

use crate::error::Result;
use crate::values::whole;

#[record]
#[derive(Debug)]
pub struct RetryDecision {
    pub decision: String,
    pub retry_at: Option<f64>,
    pub delay: Option<f64>,
}

#[export]
pub fn retry_waits(scheme: String) -> Result<Vec<f64>> {
    Ok(RetryPolicy::named(&scheme)?.waits().iter().map(|&seconds| seconds as f64).collect())
}

#[export]
pub fn retry_decision(
    scheme: String,
    attempts: f64,
    status: Option<f64>,
    retry_after: Option<String>,
    started_at: f64,
    now: f64,
) -> Result<RetryDecision> {
    let attempt = Attempt {
        attempts: whole("attempts", attempts)?,
        status: status.map(|status| whole("status", status)).transpose()?,
        retry_after: retry_after.as_deref(),
        started_at: unix_seconds(started_at)?,
        now: unix_seconds(now)?,
    };
    let decision = RetryPolicy::named(&scheme)?.decide(&attempt)?;
    Ok(RetryDecision {
        decision: decision.as_str().to_owned(),
        retry_at: decision.retry_at().map(|at| at as f64),
        delay: decision.retry_at().map(|at| (at - attempt.now) as f64),
    })
}
