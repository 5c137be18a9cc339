//! One master key.

use std::fmt;
use std::sync::Arc;

use anyhow::{Result, anyhow};
use base64::prelude::*;
use chacha20poly1305::aead::{Aead, KeyInit, Payload};
use chacha20poly1305::{XChaCha20Poly1305, XNonce};
use zeroize::Zeroizing;

const NONCE_BYTES: usize = 24;

#[derive(Clone)]
pub(crate) struct Key(Arc<XChaCha20Poly1305>);

impl Key {
    pub(super) fn parse(text: &str) -> Option<Self> {
        let key = Zeroizing::new(BASE64_STANDARD.decode(text).ok()?);
        XChaCha20Poly1305::new_from_slice(&key).ok().map(|cipher| Self(Arc::new(cipher)))
    }

    #[cfg(test)]
    pub(crate) fn for_test(byte: u8) -> Self {
        Self::parse(&BASE64_STANDARD.encode([byte; 32])).unwrap()
    }

    /// Encrypts `plain`, such that it opens only for the same `owner`.
    pub(crate) fn seal(&self, owner: &str, plain: &[u8]) -> Result<String> {
        let mut nonce = [0; NONCE_BYTES];
        getrandom::fill(&mut nonce)?;
        let sealed = self
            .0
            .encrypt(&XNonce::from(nonce), Payload { msg: plain, aad: owner.as_bytes() })
            .map_err(|_| anyhow!("cannot encrypt the secrets of {owner}"))?;
        Ok(BASE64_STANDARD.encode([&nonce[..], &sealed].concat()))
    }

    pub(super) fn unseal(&self, owner: &str, sealed: &str) -> Option<Zeroizing<Vec<u8>>> {
        let bytes = BASE64_STANDARD.decode(sealed).ok()?;
        let (nonce, msg) = bytes.split_first_chunk::<NONCE_BYTES>()?;
        let plain = self.0.decrypt(&XNonce::from(*nonce), Payload { msg, aad: owner.as_bytes() });
        plain.ok().map(Zeroizing::new)
    }
}

impl fmt::Debug for Key {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("Key")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_sealed_secret_opens_only_for_its_owner_under_its_key() {
        let key = Key::for_test;
        let sealed = key(1).seal("ep_1", b"secret").unwrap();
        assert_eq!(*key(1).unseal("ep_1", &sealed).unwrap(), b"secret");
        assert!(key(1).unseal("ep_2", &sealed).is_none());
        assert!(key(2).unseal("ep_1", &sealed).is_none());
        assert_ne!(sealed, key(1).seal("ep_1", b"secret").unwrap());
    }
}
