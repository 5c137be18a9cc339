//! What a receiver sends back, and what it logs, when no handler runs.

use super::job::about;
use crate::scheme::{RetryOn, RetryWhen};
use crate::{Error, ErrorCode, Event, Handshake, Scheme, escape};

/// The wait to ask for when nothing says how long a fault will last.
const RETRY_AFTER_SECONDS: u64 = 30;

/// The providers that retry only some statuses all honour a wait of under a minute.
const SHORT_RETRY_AFTER_SECONDS: u64 = 59;

/// Whether a sender takes this status as delivered.
pub fn is_success(status: u16) -> bool {
    (200..300).contains(&status)
}

/// How much a log line matters.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Level {
    /// Not to be written.
    Off,
    /// Normal traffic.
    Info,
    /// A request was refused, or a handler failed.
    Warning,
    /// The receiver itself needs attention.
    Error,
}

/// A line for the application's log. It holds no secret and no unescaped request text.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Log {
    /// How much it matters.
    pub level: Level,
    /// One line of text.
    pub message: String,
}

impl Log {
    pub(crate) fn off() -> Self {
        Self { level: Level::Off, message: String::new() }
    }

    pub(crate) fn info(message: impl Into<String>) -> Self {
        Self { level: Level::Info, message: message.into() }
    }

    pub(crate) fn warning(message: impl Into<String>) -> Self {
        Self { level: Level::Warning, message: message.into() }
    }

    pub(crate) fn error(message: impl Into<String>) -> Self {
        Self { level: Level::Error, message: message.into() }
    }

    /// Adds to a failure's line that no retry will come, where that is so.
    pub fn noting_retries(mut self, scheme: &Scheme) -> Self {
        let note = match scheme.description().retries.when {
            RetryWhen::Always => return self,
            RetryWhen::IfEnabled => "does not retry by default, so this event may not come again",
            RetryWhen::Never => "never retries, so this event comes again only if redelivered",
        };
        self.message = format!("{}; {} {note}", self.message, scheme.name());
        self
    }
}

/// A complete HTTP response, and the line to log about it.
#[derive(Clone)]
pub struct Answer {
    /// The HTTP status.
    pub status: u16,
    /// The response's headers, with lower-case names.
    pub headers: Vec<(&'static str, String)>,
    /// The response's body.
    pub body: String,
    /// What to log.
    pub log: Log,
    /// Why the request failed verification, if it did.
    pub code: Option<ErrorCode>,
    /// The secret that Notion's handshake hands over. Nothing authenticates it.
    pub verification_token: Option<String>,
}

impl Answer {
    /// What the provider takes as delivered. It has no body.
    pub fn success(scheme: &Scheme, log: Log) -> Self {
        Self::text(scheme.description().success_status, "", log)
    }

    /// For an event that another worker holds. It asks for a wait of the whole lease, so that a
    /// sender that obeys cannot spend its attempts on the claim of a worker that has died.
    pub fn busy(scheme: &Scheme, lease_ms: u64, log: Log) -> Self {
        let status = if scheme.description().retries.on == RetryOn::AnyFailure { 409 } else { 503 };
        Self::try_again(scheme, status, "in_progress", lease_ms.div_ceil(1000), log)
    }

    /// For an event that cannot be taken now. `code` is the body, such as `store_unavailable`.
    pub fn unavailable(scheme: &Scheme, code: &str, log: Log) -> Self {
        Self::try_again(scheme, 503, code, RETRY_AFTER_SECONDS, log)
    }

    /// For a handler that raised, if the framework's own 500 would end the provider's retries.
    pub fn handler_failed(scheme: &Scheme, log: Log) -> Option<Self> {
        (scheme.description().retries.on == RetryOn::RetryAfter)
            .then(|| Self::unavailable(scheme, "handler_failed", log))
    }

    /// For an event that no handler asked for.
    pub fn unwanted(event: &Event<'_>) -> Self {
        let what = match event.topic().or_else(|| event.event_type()) {
            Some(topic) => format!("ignored: no handler for its type {}", escape(topic.as_bytes())),
            None => "ignored: it only tests the URL".to_owned(),
        };
        Self::success(event.scheme, Log::info(about(event.scheme, event.id().as_deref(), &what)))
    }

    /// For an event that may be wanted, but whose handler cannot be told.
    pub fn unreadable(event: &Event<'_>) -> Self {
        let what = "was not handled: no one event type can be read from it that picks a handler, \
                    and there is no handler for \"*\"";
        let log = Log::error(about(event.scheme, event.id().as_deref(), what));
        Self::unavailable(event.scheme, "event_type_unreadable", log)
    }

    /// The answer in the form that the provider requires: Xero takes none with a body.
    pub fn fitted_to(mut self, scheme: &Scheme) -> Self {
        if scheme.description().handshake == Some(Handshake::Xero) {
            self.body.clear();
        }
        self
    }

    pub(super) fn rejected(scheme: &Scheme, error: &Error) -> Self {
        let code = error.code();
        let log = Log::warning(format!(
            "{} webhook rejected ({}): {}",
            scheme.name(),
            code.as_str(),
            error.message()
        ));
        let answer = match code {
            ErrorCode::BodyTooLarge => Self::text(413, code.as_str(), log).closing(),
            _ => Self::text(scheme.description().rejection_status, code.as_str(), log),
        };
        Self { code: Some(code), ..answer }.fitted_to(scheme)
    }

    fn try_again(scheme: &Scheme, status: u16, code: &str, seconds: u64, log: Log) -> Self {
        let retries = scheme.description().retries;
        let longest = retries.max_retry_after.unwrap_or(match retries.on {
            RetryOn::AnyFailure => u64::MAX,
            RetryOn::ServerError | RetryOn::RetryAfter => SHORT_RETRY_AFTER_SECONDS,
        });
        Self::text(status, code, log.noting_retries(scheme))
            .with_header("retry-after", seconds.clamp(1, longest).to_string())
            .fitted_to(scheme)
    }

    /// Plain text. It may echo the request, so no browser may take it for anything else.
    pub(super) fn text(status: u16, body: impl Into<String>, log: Log) -> Self {
        Self::new(status, "text/plain; charset=utf-8", body.into(), log)
    }

    pub(super) fn json(body: &serde_json::Value, log: Log) -> Self {
        Self::new(200, "application/json", body.to_string(), log)
    }

    pub(super) fn with_header(mut self, name: &'static str, value: impl Into<String>) -> Self {
        self.headers.push((name, value.into()));
        self
    }

    /// The rest of the body is unread, so the connection cannot carry another request.
    pub(super) fn closing(self) -> Self {
        self.with_header("connection", "close")
    }

    fn new(status: u16, content_type: &str, body: String, log: Log) -> Self {
        let answer =
            Self { status, headers: Vec::new(), body, log, code: None, verification_token: None };
        // Supabase fails a user's sign-up over a 204 that has a type.
        if status == 204 {
            return answer;
        }
        answer
            .with_header("content-type", content_type)
            .with_header("x-content-type-options", "nosniff")
    }
}

// By hand, to leave out the verification token.
impl std::fmt::Debug for Answer {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter
            .debug_struct("Answer")
            .field("status", &self.status)
            .field("log", &self.log)
            .finish_non_exhaustive()
    }
}
