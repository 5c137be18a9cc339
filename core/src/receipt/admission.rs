//! Turns requests away before their bodies have been read.

use super::{Answer, FREE_BODY_BYTES, Incoming, Log, Receiver, handshake};
use crate::presented::Presented;
use crate::scheme::RetryOn;
use crate::{Error, ErrorCode, Headers, Request, Result, Scheme, Verifier};

/// Why a request cannot be verified at all.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Refusal {
    /// The tenant function has no `Webhook` for it.
    UnknownTenant,
    /// Its body is over the verifier's limit.
    TooLarge,
    /// Other bodies that are still unverified hold all the memory that they may.
    Crowded,
    /// An earlier parser read its body and kept no copy. This is the remedy in that framework.
    Consumed(String),
    /// Its body ended before its declared length.
    Incomplete,
    /// Its body took too long to arrive.
    TimedOut,
}

impl Receiver {
    /// The answer to a request whose head settles it, so that its body need not be read.
    ///
    /// `head` has an empty body, and `length` is the length that it declares.
    pub fn admit<H: Headers + ?Sized>(
        &self,
        verifier: &Verifier,
        head: &Incoming<'_, H>,
        length: Option<u64>,
        now: i64,
    ) -> Result<Option<Answer>> {
        if length.is_some_and(|length| length > verifier.max_body_bytes() as u64) {
            return Ok(Some(self.refuse(Some(verifier), Refusal::TooLarge, now)));
        }
        let url = self.signed_url(verifier.scheme(), head);
        let url = verifier.scheme().require_url(url.as_deref())?;
        let request = Request { url: Some(url), ..Request::new(&[], head.headers) };
        let is_large = length.is_some_and(|length| length > FREE_BODY_BYTES as u64);
        let Err(error) = check_head(verifier, &request, is_large.then_some(now)) else {
            return Ok(None);
        };
        if handshake::may_be_in_unsigned_body(verifier.scheme(), length) {
            return Ok(None);
        }
        let answer = handshake::answer_unsigned(verifier, head, self.verify_token())
            .unwrap_or_else(|| Answer::rejected(verifier.scheme(), &error));
        // A server discards a small body and keeps the connection.
        let may_be_large = is_large || (length.is_none() && head.method == "POST");
        Ok(Some(self.log_limit.apply(if may_be_large { answer.closing() } else { answer }, now)))
    }

    /// The answer to a request that cannot be verified. Only an unknown tenant has no verifier.
    pub fn refuse(&self, verifier: Option<&Verifier>, refusal: Refusal, now: i64) -> Answer {
        let answer = match (verifier, refusal) {
            (None, _) | (_, Refusal::UnknownTenant) => unknown_tenant(),
            (Some(verifier), Refusal::TooLarge) => {
                Answer::rejected(verifier.scheme(), &verifier.too_large())
            }
            (Some(verifier), Refusal::Consumed(fix)) => consumed(verifier.scheme(), &fix),
            (Some(verifier), Refusal::Crowded) => {
                let cause = "too many large bodies are arriving at once";
                unfinished(verifier.scheme(), 503, "too_many_uploads", cause)
            }
            (Some(verifier), Refusal::Incomplete) => {
                unfinished(verifier.scheme(), 400, "body_incomplete", "the body was cut short")
            }
            (Some(verifier), Refusal::TimedOut) => {
                unfinished(verifier.scheme(), 408, "body_timeout", "the body arrived too slowly")
            }
        };
        self.log_limit.apply(answer, now)
    }
}

/// Fails if no body could make the request pass.
///
/// The time is checked only if `now` is given. That is worth it for a large body alone, since a
/// time error otherwise tells its reader that the signature was right.
fn check_head<H: Headers + ?Sized>(
    verifier: &Verifier,
    request: &Request<'_, H>,
    now: Option<i64>,
) -> Result<()> {
    let mut presented = Presented::new(verifier.scheme());
    presented.read(request)?;
    presented.id()?;
    let timestamp = presented.timestamp()?;
    let tags = verifier.0.keys.iter().map(|key| key.tag);
    if !presented.has_usable_signature(tags.clone()) {
        return Err(presented.mismatch(tags));
    }
    let Some(((window, (_, timestamp)), now)) = verifier.window().zip(timestamp).zip(now) else {
        return Ok(());
    };
    window.check(timestamp, now).map_err(|error| {
        let message = format!(
            "the timestamp is {} s from this machine's clock, which is outside the window, so the \
             large body was not read and the signature was not checked",
            timestamp.abs_diff(now),
        );
        Error::new(error.code(), message)
    })
}

fn unknown_tenant() -> Answer {
    let code = ErrorCode::SignatureMismatch;
    let log = Log::warning("webhook rejected: the tenant function gave no Webhook for it");
    Answer { code: Some(code), ..Answer::text(400, code.as_str(), log) }
}

fn consumed(scheme: &Scheme, fix: &str) -> Answer {
    let code = ErrorCode::BodyNotRaw;
    let log = Log::error(format!(
        "webhook not verified ({}): an earlier parser consumed the body and kept no raw copy. {fix}",
        code.as_str()
    ));
    let answer = Answer::handler_failed(scheme, log.clone())
        .unwrap_or_else(|| Answer::text(500, code.as_str(), log).fitted_to(scheme));
    Answer { code: Some(code), ..answer }
}

/// For a body that was not read to its end. It may be genuine, so the provider must try again.
fn unfinished(scheme: &Scheme, status: u16, code: &str, cause: &str) -> Answer {
    let log = Log::warning(format!("{} webhook not read ({code}): {cause}", scheme.name()));
    let is_retried = status != 503 && scheme.description().retries.on == RetryOn::AnyFailure;
    if is_retried {
        Answer::text(status, code, log.noting_retries(scheme)).fitted_to(scheme).closing()
    } else {
        Answer::unavailable(scheme, code, log).closing()
    }
}
