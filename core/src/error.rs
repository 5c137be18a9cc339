//! The one error type, its stable codes, and the escaping of request text in messages.

use std::borrow::Cow;
use std::fmt;

/// A result whose error is this crate's [`Error`].
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a call failed. The message names the cause and the fix, and never holds a secret, an
/// expected signature or unescaped request text.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error {
    code: ErrorCode,
    message: Cow<'static, str>,
    skew: Option<i64>,
    /// A mismatch whose message can only list the usual causes.
    is_unexplained: bool,
}

impl Error {
    /// An error with the given code and message.
    pub fn new(code: ErrorCode, message: impl Into<Cow<'static, str>>) -> Self {
        Self { code, message: message.into(), skew: None, is_unexplained: false }
    }

    /// The caller passed a parsed value, of the type named, where the raw body belongs.
    #[doc(hidden)]
    pub fn body_not_raw(type_name: &str) -> Self {
        let message = format!(
            "the body must be the request's raw bytes or text, not {}: the signature covers the \
             exact bytes, so read them before any JSON or form parser does",
            escape(type_name.as_bytes())
        );
        Self::new(ErrorCode::BodyNotRaw, message)
    }

    /// An authentic body is not JSON. `detail` must not quote the body.
    #[doc(hidden)]
    pub fn invalid_payload(detail: impl fmt::Display) -> Self {
        let message = format!(
            "the delivery is authentic, but its body is not the JSON expected ({detail}): read \
             the delivery's raw body instead"
        );
        Self::new(ErrorCode::InvalidPayload, message)
    }

    /// The stable code to branch on.
    pub fn code(&self) -> ErrorCode {
        self.code
    }

    /// The cause and the fix, for a log. The wording may change between releases.
    pub fn message(&self) -> &str {
        &self.message
    }

    /// For the two time errors, the clock minus the request's timestamp, in seconds: positive
    /// when the request is too old and negative when it is too new.
    pub fn skew(&self) -> Option<i64> {
        self.skew
    }

    pub(crate) fn with_skew(self, skew: i64) -> Self {
        Self { skew: Some(skew), ..self }
    }

    pub(crate) fn argument(message: impl Into<Cow<'static, str>>) -> Self {
        Self::new(ErrorCode::InvalidArgument, message)
    }

    pub(crate) fn secret(message: impl Into<Cow<'static, str>>) -> Self {
        Self::new(ErrorCode::InvalidSecret, message)
    }

    pub(crate) fn malformed(message: impl Into<Cow<'static, str>>) -> Self {
        Self::new(ErrorCode::MalformedHeader, message)
    }

    pub(crate) fn mismatch(message: impl Into<Cow<'static, str>>) -> Self {
        Self::new(ErrorCode::SignatureMismatch, message)
    }

    pub(crate) fn unexplained_mismatch(message: &'static str) -> Self {
        Self { is_unexplained: true, ..Self::mismatch(message) }
    }

    pub(crate) fn is_unexplained(&self) -> bool {
        self.is_unexplained
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl std::error::Error for Error {}

/// The stable name of a failure, the same in every language.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ErrorCode {
    /// A header that the scheme needs is absent or empty.
    MissingHeader,
    /// A header cannot be read, contradicts itself or is over a limit.
    MalformedHeader,
    /// No signature in the request was made with one of the secrets over this content.
    SignatureMismatch,
    /// The signature is right, but the timestamp is before the window.
    TimestampTooOld,
    /// The signature is right, but the timestamp is after the window.
    TimestampTooNew,
    /// The body is longer than the limit.
    BodyTooLarge,
    /// The delivery is authentic, but its body cannot be read.
    InvalidPayload,
    /// A secret is missing or cannot be a key for the scheme.
    InvalidSecret,
    /// No built-in scheme has that name.
    UnknownScheme,
    /// Some other argument is wrong.
    InvalidArgument,
    /// A parsed value was passed where the raw body belongs.
    BodyNotRaw,
}

impl ErrorCode {
    /// Every code.
    #[doc(hidden)]
    pub const ALL: [Self; 11] = [
        Self::MissingHeader,
        Self::MalformedHeader,
        Self::SignatureMismatch,
        Self::TimestampTooOld,
        Self::TimestampTooNew,
        Self::BodyTooLarge,
        Self::InvalidPayload,
        Self::InvalidSecret,
        Self::UnknownScheme,
        Self::InvalidArgument,
        Self::BodyNotRaw,
    ];

    /// The code as text, such as `signature_mismatch`.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::MissingHeader => "missing_header",
            Self::MalformedHeader => "malformed_header",
            Self::SignatureMismatch => "signature_mismatch",
            Self::TimestampTooOld => "timestamp_too_old",
            Self::TimestampTooNew => "timestamp_too_new",
            Self::BodyTooLarge => "body_too_large",
            Self::InvalidPayload => "invalid_payload",
            Self::InvalidSecret => "invalid_secret",
            Self::UnknownScheme => "unknown_scheme",
            Self::InvalidArgument => "invalid_argument",
            Self::BodyNotRaw => "body_not_raw",
        }
    }

    /// Whose fault the failure is.
    pub fn class(self) -> ErrorClass {
        match self {
            Self::MissingHeader
            | Self::MalformedHeader
            | Self::SignatureMismatch
            | Self::TimestampTooOld
            | Self::TimestampTooNew
            | Self::BodyTooLarge => ErrorClass::Verification,
            Self::InvalidPayload => ErrorClass::Payload,
            Self::InvalidSecret
            | Self::UnknownScheme
            | Self::InvalidArgument
            | Self::BodyNotRaw => ErrorClass::Config,
        }
    }
}

impl fmt::Display for ErrorCode {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.as_str())
    }
}

/// The three kinds of failure, which the other languages raise as three classes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ErrorClass {
    /// The request is not authentic, or not fresh.
    Verification,
    /// The request is authentic but unreadable.
    Payload,
    /// The caller made a mistake.
    Config,
}

/// Makes request text safe for a message or a log line: printable ASCII only, and cut short.
///
/// ```
/// assert_eq!(hookstamp::escape(b"a\r\nb"), r"a\r\nb");
/// ```
pub fn escape(text: &[u8]) -> String {
    const MAX_SHOWN: usize = 100;
    match text.split_at_checked(MAX_SHOWN) {
        Some((shown, rest)) if !rest.is_empty() => format!("{}...", shown.escape_ascii()),
        _ => text.escape_ascii().to_string(),
    }
}
