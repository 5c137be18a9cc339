//! One attempt at one event, in the forms that each kind of store takes.

use hookstamp::receipt::{self, ClaimState, Step};
use hookstamp_js_export::{export, record};

use crate::error::Result;
use crate::values::{Uint8Array, to_js};

#[export]
#[derive(Debug)]
pub struct Ticket(receipt::Ticket);

impl From<receipt::Ticket> for Ticket {
    fn from(ticket: receipt::Ticket) -> Self {
        Self(ticket)
    }
}

impl AsRef<receipt::Ticket> for Ticket {
    fn as_ref(&self) -> &receipt::Ticket {
        &self.0
    }
}

/// The parts of `EVAL script 1 key args...`.
#[record]
#[derive(Debug)]
pub struct RedisCall {
    pub script: String,
    pub key: String,
    pub args: Vec<String>,
}

#[export]
impl Ticket {
    pub fn key(&self) -> String {
        self.0.key()
    }

    pub fn digest(&self) -> Uint8Array {
        to_js(self.0.digest())
    }

    pub fn token(&self) -> String {
        self.0.token()
    }

    pub fn lease_ms(&self) -> f64 {
        self.0.lease_ms() as f64
    }

    pub fn retention_ms(&self) -> f64 {
        self.0.retention_ms() as f64
    }

    pub fn redis_call(&self, step: String) -> Result<RedisCall> {
        let call = self.0.redis(Step::parse(&step)?);
        Ok(RedisCall { script: call.script.to_owned(), key: call.key, args: call.args })
    }
}

/// Fails unless a store's reply to a claim is `new`, `done` or `busy`.
#[export]
pub fn check_claim_state(reply: String) -> Result<()> {
    Ok(ClaimState::parse(reply.as_bytes()).map(drop)?)
}
