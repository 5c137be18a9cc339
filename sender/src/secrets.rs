//! An endpoint's signing secrets: the current one, and those still overlapping after a rotation.

use anyhow::Result;
use serde::{Deserialize, Serialize};
use zeroize::Zeroizing;

use crate::vault::{Key, Vault};

#[derive(Deserialize, Serialize)]
pub(crate) struct Secrets {
    current: Zeroizing<String>,
    /// Newest first, each with the time at which it stops signing.
    retired: Vec<(Zeroizing<String>, i64)>,
}

impl Secrets {
    /// Receivers refuse a request with very many signatures.
    pub(crate) const MAX_ACTIVE: usize = 8;

    pub(crate) fn generate() -> Result<Self> {
        Ok(Self { current: hookstamp::generate_secret()?.into(), retired: Vec::new() })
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
    pub(crate) fn rotate(self, now: i64, overlap_end: i64) -> Result<Self> {
        let retired = [(self.current, overlap_end)]
            .into_iter()
            .chain(self.retired)
            .map(|(secret, end)| (secret, end.min(overlap_end)))
            .filter(|(_, end)| now < *end)
            .collect();
        Ok(Self { retired, ..Self::generate()? })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_retired_secret_signs_until_its_own_overlap_ends() {
        let secrets = Secrets::generate().unwrap();
        let first = secrets.current().to_owned();
        let secrets = secrets.rotate(0, 100).unwrap();
        let second = secrets.current().to_owned();
        let secrets = secrets.rotate(50, 150).unwrap();
        let third = secrets.current();
        assert_eq!(secrets.active(99).collect::<Vec<_>>(), [third, &second, &first]);
        assert_eq!(secrets.active(100).collect::<Vec<_>>(), [third, &second]);
        assert_eq!(secrets.active(150).collect::<Vec<_>>(), [third]);
        assert_eq!(secrets.rotate(60, 60).unwrap().active(60).count(), 1);
    }
}
