//! What needs no `Engine`: schemes, fresh secrets and signing through a KMS.

use hookstamp::{Scheme, asymmetric, unix_seconds};

use crate::failure::Outcome;

#[derive(uniffi::Record)]
pub(crate) struct Keys {
    secret_key: String,
    public_key: String,
}

#[uniffi::export]
fn scheme_names() -> Vec<String> {
    Scheme::names().map(str::to_owned).collect()
}

#[uniffi::export]
fn describe_scheme(name: &str) -> Outcome<String> {
    Ok(Scheme::named(name)?.to_json())
}

#[uniffi::export]
fn generate_secret() -> Outcome<String> {
    Ok(hookstamp::generate_secret()?)
}

#[uniffi::export]
fn generate_challenge() -> Outcome<String> {
    Ok(hookstamp::generate_challenge()?)
}

#[uniffi::export]
fn generate_key_pair() -> Outcome<Keys> {
    let pair = hookstamp::generate_key_pair()?;
    Ok(Keys { secret_key: pair.secret_key, public_key: pair.public_key })
}

#[uniffi::export]
fn signed_content_hash(
    endpoint_id: &str,
    id: &str,
    timestamp: f64,
    body: Vec<u8>,
) -> Outcome<Vec<u8>> {
    Ok(asymmetric::signed_content_hash(endpoint_id, id, unix_seconds(timestamp)?, &body)?.to_vec())
}

#[uniffi::export]
fn format_signature(signature: Vec<u8>) -> Outcome<String> {
    Ok(asymmetric::format_signature(&signature)?)
}

#[uniffi::export]
fn format_public_key(key: Vec<u8>) -> Outcome<String> {
    Ok(asymmetric::format_public_key(&key)?)
}

#[uniffi::export]
fn public_key_of(secret_key: &str) -> Outcome<String> {
    Ok(asymmetric::public_key(secret_key)?)
}

#[uniffi::export]
fn sign_for_endpoint(
    secret_key: &str,
    endpoint_id: &str,
    id: &str,
    timestamp: f64,
    body: Vec<u8>,
) -> Outcome<String> {
    Ok(asymmetric::sign(secret_key, endpoint_id, id, unix_seconds(timestamp)?, &body)?)
}

/// Makes request text safe to put in a message.
#[uniffi::export]
fn escape(text: Vec<u8>) -> String {
    hookstamp::escape(&text)
}
