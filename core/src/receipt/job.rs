//! An authentic event on its way to a handler, and the answer to each thing that can befall it.

use super::ticket::Terms;
use super::{Answer, ClaimState, Log, Step, Ticket};
use crate::{Error, Result, Scheme, escape};

const MAX_DETAIL_CHARS: usize = 300;

/// An authentic event that a handler asked for.
#[derive(Clone, Debug)]
pub struct Job {
    /// Which of the receiver's patterns matched most closely; 0 when it has none.
    pub handler: usize,
    /// The status to answer when the handler succeeds and returns nothing.
    pub success_status: u16,
    pub(super) scheme: Scheme,
    /// The signed id, or the body's digest where that is the duplicate key.
    pub(super) name: Option<String>,
    /// None without a store.
    pub(super) recording: Option<Recording>,
}

#[derive(Clone, Debug)]
pub(super) struct Recording {
    /// None when the user gives the scope.
    pub(super) default_scope: Option<String>,
    pub(super) has_key: bool,
    pub(super) terms: Terms,
}

impl Job {
    /// The ticket with which to claim this event, given the user's own scope and key, if any.
    ///
    /// None means that the handler simply runs: there is no store, or the request has neither an
    /// id nor a body, so that nothing would tell a repeat from a new event.
    pub fn ticket(&self, scope: Option<&str>, key: Option<&str>) -> Result<Option<Ticket>> {
        let Some(recording) = &self.recording else { return Ok(None) };
        let scope = scope
            .or(recording.default_scope.as_deref())
            .ok_or_else(|| Error::argument("the scope function must return text"))?;
        if recording.has_key && key.is_none() {
            return Err(Error::argument("the key function must return text"));
        }
        key.or(self.name.as_deref()).map(|key| Ticket::new(scope, key, recording.terms)).transpose()
    }

    /// What the store's reply to a claim means: None to run the handler, or else the answer.
    pub fn claimed(&self, state: ClaimState) -> Option<Answer> {
        match state {
            ClaimState::New => None,
            ClaimState::Done => {
                let log = Log::info(self.about("is a duplicate: it was handled before"));
                Some(Answer::success(&self.scheme, log))
            }
            ClaimState::Busy => {
                let log = Log::info(self.about("is being handled elsewhere"));
                let lease_ms = self.recording.as_ref().map_or(0, |it| it.terms.lease_ms);
                Some(Answer::busy(&self.scheme, lease_ms, log))
            }
        }
    }

    /// The answer when the claim failed or timed out. `detail` is the store's error.
    pub fn store_down(&self, detail: &str) -> Answer {
        Answer::unavailable(
            &self.scheme,
            "store_unavailable",
            self.store_failed(Step::Claim, detail),
        )
    }

    /// The line to log when the handler raised, was cancelled or answered other than 2xx.
    pub fn handler_failed(&self) -> Log {
        Log::warning(self.about("failed in its handler: the sender's retry will run it again"))
    }

    /// The line to log when a step failed. After the handler, the handler's answer stands.
    pub fn store_failed(&self, step: Step, detail: &str) -> Log {
        let effect = match step {
            Step::Claim => "was not handled, and got 503",
            Step::Done => "was handled but not recorded, so a repeat may run again",
            Step::Release => "stays claimed until its lease lapses",
            Step::Forget => "is still recorded",
        };
        let detail: String = detail
            .chars()
            .take(MAX_DETAIL_CHARS)
            .map(|character| if character.is_control() { ' ' } else { character })
            .collect();
        Log::error(self.about(&format!("{effect}: the store failed ({detail})")))
    }

    fn about(&self, what: &str) -> String {
        about(&self.scheme, self.name.as_deref(), what)
    }
}

/// A sentence for the log, with the event as its subject.
pub(super) fn about(scheme: &Scheme, name: Option<&str>, what: &str) -> String {
    match name {
        Some(name) => format!("{} webhook {} {what}", scheme.name(), escape(name.as_bytes())),
        None => format!("{} webhook {what}", scheme.name()),
    }
}
