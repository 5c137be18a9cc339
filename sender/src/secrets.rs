//! An endpoint's secrets: the one that signs, those still overlapping after a rotation, and its
//! custom headers.

use anyhow::Result;
use hookstamp::scheme::KeyFormat;
use hookstamp::{Options, Scheme, Signer};
use serde::{Deserialize, Serialize};
use zeroize::Zeroizing;

use crate::custom_headers::CustomHeaders;
use crate::vault::{Key, Vault};

#[derive(Deserialize, Serialize)]
pub(crate) struct Secrets {
    current: Zeroizing<String>,
    /// Newest first, each with the time at which it stops signing.
    retired: Vec<(Zeroizing<String>, i64)>,
    #[serde(default)]
    pub(crate) headers: CustomHeaders,
}

impl Secrets {
    /// Receivers refuse a request with very many signatures.
    pub(crate) const MAX_ACTIVE: usize = 8;

    pub(crate) fn new(current: Zeroizing<String>, headers: CustomHeaders) -> Self {
        Self { current, retired: Vec::new(), headers }
    }

    /// A shared secret in the form that the scheme reads.
    pub(crate) fn generate(scheme: &Scheme) -> Result<Zeroizing<String>> {
        if scheme.description().key != KeyFormat::Hex {
            return Ok(hookstamp::generate_secret()?.into());
        }
        let mut random = Zeroizing::new([0; 32]);
        getrandom::fill(&mut *random)?;
        Ok(hex::encode(&random[..]).into())
    }

    pub(crate) fn signer(&self, scheme: &Scheme, now: i64) -> hookstamp::Result<Signer> {
        Signer::with_options(scheme, self.active(now), &Options::default())
    }

    pub(crate) fn unseal(vault: &Vault, endpoint_id: &str, sealed: &str) -> Result<Self> {
        Ok(serde_json::from_slice(&vault.unseal(endpoint_id, sealed)?)?)
    }

    pub(crate) fn seal(&self, key: &Key, endpoint_id: &str) -> Result<String> {
        key.seal(endpoint_id, &Zeroizing::new(serde_json::to_vec(self)?))
    }

    pub(crate) fn current(&self) -> &str {
        &self.current
    }

    /// The secrets that sign at `now`, newest first.
    pub(crate) fn active(&self, now: i64) -> impl Iterator<Item = &str> {
        let retired = self.retired.iter().filter(move |(_, end)| now < *end);
        [self.current()].into_iter().chain(retired.map(|(secret, _)| secret.as_str()))
    }

    /// A new secret, with the earlier ones signing until `overlap_end` at the latest.
    ///
    /// All of them are kept, because after two rotations in a row the receiver may still have
    /// only the first.
    pub(crate) fn rotate(self, current: Zeroizing<String>, now: i64, overlap_end: i64) -> Self {
        let retired = [(self.current, overlap_end)]
            .into_iter()
            .chain(self.retired)
            .map(|(secret, end)| (secret, end.min(overlap_end)))
            .filter(|(_, end)| now < *end)
            .collect();
        Self { current, retired, headers: self.headers }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_retired_secret_signs_until_its_own_overlap_ends() {
        let secret = |text: &str| Zeroizing::new(text.to_owned());
        let secrets = Secrets::new(secret("first"), CustomHeaders::default());
        let secrets = secrets.rotate(secret("second"), 0, 100).rotate(secret("third"), 50, 150);
        assert_eq!(secrets.active(99).collect::<Vec<_>>(), ["third", "second", "first"]);
        assert_eq!(secrets.active(100).collect::<Vec<_>>(), ["third", "second"]);
        assert_eq!(secrets.active(150).collect::<Vec<_>>(), ["third"]);
        assert_eq!(secrets.rotate(secret("fourth"), 60, 60).active(60).count(), 1);
    }
}
