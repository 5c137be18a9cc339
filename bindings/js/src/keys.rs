//! New secrets, and the Ed25519 helpers of Standard Webhooks, which need no `Webhook`.

use hookstamp::{asymmetric, unix_seconds};
use hookstamp_js_export::{export, record};
use zeroize::Zeroizing;

use crate::error::Result;
use crate::values::{Uint8Array, to_js};

#[record]
#[expect(missing_debug_implementations, reason = "it holds a secret")]
pub struct KeyPair {
    pub secret_key: String,
    pub public_key: String,
}

#[export]
pub fn generate_secret() -> Result<String> {
    Ok(hookstamp::generate_secret()?)
}

#[export]
pub fn generate_challenge() -> Result<String> {
    Ok(hookstamp::generate_challenge()?)
}

#[export]
pub fn generate_key_pair() -> Result<KeyPair> {
    let pair = hookstamp::generate_key_pair()?;
    Ok(KeyPair { secret_key: pair.secret_key.clone(), public_key: pair.public_key.clone() })
}

#[export]
pub fn public_key(secret_key: String) -> Result<String> {
    Ok(asymmetric::public_key(&Zeroizing::new(secret_key))?)
}

#[export]
pub fn sign_asymmetric(
    secret_key: String,
    endpoint_id: String,
    id: String,
    timestamp: f64,
    body: &[u8],
) -> Result<String> {
    let secret_key = Zeroizing::new(secret_key);
    Ok(asymmetric::sign(&secret_key, &endpoint_id, &id, unix_seconds(timestamp)?, body)?)
}

#[export]
pub fn signed_content_hash(
    endpoint_id: String,
    id: String,
    timestamp: f64,
    body: &[u8],
) -> Result<Uint8Array> {
    Ok(to_js(&asymmetric::signed_content_hash(&endpoint_id, &id, unix_seconds(timestamp)?, body)?))
}

#[export]
pub fn format_signature(signature: &[u8]) -> Result<String> {
    Ok(asymmetric::format_signature(signature)?)
}

#[export]
pub fn format_public_key(public_key: &[u8]) -> Result<String> {
    Ok(asymmetric::format_public_key(public_key)?)
}
