//! The core's promises, tested through its public API. One binary, because linking is the slow part.

mod allocator;
mod custom_schemes;
mod diagnosis;
mod interop;
mod limits;
mod messages;
mod properties;
mod secrecy;
mod secrets;
mod security_page;
mod signing;
mod splitting;
mod urls;
mod wanted_headers;

use hookstamp::{Error, ErrorCode, Options, Result, Scheme, Verifier};
use hookstamp_model::Case;

fn scheme(name: &str) -> Scheme {
    Scheme::named(name).unwrap()
}

fn genuine(name: &str) -> Case {
    Case::genuine(&scheme(name))
}

fn verifier(name: &str, secrets: &[&str]) -> Result<Verifier> {
    Verifier::with_options(&scheme(name), secrets.iter().copied(), &Options::default())
}

/// The value of the header whose name ends with `suffix`.
fn header<'a>(case: &'a mut Case, suffix: &str) -> &'a mut Vec<u8> {
    let mut headers = case.headers.iter_mut();
    &mut headers.find(|(name, _)| name.to_lowercase().ends_with(suffix)).unwrap().1
}

#[track_caller]
fn assert_fails<T: std::fmt::Debug>(result: Result<T>, code: ErrorCode, hint: &str) -> Error {
    let error = result.unwrap_err();
    assert_eq!(error.code(), code, "{error}");
    assert!(error.to_string().contains(hint), "{hint:?} is not in {error:?}");
    error
}
