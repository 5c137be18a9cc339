//! Keys, prepared once, and the signatures that they make and check.

mod ecdsa_p256;
mod secret;

use ed25519_dalek as ed25519;
use hmac::{Hmac, KeyInit, Mac};
use p256::ecdsa;
use p256::ecdsa::signature::{MultipartSigner, MultipartVerifier};
use sha1::Sha1;
use sha2::{Sha256, Sha512};
use subtle::ConstantTimeEq;

pub use secret::Secret;
pub(crate) use secret::{
    KeptSecret, PUBLIC_KEY_PREFIX, SECRET_KEY_PREFIX, SECRET_PREFIX, decode_base64,
    ed25519_public_key, ed25519_secret_key, trim,
};

#[cfg(test)]
use crate::diagnose::record;
use crate::scheme::{Algorithm, SignatureBuffer};

/// Key material. Every secret part is wiped on drop by its own type.
pub(crate) enum Key {
    Hmac(HmacKey),
    Ed25519(Box<Pair<ed25519::VerifyingKey, ed25519::SigningKey>>),
    P256(Box<Pair<ecdsa::VerifyingKey, ecdsa::SigningKey>>),
}

pub(crate) struct Pair<Public, Private> {
    pub(crate) public: Public,
    private: Option<Private>,
}

impl Key {
    /// Whether both are known to accept the same signatures.
    pub(crate) fn is_same_as(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Hmac(ours), Self::Hmac(theirs)) => {
                ours.mac(&[]).matches(theirs.mac(&[]).as_bytes())
            }
            (Self::Ed25519(ours), Self::Ed25519(theirs)) => ours.public == theirs.public,
            (Self::P256(ours), Self::P256(theirs)) => ours.public == theirs.public,
            _ => false,
        }
    }

    pub(crate) fn can_sign(&self) -> bool {
        match self {
            Self::Hmac(_) => true,
            Self::Ed25519(pair) => pair.private.is_some(),
            Self::P256(pair) => pair.private.is_some(),
        }
    }

    /// The signature of `content`, or none from a public key.
    pub(crate) fn sign(&self, content: &[&[u8]]) -> Option<Digest> {
        Some(match self {
            Self::Hmac(key) => key.mac(content),
            Self::Ed25519(pair) => {
                Digest::new(&pair.private.as_ref()?.multipart_sign(content).to_bytes())
            }
            Self::P256(pair) => {
                let signature: ecdsa::Signature = pair.private.as_ref()?.multipart_sign(content);
                Digest::new(signature.to_der().as_bytes())
            }
        })
    }

    /// Checks signatures of `content`. An HMAC is computed once, and only if one of them has its
    /// length.
    pub(crate) fn checker(&self, content: &[&[u8]]) -> impl FnMut(&[u8]) -> bool {
        let mut mac = None;
        move |signature| match self {
            Self::Hmac(key) => {
                signature.len() == key.mac_length()
                    && mac.get_or_insert_with(|| key.mac(content)).matches(signature)
            }
            Self::Ed25519(pair) => {
                ed25519::Signature::from_slice(signature).is_ok_and(|signature| {
                    #[cfg(test)]
                    record(|tally| tally.curve_checks += 1);
                    pair.public.multipart_verify(content, &signature).is_ok()
                })
            }
            Self::P256(pair) => ecdsa_p256::is_signed(&pair.public, content, signature),
        }
    }
}

/// A keyed HMAC, whose state is cloned for each message.
pub(crate) enum HmacKey {
    Sha256(Hmac<Sha256>),
    Sha1(Hmac<Sha1>),
    Sha512(Box<Hmac<Sha512>>),
}

impl HmacKey {
    pub(crate) fn new(algorithm: Algorithm, key: &[u8]) -> Self {
        fn keyed<M: KeyInit>(key: &[u8]) -> M {
            M::new_from_slice(key).expect("HMAC takes a key of any length")
        }
        match algorithm {
            Algorithm::HmacSha1 => Self::Sha1(keyed(key)),
            Algorithm::HmacSha512 => Self::Sha512(Box::new(keyed(key))),
            _ => Self::Sha256(keyed(key)),
        }
    }

    #[inline]
    pub(crate) fn mac(&self, content: &[&[u8]]) -> Digest {
        fn run<M: Mac + Clone>(keyed: &M, content: &[&[u8]]) -> Digest {
            let mut mac = keyed.clone();
            for piece in content {
                #[cfg(test)]
                record(|tally| tally.hashed_bytes += piece.len());
                mac.update(piece);
            }
            Digest::new(mac.finalize().as_bytes())
        }
        match self {
            Self::Sha256(keyed) => run(keyed, content),
            Self::Sha1(keyed) => run(keyed, content),
            Self::Sha512(keyed) => run(keyed.as_ref(), content),
        }
    }

    fn mac_length(&self) -> usize {
        match self {
            Self::Sha256(_) => 32,
            Self::Sha1(_) => 20,
            Self::Sha512(_) => 64,
        }
    }
}

/// A MAC or a signature, held without allocating.
pub(crate) struct Digest {
    buffer: SignatureBuffer,
    length: usize,
}

impl Digest {
    #[inline]
    fn new(bytes: &[u8]) -> Self {
        let mut buffer = [0; _];
        buffer[..bytes.len()].copy_from_slice(bytes);
        Self { buffer, length: bytes.len() }
    }

    pub(crate) fn as_bytes(&self) -> &[u8] {
        &self.buffer[..self.length]
    }

    /// Compares in constant time, by words because `subtle` puts a barrier after each element.
    fn matches(&self, given: &[u8]) -> bool {
        let (our_words, our_tail) = self.as_bytes().as_chunks();
        let (their_words, their_tail) = given.as_chunks();
        let mut equal = our_tail.ct_eq(their_tail);
        for (ours, theirs) in our_words.iter().zip(their_words) {
            equal &= u128::from_ne_bytes(*ours).ct_eq(&u128::from_ne_bytes(*theirs));
        }
        self.length == given.len() && equal.into()
    }
}
