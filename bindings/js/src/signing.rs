//! The signing side of the `Webhook` class.

use hookstamp::{Message, unix_seconds};
use hookstamp_js_export::{export, record};

use crate::error::Result;
use crate::verifier::Verifier;

#[record]
#[derive(Debug)]
pub struct Header {
    pub name: String,
    pub value: String,
}

pub(crate) fn header_list(
    pairs: impl IntoIterator<Item = (impl Into<String>, impl Into<String>)>,
) -> Vec<Header> {
    pairs
        .into_iter()
        .map(|(name, value)| Header { name: name.into(), value: value.into() })
        .collect()
}

#[record]
#[derive(Debug)]
pub struct SignedRequest {
    pub headers: Vec<Header>,
    pub url: Option<String>,
}

#[export]
pub fn sign(
    verifier: &Verifier,
    body: &[u8],
    id: Option<String>,
    timestamp: f64,
    url: Option<String>,
    method: Option<String>,
) -> Result<String> {
    Ok(verifier.0.signer()?.sign(&message(body, &id, timestamp, &url, &method)?)?)
}

#[export]
pub fn sign_headers(
    verifier: &Verifier,
    body: &[u8],
    id: Option<String>,
    timestamp: f64,
    url: Option<String>,
    method: Option<String>,
) -> Result<Vec<Header>> {
    let message = message(body, &id, timestamp, &url, &method)?;
    Ok(header_list(verifier.0.signer()?.sign_headers(&message)?))
}

#[export]
pub fn sign_request(
    verifier: &Verifier,
    body: &[u8],
    id: Option<String>,
    timestamp: f64,
    url: Option<String>,
    method: Option<String>,
) -> Result<SignedRequest> {
    let message = message(body, &id, timestamp, &url, &method)?;
    let signed = verifier.0.signer()?.sign_request(&message)?;
    Ok(SignedRequest { headers: header_list(signed.headers), url: signed.url })
}

#[export]
pub fn answer_challenge(verifier: &Verifier, challenge: String) -> Result<String> {
    Ok(verifier.0.challenge_response(&challenge)?)
}

#[export]
pub fn check_challenge(verifier: &Verifier, challenge: String, response: String) -> Result<()> {
    Ok(verifier.0.verify_challenge_response(&challenge, &response)?)
}

fn message<'a>(
    body: &'a [u8],
    id: &'a Option<String>,
    timestamp: f64,
    url: &'a Option<String>,
    method: &'a Option<String>,
) -> Result<Message<'a>> {
    let (id, url, method) = (id.as_deref(), url.as_deref(), method.as_deref());
    Ok(Message { body, id, timestamp: unix_seconds(timestamp)?, url, method })
}
