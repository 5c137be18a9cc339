//! Signing, and the endpoint challenge.

use hookstamp::{Message, Result, unix_seconds};

use crate::failure::Outcome;
use crate::webhook::Engine;

/// What is signed beside the body.
#[derive(Debug, uniffi::Record)]
pub(crate) struct Stamp {
    id: Option<String>,
    timestamp: f64,
    url: Option<String>,
    method: Option<String>,
}

#[derive(Debug, uniffi::Record)]
pub(crate) struct Signed {
    headers: Vec<SignedHeader>,
    url: Option<String>,
}

#[derive(Debug, uniffi::Record)]
pub(crate) struct SignedHeader {
    name: String,
    value: String,
}

impl Stamp {
    fn on<'a>(&'a self, body: &'a [u8]) -> Result<Message<'a>> {
        Ok(Message {
            body,
            timestamp: unix_seconds(self.timestamp)?,
            id: self.id.as_deref(),
            url: self.url.as_deref(),
            method: self.method.as_deref(),
        })
    }
}

fn listed(headers: Vec<(String, String)>) -> Vec<SignedHeader> {
    headers.into_iter().map(|(name, value)| SignedHeader { name, value }).collect()
}

#[uniffi::export]
impl Engine {
    fn sign(&self, body: &[u8], stamp: Stamp) -> Outcome<String> {
        Ok(self.0.signer()?.sign(&stamp.on(body)?)?)
    }

    fn sign_headers(&self, body: &[u8], stamp: Stamp) -> Outcome<Vec<SignedHeader>> {
        Ok(listed(self.0.signer()?.sign_headers(&stamp.on(body)?)?))
    }

    fn sign_request(&self, body: &[u8], stamp: Stamp) -> Outcome<Signed> {
        let signed = self.0.signer()?.sign_request(&stamp.on(body)?)?;
        Ok(Signed { headers: listed(signed.headers), url: signed.url })
    }

    fn challenge_response(&self, challenge: &str) -> Outcome<String> {
        Ok(self.0.challenge_response(challenge)?)
    }

    fn verify_challenge_response(&self, challenge: &str, response: &str) -> Outcome<()> {
        Ok(self.0.verify_challenge_response(challenge, response)?)
    }
}
