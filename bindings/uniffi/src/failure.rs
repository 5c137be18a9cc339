//! The core's errors, as they cross the boundary.

use std::fmt;

use hookstamp::{Error, ErrorClass, ErrorCode};

pub(crate) type Outcome<T> = Result<T, Failure>;

#[derive(Debug, uniffi::Error)]
pub(crate) enum Failure {
    Raised { fault: Fault },
}

#[derive(Debug, uniffi::Record)]
pub(crate) struct Fault {
    kind: ErrorClass,
    code: ErrorCode,
    message: String,
    skew: Option<i64>,
}

#[uniffi::remote(Enum)]
enum ErrorClass {
    Verification,
    Payload,
    Config,
}

#[uniffi::remote(Enum)]
enum ErrorCode {
    MissingHeader,
    MalformedHeader,
    SignatureMismatch,
    TimestampTooOld,
    TimestampTooNew,
    BodyTooLarge,
    InvalidPayload,
    InvalidSecret,
    UnknownScheme,
    InvalidArgument,
    BodyNotRaw,
}

impl From<Error> for Fault {
    fn from(error: Error) -> Self {
        let code = error.code();
        Self { kind: code.class(), code, message: error.message().to_owned(), skew: error.skew() }
    }
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Self::Raised { fault: error.into() }
    }
}

impl fmt::Display for Failure {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self::Raised { fault } = self;
        formatter.write_str(&fault.message)
    }
}
