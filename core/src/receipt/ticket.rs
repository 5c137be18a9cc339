//! What a store is told about an event, and what it says back.

use sha2::{Digest, Sha256};

use crate::event::tells_apart;
use crate::generate::random;
use crate::{Error, Result, Verifier, escape};

/// The version of the stored format: how keys are derived, and what a record holds.
pub const FORMAT_VERSION: u32 = 1;

const DEFAULT_LEASE_SECONDS: f64 = 120.0;
const DEFAULT_RETENTION_SECONDS: f64 = 7.0 * 86_400.0;

/// A century: for ever, yet small enough for every store's clock arithmetic.
const MAX_MILLISECONDS: u64 = 100 * 365 * 86_400 * 1000;

const DIGEST_BYTES: usize = 20;

/// One of the four things that a store does.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Step {
    /// Take the event for the length of the lease, unless it is done or another holds it.
    Claim,
    /// Record the event as handled, whoever holds it by now.
    Done,
    /// Give up the claim, if it is still this ticket's.
    Release,
    /// Drop the record, so that a redelivery runs again.
    Forget,
}

impl Step {
    /// The step with this name.
    pub fn parse(name: &str) -> Result<Self> {
        let steps = [Self::Claim, Self::Done, Self::Release, Self::Forget];
        steps
            .into_iter()
            .find(|step| step.as_str() == name)
            .ok_or_else(|| Error::argument("a store's steps are claim, done, release and forget"))
    }

    /// `claim`, `done`, `release` or `forget`.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Claim => "claim",
            Self::Done => "done",
            Self::Release => "release",
            Self::Forget => "forget",
        }
    }
}

/// A store's reply to a claim.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ClaimState {
    /// The claim is granted.
    New,
    /// The event was handled before.
    Done,
    /// Another claim is live.
    Busy,
}

impl ClaimState {
    /// Reads a reply. Any other than the three is an error, to be treated as the store being down.
    pub fn parse(reply: &[u8]) -> Result<Self> {
        let states = [Self::New, Self::Done, Self::Busy];
        states.into_iter().find(|state| state.as_str().as_bytes() == reply).ok_or_else(|| {
            let reply = escape(reply);
            Error::argument(format!("a store's claim must return new, done or busy; got {reply}"))
        })
    }

    /// `new`, `done` or `busy`.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::New => "new",
            Self::Done => "done",
            Self::Busy => "busy",
        }
    }
}

/// How long claims and records last.
#[derive(Clone, Copy, Debug)]
pub(super) struct Terms {
    pub(super) lease_ms: u64,
    retention_ms: u64,
}

impl Terms {
    pub(super) fn new(lease: Option<f64>, retention: Option<f64>) -> Result<Self> {
        Ok(Self {
            lease_ms: milliseconds("lease", lease.unwrap_or(DEFAULT_LEASE_SECONDS))?,
            retention_ms: milliseconds(
                "retention",
                retention.unwrap_or(DEFAULT_RETENTION_SECONDS),
            )?,
        })
    }

    /// A request can be fresh for the whole of the window, on both sides of its timestamp.
    /// A provider's schedule is seldom exact, so its retries get a tenth to spare.
    pub(super) fn outlasting(self, verifier: &Verifier) -> Self {
        let window = verifier.window().map_or(0, |window| window.past.max(window.future));
        let retries_ms = verifier.scheme().retry_seconds().saturating_mul(1100);
        let least_ms = window.saturating_mul(2000).max(retries_ms).min(MAX_MILLISECONDS);
        Self { retention_ms: self.retention_ms.max(least_ms), ..self }
    }
}

fn milliseconds(name: &str, seconds: f64) -> Result<u64> {
    if seconds > 0.0 {
        Ok(((seconds * 1000.0).ceil() as u64).min(MAX_MILLISECONDS))
    } else {
        Err(Error::argument(format!("{name} must be a positive number of seconds; got {seconds}")))
    }
}

/// One attempt at one event: which record it concerns, and the token that marks its claim.
#[derive(Clone, Debug)]
pub struct Ticket {
    digest: [u8; DIGEST_BYTES],
    owner: u64,
    terms: Terms,
}

/// Refuses a scope or a key of the user's under which distinct events would be taken for one.
pub(crate) fn check_names(scope: Option<&str>, key: Option<&str>) -> Result<()> {
    if scope.is_some_and(|scope| scope.trim().is_empty()) {
        return Err(Error::argument("the scope is empty"));
    }
    match key.filter(|key| !tells_apart(key)) {
        Some(key) => Err(Error::argument(format!(
            "the duplicate key is \"{}\", which does not tell one event from another",
            escape(key.as_bytes())
        ))),
        None => Ok(()),
    }
}

impl Ticket {
    /// A ticket for a transaction, which has no lease.
    pub(crate) fn lasting(scope: &str, key: &str, retention_ms: u64) -> Result<Self> {
        Self::new(scope, key, Terms { lease_ms: 0, retention_ms })
    }

    pub(super) fn new(scope: &str, key: &str, terms: Terms) -> Result<Self> {
        check_names(Some(scope), Some(key))?;
        let hash = Sha256::new()
            .chain_update((scope.len() as u64).to_be_bytes())
            .chain_update(scope)
            .chain_update(key)
            .finalize();
        // From the system each time: a generator's state would be copied by a fork.
        let owner = u64::from_be_bytes(*random()?);
        Ok(Self { digest: std::array::from_fn(|index| hash[index]), owner, terms })
    }

    /// The record's name: `hookstamp:<format version>:<digest in hex>`.
    pub fn key(&self) -> String {
        format!("hookstamp:{FORMAT_VERSION}:{}", hex::encode(self.digest))
    }

    /// The digest of the scope and the event's key, for stores that take binary keys.
    pub fn digest(&self) -> &[u8] {
        &self.digest
    }

    /// The random token of this attempt, as text.
    pub fn token(&self) -> String {
        format!("{:016x}", self.owner)
    }

    /// The same token as a number.
    pub fn owner(&self) -> u64 {
        self.owner
    }

    /// How long a claim lasts.
    pub fn lease_ms(&self) -> u64 {
        self.terms.lease_ms
    }

    /// How long the record of a handled event lasts.
    pub fn retention_ms(&self) -> u64 {
        self.terms.retention_ms
    }
}
