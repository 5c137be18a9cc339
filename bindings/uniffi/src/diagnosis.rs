//! Why a request fails.

use hookstamp::{Cause, Diagnosis, ErrorCode, unix_seconds};

use crate::failure::Outcome;
use crate::request::Head;
use crate::webhook::Engine;

#[uniffi::remote(Record)]
struct Diagnosis {
    cause: Cause,
    code: Option<ErrorCode>,
    message: String,
    skew: Option<i64>,
}

#[uniffi::remote(Enum)]
enum Cause {
    Valid,
    ClockSkew,
    NewlineAdded,
    NewlineLost,
    LineEndings,
    BodyReserialized,
    BodyReencoded,
    SecretQuoted,
    SecretDecoding,
    WrongScheme,
    UrlChanged,
    Rejected,
    Unknown,
}

#[uniffi::export]
impl Engine {
    fn diagnose(&self, body: &[u8], head: Head, now: f64) -> Outcome<Diagnosis> {
        Ok(self.0.diagnose(&head.with(body), unix_seconds(now)?))
    }
}
