//! The core's errors in JavaScript, where `node/src/core.ts` gives each its class.

use hookstamp::{Error, ErrorClass, ErrorCode};
use hookstamp_js_export::{export, record};

pub type Result<T> = std::result::Result<T, Thrown>;

/// Reaches JavaScript as an exception with a `code` and a `message`.
#[derive(Debug)]
pub struct Thrown(Error);

impl From<Error> for Thrown {
    fn from(error: Error) -> Self {
        Self(error)
    }
}

#[cfg(not(target_family = "wasm"))]
impl From<Thrown> for napi::JsError<&'static str> {
    fn from(Thrown(error): Thrown) -> Self {
        napi::Error::new(error.code().as_str(), error.message()).into()
    }
}

#[cfg(target_family = "wasm")]
impl From<Thrown> for wasm_bindgen::JsValue {
    fn from(Thrown(error): Thrown) -> Self {
        Failure::from(error).into()
    }
}

/// An error as a value, which costs far less than an exception.
#[record]
#[derive(Debug)]
pub struct Failure {
    pub code: String,
    pub message: String,
    pub skew: Option<f64>,
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        let (code, message) = (error.code().as_str().to_owned(), error.message().to_owned());
        Self { code, message, skew: error.skew().map(|seconds| seconds as f64) }
    }
}

/// `verification`, `payload` or `config`, or nothing for a code that is not the core's.
#[export]
pub fn error_class(code: String) -> Option<String> {
    let code = ErrorCode::ALL.into_iter().find(|known| known.as_str() == code)?;
    let class = match code.class() {
        ErrorClass::Verification => "verification",
        ErrorClass::Payload => "payload",
        ErrorClass::Config => "config",
    };
    Some(class.to_owned())
}

#[export]
pub fn body_not_raw(type_name: String) -> Failure {
    Error::body_not_raw(&type_name).into()
}

#[export]
pub fn invalid_payload(detail: String) -> Failure {
    Error::invalid_payload(detail).into()
}

pub(crate) fn must_be(name: &str, expected: &str) -> Thrown {
    Error::new(ErrorCode::InvalidArgument, format!("{name} must be {expected}")).into()
}
